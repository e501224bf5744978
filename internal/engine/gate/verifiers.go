package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"glider/agents"
	"glider/internal/data/budget"
	"glider/internal/engine/project"
	"glider/internal/lib/fault"
	"glider/internal/proc/adapter"
	"glider/internal/rules/briefing"
	"glider/queue"
	"glider/verify"
)

// verifiers returns the names of those that examine a change. The config's are not for one that changes nothing.
func (t Terms) verifiers(p *project.Project, changesFiles bool) []string {
	if !changesFiles {
		return t.Request.Verifiers
	}
	return slices.Concat(p.Config.Verifiers, t.Request.Verifiers)
}

// MayAskVerifier reports whether a change under these terms has a verifier that is not known to have passed it.
func (t Terms) MayAskVerifier(p *project.Project) bool {
	return !t.omits(Verifiers) && slices.ContainsFunc(t.verifiers(p, true), func(name string) bool {
		return passOf(name, t.Known.Verdicts) == nil
	})
}

func passOf(name string, verdicts []queue.VerifierResult) *queue.VerifierResult {
	for i, verdict := range verdicts {
		if verdict.Verdict == verify.Pass && strings.EqualFold(verdict.Agent, strings.TrimSpace(name)) {
			return &verdicts[i]
		}
	}
	return nil
}

// askVerifiers asks each verifier that has not passed the change yet, until one refuses.
func (g *passage) askVerifiers(ctx context.Context) error {
	p := g.r.Project
	for _, name := range g.terms.verifiers(p, len(g.changes) > 0) {
		if g.hasPassed(name) {
			continue
		}
		agent, err := p.Agents().Find(name)
		if err != nil {
			return err
		}
		if g.hasPassed(agent.Name) {
			continue
		}
		if g.evidence.Unverified, err = g.ask(ctx, agent); err != nil {
			return err
		}
		if g.evidence.Unverified != nil {
			return nil
		}
	}
	return nil
}

// hasPassed takes a known pass of that verifier into the evidence.
func (g *passage) hasPassed(name string) bool {
	if passOf(name, g.evidence.Verdicts) != nil {
		return true
	}
	known := passOf(name, g.terms.Known.Verdicts)
	if known != nil {
		g.evidence.Verdicts = append(g.evidence.Verdicts, *known)
	}
	return known != nil
}

// ask runs one verifier. It returns nil for a pass.
func (g *passage) ask(ctx context.Context, agent agents.Agent) (*queue.Hold, error) {
	p := g.r.Project
	request := g.terms.Request
	cli, err := adapterFor(p, agent, request)
	if err != nil {
		return nil, err
	}
	// The task's own budget is left out: it cannot be raised, and its work would be stranded.
	accounts, err := p.Accounts()(&queue.Task{Request: queue.Request{Agent: agent.Name}})
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(accounts, budget.Account.IsSpent); i >= 0 {
		detail := fmt.Sprintf("the verifier %s did not run, as %s", agent.Name, accounts[i].Standing())
		return &queue.Hold{Reason: queue.ReasonBudget, Detail: detail}, nil
	}
	began := time.Now()
	finding, err := Examination{
		Agent: agent, Adapter: cli, Timeout: request.Timeout,
		From: g.from, To: g.to, Trusted: g.from, Changed: g.evidence.Changed, Goal: request.Prompt,
		Checked: briefing.Checked(g.evidence),
	}.Run(ctx, g.r)
	if err != nil {
		return nil, err
	}
	g.evidence.Verdicts = append(g.evidence.Verdicts, finding.VerifierResult)
	g.r.Charge(agent.Name, cli, finding.Usage)
	setback, err := p.TrackRun(g.r.Task, p.QuotaOf(cli, agent.ModelFor(cli)), began, finding.report)
	if err != nil {
		return nil, err
	}
	// A FAIL stands, whatever stopped the verifier afterwards.
	if finding.Verdict != verify.Fail {
		g.r.Setback = setback
	}
	if finding.Reason == "" {
		return nil, nil
	}
	return &queue.Hold{Reason: finding.Reason, Detail: finding.Detail}, nil
}

// adapterFor returns a verifier's own adapter, or else the delegate's.
func adapterFor(p *project.Project, agent agents.Agent, request queue.Request) (string, error) {
	delegates := adapter.Base(request.Adapter)
	if !slices.Contains(adapter.Hosted, delegates) && !request.Private {
		delegates = ""
	}
	cli := p.AdapterName("", agent.Adapter, delegates)
	if request.Private && p.IsHosted(cli) {
		return "", fault.New(fault.NoResult, "the task is private, and its verifier %s would use %s", agent.Name, cli).
			Next("give that agent a local adapter")
	}
	return cli, nil
}
