package attempt

import (
	"context"
	"errors"
	"strings"
	"time"

	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/proc/worktree"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// Orphans returns the tasks whose worker is gone.
func Orphans(p *project.Project) ([]queue.ID, error) {
	listing, err := p.Store.List(store.Active)
	var ids []queue.ID
	for _, task := range listing.Tasks {
		if task.State == queue.Orphaned {
			ids = append(ids, task.ID)
		}
	}
	return ids, err
}

// Reap collects an orphan whose delegate has ended, and puts its work through the gate.
// It never runs the delegate again.
func Reap(ctx context.Context, p *project.Project, id queue.ID) (tasks.Changed, error) {
	return tasks.Change(p, id, func(owned *store.Owned) error {
		if err := mustBeOrphaned(owned.Task); err != nil {
			return err
		}
		return adopt(ctx, p, owned)
	})
}

func mustBeOrphaned(task *queue.Task) error {
	if task.State == queue.Orphaned {
		return nil
	}
	return fault.New(fault.Usage, "task %s is not orphaned: its state is %s", task.ID, task.State).
		Next("%s", advice.Do(advice.Why, task.ID))
}

// adopt finishes what a dead worker began. If ctx ended as cancelled, it stops the delegate and closes the task.
func adopt(ctx context.Context, p *project.Project, owned *store.Owned) error {
	a, err := Open(ctx, p, owned)
	cancelled := errors.Is(context.Cause(ctx), errCancelled)
	if err != nil && !cancelled {
		return err
	}
	defer a.Runner.Close()
	if a.Lease != "" && a.Result == "" {
		return a.giveUpOnMachine(ctx, cancelled)
	}
	return a.Adopt(ctx, cancelled)
}

// giveUpOnMachine ends the wait for a cluster worker.
// Its delegate cannot write here, so the task's paths are safe to free.
func (a *Attempt) giveUpOnMachine(ctx context.Context, cancelled bool) error {
	if !cancelled && !tasks.HasCluster(a.Project) {
		return fault.New(fault.NoResult, "task %s is with the machine %s, and nothing here is listening for its result",
			a.ID, a.Machine).
			Next("run `glider cluster serve --nats URL`, which collects it; or give it up with %s",
				advice.On(advice.Cancel, a.ID))
	}
	a.adopted = true
	a.Runner.Warn("%s was not seen to stop; it is told to when it is heard again, "+
		"and what it sends then is kept under a ref and never lands", a.Machine)
	if cancelled {
		return a.Conclude(ctx, gate.Decision{State: queue.Cancelled}, nil)
	}
	return a.Conclude(ctx, gate.Decision{
		State: queue.NeedsAttention, Reason: queue.ReasonInterrupted,
		Detail: a.Machine + " went silent before it returned a result",
	}, nil)
}

// Adopt collects and concludes an orphan that ran on this machine. If it is cancelled, its delegate is stopped first.
func (a *Attempt) Adopt(ctx context.Context, cancelled bool) (err error) {
	if a.Runner.Slot, err = a.Project.Pool().Holding(a.Worktree, a.ID, a.Number); err != nil {
		return err
	}
	if slot := a.Runner.Slot; slot != nil && cancelled {
		if err := slot.Cell.Stop(); err != nil {
			return fault.New(fault.NoResult, "task %s keeps its paths: %w", a.ID, err).
				Next("end that process and cancel again, or run `glider queue abandon %s --reason TEXT --may-still-write`", a.ID)
		}
	} else if slot != nil && !endsSoon(slot) {
		return fault.New(fault.NoResult, "the delegate of task %s is still running", a.ID).
			Next("reap it again when it has ended, or stop it with %s", advice.On(advice.Cancel, a.ID))
	}
	if err := a.Project.Pool().StopStrays(); err != nil {
		return fault.New(fault.NoResult, "task %s keeps its paths: %w", a.ID, err).
			Next("end that process and try again, or run `glider queue abandon %s --reason TEXT --may-still-write`", a.ID)
	}
	a.adopted = true
	a.Note("collected after its worker died")
	if project.IsRestack(a.Task) && a.Result == "" && !cancelled {
		return a.restackLater()
	}
	var decision gate.Decision
	switch {
	case a.Runner.Slot != nil:
		a.Result = ""
		decision, err = a.collect(ctx, a.Runner.Slot.Cell.Saved())
	case a.Result != "" && !cancelled:
		decision, err = gate.Decide(ctx, a.Runner, a.Task)
	default:
		err = runner.ErrInterrupted
	}
	if err := a.Conclude(ctx, decision, err); err != nil {
		return err
	}
	if a.State != queue.Orphaned {
		return nil
	}
	return fault.New(fault.Other, "task %s is still orphaned: %s", a.ID, a.Detail).
		Next("fix that, then run `glider queue reap %s`", a.ID)
}

// endsSoon gives a supervisor that is just finishing the time to do so.
func endsSoon(slot *worktree.Slot) bool {
	for range 25 {
		if !slot.Cell.Alive() {
			return true
		}
		time.Sleep(20 * time.Millisecond)
	}
	return false
}

// Cancel closes a task that has not ended. It returns once the delegate is known to have stopped and its work is saved.
func Cancel(ctx context.Context, p *project.Project, id queue.ID) (tasks.Changed, error) {
	if err := project.MustBePrimary(); err != nil {
		return tasks.Changed{}, err
	}
	request, err := p.Store.AskToCancel(id)
	if err != nil {
		return tasks.Changed{}, err
	}
	defer request.Discard()
	ctx, giveUp := context.WithTimeout(ctx, time.Minute)
	defer giveUp()
	// Its owner may only be verifying a task that has ended.
	task, err := p.Store.Get(id)
	if err != nil {
		return tasks.Changed{}, err
	}
	wasRunning := task.State.InProgress()
	for ; p.Store.IsOwned(id); time.Sleep(20 * time.Millisecond) {
		if ctx.Err() != nil {
			return tasks.Changed{}, fault.New(fault.NoResult, "task %s has not been seen to stop, so it keeps its paths", id).
				Next("%s again", advice.Do(advice.Cancel, id))
		}
	}
	return tasks.Change(p, id, func(owned *store.Owned) error {
		switch state := owned.State; {
		case state == queue.Cancelled:
			return nil
		case state == queue.Orphaned:
			stopped, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
			cancel(errCancelled)
			return adopt(stopped, p, owned)
		case state.Closed() || state == queue.Staged:
			return fault.New(fault.Usage, "task %s is %s, so there is nothing to cancel", id, state).
				Next("%s", advice.Do(advice.Why, id))
		case state == queue.Queued, state == queue.NeedsAttention, wasRunning:
			return owned.Apply(lifecycle.Event{Kind: lifecycle.Cancel})
		}
		return fault.New(fault.Usage, "task %s has already ended: its state is %s", id, owned.State).
			Next("close it with %s", advice.On(advice.Reject, id))
	})
}

// Abandon closes an orphan and frees its paths, although its delegate may still run.
// Its folder is not reused; `glider gc` saves what is in it once the delegate has ended.
func Abandon(p *project.Project, id queue.ID, reason string, mayStillWrite bool) (tasks.Changed, error) {
	if strings.TrimSpace(reason) == "" || !mayStillWrite {
		return tasks.Changed{}, fault.New(fault.Usage,
			"abandoning a task frees its paths while its delegate may still write").
			Next("try %s first; to go ahead, run `glider queue abandon %s --reason TEXT --may-still-write`",
				advice.On(advice.Cancel, id), id)
	}
	return tasks.Change(p, id, func(owned *store.Owned) error {
		if err := mustBeOrphaned(owned.Task); err != nil {
			return err
		}
		owned.Note("abandoned, knowing that the delegate may still write: %s", reason)
		return owned.Apply(lifecycle.Event{Kind: lifecycle.Abandon, Detail: reason})
	})
}
