package worktree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/queue"
)

// Review is a worktree in which a person looks at a result, and may edit it. Only the task's owner changes it.
type Review struct {
	Root string   `json:"-"`
	Task queue.ID `json:"task"`
	// Holds is the commit that was last put there or taken from there. Any difference from it is the reviewer's.
	Holds  queue.Commit `json:"holds"`
	GitDir string       `json:"git_dir"`
	// SetAside is what the reviewer had committed or stashed when a result was last put there. It stops no merge.
	SetAside []queue.Commit `json:"set_aside,omitempty"`

	pool *Pool
}

// This file, in the worktree's git dir, tells a git hook which task is under review.
const reviewRecord = "glider-review"

// ReviewedTask returns the task whose review worktree has that git dir, or "".
func ReviewedTask(gitDir string) queue.ID {
	id, _ := os.ReadFile(filepath.Join(gitDir, reviewRecord))
	return queue.ID(id)
}

// ReviewRoot is where the task's review worktree is, or would be made.
func (p *Pool) ReviewRoot(id queue.ID) string {
	for _, dir := range p.Dirs() {
		if root := filepath.Join(dir, reviewsFolder, string(id)); durable.Exists(root) {
			return root
		}
	}
	return filepath.Join(p.Dir, reviewsFolder, string(id))
}

// Review returns the task's review worktree, or nil if it has none.
func (p *Pool) Review(id queue.ID) (*Review, error) {
	root := p.ReviewRoot(id)
	review, err := durable.ReadJSON[Review](root + ".json")
	if review == nil || !durable.Exists(root) {
		return nil, err
	}
	review.Root, review.pool = root, p
	moved := p.movedGitDir(root, review.GitDir)
	if moved == "" {
		return review, nil
	}
	review.GitDir = moved
	return review, cmp.Or(durable.Write(filepath.Join(root, ".git"), []byte("gitdir: "+moved+"\n")), review.Save())
}

// IsOwn reports whether git lists the worktree as this repository's.
func (r *Review) IsOwn() bool { return r.pool.lists(r.GitDir, r.Root) }

// Reviews returns the tasks that have a review worktree.
func (p *Pool) Reviews() (ids []queue.ID, err error) {
	for _, dir := range p.Dirs() {
		entries, err := os.ReadDir(filepath.Join(dir, reviewsFolder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return ids, err
		}
		for _, entry := range entries {
			if id := queue.ID(entry.Name()); entry.IsDir() && id.Valid() && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids, nil
}

// AddReview makes a review worktree for a task that has none.
func (p *Pool) AddReview(ctx context.Context, id queue.ID, result queue.Commit) (*Review, error) {
	review := &Review{Root: p.ReviewRoot(id), Task: id, pool: p}
	if p.IsForeign(review.Root) {
		return nil, fault.New(fault.Conflict, "%s is in the way, and Glider has no record of making it", review.Root).
			Next("move it elsewhere")
	}
	if err := durable.Remove(review.Root + ".json"); err != nil {
		return nil, err
	}
	var err error
	if review.GitDir, err = p.addWorktree(ctx, review.Root, result); err != nil {
		return nil, err
	}
	if err := durable.Write(filepath.Join(review.GitDir, reviewRecord), []byte(id)); err != nil {
		return nil, err
	}
	if err := errors.Join(review.startReflog(), p.repo.ShareKeys(review.GitDir)); err != nil {
		return nil, err
	}
	return review, review.put(ctx, result)
}

// startReflog has git log the moves of HEAD, by which a reviewer's commits are found.
// With core.logAllRefUpdates off, git writes only to a log that exists.
func (r *Review) startReflog() error {
	logs := filepath.Join(r.GitDir, "logs")
	if err := os.MkdirAll(logs, 0o777); err != nil {
		return err
	}
	return durable.Write(filepath.Join(logs, "HEAD"), nil)
}

// Show makes the worktree hold commit. The caller has put the reviewer's work under refs.
func (r *Review) Show(ctx context.Context, commit queue.Commit) error {
	if err := r.setHistoryAside(ctx); err != nil {
		return err
	}
	return r.put(ctx, commit)
}

func (r *Review) put(ctx context.Context, commit queue.Commit) error {
	ctx = context.WithoutCancel(ctx) // half of a checkout would pass for edits
	checkout, err := r.pool.repo.Untrusted(r.GitDir, r.Root)
	if err != nil {
		return err
	}
	// Once staged, the reviewer's new files go with the reset too.
	if err := errors.Join(checkout.Reveal(ctx), checkout.StageAll(ctx)); err != nil {
		return err
	}
	if err := checkout.Reset(ctx, commit); err != nil {
		return err
	}
	if err := checkout.Detach(ctx, commit); err != nil {
		return err
	}
	r.Holds = commit
	return cmp.Or(r.Save(), r.forgetByproducts())
}

// Save records a new Holds.
func (r *Review) Save() error { return durable.WriteJSON(r.Root+".json", r) }

// RemoveReview deletes a task's review worktree, unless that would lose work.
// It first keeps what only its git dir holds, and returns those commits.
func (p *Pool) RemoveReview(ctx context.Context, id queue.ID, keep Keep) ([]queue.Commit, error) {
	review, err := p.Review(id)
	if err != nil {
		return nil, err
	}
	var kept []queue.Commit
	if review != nil {
		if kept, err = review.keepForRemoval(ctx, keep); err != nil {
			return nil, err
		}
	}
	// Without its record, a half-deleted worktree cannot pass for one in which the reviewer deleted files.
	root := p.ReviewRoot(id)
	if err := errors.Join(durable.Remove(root+".json"), durable.RemoveAll(root+setupSuffix)); err != nil {
		return nil, err
	}
	return kept, p.removeWorktree(ctx, root)
}

func (r *Review) keepForRemoval(ctx context.Context, keep Keep) ([]queue.Commit, error) {
	if err := r.MustHoldNoWork(ctx); err != nil {
		return nil, err
	}
	leftovers, err := r.KeepLeftovers(ctx, "", keep)
	if err != nil {
		return nil, err
	}
	kept, err := r.KeepStrays(ctx, keep)
	for _, leftover := range leftovers {
		kept = append(kept, leftover.Commit)
	}
	return kept, err
}

// KeepFromDeleted keeps and returns the commits that only a review worktree had, if its folder at root was deleted by
// hand. They go with git's record of it. For any other folder it does nothing.
func (p *Pool) KeepFromDeleted(ctx context.Context, root string, keep Keep) ([]queue.Commit, error) {
	review, err := durable.ReadJSON[Review](root + ".json")
	if review == nil || durable.Exists(root) {
		return nil, err
	}
	if !durable.Exists(review.GitDir) || p.isAnothers(review.GitDir) {
		return nil, nil
	}
	return keepUnheld(ctx, p.repo, review.Task, review.GitDir, keep)
}
