// Package worker takes tasks from the queue and runs them, and collects those whose worker died.
package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"glider/internal/adapter"
	"glider/internal/config"
	"glider/internal/durable"
	"glider/internal/lock"
	"glider/internal/project"
	"glider/internal/runner"
	"glider/internal/sandbox"
	"glider/internal/store"
	"glider/internal/tasks"
	"glider/queue"
)

// Observer is told what a worker does, from one goroutine.
type Observer interface {
	// Started gets a copy of the task, and the path of its log.
	Started(task queue.Task, log string)
	Finished(task *queue.Task)
	Notice(message string)
}

// Options say how a worker runs.
type Options struct {
	// Jobs is how many tasks run at once. Zero is the config's.
	Jobs int
	// Drain ends the worker once nothing more can start.
	Drain bool
	// Only limits the worker to these tasks and those that they wait for, and ends it when they end.
	Only     []queue.ID
	Observer Observer
	// outwaitsRateLimits keeps a drain going while tasks wait for a rate limit to pass.
	outwaitsRateLimits bool
}

const pollInterval = 100 * time.Millisecond

type worker struct {
	Options

	p       *project.Project
	running int
	ended   chan ending
	noticed map[string]bool
}

type ending struct {
	task *queue.Task
	err  error
}

// Run runs tasks until ctx ends or the queue is drained. When ctx ends, it stops the running tasks and saves their work.
func Run(ctx context.Context, p *project.Project, options Options) error {
	own := *p
	p, own.WorkingSince = &own, time.Now()
	w := &worker{Options: options, p: p, ended: make(chan ending), noticed: map[string]bool{}}
	if w.Jobs == 0 {
		w.Jobs = p.Config.Jobs
	}
	if err := CanRunHere(p); err != nil {
		return err
	}
	if _, err := sandbox.Available(); err != nil && p.Config.Sandbox.Mode == config.SandboxAuto {
		w.notice(fmt.Sprintf("no sandbox: %v. Delegates can write outside their worktrees; `sandbox.mode: required` refuses to run like this", err))
	}
	presence := []store.LockName{store.Working}
	if !w.Drain && len(w.Only) == 0 {
		presence = append(presence, store.Serving)
	}
	for _, name := range presence {
		share, err := lock.Share(p.Store.LockFile(name))
		if err != nil {
			return err
		}
		defer share.Release()
	}
	err := w.loop(ctx)
	for w.running > 0 {
		err = errors.Join(err, w.finish(<-w.ended))
	}
	return err
}

func (w *worker) loop(ctx context.Context) error {
	for ctx.Err() == nil {
		if !durable.Exists(w.p.Repo.Common) {
			return fmt.Errorf("the repository %s is gone", w.p.Repo.Common)
		}
		if w.running < w.Jobs {
			owned, mayStartLater, err := w.claim()
			if err != nil {
				return err
			} else if owned != nil {
				w.start(ctx, owned)
				continue
			} else if w.running == 0 && !mayStartLater && (w.Drain || len(w.Only) > 0) {
				return nil
			}
		}
		select {
		case ended := <-w.ended:
			// A task whose state cannot be saved means that the next would fare no better.
			if err := w.finish(ended); err != nil {
				return err
			}
		case <-time.After(pollInterval):
		case <-ctx.Done():
		}
	}
	return nil
}

func (w *worker) start(ctx context.Context, owned *store.Owned) {
	w.running++
	w.Observer.Started(*owned.Task, w.p.Store.Log(owned.ID, owned.Number))
	go func() {
		err := runAttempt(ctx, w.p, owned)
		owned.Release()
		if err == nil {
			// A reply that cannot be delivered now is still there for the task's next turn.
			_, _ = tasks.DeliverReplies(w.p, owned.ID)
		}
		w.ended <- ending{owned.Task, err}
	}()
}

func (w *worker) finish(ended ending) error {
	w.running--
	task := ended.task
	if saved, err := w.p.Store.Get(task.ID); err == nil && ended.err != nil {
		task = saved
	}
	w.Observer.Finished(task)
	return ended.err
}

func (w *worker) notice(message string) {
	if !w.noticed[message] {
		w.noticed[message] = true
		w.Observer.Notice(message)
	}
}

// claim marks the next task as running. If none can start now, it says whether one may once others have moved on.
func (w *worker) claim() (owned *store.Owned, mayStartLater bool, err error) {
	held, err := lock.Wait(w.p.Store.LockFile(store.Scheduling))
	if err != nil {
		return nil, false, err
	}
	defer held.Release()
	unsettled, err := tasks.TakeDrops(w.p, w.notice)
	if err != nil {
		return nil, false, err
	}
	schedule, err := w.schedule()
	if err != nil {
		return nil, false, err
	}
	wanted := w.wanted(schedule)
	for next := schedule.Next(wanted); next != nil; next = schedule.Next(wanted) {
		tracked, err := w.p.Store.Tracked()
		if err != nil {
			return nil, false, err
		} else if !tracked.Has(w.p.Store.File(next.ID)) {
			owned, err := w.take(next)
			return owned, true, err
		}
		w.notice(fmt.Sprintf("git tracks the file of task %s, so it is never run", next.ID))
		delete(schedule.Tasks, next.ID)
	}
	var waiting, moving bool
	for _, task := range schedule.Tasks {
		waiting = waiting || task.State == queue.Queued && wanted(task)
		if w.outwaitsRateLimits && task.State == queue.Queued && wanted(task) {
			pause := w.p.Store.PauseOf(adapter.Base(task.Adapter))
			moving = moving || pause != nil && pause.Reason == queue.ReasonRateLimited && time.Now().Before(pause.Until)
		}
		moving = moving || task.State == queue.Running || task.State == queue.Checking
	}
	return nil, unsettled || waiting && moving, nil
}

// schedule reads the queue, once orphans are on record and tasks with a broken dependency are out of line.
func (w *worker) schedule() (queue.Schedule, error) {
	for {
		schedule, damaged, err := w.p.Schedule()
		if err != nil {
			return schedule, err
		}
		for _, err := range damaged {
			w.notice(err.Error())
		}
		for id, task := range schedule.Tasks {
			if message := fmt.Sprintf("%[1]s is orphaned and holds its paths; run `glider queue reap %[1]s`", id); task.State == queue.Orphaned && !w.noticed[message] {
				w.notice(message)
				// Taking an orphan writes its state down.
				if owned, _ := w.p.Store.TryOwn(id); owned != nil {
					owned.Release()
				}
			}
		}
		parked, err := w.p.Park(schedule)
		if err != nil || len(parked) == 0 {
			return schedule, err
		}
		for _, task := range parked {
			w.Observer.Finished(task)
		}
	}
}

func (w *worker) wanted(schedule queue.Schedule) func(*queue.Task) bool {
	canOpen := func(task *queue.Task) bool { return !task.Interactive || runner.HasTerminal() }
	if len(w.Only) == 0 {
		return canOpen
	}
	needed := slices.Clone(w.Only)
	for i := 0; i < len(needed); i++ {
		if task := schedule.Tasks[needed[i]]; task != nil && task.State == queue.Queued {
			for _, blocker := range schedule.Blockers(task) {
				if !slices.Contains(needed, blocker.Task) {
					needed = append(needed, blocker.Task)
				}
			}
		}
	}
	return func(task *queue.Task) bool { return slices.Contains(needed, task.ID) && canOpen(task) }
}

// take returns nil if another command has the task, or has changed it since it was scheduled.
func (w *worker) take(scheduled *queue.Task) (*store.Owned, error) {
	owned, err := w.p.Store.TryOwn(scheduled.ID)
	if owned == nil {
		return nil, err
	}
	if owned.State != queue.Queued || len(owned.Events) != len(scheduled.Events) {
		owned.Release()
		return nil, nil
	}
	owned.StartedAt = time.Now().UTC()
	if err := owned.Set(queue.Running, "", ""); err != nil {
		owned.Release()
		return nil, err
	}
	return owned, nil
}

// CanRunHere fails if this process could not run a task, as inside a primary's sandbox.
func CanRunHere(p *project.Project) error {
	if err := project.MayDelegate(); err != nil {
		return err
	}
	if _, err := runner.Confinement(p.Config); err != nil {
		return err
	}
	return mustBeWritable(p.Store.Private, p.Pool().Dir)
}
