package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/merge"
	"glider/internal/engine/project"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

const runFix = "run `glider doctor --fix`"

type repairer struct {
	p     *project.Project
	fixed []Finding
}

// Repair fixes what can be fixed without a decision, and says what it did.
func Repair(ctx context.Context, dir string) []Finding {
	if err := project.MustBePrimary(); err != nil {
		return []Finding{failed("project", err)}
	}
	p, err := project.Open(ctx, dir)
	if err != nil {
		return nil // Examine says why
	}
	r := &repairer{p: p}
	for _, repair := range []func(context.Context) error{r.worktrees, r.refs, r.landing, r.tasks} {
		if err := repair(ctx); err != nil {
			r.fixed = append(r.fixed, failed("queue", err))
		}
	}
	return r.fixed
}

func (r *repairer) did(topic, format string, args ...any) {
	r.fixed = append(r.fixed, Finding{Fixed, topic, fmt.Sprintf(format, args...), ""})
}

func (r *repairer) worktrees(ctx context.Context) error {
	pool := r.p.Pool()
	moved := pool.Moved()
	ids, err := pool.Reviews()
	for _, id := range ids {
		_, openErr := pool.Review(id)
		err = errors.Join(err, openErr)
	}
	roots, rootsErr := pool.Roots()
	for _, root := range roots {
		err = errors.Join(err, r.slot(ctx, root))
	}
	if len(moved) > len(pool.Moved()) {
		r.did("worktrees", "told %s where the repository is now", text.Count(len(moved)-len(pool.Moved()), "worktree"))
	}
	dangling, danglingErr := pool.Dangling(ctx)
	for _, root := range dangling {
		kept, err := pool.KeepFromDeleted(ctx, root, r.p.Store.KeepCommit)
		if err != nil {
			return err
		}
		for _, commit := range kept {
			r.did("worktrees", "kept the commit %.12s from %s under refs/glider/kept", commit, root)
		}
		if err := pool.Forget(ctx, root); err != nil {
			return err
		}
		r.did("worktrees", "dropped git's record of %s, which was deleted", root)
	}
	return errors.Join(err, rootsErr, danglingErr)
}

// slot removes an idle worktree whose commit git has lost, as that stops the user's own gc.
func (r *repairer) slot(ctx context.Context, root string) error {
	slot, err := r.p.Pool().Idle(root)
	if slot == nil {
		return err
	}
	defer slot.Release()
	if slot.Unsaved() != nil || !slot.IsOwn() || !slot.HasLostObjects(ctx) {
		return nil
	}
	if err := slot.Remove(ctx); err != nil {
		return err
	}
	r.did("worktrees", "removed the idle worktree %s, whose commit git had lost", root)
	return nil
}

// refs drops the refs whose objects are lost. tasks then writes again those that can be.
func (r *repairer) refs(ctx context.Context) error {
	refs, err := r.p.Repo.Refs(ctx, store.RefPrefix)
	if err != nil {
		return err
	}
	lost, err := r.p.Repo.Incomplete(ctx, refs)
	if err != nil {
		return err
	}
	for _, ref := range lost {
		if err := r.p.Repo.SetRefs(ctx, map[git.Ref]git.Hash{ref: ""}); err != nil {
			return err
		}
		r.did("queue", "dropped %s, as git had lost objects of it; until the next `git gc`, the rest is in %.12s",
			ref, refs[ref])
	}
	return nil
}

func (r *repairer) landing(ctx context.Context) error {
	notices, err := merge.CatchUp(ctx, r.p)
	for _, notice := range notices {
		r.did("queue", "%s", notice)
	}
	return err
}

func (r *repairer) tasks(ctx context.Context) error {
	listing, listErr := r.p.Store.All()
	refs, refsErr := r.p.Repo.Refs(ctx, store.RefPrefix)
	if err := errors.Join(listErr, refsErr); err != nil {
		return err
	}
	held := map[queue.ID][]git.Hash{}
	for ref, hash := range refs {
		held[store.TaskOf(ref)] = append(held[store.TaskOf(ref)], hash)
	}
	var err error
	for _, task := range listing.Tasks {
		isKept := task.Result == "" || slices.Contains(held[task.ID], git.Hash(task.Result))
		isRecorded := refs[store.RecordRef(task.ID)] != "" || task.State.InProgress() || task.State == queue.Orphaned
		if !isKept || !isRecorded || !r.p.Store.IsIndexed(task) {
			err = errors.Join(err, r.task(ctx, task.ID))
		}
	}
	return err
}

// task saves a task again, which writes its index entry and its refs. It passes over one that is in use.
func (r *repairer) task(ctx context.Context, id queue.ID) error {
	task, err := r.p.Store.TryOwn(id)
	if task == nil {
		return err
	}
	defer task.Release()
	var lost []git.Ref
	if task.Result != "" {
		if lost, err = r.p.Repo.Incomplete(ctx, map[git.Ref]git.Hash{store.TaskRef(id): git.Hash(task.Result)}); err != nil {
			return err
		}
	}
	if len(lost) == 0 {
		r.did("queue", "wrote the index entry and the refs of task %s again", id)
		return task.Save()
	}
	task.Note("git lost its result, %.12s", task.Result)
	task.Result, task.Proven, task.Passed, task.Violations = "", false, "", nil
	r.did("queue", "recorded that git has lost the result of task %s", id)
	// An orphan's work is still in its worktree.
	if task.State.Closed() || task.State == queue.Staged || task.State == queue.Orphaned {
		return task.Save()
	}
	task.Changed = nil
	const detail = "git has lost its result, as `git gc --prune=now` can bring about; it has to run again"
	return task.Apply(lifecycle.Event{
		Kind: lifecycle.Judge, To: queue.NeedsAttention, Reason: queue.ReasonInterrupted, Detail: detail,
	})
}
