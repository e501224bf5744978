package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"glider/agents"
	"glider/internal/adapter"
	"glider/internal/fault"
	"glider/internal/gate"
	"glider/internal/git"
	"glider/internal/project"
	"glider/internal/runner"
	"glider/internal/store"
	"glider/internal/supervise"
	"glider/internal/trailer"
	"glider/internal/worktree"
	"glider/queue"
)

// errCancelled is the cause with which an attempt's context ends when someone cancels the task.
var errCancelled = errors.New("cancelled")

// attempt is one run of a task, from its claim to its verdict.
type attempt struct {
	*store.Owned

	p *project.Project
	r *runner.Runner
}

// runAttempt fails only if the disk is full or the task's state could not be saved.
func runAttempt(ctx context.Context, p *project.Project, owned *store.Owned) error {
	a, err := openAttempt(p, owned)
	if err != nil {
		return a.conclude(ctx, gate.Decision{}, err)
	}
	defer a.r.Close()
	ctx, stop := a.watchForCancel(ctx)
	defer stop()
	decision, err := a.run(ctx)
	if git.IsDiskFull(err) && ctx.Err() == nil {
		return a.stopForSpace(ctx, err)
	}
	return a.conclude(ctx, decision, err)
}

// stopForSpace ends the worker, which would otherwise fail the whole queue. A task whose delegate has not run goes back in line.
func (a *attempt) stopForSpace(ctx context.Context, cause error) error {
	full := fault.New(fault.Other, "the disk filled up during task %s: %w", a.ID, cause)
	if a.Result != "" || a.r.Slot != nil && a.r.Slot.Unsaved() != nil {
		return errors.Join(full.Next("free some space, then run `glider queue why %s`", a.ID), a.conclude(ctx, gate.Decision{}, cause))
	}
	if a.r.Slot != nil {
		_ = a.r.Slot.Remove() // it only makes room for saving the task
	}
	a.StartedAt, a.BuiltOn = time.Time{}, nil
	return errors.Join(full.Next("free some space, as `glider gc` does, then run `glider work` again"), a.Set(queue.Queued, "", ""))
}

// openAttempt returns an attempt that can at least be concluded, even with an error.
func openAttempt(p *project.Project, owned *store.Owned) (*attempt, error) {
	home, err := p.For(owned.Task)
	if err != nil {
		home = p
	}
	r, runnerErr := runner.New(home, owned.ID, p.Store.Log(owned.ID, owned.Number))
	return &attempt{Owned: owned, p: home, r: r}, errors.Join(err, runnerErr)
}

func (a *attempt) watchForCancel(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	id := a.ID
	go func() {
		for tick := time.Tick(pollInterval); ctx.Err() == nil; <-tick {
			if a.p.Store.CancelAsked(id) {
				cancel(errCancelled)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (a *attempt) run(ctx context.Context) (gate.Decision, error) {
	run, err := a.prepare(ctx)
	if err != nil {
		return gate.Decision{}, err
	}
	checkout := a.watchCheckout()
	if err := a.r.Slot.Hold(worktree.Work{Task: a.ID, Attempt: a.Number, Start: a.Start, Message: trailer.SnapshotMessage(a.Task, "")}); err != nil {
		return gate.Decision{}, err
	}
	outcome, err := a.r.Agent(ctx, a.Adapter, run, a.Timeout, true)
	if errors.Is(err, supervise.ErrSurvivors) {
		return gate.Decision{}, err
	} else if err != nil {
		outcome = supervise.Outcome{Ending: supervise.Exited, Report: adapter.Report{Failure: queue.ReasonAgentError, Detail: err.Error()}}
	}
	checkout.report()
	return a.collect(ctx, outcome)
}

// prepare readies a worktree, and works out what the delegate is told.
func (a *attempt) prepare(ctx context.Context) (run adapter.Run, err error) {
	var agent agents.Agent
	if a.Agent != "" {
		if agent, err = a.p.Agents().Find(a.Agent); err != nil {
			return run, err
		}
	}
	a.Adapter = a.p.AdapterName(a.Model, a.Adapter)
	if err := a.p.CheckInstalled(a.Adapter); err != nil {
		return run, err
	}
	if a.Start, err = startingCommit(a.p, a.Task); err != nil {
		return run, err
	}
	inputs, err := runner.Gather(a.p, a.Start, a.AllowedPaths)
	if err != nil {
		return run, err
	}
	if err := a.r.Prepare(ctx, inputs); err != nil {
		return run, err
	}
	a.Worktree = a.r.Slot.Root
	if err := a.Save(); err != nil {
		return run, err
	}
	return a.brief(agent)
}

// conclude saves the decision, or the state that err leaves the task in.
func (a *attempt) conclude(ctx context.Context, decision gate.Decision, err error) error {
	_, conflicts := errors.AsType[*git.ConflictError](err)
	unsaved := a.r.Slot != nil && a.r.Slot.Unsaved() != nil && a.Result == ""
	switch {
	case errors.Is(err, worktree.ErrTooLarge):
		decision = gate.Decision{State: queue.Failed, Reason: queue.ReasonAgentError, Detail: fmt.Sprintf("%v; its files stay in %s until you delete that folder", err, a.Worktree)}
	case errors.Is(err, supervise.ErrSurvivors), err != nil && unsaved:
		decision = gate.Decision{State: queue.Orphaned, Detail: fmt.Sprintf("its work in %s is not collected yet: %v", a.Worktree, err)}
	case errors.Is(context.Cause(ctx), errCancelled):
		decision = gate.Decision{State: queue.Cancelled}
	case errors.Is(err, runner.ErrInterrupted):
		decision = gate.Decision{State: queue.NeedsAttention, Reason: queue.ReasonInterrupted, Detail: "it was stopped before it finished; whatever it had written is saved"}
	case conflicts:
		decision = gate.Decision{State: queue.NeedsAttention, Reason: queue.ReasonDependency, Detail: err.Error()}
	case err != nil:
		decision = gate.Decision{State: queue.Failed, Reason: queue.ReasonSetup, Detail: err.Error()}
		if next := fault.NextStep(err); next != "" {
			decision.Detail += "; " + next
		}
	}
	a.FinishedAt = time.Now().UTC()
	if err := gate.Settle(a.r, a.Owned, decision); err != nil {
		return err
	}
	// The slot holds the work until the task names its snapshot, so that a crash in between can collect it again.
	if slot := a.r.Slot; slot != nil && slot.Unsaved() != nil && a.Result != "" {
		return slot.Saved()
	}
	return nil
}
