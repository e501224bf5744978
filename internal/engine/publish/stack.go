package publish

import (
	"cmp"
	"context"

	"glider/internal/engine/merge"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/proc/forge"
	"glider/queue"
)

// chooseBase settles what a new request is merged into: its tasks' target, or the request that they come after.
func (q *request) chooseBase(ctx context.Context, group []*queue.Task) error {
	first := group[0]
	if q.Base == "" {
		target, _, err := q.p.Repo.Follow(ctx, first.Target, first.CreatedAt)
		if err != nil {
			return err
		}
		q.Base = target
	}
	if q.Base == "" {
		return fault.New(fault.Usage, "task %s was queued from a detached HEAD", first.ID).
			Next("name the branch to merge into with --base BRANCH")
	}
	parent, err := q.parentOf(ctx, group)
	if err != nil {
		return err
	}
	if parent == nil {
		return nil
	}
	if err := q.lookBelow(ctx, parent); err != nil {
		return err
	}
	if parent.State == queue.RequestClosed {
		return fault.New(fault.NoResult, "task %s comes after %s, whose request is closed", first.ID, parent.Name).
			Next("open %s again, or have its tasks rejected with %s", parent.URL, advice.On(advice.SyncRequest, parent.Name))
	}
	if q.forge.IsFork && parent.State == queue.RequestOpen {
		return fault.New(fault.NoResult, "task %s comes after %s, and a request from a fork cannot be stacked on another",
			first.ID, parent.Name).Next("open it when %s is merged", cmp.Or(parent.URL, "that"))
	}
	q.Parent = parent.Name
	q.Base = parent.Branch
	return nil
}

// lookBelow asks the forge how a stack stands, from that request down. Each is saved by its own sync.
func (q *request) lookBelow(ctx context.Context, r *record) error {
	for ; r != nil && !r.Done && r.Number != 0; r = q.s.named(r.Parent) {
		live, err := q.forge.Request(ctx, forge.Number(r.Number))
		if err != nil {
			return err
		}
		r.take(live)
	}
	return nil
}

// carrier returns the request with which that one's change reaches its target:
// itself, unless it was merged into the branch of the one below.
func (s *Session) carrier(r *record) *record {
	for below := s.named(r.Parent); r.State == queue.RequestMerged && below != nil && below.Branch == r.Base; {
		// Nothing will tell how one ends that is no longer followed.
		if below.Done && below.State == queue.RequestOpen {
			break
		}
		r = below
		below = s.named(below.Parent)
	}
	return r
}

// parentOf returns the open request that has all the unmerged tasks which the group comes after, or nil if none are.
func (q *request) parentOf(ctx context.Context, group []*queue.Task) (parent *record, _ error) {
	for _, task := range group {
		dependencies, err := merge.Dependencies(q.p, task)
		if err != nil {
			return nil, err
		}
		for _, dependency := range dependencies {
			switch holder := q.s.holding(dependency.ID); {
			case dependency.State == queue.Merged && holder == nil:
				if err := q.mustBeOnRemote(ctx, task, dependency); err != nil {
					return nil, err
				}
			case holder == nil:
			case holder.member(dependency.ID).Result != dependency.Result:
				return nil, fault.New(fault.NoResult, "task %s builds on a result of %s that is not pushed yet",
					task.ID, dependency.ID).Next("push that first, with %s", advice.On(advice.SyncRequest, dependency.ID))
			case parent == nil || q.s.isAbove(q.s.carrier(holder), parent):
				parent = q.s.carrier(holder)
			case !q.s.isAbove(parent, q.s.carrier(holder)):
				return nil, fault.New(fault.NoResult, "task %s comes after tasks in two requests, and can be stacked on one",
					task.ID).Next("open it when %s or %s is merged", parent.Name, holder.Name)
			}
		}
	}
	return parent, nil
}

func (s *Session) isAbove(upper, lower *record) bool {
	for upper != nil && upper != lower {
		upper = s.named(upper.Parent)
	}
	return upper != nil
}

// mustBeOnRemote fails for a merged dependency that has not been pushed, or has since been taken off the base.
func (q *request) mustBeOnRemote(ctx context.Context, task, dependency *queue.Task) error {
	tip, err := q.p.Repo.Fetch(ctx, q.forge.Remote, q.Base)
	if tip == "" {
		return err
	}
	missing, err := merge.MissingDependency(ctx, q.p, tip, task, []*queue.Task{dependency})
	if missing == nil {
		return err
	}
	return fault.New(fault.NoResult, "task %s comes after %s, which is merged but is not on %s",
		task.ID, missing.ID, q.baseName()).
		Next("push %s first, or put that change back if it was taken off", missing.Landing.Branch)
}
