package tasks

import (
	"context"
	"slices"

	"glider/internal/data/store"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

const replacedDetail = "its plan has replaced it"

func isReplaced(task *queue.Task) bool {
	return task.State == queue.Rejected && task.Detail == replacedDetail
}

// WithoutReplaced leaves out of a batch the tasks that closed unmerged and have a later version in their plan.
func WithoutReplaced(members []*queue.Task) []*queue.Task {
	last := map[string]*queue.Task{}
	for _, task := range members {
		last[task.Name] = task
	}
	return slices.DeleteFunc(slices.Clone(members), func(task *queue.Task) bool {
		return task.Name != "" && task.State.Closed() && task.State != queue.Merged && !isSameRun(task, last[task.Name])
	})
}

func isSameRun(a, b *queue.Task) bool { return a.ID == b.ID || slices.Contains(a.Group, b.ID) }

func mustBeReplaceable(task *queue.Task) error {
	if task.State == queue.Running || task.State == queue.Checking {
		return fault.New(fault.NoResult, "%s has to be queued again, but its task %s is %s", task.Name, task.ID, task.State).
			Next("wait for it, or stop it with %s; then apply the plan again", advice.On(advice.Cancel, task.ID))
	}
	return mustBeIdle(task)
}

// canFollow reports whether a task goes on by itself, with any result that it has, behind a new version of another.
func canFollow(task *queue.Task) bool {
	return task.State == queue.Queued || task.State == queue.Ready || task.Reason == queue.ReasonDependency ||
		task.State == queue.Failed && task.Reason == queue.ReasonChecksFailed
}

// move puts a task behind the successors of those that it comes after.
type move struct {
	id         queue.ID
	successors map[queue.ID]*queue.Task
}

func (m move) apply(task *store.Owned) error {
	builtOn := []map[queue.ID]queue.Commit{task.BuiltOn}
	if task.FollowUp != nil {
		builtOn = append(builtOn, task.FollowUp.BuiltOn)
	}
	for i, id := range task.After {
		successor := m.successors[id]
		if successor == nil {
			continue
		}
		task.After[i] = successor.ID
		task.Private = task.Private || successor.Private && !successor.ReadOnly
		task.Note("now comes after %s, in the place of %s", successor.ID, id)
		// That is not the successor's result, so the task is restacked.
		for _, results := range builtOn {
			if result, built := results[id]; built {
				results[successor.ID] = result
				delete(results, id)
			}
		}
	}
	return task.Save()
}

// replace takes every task that it changes before it changes one. The earlier versions, whose work stays under
// their refs, close before their successors are queued, so that a crash never leaves both to run and land.
func (a *applier) replace(ctx context.Context, together *store.Together) error {
	p, held := a.common.p, map[queue.ID]*store.Owned{}
	defer func() {
		for _, owned := range held {
			owned.Release()
		}
	}()
	if err := a.takeAndReject(held); err != nil {
		return fault.New(fault.CodeOf(err), "nothing was queued: %w", err)
	}
	if err := a.store(ctx, together); err != nil {
		return notQueued(p, err)
	}
	for _, m := range a.moves {
		if err := m.apply(held[m.id]); err != nil {
			return fault.New(fault.Other, "the plan was applied only in part: %w", err).Next("apply it again")
		}
	}
	return nil
}

func (a *applier) takeAndReject(held map[queue.ID]*store.Owned) error {
	var ids []queue.ID
	for _, task := range slices.Backward(a.stale) {
		ids = append(ids, task.ID)
	}
	for _, m := range a.moves {
		ids = append(ids, m.id)
	}
	for _, id := range ids {
		owned, err := a.common.p.Store.Own(id)
		if err != nil {
			return err
		}
		held[id] = owned
		if err := mustBeReplaceable(owned.Task); err != nil {
			return err
		}
	}
	for _, id := range ids[:len(a.stale)] {
		if err := changeHeld(a.common.p, held[id], rejectAsReplaced); err != nil {
			return err
		}
	}
	return nil
}

func rejectAsReplaced(task *store.Owned) error {
	task.Note("replaced from %s", task.State)
	return task.Apply(lifecycle.Event{Kind: lifecycle.Reject, Detail: replacedDetail})
}
