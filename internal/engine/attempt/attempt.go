// Package attempt carries one run of a task from its claim to its verdict, and collects one whose worker died.
package attempt

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"glider/internal/data/store"
	"glider/internal/data/trailer"
	"glider/internal/engine/gate"
	"glider/internal/engine/githooks"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/proc/adapter"
	"glider/internal/proc/git"
	"glider/internal/proc/supervise"
	"glider/internal/proc/worktree"
	"glider/internal/rules/briefing"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// The causes with which an attempt's context ends when someone cancels the task, or merges a rival of it.
var (
	errCancelled = errors.New("cancelled")
	errOutdone   = errors.New("outdone")
)

const pollInterval = 100 * time.Millisecond

// Attempt is one run of a task, from its claim to its verdict.
type Attempt struct {
	*store.Owned

	Project *project.Project
	Runner  *runner.Runner
	Origin  Origin
	// report is what the delegate's CLI said of its run, once it has ended.
	report *adapter.Report
	// refusedMessage is set if the result has passed, and the project's hooks refuse its message.
	refusedMessage *githooks.Refusal
	// adopted is true for an orphan, which is never run again unasked.
	adopted bool
	// capped is true if the delegate was told how many dollars are left.
	capped bool
	// repliesBefore is how many replies earlier attempts had read.
	repliesBefore int
}

// Run runs a claimed task. It fails only if the disk is full or the task's state could not be saved.
func Run(ctx context.Context, p *project.Project, owned *store.Owned) error {
	a, err := Open(ctx, p, owned)
	if err != nil {
		return a.Conclude(ctx, gate.Decision{}, err)
	}
	defer a.Runner.Close()
	if a.Project.Repo.Dir() == p.Repo.Dir() {
		a.Project.Repo = p.Repo // the claim has just read its config
	}
	ctx, stop := a.WatchForCancel(ctx)
	defer stop()
	decision, err := a.Delegate(ctx)
	if project.IsRestack(a.Task) && a.Result == "" && errors.Is(context.Cause(ctx), context.Canceled) {
		return a.restackLater()
	}
	if git.IsDiskFull(err) && ctx.Err() == nil {
		return a.stopForSpace(ctx, err)
	}
	return a.Conclude(ctx, decision, err)
}

// stopForSpace ends the worker, which would otherwise fail the whole queue.
// A task whose delegate has not run goes back in line.
func (a *Attempt) stopForSpace(ctx context.Context, cause error) error {
	full := fault.New(fault.Other, "the disk filled up during task %s: %w", a.ID, cause)
	if a.hasWork() {
		return errors.Join(full.Next("free some space, then %s", advice.Do(advice.Why, a.ID)),
			a.Conclude(ctx, gate.Decision{}, cause))
	}
	if a.Runner.Slot != nil {
		_ = a.Runner.Slot.Remove(ctx) // it only makes room for saving the task
	}
	a.StartedAt = time.Time{}
	a.BuiltOn = nil
	a.StackedOn = ""
	return errors.Join(full.Next("free some space, as `glider gc` does, then run `glider work` again"),
		a.Apply(lifecycle.Event{Kind: lifecycle.Requeue}))
}

// Open returns an attempt that can at least be concluded, even with an error.
func Open(ctx context.Context, p *project.Project, owned *store.Owned) (*Attempt, error) {
	ctx = context.WithoutCancel(ctx) // an attempt that is stopped still has to be concluded
	home, err := p.For(ctx, owned.Task)
	if err != nil {
		home = p
	}
	r, runnerErr := runner.New(ctx, home, owned.ID, p.Store.Log(owned.ID, owned.Number))
	a := &Attempt{Owned: owned, Project: home, Runner: r, repliesBefore: len(owned.RepliesRead)}
	a.Origin = local{a}
	return a, errors.Join(err, runnerErr)
}

// WatchForCancel returns a context that also ends when the task is cancelled, or a rival of it is merged.
func (a *Attempt) WatchForCancel(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	watched := &queue.Task{ID: a.ID, Group: a.Group}
	go func() {
		for tick := time.Tick(pollInterval); ctx.Err() == nil; <-tick {
			if a.Project.Store.CancelAsked(watched.ID) {
				cancel(errCancelled)
			} else if a.Project.Winner(watched) != "" {
				cancel(errOutdone)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// Delegate runs the delegate, saves its work and judges that. What it returns is for Conclude.
func (a *Attempt) Delegate(ctx context.Context) (gate.Decision, error) {
	if project.IsRestack(a.Task) {
		return a.restack(ctx)
	}
	run, files, err := a.prepare(ctx)
	if err != nil {
		return gate.Decision{}, err
	}
	checkout := a.watchCheckout(ctx)
	if err := a.Runner.Slot.Hold(worktree.Work{
		Task: a.ID, Attempt: a.Number, Start: files, Message: trailer.SnapshotMessage(a.Task, ""),
	}); err != nil {
		return gate.Decision{}, err
	}
	outcome, err := a.Runner.Agent(ctx, a.Adapter, run, a.Timeout, true)
	if errors.Is(err, supervise.ErrSurvivors) {
		return gate.Decision{}, err
	}
	if err != nil {
		outcome = supervise.Outcome{
			Ending: supervise.Exited, Report: adapter.Report{Failure: queue.ReasonAgentError, Detail: err.Error()},
		}
	}
	checkout.report(ctx)
	return a.collect(ctx, outcome)
}

// prepare readies a worktree that holds files, and works out what the delegate is told.
func (a *Attempt) prepare(ctx context.Context) (run adapter.Run, files queue.Commit, err error) {
	a.Adapter = a.Project.AdapterName(a.Model, a.Adapter)
	a.Runner.Connect, a.Runner.Private = a.GrantedHosts, a.Private
	if err := a.CheckPrivacy(); err != nil {
		return run, "", err
	}
	if err := a.Project.CheckInstalled(a.Adapter); err != nil {
		return run, "", err
	}
	if err := runner.MayRun(a.Project.Config, a.Adapter); err != nil {
		return run, "", err
	}
	if files, err = a.Origin.Files(ctx); err != nil {
		return run, "", err
	}
	inputs, err := runner.Gather(ctx, a.Project, files, a.AllowedPaths)
	if err != nil {
		return run, "", err
	}
	inputs.Base = a.Start
	inputs.ForDelegate = true
	returned, err := a.returnToFolder(ctx)
	if err != nil {
		return run, "", err
	}
	if !returned && a.FollowUp != nil {
		a.FollowUp.Session = ""
	}
	if err := a.prepareFiles(ctx, inputs); err != nil {
		return run, "", err
	}
	if err := a.Runner.ServeDelegate(ctx); err != nil {
		return run, "", err
	}
	a.Worktree = a.Runner.Slot.Root
	if run, err = a.brief(ctx); err != nil {
		return run, "", err
	}
	return run, files, a.Save()
}

// CheckPrivacy catches a change to the config since the task was queued.
func (a *Attempt) CheckPrivacy() error {
	if a.Private && a.Project.IsHosted(a.Adapter) {
		return fmt.Errorf("the task is private, and %s may use a hosted model", a.Adapter)
	}
	return nil
}

// Conclude saves the decision, or the state that err leaves the task in.
func (a *Attempt) Conclude(ctx context.Context, decision gate.Decision, err error) error {
	if err == nil && decision.State == queue.Ready {
		a.tryMessage(ctx)
	}
	_, conflicts := errors.AsType[*git.ConflictError](err)
	unsaved := a.Runner.Slot != nil && a.Runner.Slot.Unsaved() != nil && a.Result == ""
	switch {
	case errors.Is(err, worktree.ErrTooLarge):
		decision = gate.Decision{
			State: queue.Failed, Reason: queue.ReasonAgentError,
			Detail: fmt.Sprintf("%v; its files stay in %s until you delete that folder", err, a.Worktree),
		}
	case errors.Is(err, supervise.ErrSurvivors), err != nil && unsaved:
		decision = gate.Decision{
			State: queue.Orphaned, Detail: fmt.Sprintf("its work in %s is not collected yet: %v", a.Worktree, err),
		}
	case errors.Is(context.Cause(ctx), errCancelled):
		decision = gate.Decision{State: queue.Cancelled}
	case a.Project.Winner(a.Task) != "":
		decision = gate.Decision{
			State: queue.Rejected, Detail: fmt.Sprintf("%s was merged in its place", a.Project.Winner(a.Task)),
		}
	case errors.Is(err, runner.ErrInterrupted), errors.Is(err, context.Canceled):
		decision = gate.Decision{
			State: queue.NeedsAttention, Reason: queue.ReasonInterrupted,
			Detail: "it was stopped before it finished; whatever it had written is saved",
		}
	case conflicts:
		decision = gate.Decision{State: queue.NeedsAttention, Reason: queue.ReasonDependency, Detail: err.Error()}
	case err != nil:
		decision = gate.Decision{
			State: queue.Failed, Reason: queue.ReasonSetup, Detail: strings.Join(strings.Fields(err.Error()), " "),
		}
		if next := fault.NextStep(err); next != "" {
			decision.Detail += "; " + next
		}
	}
	isSaved := a.Result != ""
	a.FinishedAt = time.Now().UTC()
	question := briefing.Question(a.Answer)
	if question != "" && decision.Reason != queue.ReasonQuestion && !decision.State.Closed() {
		a.Runner.Warn("%s", briefing.Asks(question))
	}
	if err := a.Origin.SaveOutcome(decision); err != nil {
		return err
	}
	// The slot holds the work until the task names its snapshot, so that a crash in between can collect it again.
	if slot := a.Runner.Slot; slot != nil && slot.Unsaved() != nil && isSaved {
		return slot.Saved()
	}
	return nil
}

// hasWork reports whether the attempt has a result, or a worktree whose work is not yet saved.
func (a *Attempt) hasWork() bool {
	if a.Result != "" {
		return true
	}
	return a.Runner.Slot != nil && a.Runner.Slot.Unsaved() != nil
}
