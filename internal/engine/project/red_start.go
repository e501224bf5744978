package project

import (
	"context"
	"slices"

	"glider/internal/data/store"
	"glider/internal/rules/holds"
	"glider/queue"
)

// AwaitsBranch reports whether the task failed only with its start, and so is judged again when its branch moves.
func AwaitsBranch(task *queue.Task) bool {
	return holds.IsStopped(task) && holds.IsBlameless(task) && task.Base == "" && task.PullRequest == nil
}

// HasNewStart reports whether the task awaits its branch, and that has moved.
func (p *Project) HasNewStart(ctx context.Context, task *queue.Task) bool {
	if !AwaitsBranch(task) || p.BrokenDependency(&queue.Task{Request: task.Request}) != "" {
		return false
	}
	_, tip, _ := p.Repo.Follow(ctx, task.Target, task.CreatedAt) // a branch that is gone has not moved
	return tip != "" && !startsAt(task, tip)
}

func startsAt(task *queue.Task, tip queue.Commit) bool {
	return tip == task.Start || tip == task.StackedOn
}

// RestackOne puts one wanted task back in line whose branch has moved. It reports whether it did, and whether others
// still await their branch. A task stays as it is while another shows that its checks fail on the new tip too.
func (p *Project) RestackOne(ctx context.Context, wanted func(*queue.Task) bool) (did, othersAwait bool, _ error) {
	listing, err := p.Store.List(store.Parked)
	if err != nil {
		return false, false, err
	}
	waiting := slices.DeleteFunc(listing.Tasks, func(task *queue.Task) bool { return !AwaitsBranch(task) })
	tips := map[queue.Branch]queue.Commit{}
	for _, task := range waiting {
		if _, isKnown := tips[task.Target]; !isKnown {
			_, tips[task.Target], _ = p.Repo.Follow(ctx, task.Target, task.CreatedAt)
		}
		tip := tips[task.Target]
		showsRed := func(other *queue.Task) bool { return startsAt(other, tip) && sharesFailure(task, other) }
		if tip == "" || slices.ContainsFunc(waiting, showsRed) || !wanted(task) {
			continue
		}
		if did, err := p.restackIfFree(ctx, task.ID); did || err != nil {
			return did, true, err
		}
	}
	return false, len(waiting) > 0, nil
}

func sharesFailure(task, other *queue.Task) bool {
	return slices.ContainsFunc(task.CheckResults, func(own queue.CheckResult) bool {
		return own.FailsOnBase && slices.ContainsFunc(other.CheckResults, func(theirs queue.CheckResult) bool {
			return theirs.FailsOnBase && theirs.Command == own.Command && theirs.Dir == own.Dir
		})
	})
}

func (p *Project) restackIfFree(ctx context.Context, id queue.ID) (bool, error) {
	owned, err := p.Store.TryOwn(id)
	if owned == nil {
		return false, err
	}
	defer owned.Release()
	if !p.HasNewStart(ctx, owned.Task) {
		return false, nil
	}
	return true, Restack(owned)
}

// Restack queues an attempt that moves the task's result onto its branch's tip, and runs no delegate.
func Restack(task *store.Owned) error {
	return resume(task, "restacked, as it failed only with its start, and its branch has moved")
}
