package worktree

import (
	"context"
	"fmt"
	"path/filepath"

	"glider/internal/lib/durable"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Borrowed returns the user's stores of objects that git needs to read in the slot's submodules.
func (s *Slot) Borrowed() []string { return s.borrowed }

// fillSubmodules checks out each submodule that the user has, at the commit that files names, without fetching.
// Any other stays an empty folder, as in a fresh clone.
func (s *Slot) fillSubmodules(ctx context.Context, userRoot, root string, files map[verify.Path]git.Entry) error {
	for path, entry := range files {
		source := filepath.Join(userRoot, string(path))
		if entry.Kind() != verify.Submodule || userRoot == "" || !durable.Exists(filepath.Join(source, ".git")) {
			continue
		}
		if err := s.fillSubmodule(ctx, source, filepath.Join(root, string(path)), entry.Hash); err != nil {
			return fmt.Errorf("check out the submodule %s: %w", path, err)
		}
	}
	return nil
}

func (s *Slot) fillSubmodule(ctx context.Context, source, root string, wanted git.Hash) error {
	repo, err := git.Open(ctx, source)
	if err != nil {
		return err
	}
	var commit queue.Commit
	if commit, err = repo.Resolve(ctx, string(wanted)); err != nil || commit == "" {
		return err
	}
	gitDir := filepath.Join(root, ".git")
	if err := durable.RemoveAll(gitDir); err != nil {
		return err
	}
	if err := repo.InitPrivate(gitDir, commit); err != nil {
		return err
	}
	loan, err := repo.Loan(false)
	if err != nil {
		return err
	}
	s.borrowed = append(s.borrowed, loan.Folders...)
	if err := repo.CheckoutAt(gitDir, root).Whole().Reset(ctx, commit); err != nil {
		return err
	}
	files, err := repo.Files(ctx, commit)
	if err != nil {
		return err
	}
	return s.fillSubmodules(ctx, source, root, files)
}
