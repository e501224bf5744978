package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/engine/runner"
	"glider/internal/proc/adapter"
	"glider/internal/proc/git"
	"glider/internal/proc/supervise"
	"glider/internal/proc/worktree"
	"glider/internal/rules/commitmsg"
	"glider/internal/rules/holds"
	"glider/internal/rules/lifecycle"
	"glider/queue"
	"glider/verify"
)

// collect saves what a delegate left, however it ended, and then judges it.
func (a *Attempt) collect(ctx context.Context, outcome supervise.Outcome) (gate.Decision, error) {
	if err := a.Origin.Ended(outcome); err != nil {
		return gate.Decision{}, err
	}
	a.TakeReport(outcome.Report)
	saving := context.WithoutCancel(ctx)
	nested, err := a.snapshot(saving)
	if err != nil {
		return gate.Decision{}, err
	}
	ended, err := a.JudgeRun(saving, outcome, nested)
	// With no result the worktree stays held, so the work can be collected again.
	if git.IsMissingObject(err) {
		a.Result = ""
	}
	if err != nil {
		return ended, err
	}
	if ended != (gate.Decision{}) {
		return ended, nil
	}
	// From here on a crash needs only the gate again, and the slot is free to be reset for the checks.
	if err := a.Apply(lifecycle.Event{Kind: lifecycle.Collect}); err != nil {
		return gate.Decision{}, err
	}
	if err := a.Runner.Slot.Saved(); err != nil {
		return gate.Decision{}, err
	}
	return gate.Decide(ctx, a.Runner, a.Task)
}

// JudgeRun returns the zero decision for a run whose result goes on to its checks.
func (a *Attempt) JudgeRun(
	ctx context.Context, outcome supervise.Outcome, nested []verify.Path,
) (gate.Decision, error) {
	scope := a.Project.Config.ScopeOf(a.Request)
	if _, err := gate.JudgeResult(ctx, a.Project.Repo, scope, a.Task, nested); err != nil {
		return gate.Decision{}, err
	}
	if err := a.settleMessage(ctx, outcome.Report.Answer); err != nil {
		return gate.Decision{}, err
	}
	if outcome.Ending == supervise.Stopped {
		return gate.Decision{}, runner.ErrInterrupted
	}
	a.noteDeniedHosts(outcome)
	failure, hold := a.failureOf(outcome), holds.OfRun(a.Task)
	if failure.State != "" && len(a.DeniedHosts) == 0 || hold == nil {
		return failure, nil
	}
	if failure.State != "" {
		a.Runner.Warn("the delegate did not finish: %s", failure.Detail)
	}
	return gate.Held(*hold), nil
}

// failureOf returns the zero decision for a run that ended well.
func (a *Attempt) failureOf(outcome supervise.Outcome) gate.Decision {
	switch report := outcome.Report; {
	case outcome.Ending == supervise.TimedOut:
		detail := fmt.Sprintf("it was stopped after %s; whatever it had written is saved",
			cmp.Or(a.Timeout, a.Project.Config.Timeout))
		return gate.Decision{State: queue.Failed, Reason: queue.ReasonTimedOut, Detail: detail}
	case report.Failure != "":
		return gate.Decision{State: queue.Failed, Reason: report.Failure, Detail: report.Detail}
	}
	return gate.Decision{}
}

// TakeReport writes what the delegate's CLI said into the task, and charges for it.
func (a *Attempt) TakeReport(report adapter.Report) {
	a.report = &report
	a.Answer = report.Answer
	if !a.ReadOnly {
		a.Answer, _ = commitmsg.Cut(report.Answer)
	}
	a.Session = report.Session
	a.DeniedTools = report.DeniedTools
	if a.FollowUp != nil && len(a.FollowUp.DeniedTools) > 0 {
		a.DeniedTools = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.DeniedTools, a.FollowUp.DeniedTools))))
	}
	// An orphan may be collected again, after its usage was saved.
	if len(a.Spending) > 0 && a.Spending[len(a.Spending)-1].At.After(a.StartedAt) {
		return
	}
	var earlier queue.Usage
	if a.FollowUp != nil && a.FollowUp.Session != "" {
		// A CLI that fails before it names its session may never have had this turn's replies,
		// so the next turn starts a new one.
		earlier = a.FollowUp.Usage
		if report.Failure == "" {
			a.Session = cmp.Or(a.Session, a.FollowUp.Session)
		}
	}
	own := report.Usage
	if !report.UsageIsOwn {
		own = adapter.Increment(a.Project.Format(a.Adapter), own, earlier)
	}
	a.SessionUsage = earlier.Plus(own)
	a.Charge(a.Agent, a.Adapter, own)
}

// snapshot puts the slot's files under the attempt's refs, and returns the nested repositories among them.
func (a *Attempt) snapshot(ctx context.Context) ([]verify.Path, error) {
	slot := a.Runner.Slot
	snapshot, err := slot.Snapshot(ctx, *slot.Unsaved(), store.SnapshotRefs(a.ID, a.Number)...)
	if work := slot.Unsaved(); err == nil && work.Start != a.Start {
		// A follow-up's result is all of its turns in one commit.
		snapshot.Commit, err = a.Project.Repo.Reparent(ctx, snapshot.Commit, a.Start, work.Message)
	}
	if err == nil {
		err = a.Project.Store.KeepSnapshot(a.ID, a.Number, snapshot.Commit)
	}
	if errors.Is(err, worktree.ErrGone) {
		return nil, errors.Join(fmt.Errorf("%w before its work was saved: %s", err, slot.Root), slot.Saved())
	}
	if err != nil {
		return nil, err
	}
	if err := a.keepLeftOut(ctx, snapshot); err != nil {
		return nil, err
	}
	a.Result = snapshot.Commit
	return snapshot.NestedRepositories, nil
}
