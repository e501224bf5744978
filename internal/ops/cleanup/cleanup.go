// Package cleanup frees disk. It never removes a task, a ref, or work that is not under one.
package cleanup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"glider/internal/data/config"
	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/proc/login"
	"glider/internal/proc/worktree"
	"glider/queue"
	"glider/verify"
)

// Item is something that was removed or kept.
type Item struct {
	Path  string `json:"path"`
	What  string `json:"what"`
	Bytes int64  `json:"bytes"`
}

// Report is what a clean-up did, or in a dry run would do.
type Report struct {
	DryRun  bool   `json:"dry_run"`
	Removed []Item `json:"removed"`
	Kept    []Item `json:"kept"`
}

type cleaner struct {
	Report

	p    *project.Project
	pool *worktree.Pool
	// isInUse is true once a slot has been found in use.
	isInUse bool
	// progress hears of what takes long.
	progress func(stage string)
}

// Run removes idle worktrees, caches, the logs and conversations of closed tasks, and what crashes left behind.
func Run(ctx context.Context, p *project.Project, dryRun bool, progress func(stage string)) (Report, error) {
	if err := project.MustBePrimary(); err != nil {
		return Report{}, err
	}
	// The command may have been typed in a review worktree, which is about to go.
	p, err := project.OpenKnown(ctx, p.Root)
	if err != nil {
		return Report{}, err
	}
	c := &cleaner{p: p, pool: p.Pool(), progress: progress}
	c.Report = Report{DryRun: dryRun, Removed: []Item{}, Kept: []Item{}}
	if !dryRun {
		err = c.pool.StopStrays()
		// A token that a killed task renewed may be in a folder that is about to go.
		if stranded := login.Recover(config.LoginsFolder()); stranded != nil {
			return c.Report, errors.Join(err, stranded)
		}
	}
	err = errors.Join(err, c.conversations(), c.slots(ctx), c.reviews(ctx), c.danglingWorktrees(ctx), c.tasks(),
		c.leftovers(), c.forgotten(ctx), c.landedContent(ctx), c.caches())
	return c.Report, err
}

func (c *cleaner) remove(path, what string, remove func() error) error {
	item := Item{Path: path, What: what, Bytes: sizeOf(path)}
	if !c.DryRun {
		if err := remove(); err != nil {
			return fmt.Errorf("remove %s: %w", path, err)
		}
	}
	c.Removed = append(c.Removed, item)
	return nil
}

func (c *cleaner) keep(path, format string, args ...any) {
	c.Kept = append(c.Kept, Item{Path: path, What: fmt.Sprintf(format, args...), Bytes: sizeOf(path)})
}

func sizeOf(root string) (bytes int64) {
	_ = filepath.Walk(root, func(_ string, info fs.FileInfo, _ error) error {
		if info != nil && !info.IsDir() {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

func (c *cleaner) slots(ctx context.Context) error {
	roots, err := c.pool.Roots()
	for _, root := range roots {
		err = errors.Join(err, c.slot(ctx, root))
	}
	return err
}

func (c *cleaner) slot(ctx context.Context, root string) error {
	slot, err := c.pool.Idle(root)
	if err != nil {
		return err
	}
	if slot == nil {
		c.isInUse = true
		c.keep(root, "a task is using it")
		return nil
	}
	defer slot.Release()
	if !slot.IsOwn() {
		c.keep(root, "this repository has no record of what is in it; delete it yourself when you are done with it")
		return nil
	}
	what := "idle worktree"
	if work := slot.Unsaved(); work != nil {
		if task, err := c.p.Store.Get(work.Task); err == nil && task.State.HoldsPaths() && task.Number == work.Attempt {
			c.keep(root, "it holds the work of the orphan %[1]s; run `glider queue reap %[1]s`", task.ID)
			return nil
		}
		ref, err := c.save(ctx, slot, *work)
		if errors.Is(err, worktree.ErrTooLarge) {
			c.keep(root, "it holds work of task %s that is too large to store; delete it yourself when you are done with it",
				work.Task)
			return nil
		}
		if err != nil {
			return err
		}
		what = fmt.Sprintf("worktree of task %s; its work is saved under %s", work.Task, ref)
	}
	return c.remove(root, what, func() error { return slot.Remove(ctx) })
}

// save puts under a ref the work that no task is going to collect, and returns that ref.
func (c *cleaner) save(ctx context.Context, slot *worktree.Slot, work worktree.Work) (string, error) {
	ctx = context.WithoutCancel(ctx)
	ref := string(store.RefPrefix)
	if c.DryRun {
		return ref, nil
	}
	snapshot, err := slot.Snapshot(ctx, work)
	if errors.Is(err, worktree.ErrGone) {
		return ref, slot.Saved()
	}
	if err != nil {
		return "", err
	}
	if err := c.p.Store.KeepCommit(work.Task, snapshot.Commit); err != nil {
		return "", err
	}
	if err := c.keepLeftOut(ctx, slot, work.Task, snapshot); err != nil {
		return "", err
	}
	ref = string(store.KeptRef(work.Task, snapshot.Commit))
	if latest, _ := c.p.Repo.Resolve(ctx, string(store.TaskRef(work.Task))); latest == "" {
		if err := c.p.Store.KeepSnapshot(work.Task, work.Attempt, snapshot.Commit); err != nil {
			return "", err
		}
	}
	return ref, slot.Saved()
}

// keepLeftOut puts under the task's refs what is worth keeping of all that the snapshot lacks.
func (c *cleaner) keepLeftOut(ctx context.Context, slot *worktree.Slot, id queue.ID, snapshot worktree.Snapshot) error {
	allowed := []verify.Pattern{verify.Everything}
	if task, err := c.p.Store.Get(id); err == nil {
		allowed = task.AllowedPaths
	}
	copies, err := worktree.FindCopies(ctx, c.p.Repo, c.p.Config.Copy)
	if err != nil {
		return err
	}
	aside, err := slot.SetAside(ctx, snapshot, snapshot.Heaps(allowed), copies)
	commits := slices.Concat(snapshot.Stashes, snapshot.Strays)
	if aside.Commit != "" {
		commits = append(commits, aside.Commit)
	}
	for _, commit := range commits {
		err = errors.Join(err, c.p.Store.KeepCommit(id, commit))
	}
	return err
}

func (c *cleaner) reviews(ctx context.Context) error {
	ids, err := c.pool.Reviews()
	told := time.Now()
	for i, id := range ids {
		// Every file of each is read.
		if time.Since(told) > 3*time.Second {
			c.progress(fmt.Sprintf("looked through %d of %s", i, text.Count(len(ids), "review worktree")))
			told = time.Now()
		}
		err = errors.Join(err, c.review(ctx, id))
	}
	return err
}

func (c *cleaner) review(ctx context.Context, id queue.ID) error {
	task, err := c.p.Store.TryOwn(id)
	if task != nil {
		defer task.Release()
	} else if !errors.Is(err, store.ErrNoTask) {
		return err
	}
	review, err := c.pool.Review(id)
	if err != nil {
		return err
	}
	if review == nil && c.pool.IsForeign(c.pool.ReviewRoot(id)) {
		c.keep(c.pool.ReviewRoot(id), "this repository has no record of making it")
		return nil
	}
	if review == nil {
		return c.removeReview(ctx, id, "unfinished review worktree")
	}
	if !review.IsOwn() {
		c.keep(review.Root, "it belongs to a repository that has moved away from this one's path")
		return nil
	}
	err = review.MustHoldNoWork(ctx)
	if err != nil && task != nil && c.notesTakenEdits(ctx, task.Task, review) {
		err = review.MustHoldNoWork(ctx)
	}
	switch {
	case err == nil:
	case fault.NextStep(err) == "":
		c.keep(review.Root, "it could not be looked through")
		return err
	case task == nil || task.State.Closed():
		c.keep(review.Root, "%v, and its task is closed; delete it yourself when you are done with it", err)
		return nil
	default:
		c.keep(review.Root, "%v; %s", err, fault.NextStep(err))
		return nil
	}
	return c.removeReview(ctx, id, "review worktree with no edits")
}

func (c *cleaner) removeReview(ctx context.Context, id queue.ID, what string) error {
	return c.removeKeeping(id, c.pool.ReviewRoot(id), what, func() ([]queue.Commit, error) {
		return c.pool.RemoveReview(ctx, id, c.p.Store.KeepCommit)
	})
}

// removeKeeping is remove for a worktree that may hold a reviewer's commits. It names the refs that keep them.
func (c *cleaner) removeKeeping(id queue.ID, path, what string, remove func() ([]queue.Commit, error)) error {
	var refs []git.Ref
	err := c.remove(path, what, func() error {
		kept, err := remove()
		for _, commit := range kept {
			refs = append(refs, store.KeptRef(id, commit))
		}
		return err
	})
	if err == nil && len(refs) > 0 {
		c.Removed[len(c.Removed)-1].What += "; work from there is kept as " + text.List(refs)
	}
	return err
}

// notesTakenEdits finishes for a command that was killed once the task's result had the reviewer's edits,
// and before the worktree's record knew. It reports whether it did.
func (c *cleaner) notesTakenEdits(ctx context.Context, task *queue.Task, review *worktree.Review) bool {
	if task.Result == "" {
		return false
	}
	edits, _ := gate.FindEdits(ctx, c.p, task)
	if edits == nil {
		return false
	}
	if rest, err := c.p.Repo.Changes(ctx, task.Result, edits.Combined); err != nil || len(rest) > 0 {
		return false
	}
	review.Holds = edits.Files
	return c.DryRun || c.p.Store.KeepCommit(task.ID, edits.Files) == nil && review.Save() == nil
}

func (c *cleaner) danglingWorktrees(ctx context.Context) error {
	roots, err := c.pool.Dangling(ctx)
	for _, root := range roots {
		forget := func() ([]queue.Commit, error) {
			kept, err := c.pool.KeepFromDeleted(ctx, root, c.p.Store.KeepCommit)
			if err != nil {
				return nil, err
			}
			return kept, c.pool.Forget(ctx, root)
		}
		id := queue.ID(filepath.Base(root))
		err = errors.Join(err, c.removeKeeping(id, root, "git's record of a deleted worktree", forget))
	}
	return err
}

func (c *cleaner) tasks() error {
	listing, err := c.p.Store.All()
	for _, task := range listing.Tasks {
		if !c.DryRun {
			if owned, _ := c.p.Store.TryOwn(task.ID); owned != nil {
				err = errors.Join(err, owned.Reindex())
				owned.Release()
			}
		}
		// A closed task that is in use is being restored, and writes its log.
		if !task.State.Closed() || c.p.Store.IsOwned(task.ID) {
			continue
		}
		for _, log := range c.p.Store.Logs(task.ID) {
			err = errors.Join(err, c.remove(log, "log of a closed task", func() error { return c.p.Store.RemoveLog(log) }))
		}
	}
	return err
}

// leftovers removes the temporary files and index entries of writes that were cut short,
// once they are too old to be under way.
func (c *cleaner) leftovers() error {
	const underWay = time.Hour
	var err error
	if !c.DryRun {
		err = c.p.Store.ClearUnfinished()
	}
	for _, pattern := range []string{"tasks/.*.md*", "index/*/*"} {
		matches, _ := fs.Glob(os.DirFS(c.p.Store.Dir), pattern)
		for _, match := range matches {
			path := filepath.Join(c.p.Store.Dir, match)
			isEntry := strings.HasPrefix(match, "index/") && durable.Exists(c.p.Store.File(queue.ID(filepath.Base(match))))
			if info, statErr := os.Lstat(path); statErr == nil && !isEntry && time.Since(info.ModTime()) > underWay {
				err = errors.Join(err, c.remove(path, "leftover of an interrupted write", func() error {
					return durable.Remove(path)
				}))
			}
		}
	}
	return err
}
