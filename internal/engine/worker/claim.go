package worker

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/engine/tasks"
	"glider/internal/lib/lock"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// outlook is what a worker that found nothing to start can expect.
type outlook int

const (
	nothingWaits outlook = iota
	// heldUp is tasks that wait for the primary.
	heldUp
	// mayStartSoon is tasks that wait for others which are running.
	mayStartSoon
	// limited is tasks that wait for a usage limit, which this worker outwaits.
	limited
)

// claim marks the next task as running, or says why there is none.
func (w *worker) claim(ctx context.Context) (*store.Owned, outlook, error) {
	held, err := lock.Wait(w.p.Store.LockFile(store.Scheduling))
	if err != nil {
		return nil, nothingWaits, err
	}
	defer held.Release()
	schedule, unsettled, err := w.look(ctx)
	if err != nil {
		return nil, nothingWaits, err
	}
	w.besideCluster, w.refusal = tasks.HasCluster(w.p), nil
	wanted := w.wanted(schedule)
	for next := schedule.Next(wanted); next != nil; next = schedule.Next(wanted) {
		if w.bid == nil {
			go w.p.Repo.Settings() //nolint:errcheck // read ahead, for the worktree
		}
		tracked, err := w.p.Store.Tracked(ctx)
		if err != nil {
			return nil, nothingWaits, err
		}
		if !tracked.Has(w.p.Store.File(next.ID)) {
			owned, err := w.take(next)
			return owned, mayStartSoon, err
		}
		w.notice(fmt.Sprintf("git tracks the file of task %s, so it is never run", next.ID))
		delete(schedule.Tasks, next.ID)
	}
	restacked, awaitsBranch, err := w.restackOne(ctx)
	if err != nil || restacked {
		return nil, mayStartSoon, err
	}
	var waiting, moving bool
	for _, task := range schedule.Tasks {
		waiting = waiting || task.State == queue.Queued && wanted(task)
		moving = moving || task.State == queue.Running || task.State == queue.Checking
	}
	if unsettled || waiting && moving {
		return nil, mayStartSoon, nil
	}
	if waiting && (w.WaitForLimits || w.serves()) && w.awaitsLimit(schedule, wanted) {
		return nil, limited, nil
	}
	if waiting {
		pauses := w.p.Pauses(schedule.Tasks)
		w.p.Store.EndHeldBatches(func(task *queue.Task) bool {
			pause := pauses.Of(task)
			return !wanted(task) || pause != nil && pause.IsLimit()
		})
	}
	if waiting || awaitsBranch {
		return nil, heldUp, nil
	}
	return nil, nothingWaits, nil
}

// restackOne gives a worker that has nothing else to start a task that failed only with its start.
func (w *worker) restackOne(ctx context.Context) (did, othersAwait bool, _ error) {
	if w.bid != nil {
		return false, false, nil
	}
	return w.p.RestackOne(ctx, func(task *queue.Task) bool { return len(w.Only) == 0 || slices.Contains(w.Only, task.ID) })
}

// awaitsLimit reports whether a task is held by a pause that will end by itself, and says so once.
func (w *worker) awaitsLimit(schedule queue.Schedule, wanted func(*queue.Task) bool) (awaits bool) {
	pauses := w.p.Pauses(schedule.Tasks)
	for _, task := range schedule.Tasks {
		if task.State != queue.Queued || !wanted(task) || schedule.Withheld(task) != queue.WaitsForAdapter {
			continue
		}
		switch pause := pauses.Of(task); {
		case pause == nil:
			awaits = true // it has ended since the schedule was read
		case pause.IsLimit():
			awaits = true
			w.notice("the queue " + pause.Standing())
		}
	}
	return awaits
}

// look takes in dropped files and reads the queue. The caller holds the lock on scheduling.
func (w *worker) look(ctx context.Context) (schedule queue.Schedule, unsettledDrops bool, err error) {
	// A config that is broken for the moment is reported by the task that needs it.
	if fresh, err := w.p.Fresh(ctx); err == nil {
		w.p = fresh
	}
	if unsettledDrops, err = tasks.TakeDrops(ctx, w.p, w.notice); err != nil {
		return schedule, false, err
	}
	schedule, err = w.schedule()
	return schedule, unsettledDrops, err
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
			if task.State != queue.Orphaned || task.Lease != "" && w.bid != nil {
				continue
			}
			message := fmt.Sprintf("%s is orphaned and holds its paths; run %s", id, tasks.NextSteps(task)[0])
			if !w.noticed[message] {
				w.notice(message)
				// Taking an orphan writes its state down.
				if owned, _ := w.p.Store.TryOwn(id); owned != nil {
					owned.Release()
				}
			}
		}
		parked, changed, err := w.p.Follow(schedule)
		if err != nil || !changed {
			return schedule, err
		}
		for _, task := range parked {
			w.Observer.Finished(task)
		}
	}
}

func (w *worker) wanted(schedule queue.Schedule) func(*queue.Task) bool {
	if w.bid != nil {
		return w.bid.Accepts
	}
	if len(w.Only) == 0 {
		return w.runsHere
	}
	needed := map[queue.ID]bool{}
	for _, id := range w.Only {
		needed[id] = true
	}
	// What holds those up is looked for only once another task is asked about.
	addBlockers := sync.OnceFunc(func() {
		blockers := schedule.AllBlockers()
		for pending := slices.Clone(w.Only); len(pending) > 0; pending = pending[1:] {
			for _, blocker := range blockers[pending[0]] {
				if !needed[blocker.Task] {
					needed[blocker.Task], pending = true, append(pending, blocker.Task)
				}
			}
		}
	})
	return func(task *queue.Task) bool {
		if !needed[task.ID] {
			addBlockers()
		}
		return needed[task.ID] && w.runsHere(task)
	}
}

// runsHere reports whether the task is for this machine, and may run on it.
func (w *worker) runsHere(task *queue.Task) bool {
	return w.isForHere(task) && w.admits(mayRunModelsOf(w.p, task))
}

// isForHere leaves to a cluster the tasks that only its machines can run, or resume.
func (w *worker) isForHere(task *queue.Task) bool {
	if project.IsRestack(task) {
		return true
	}
	if len(task.Labels) > 0 || task.Interactive {
		return len(task.Labels) == 0 && runner.HasTerminal()
	}
	return !w.besideCluster || tasks.StaysHere(task) ||
		ResumesOn(task) == "" && w.p.CheckInstalled(w.p.AdapterName(task.Model, task.Adapter)) == nil &&
			mayRunModelsOf(w.p, task) == nil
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
	if scheduled.Adapter != owned.Adapter && slices.Contains(owned.Fallback, scheduled.Adapter) {
		owned.Note("%s is paused, so %s takes over", owned.Adapter, scheduled.Adapter)
		w.p.Divert(owned.Task, scheduled.Adapter)
	}
	owned.StartedAt = time.Now().UTC()
	if w.bid != nil {
		owned.Machine, owned.Lease = w.bid.Machine, w.bid.Lease
	}
	if err := owned.Apply(lifecycle.Event{Kind: lifecycle.Claim}); err != nil {
		owned.Release()
		return nil, err
	}
	return owned, nil
}
