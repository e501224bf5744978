package attempt

import (
	"context"
	"errors"

	"glider/internal/data/trailer"
	"glider/internal/engine/combine"
	"glider/internal/engine/gate"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// restackLater puts a restack that made no result back in line, since it costs no model run.
func (a *Attempt) restackLater() error {
	a.Attempt = queue.Attempt{Number: a.Number, FollowUp: a.FollowUp}
	return a.Apply(lifecycle.Event{Kind: lifecycle.Requeue})
}

// rejudge puts the earlier result through the gate as it is.
func (a *Attempt) rejudge(ctx context.Context) (gate.Decision, error) {
	earlier := a.FollowUp
	if err := a.Project.Store.KeepSnapshot(a.ID, a.Number, earlier.Result); err != nil {
		return gate.Decision{}, err
	}
	a.Start = earlier.Start
	a.Result = earlier.Result
	a.BuiltOn = earlier.BuiltOn
	a.StackedOn = earlier.StackedOn
	return a.judgeAgain(ctx)
}

// restack puts the earlier result on the task's new start, and judges that. No delegate runs.
func (a *Attempt) restack(ctx context.Context) (gate.Decision, error) {
	earlier := a.FollowUp
	a.Answer = earlier.Answer
	a.Message = earlier.Message
	a.Session = earlier.Session
	a.SessionUsage = earlier.Usage
	a.warnAll(earlier.Warnings)
	if earlier.Unmoved {
		return a.rejudge(ctx)
	}
	start, err := startingCommit(ctx, a.Project, a.Task)
	if err != nil {
		return gate.Decision{}, err
	}
	a.Runner.Logf("restacking %.12s on %.12s", earlier.Result, start)
	change := combine.Change{Task: a.Task, From: earlier.Start, To: earlier.Result}
	combined, err := combine.Apply(ctx, a.Project, change, start)
	if _, conflicts := errors.AsType[*git.ConflictError](err); conflicts {
		// The result stays as it was, for a review or a reply.
		a.Start = earlier.Start
		a.Result = earlier.Result
		a.BuiltOn = earlier.BuiltOn
		a.StackedOn = earlier.StackedOn
		_, judgeErr := gate.JudgeResult(ctx, a.Project.Repo, a.Project.Config.ScopeOf(a.Request), a.Task, nil)
		detail := "on " + a.newStart() + ", it has " + err.Error()
		return gate.Decision{State: queue.NeedsAttention, Reason: queue.ReasonConflict, Detail: detail},
			errors.Join(judgeErr, a.Project.Store.KeepSnapshot(a.ID, a.Number, a.Result))
	}
	if err != nil {
		return gate.Decision{}, err
	}
	a.warnAll(combined.Warnings)
	result, err := a.Project.Repo.Reparent(ctx, combined.Commit, start, trailer.SnapshotMessage(a.Task, ""))
	if err != nil {
		return gate.Decision{}, err
	}
	if err := a.Project.Store.KeepSnapshot(a.ID, a.Number, result); err != nil {
		return gate.Decision{}, err
	}
	a.Start = start
	a.Result = result
	return a.judgeAgain(ctx)
}

// newStart names what a restack puts the result on.
func (a *Attempt) newStart() string {
	if len(a.After) == 0 {
		return "the new tip of " + text.Inline(string(a.Target))
	}
	return "the new result of " + text.List(a.After)
}

func (a *Attempt) judgeAgain(ctx context.Context) (gate.Decision, error) {
	if err := a.Apply(lifecycle.Event{Kind: lifecycle.Collect}); err != nil {
		return gate.Decision{}, err
	}
	// If the new start has all of the change, nothing is left to land, and the chain goes on.
	defer func(asked bool) { a.ChangeOptional = asked }(a.ChangeOptional)
	a.ChangeOptional = true
	decision, err := gate.Decide(ctx, a.Runner, a.Task)
	if decision.State == queue.Done && !a.FollowUp.Unmoved {
		a.Note("its change is already in %s", a.newStart())
	}
	return decision, err
}
