package project

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"glider/internal/data/store"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// ParkDependents brings every task in line with those that it comes after, and returns those that now need attention.
func (p *Project) ParkDependents() ([]*queue.Task, error) {
	if p.parksLater {
		return nil, nil
	}
	listing, err := p.Store.List(store.Active, store.Ready)
	if err != nil {
		return nil, err
	}
	parked, _, err := p.Follow(p.withDependencies(listing.Tasks))
	return parked, err
}

// ParkingLater returns the project for a change to many tasks, whose caller runs ParkDependents once, at the end.
func (p *Project) ParkingLater() *Project {
	later := *p
	later.parksLater = true
	return &later
}

// Follow parks the schedule's tasks whose dependency has broken, and puts back in line any whose dependency is fixed.
// It returns those that it left parked, and whether it changed anything.
func (p *Project) Follow(schedule queue.Schedule) (parked []*queue.Task, changed bool, err error) {
	listing, err := p.Store.List(store.Parked)
	if err != nil {
		return nil, false, err
	}
	all := p.withDependencies(listing.Tasks)
	maps.Copy(all.Tasks, schedule.Tasks)
	dependents := slices.DeleteFunc(slices.Collect(maps.Values(all.Tasks)), func(task *queue.Task) bool {
		return len(task.After) == 0
	})
	// A task is younger than those that it comes after, so one pass in order of age follows a chain.
	slices.SortFunc(dependents, func(a, b *queue.Task) int { return a.CreatedAt.Compare(b.CreatedAt) })
	for _, task := range dependents {
		if !mustPark(all, task) && !mayResume(all, task) {
			continue
		}
		owned, ownErr := p.Store.TryOwn(task.ID)
		err = errors.Join(err, ownErr)
		if owned == nil {
			continue
		}
		before := owned.State
		err = errors.Join(err, p.follow(owned))
		owned.Release()
		all.Tasks[task.ID], changed = owned.Task, changed || owned.State != before
		if owned.State == queue.NeedsAttention && before != queue.NeedsAttention {
			parked = append(parked, owned.Task)
		}
	}
	return parked, changed, err
}

func mustPark(schedule queue.Schedule, task *queue.Task) bool {
	return (task.State == queue.Queued || task.State == queue.Ready) && schedule.BrokenDependency(task) != ""
}

// mayResume reports whether what stopped the task may have been fixed in a task that it comes after.
func mayResume(schedule queue.Schedule, task *queue.Task) bool {
	hasChanged := schedule.BrokenDependency(task) != ""
	// An attempt whose dependencies did not fit together would only meet that again while they are the same.
	isParked := task.Reason == queue.ReasonDependency && (task.StartedAt.IsZero() || task.Result != "" || hasChanged)
	failedOnOld := task.State == queue.Failed && task.Reason == queue.ReasonChecksFailed && hasChanged
	return (isParked || failedOnOld) && schedule.BrokenDependency(&queue.Task{Request: task.Request}) == ""
}

// follow decides by the files as they are now.
func (p *Project) follow(task *store.Owned) error {
	schedule := p.withDependencies([]*queue.Task{task.Task})
	if mustPark(schedule, task.Task) {
		cause := whyBroken(schedule, task.Task)
		task.WasReady = task.State == queue.Ready
		err := task.Apply(lifecycle.Event{Kind: lifecycle.Park, Reason: queue.ReasonDependency, Detail: cause})
		if err != nil {
			return err
		}
	}
	if !mayResume(schedule, task.Task) {
		return nil
	}
	if before := p.beforeParking(task.Task); before != nil && p.BrokenDependency(before) == "" {
		task.Attempt = before.Attempt
		task.WasReady = false
		task.Note("ready again, as the results that it was built on are back")
		return task.Apply(lifecycle.Event{Kind: lifecycle.Unpark})
	}
	return Resume(task)
}

// beforeParking returns the task with the attempt that was ready when it was held up, or nil if there is none
// or the task has gone on since. A restack that has not begun does not count as going on.
func (p *Project) beforeParking(task *queue.Task) *queue.Task {
	if !IsHeldUp(task) {
		return nil
	}
	before := *task
	if IsRestack(task) && task.StartedAt.IsZero() {
		earlier := p.Store.Archived(task)
		if len(earlier) == 0 {
			return nil
		}
		before.Attempt = earlier[len(earlier)-1].Attempt
		if before.Number != task.Number-1 || before.Result != task.FollowUp.Result {
			return nil
		}
		// A plan may have put the task behind others meanwhile.
		before.BuiltOn = task.FollowUp.BuiltOn
	}
	// A worker delivers the replies that were sent to it in line.
	_, unread, err := p.Store.Replies(task)
	if err != nil || len(unread) > 0 || !before.WasReady || !before.Proven {
		return nil
	}
	return &before
}

// Resume puts a task that was held up back in line. If it has a result, that is restacked.
func Resume(task *store.Owned) error {
	return resume(task, "put back in line, as what it comes after has another attempt")
}

func resume(task *store.Owned, note string) error {
	next := task.FollowUp
	if task.Result != "" {
		next = FollowUpOf(task.Task)
		next.Restack, next.Warnings = true, task.Warnings
	}
	task.Note("%s", note)
	if err := task.Archive(); err != nil {
		return err
	}
	task.Resumed = true
	return task.Requeue(next)
}

// WasResumed reports whether the task is in line because Follow put it back.
func WasResumed(task *queue.Task) bool {
	// Format 2 has no such field, and only Resume queues a restack that moves the result.
	movesResult := IsRestack(task) && !IsRejudging(task)
	return task.State == queue.Queued && (task.Resumed || movesResult)
}

// FollowUpOf returns what the next attempt takes over from the task's result.
func FollowUpOf(task *queue.Task) *queue.FollowUp {
	earlier := cmp.Or(task.FollowUp, &queue.FollowUp{})
	next := &queue.FollowUp{
		Start: task.Start, Result: task.Result, BuiltOn: task.BuiltOn, StackedOn: task.StackedOn,
		Worktree: task.Worktree, Lease: task.Lease, Session: task.Session, Answer: task.Answer, Usage: task.SessionUsage,
		Conflicts: earlier.Conflicts, Message: task.Message,
	}
	// The conversation is where the delegate last ran.
	if earlier.Restack {
		next.Worktree, next.Lease = earlier.Worktree, earlier.Lease
	}
	return next
}

// IsRestack reports whether the task's attempt only moves its result, and runs no delegate.
func IsRestack(task *queue.Task) bool { return task.FollowUp != nil && task.FollowUp.Restack }
