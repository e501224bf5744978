package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
	"glider/internal/proc/git"
	"glider/queue"
)

const lockReason = "used by Glider; `glider gc` removes it"

// addWorktree makes an empty worktree at root, in the place of whatever a crash left there, and returns its git dir.
func (p *Pool) addWorktree(ctx context.Context, root string, commit queue.Commit) (string, error) {
	ctx = context.WithoutCancel(ctx) // git's record and the folder go together
	if err := errors.Join(durable.RemoveAll(root), os.MkdirAll(filepath.Dir(root), 0o700)); err != nil {
		return "", err
	}
	held, err := lock.Wait(p.adminLock)
	if err != nil {
		return "", err
	}
	defer held.Release()
	return p.repo.AddWorktree(ctx, root, commit, lockReason, held.File())
}

func (p *Pool) removeWorktree(ctx context.Context, root string) error {
	ctx = context.WithoutCancel(ctx) // git's record and the folder go together
	if err := durable.RemoveAll(root); err != nil {
		return err
	}
	defer p.removeIfEmpty(poolOf(root))
	return p.Forget(ctx, root)
}

// UserCheckouts returns the repository's worktrees that are not Glider's.
func (p *Pool) UserCheckouts(ctx context.Context) ([]git.Worktree, error) {
	return p.worktrees(ctx, false)
}

// AllRoots returns the top of every worktree of the repository, whoever made it.
func (p *Pool) AllRoots(ctx context.Context) ([]string, error) {
	all, err := p.list(ctx)
	roots := make([]string, len(all))
	for i, worktree := range all {
		roots[i] = worktree.Root
	}
	return roots, err
}

// Dangling returns the worktrees that Glider registered and whose folders are gone.
func (p *Pool) Dangling(ctx context.Context) ([]string, error) {
	p.registered() // finds those that have only moved
	own, err := p.worktrees(ctx, true)
	var roots []string
	for _, worktree := range own {
		if !durable.Exists(worktree.Root) {
			roots = append(roots, worktree.Root)
		}
	}
	return roots, err
}

// Forget drops git's record of a dangling worktree.
func (p *Pool) Forget(ctx context.Context, root string) error {
	held, err := lock.Wait(p.adminLock)
	if err != nil {
		return err
	}
	defer held.Release()
	if durable.Exists(root) {
		return nil
	}
	return p.repo.ForgetWorktree(ctx, root)
}

func (p *Pool) list(ctx context.Context) ([]git.Worktree, error) {
	held, err := lock.Wait(p.adminLock)
	if err != nil {
		return nil, err
	}
	defer held.Release()
	return p.repo.Worktrees(ctx)
}

func (p *Pool) worktrees(ctx context.Context, own bool) ([]git.Worktree, error) {
	all, err := p.list(ctx)
	// A review worktree in which the user has checked out a branch counts as theirs.
	return slices.DeleteFunc(all, func(w git.Worktree) bool {
		return (w.LockReason == lockReason && w.Branch == "") != own
	}), err
}
