package publish

import (
	"context"
	"errors"

	"glider/internal/lib/fault"
	"glider/internal/proc/forge"
	"glider/internal/proc/git"
	"glider/queue"
)

// base is the branch that a request would be merged into, as it is now.
type base struct {
	tip queue.Commit
	// parent is the open request whose branch it is, if any.
	parent queue.ID
	// hasMoved is true if the request's branch has to be put on the tip.
	hasMoved bool
}

func (q *request) baseName() string { return q.Remote + "/" + string(q.Base) }

// readBase follows a parent that has been merged to the branch that it went into.
func (q *request) readBase(ctx context.Context) (b base, err error) {
	name := q.Base
	parent := q.s.named(q.Parent)
	for parent != nil && parent.State == queue.RequestMerged {
		if name == parent.Branch {
			name = parent.Base
		}
		parent = q.s.named(parent.Parent)
	}
	if parent != nil && parent.Branch == name {
		b.parent = parent.Name
	}
	if name != q.Base && q.Number != 0 && !q.s.dryRun {
		if err := q.retarget(ctx, name); err != nil {
			return b, err
		}
	}
	q.Base = name
	if b.parent != "" && q.s.dryRun {
		b.tip = parent.Head
	} else if b.tip, err = q.p.Repo.Fetch(ctx, q.forge.Remote, q.Base); err != nil {
		return b, err
	}
	if b.tip == "" {
		return b, fault.New(fault.Usage, "%s has no branch %s", q.Remote, q.Base).
			Next("push it, or name the branch to merge into with --base BRANCH")
	}
	q.baseTip = b.tip
	if q.Head == "" {
		return b, nil
	}
	if err := q.findFloor(ctx, b); err != nil {
		return b, err
	}
	has, err := q.p.Repo.IsAncestor(ctx, b.tip, q.Head)
	if err != nil {
		return b, err
	}
	if has {
		return b, nil
	}
	// A branch that is stacked on nothing is left behind its base, as long as the two can be merged.
	_, err = q.p.Repo.Apply(ctx, q.Floor, b.tip, q.Head)
	b.hasMoved = q.Parent != "" || isConflict(err)
	if isConflict(err) {
		err = nil
	}
	return b, err
}

func (q *request) retarget(ctx context.Context, name queue.Branch) error {
	err := q.forge.Retarget(ctx, forge.Number(q.Number), name)
	if err == nil {
		return nil
	}
	// The forge may have been doing the same by itself.
	if live, lookErr := q.forge.Request(ctx, forge.Number(q.Number)); lookErr == nil && live.Base == name {
		return nil
	}
	return err
}

// findFloor follows a person who has rebased the branch, or merged its base into it.
func (q *request) findFloor(ctx context.Context, b base) error {
	since, err := q.p.Repo.MergeBase(ctx, q.Head, b.tip)
	if err != nil {
		return err
	}
	if since == "" || since == q.Floor {
		return nil
	}
	// A parent that was squashed or rebuilt has left its commits in this branch alone.
	hasFloor, _ := q.p.Repo.IsAncestor(ctx, q.Floor, q.Head)
	if isPast, _ := q.p.Repo.IsAncestor(ctx, q.Floor, since); isPast || !hasFloor {
		q.Floor = since
	}
	return nil
}

func isConflict(err error) bool {
	_, is := errors.AsType[*git.ConflictError](err)
	return is
}
