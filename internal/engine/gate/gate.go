// Package gate decides whether a change may land. Run is the only place that puts its stages in order.
// Any error on the way is a refusal.
package gate

import (
	"context"
	"slices"

	"glider/internal/engine/checks"
	"glider/internal/engine/runner"
	"glider/internal/proc/git"
	"glider/internal/rules/holds"
	"glider/queue"
)

// Stage is one question that the gate asks of a change.
type Stage string

// The stages.
const (
	Scope     Stage = "scope"
	Filters   Stage = "filters"
	Sizes     Stage = "large_files"
	Secrets   Stage = "secrets"
	Markers   Stage = "conflict_markers"
	Checks    Stage = "checks"
	Hooks     Stage = "hooks"
	Tests     Stage = "weakened_tests"
	Verifiers Stage = "verifiers"
)

// stages is in order. Nothing that a waiver cannot lift may stand behind what it can, unless it runs despite a hold.
var stages = []struct {
	name Stage
	run  func(*passage, context.Context) error
	// despite is the hold that does not keep it from running.
	despite queue.Reason
}{
	{name: Scope, run: (*passage).judgeScope},
	{name: Filters, run: (*passage).findUnfiltered},
	{name: Sizes, run: (*passage).findLargeFiles},
	{name: Secrets, run: (*passage).findSecrets},
	{name: Markers, run: (*passage).findMarkers},
	{name: Checks, run: (*passage).runChecks},
	{name: Hooks, run: (*passage).runHooks, despite: queue.ReasonChecksFailed},
	{name: Tests, run: (*passage).compareTests, despite: queue.ReasonChecksFailed},
	{name: Verifiers, run: (*passage).askVerifiers},
}

// passage is one change on its way through the gate.
type passage struct {
	r        *runner.Runner
	terms    Terms
	from, to queue.Commit
	changes  []git.Change
	evidence queue.Evidence
	// checked is the outcome of the checks, or nil if they have not been asked.
	checked *checks.Outcome
}

// Run puts the change from..to through the gate, as far as its first hold. It knows no task, and saves nothing.
// The change may land if holds.Of finds nothing in the evidence.
func Run(ctx context.Context, r *runner.Runner, from, to queue.Commit, terms Terms) (queue.Evidence, error) {
	changes, err := r.Project.Repo.Changes(ctx, from, to)
	if err != nil {
		return queue.Evidence{}, err
	}
	if terms.Among != nil {
		changes = git.Among(changes, terms.Among)
	}
	r.Connect, r.Private = terms.Connect, terms.Request.Private
	g := &passage{r: r, terms: terms, from: from, to: to, changes: changes}
	g.evidence.Changed = git.Paths(changes)
	g.evidence.Observed = terms.Known.Observed
	g.evidence.MeasuredOn = terms.Known.MeasuredOn
	if terms.Grants.Waiver != "" {
		// What is waived stays on record.
		g.evidence.CheckResults = terms.Known.CheckResults
		g.evidence.ChecksReported = terms.Known.ChecksReported
		g.evidence.Verdicts = terms.Known.Verdicts
	}
	for _, stage := range stages {
		if terms.omits(stage.name) || g.isHeld(stage.despite) {
			continue
		}
		if err := stage.run(g, ctx); err != nil {
			return g.evidence, err
		}
	}
	if g.checked != nil && g.evidence.Measured {
		g.evidence.MeasuredOn = to
	}
	// Whatever was cut short may have passed for something else.
	if ctx.Err() != nil {
		return g.evidence, runner.ErrInterrupted
	}
	return g.evidence, nil
}

func (g *passage) isHeld(despite queue.Reason) bool {
	return slices.ContainsFunc(holds.Of(g.evidence, g.terms.Grants), func(hold queue.Hold) bool {
		return hold.Reason != despite
	})
}
