package gate

import (
	"context"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/engine/checks"
	"glider/internal/engine/runner"
	"glider/internal/rules/holds"
	"glider/internal/rules/lifecycle"
	"glider/queue"
	"glider/verify"
)

// Decision is the state that a task has earned.
type Decision struct {
	State  queue.State
	Reason queue.Reason
	Detail string
}

// As returns the event by which a task takes that state.
func (d Decision) As(kind lifecycle.Kind) lifecycle.Event {
	return lifecycle.Event{Kind: kind, To: d.State, Reason: d.Reason, Detail: d.Detail}
}

// Held returns the decision for a task whose attempt ends with that hold.
func Held(hold queue.Hold) Decision {
	decision := Decision{State: holds.RuleFor(hold.Reason).State, Detail: hold.Detail}
	if hold.Reason != queue.ReasonViolation {
		decision.Reason = hold.Reason
	}
	return decision
}

// Decide puts the task's result through the whole gate, and writes the evidence into the task. It saves nothing.
func Decide(ctx context.Context, r *runner.Runner, task *queue.Task) (Decision, error) {
	return DecideReported(ctx, r, task, checks.Outcome{})
}

// DecideReported is Decide for a result whose checks ran on another machine,
// unless what it reports is not those checks.
func DecideReported(
	ctx context.Context, r *runner.Runner, task *queue.Task, reported checks.Outcome,
) (Decision, error) {
	p := r.Project
	terms := TermsOf(task)
	terms.Reported = reported
	task.Evidence = queue.Evidence{Changed: task.Changed}
	changes, err := p.Repo.Changes(ctx, task.Start, task.Result)
	if err != nil {
		return Decision{}, err
	}
	if len(changes) == 0 && !task.ReadOnly && !task.ChangeOptional {
		task.Changed = nil
		return Held(queue.Hold{Reason: queue.ReasonNoChange, Detail: "the delegate changed nothing"}), nil
	}
	// A check that compares with the target has to see it as it will be when the task lands, behind what it comes after.
	r.Branch = task.Target
	task.Evidence, err = Run(ctx, r, task.Start, task.Result, terms)
	r.Record(task)
	if err != nil {
		return Decision{}, err
	}
	if held := holds.Of(task.Evidence, terms.Grants); len(held) > 0 {
		return Held(held[0]), nil
	}
	if len(changes) == 0 {
		return decideAnswer(p.Config, task), nil
	}
	if cause := p.BrokenDependency(task); cause != "" {
		return Held(queue.Hold{Reason: queue.ReasonDependency, Detail: cause}), nil
	}
	task.Proven = !task.ChecksReported || !p.Config.Cluster.Recheck
	return Decision{State: queue.Ready}, nil
}

// NeedsVerdict reports whether the task is itself a verifier's run.
func NeedsVerdict(settings config.Config, task *queue.Task) bool {
	return task.ReadOnly && slices.ContainsFunc(settings.Verifiers, func(name string) bool {
		return strings.EqualFold(strings.TrimSpace(name), task.Agent)
	})
}

func decideAnswer(settings config.Config, task *queue.Task) Decision {
	switch verdict := verify.ParseVerdict(task.Answer); {
	case verdict == verify.Fail:
		return Held(queue.Hold{Reason: queue.ReasonVerdictFail, Detail: "the delegate's verdict is FAIL"})
	case verdict == verify.NoVerdict && NeedsVerdict(settings, task):
		const detail = "the verifier did not end its answer with VERDICT: PASS or VERDICT: FAIL"
		return Held(queue.Hold{Reason: queue.ReasonNoVerdict, Detail: detail})
	}
	return Decision{State: queue.Done}
}
