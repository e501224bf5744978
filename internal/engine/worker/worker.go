// Package worker takes tasks from the queue and runs them.
package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"glider/internal/data/config"
	"glider/internal/data/store"
	"glider/internal/engine/attempt"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/engine/tasks"
	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
	"glider/internal/proc/sandbox"
	"glider/internal/proc/worktree"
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
	// WaitForLimits keeps a drain going while tasks wait for a usage limit to end.
	WaitForLimits bool
}

const (
	pollInterval = 100 * time.Millisecond
	tidyDelay    = 3 * time.Second
)

type worker struct {
	Options

	p       *project.Project
	running int
	ended   chan ending
	noticed map[string]bool
	// bid is set if the worker claims for other machines, and besideCluster if some other worker does.
	bid           *Bid
	besideCluster bool
	// refusal is why, at the last look, a queued task could not be run on this machine.
	refusal error
	// tidy gives memory back once tasks have been prepared, since a worker then only waits, for minutes.
	tidy *time.Timer
}

type ending struct {
	task *queue.Task
	err  error
}

// Run runs tasks until ctx ends or the queue is drained.
// When ctx ends, it stops the running tasks and saves their work.
func Run(ctx context.Context, p *project.Project, options Options) error {
	own := *p
	p, own.WorkingSince, own.Handover = &own, time.Now(), &worktree.Handover{}
	w := &worker{Options: options, p: p, ended: make(chan ending), noticed: map[string]bool{}}
	w.tidy = time.AfterFunc(tidyDelay, debug.FreeOSMemory)
	defer w.tidy.Stop()
	if w.Jobs == 0 {
		w.Jobs = p.Config.Jobs
	}
	if err := canRunHere(p); err != nil {
		return err
	}
	if _, err := sandbox.Available(); err != nil && p.Config.Sandbox.Mode == config.SandboxAuto {
		w.notice(fmt.Sprintf("no sandbox: %v. Scripts and checks can write outside their worktrees; `sandbox.mode: "+
			"required` refuses to run like this", err))
	}
	if p.Config.Sandbox.Mode == config.SandboxOff && p.Config.UsersMode != config.SandboxOff {
		w.notice(fmt.Sprintf("%s turns the sandbox off, so tasks reach all that you can; `sandbox: {mode: required}` "+
			"in %s overrules that", config.File, config.UserFile()))
	}
	presence := []store.LockName{store.Working}
	if w.serves() {
		presence = append(presence, store.Serving)
	}
	leave, err := announce(p, presence...)
	if err != nil {
		return err
	}
	defer leave()
	err = w.loop(ctx)
	for w.running > 0 {
		err = errors.Join(err, w.finish(<-w.ended))
	}
	return err
}

// announce shares the locks by which other commands see that the queue has a worker.
func announce(p *project.Project, names ...store.LockName) (leave func(), err error) {
	var shares []*lock.Lock
	leave = func() {
		for _, share := range shares {
			share.Release()
		}
	}
	for _, name := range names {
		share, err := lock.Share(p.Store.LockFile(name))
		if err != nil {
			leave()
			return nil, err
		}
		shares = append(shares, share)
	}
	return leave, nil
}

func (w *worker) serves() bool { return !w.Drain && len(w.Only) == 0 }

func (w *worker) loop(ctx context.Context) error {
	var watcher *store.Watcher
	if w.serves() {
		// A machine that has run out of watches is polled.
		watcher, _ = w.p.Store.Watch()
		if watcher != nil {
			defer watcher.Close()
		}
	}
	for ctx.Err() == nil {
		if !durable.Exists(w.p.Repo.Common) {
			return fmt.Errorf("the repository %s is gone", w.p.Repo.Common)
		}
		var changed <-chan struct{}
		var again <-chan time.Time
		if w.running < w.Jobs {
			if watcher != nil && watcher.Arm() == nil {
				changed = watcher.Changed
			}
			owned, outlook, err := w.claim(ctx)
			if owned == nil {
				w.p.Handover.Forget()
			}
			switch {
			case errors.Is(err, context.Canceled):
				return nil
			case err != nil:
				return err
			case owned != nil:
				w.start(ctx, owned)
				continue
			case outlook == limited:
				// One long timer would stand still through a suspend.
				again = time.After(10 * pollInterval)
			case w.running == 0 && outlook != mayStartSoon && !w.serves():
				return w.refusal
			case changed == nil || outlook == mayStartSoon:
				again = time.After(pollInterval)
			case outlook == heldUp:
				// A pause that runs out, a budget that is raised and a branch that moves ring no bell.
				again = time.After(10 * pollInterval)
			}
		}
		select {
		case ended := <-w.ended:
			// A task whose state cannot be saved means that the next would fare no better.
			if err := w.finish(ended); err != nil {
				return err
			}
		case <-changed:
		case <-again:
		case <-ctx.Done():
		}
	}
	return nil
}

func (w *worker) start(ctx context.Context, owned *store.Owned) {
	w.running++
	p := w.p
	w.tidy.Reset(tidyDelay)
	w.Observer.Started(*owned.Task, w.p.Store.Log(owned.ID, owned.Number))
	go func() {
		err := attempt.Run(ctx, p, owned)
		owned.Release()
		if err == nil {
			// A reply that cannot be delivered now is still there for the task's next turn.
			_, _ = tasks.DeliverReplies(p, owned.ID)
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

// canRunHere fails if this process could not run a task, as inside a primary's sandbox.
func canRunHere(p *project.Project) error {
	if err := project.MayDelegate(); err != nil {
		return err
	}
	if _, err := runner.Confinement(p.Config); err != nil {
		return err
	}
	return MustBeWritable(p.Store.Private, p.Pool().Dir)
}
