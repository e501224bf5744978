package merge

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"glider/internal/lib/durable"
	"glider/internal/proc/git"
	"glider/queue"
)

// `git switch` reads a branch, writes its files, and only then says that it has the branch. A checkout that takes the
// branch so and misses its move would revert the landing with its next commit. No lock keeps a switch from starting,
// so a landing on a branch with no checkout looks for one both before and after the move.

// mustHaveNoCheckout is the last step before such a branch moves.
func (l *Lander) mustHaveNoCheckout(ctx context.Context, branch queue.Branch) error {
	if err := l.awaitSwitches(ctx); err != nil {
		return err
	}
	checkout, err := l.locate(ctx, branch)
	if err != nil {
		return err
	}
	if checkout != nil {
		return errMoved
	}
	return nil
}

// takeBackIfMissed is the first step after it has moved. It moves the branch back if a checkout may have missed that.
func (l *Lander) takeBackIfMissed(ctx context.Context, moved *landing) error {
	err := l.mustNotBeMissed(ctx, moved)
	if err == nil {
		return nil
	}
	const why = "glider: taken back, as a checkout was switching"
	return errors.Join(err, l.p.Repo.MoveBranch(ctx, moved.Branch, moved.To, moved.Tip, why, l.lock.File()))
}

func (l *Lander) mustNotBeMissed(ctx context.Context, moved *landing) error {
	if err := l.awaitSwitches(ctx); err != nil {
		return err
	}
	checkout, err := l.locate(ctx, moved.Branch)
	if checkout == nil {
		return err
	}
	differing, err := checkout.Checkout().Staged(ctx, moved.To)
	if err != nil {
		return err
	}
	if len(git.Among(differing, git.Paths(moved.Changes))) > 0 {
		return errMoved
	}
	return nil
}

// awaitSwitches lets any `git switch` end that is under way in the user's checkouts.
func (l *Lander) awaitSwitches(ctx context.Context) error {
	worktrees, err := l.p.Pool().UserCheckouts(ctx)
	if err != nil {
		return err
	}
	for _, worktree := range worktrees {
		git.AwaitIndexReaders(worktree.Root)
		checkout, err := l.p.Repo.OpenWorktree(ctx, worktree.Root)
		if err != nil {
			continue // git cannot switch there either
		}
		// A slow one has the index locked while it writes files.
		indexLock := filepath.Join(checkout.GitDir, "index.lock")
		if !durable.Exists(indexLock) {
			continue
		}
		if err := awaitRemoval(indexLock); err != nil {
			return err
		}
		git.AwaitIndexReaders(worktree.Root)
	}
	return nil
}

func awaitRemoval(indexLock string) error {
	for start := time.Now(); durable.Exists(indexLock); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > indexPatience {
			return indexIsHeld(indexLock)
		}
	}
	return nil
}
