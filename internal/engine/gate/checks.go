package gate

import (
	"context"

	"glider/internal/engine/checks"
	"glider/internal/rules/holds"
	"glider/queue"
)

func (g *passage) change() checks.Change {
	return checks.Change{From: g.from, To: g.to, Paths: g.evidence.Changed}
}

// runChecks runs the checks, unless they have passed on exactly these files or a cluster worker has run them.
func (g *passage) runChecks(ctx context.Context) error {
	plan, err := checks.New(ctx, g.r.Project, g.terms.forChecks(), g.change())
	if err != nil {
		return err
	}
	plan = plan.Reaching(g.terms.Connect)
	if earlier := g.passedBefore(plan.Key); earlier != nil {
		g.takeChecks(outcomeOf(*earlier), plan.Key)
		g.evidence.ChecksReported = earlier.ChecksReported
		return nil
	}
	reported, fits, err := plan.Adopt(g.terms.Reported, g.r.Secrets)
	if err != nil {
		return err
	}
	if fits {
		g.takeChecks(reported, plan.Key)
		g.evidence.ChecksReported = true
		// That machine's pass is no proof, so a merge runs the checks again.
		if g.r.Project.Config.Cluster.Recheck {
			g.evidence.Passed = ""
		}
		return nil
	}
	if g.terms.Known.Proven || g.terms.omits(Tests) {
		plan.Proven = new(outcomeOf(g.terms.Known))
	}
	outcome, err := plan.Run(ctx, g.r)
	if err != nil {
		return err
	}
	g.takeChecks(outcome, plan.Key)
	return nil
}

func (g *passage) passedBefore(key string) *queue.Evidence {
	switch {
	case key == "":
		return nil
	case key == g.terms.Known.Passed:
		return &g.terms.Known
	case g.terms.Recall != nil:
		return g.terms.Recall(key)
	}
	return nil
}

func (g *passage) takeChecks(outcome checks.Outcome, key string) {
	g.checked = &outcome
	g.evidence.CheckResults = outcome.Results
	if holds.CheckFailure(outcome.Results) == "" {
		g.evidence.Passed = key
	}
}

func outcomeOf(evidence queue.Evidence) checks.Outcome {
	return checks.Outcome{
		Results: evidence.CheckResults, Weakened: evidence.WeakenedTests, Digests: evidence.WeakenedDigests,
		OldTests: evidence.OldTests, Observed: evidence.Observed,
	}
}

// compareTests records the weakened tests. With no run of the checks, it has the diff and what earlier runs showed.
func (g *passage) compareTests(ctx context.Context) error {
	outcome := g.checked
	if outcome == nil {
		plan, err := checks.Outline(ctx, g.r.Project, g.terms.forChecks(), g.change())
		if err != nil {
			return err
		}
		inDiff, err := plan.InDiff(outcomeOf(g.terms.Known), g.r.Secrets)
		if err != nil {
			return err
		}
		outcome = &inDiff
	}
	g.evidence.WeakenedTests = outcome.Weakened
	g.evidence.WeakenedDigests = outcome.Digests
	g.evidence.OldTests = outcome.OldTests
	g.evidence.Observed = outcome.Observed
	return nil
}
