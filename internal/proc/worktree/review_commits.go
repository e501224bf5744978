package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"glider/internal/proc/git"
	"glider/queue"
)

// KeepReviewersLarge hands to keep the commits that no ref holds, of each review worktree in which git has run since
// the last call. It does that only where there is content in Git LFS, as git itself keeps all the rest.
func KeepReviewersLarge(ctx context.Context, repo *git.Repo, keep Keep) (err error) {
	list := filepath.Join(repo.Common, "worktrees")
	entries, _ := os.ReadDir(list) // a repository may have no other worktree
	for _, entry := range entries {
		gitDir := filepath.Join(list, entry.Name())
		if id := ReviewedTask(gitDir); id.Valid() {
			err = errors.Join(err, keepIfChanged(ctx, repo, id, gitDir, keep))
		}
	}
	return err
}

// keepIfChanged goes by the git dir's time, which every commit renews. The review's record has that of the last look.
func keepIfChanged(ctx context.Context, repo *git.Repo, id queue.ID, gitDir string, keep Keep) error {
	record := filepath.Join(gitDir, reviewRecord)
	changed, changedErr := os.Stat(gitDir)
	seen, seenErr := os.Stat(record)
	if err := errors.Join(changedErr, seenErr); err != nil {
		return err
	}
	if seen.ModTime().Equal(changed.ModTime()) {
		return nil
	}
	// The settings say where git-lfs stores its content.
	if _, err := repo.Settings(); err != nil {
		return err
	}
	if repo.HasLarge() {
		if _, err := keepUnheld(ctx, repo, id, gitDir, keep); err != nil {
			return err
		}
	}
	return os.Chtimes(record, time.Time{}, changed.ModTime())
}

// keepUnheld keeps and returns the commits that a review worktree's git dir alone holds.
func keepUnheld(ctx context.Context, repo *git.Repo, id queue.ID, gitDir string, keep Keep) ([]queue.Commit, error) {
	visited, err := repo.CheckoutAt(gitDir, gitDir).Visited(ctx)
	if err != nil {
		return nil, err
	}
	unheld, err := repo.Unheld(ctx, visited)
	if err != nil {
		return nil, err
	}
	for _, commit := range unheld {
		if err := keep(id, commit); err != nil {
			return nil, err
		}
	}
	return unheld, nil
}
