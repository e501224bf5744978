package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// HookView is what git shows to hooks.
type HookView struct {
	// Head is the tip of Branch, which is checked out. Staged is what the index has.
	Head, Staged queue.Commit
	Branch       queue.Branch
	// Unseen lists staged paths whose files git is not to look at.
	Unseen   []verify.Path
	Settings []git.Setting
}

// ShowToHooks gives commands a new git dir. It is the folder .git, as many hooks take for granted.
func (s *Slot) ShowToHooks(ctx context.Context, view HookView) error {
	checkout, err := s.checkout()
	if err != nil {
		return err
	}
	private := s.PrivateGitDir()
	if err := s.makePrivateGitDir(checkout, view.Head); err != nil {
		return err
	}
	err = errors.Join(
		checkout.LendDecrypted(ctx, private),
		checkout.WithIndex(filepath.Join(private, "index")).StageUnseen(ctx, view.Staged, view.Unseen),
		git.AttachHead(private, view.Branch, view.Head),
		git.AddSettings(private, view.Settings),
	)
	if err != nil {
		return err
	}
	embedded := filepath.Join(s.Root, ".git")
	if err := errors.Join(os.Remove(embedded), os.Rename(private, embedded)); err != nil {
		return err
	}
	// Filters name files by the old path. The sandbox opens that, so it must not be a link which a hook could redirect.
	entries, err := os.ReadDir(embedded)
	err = errors.Join(err, os.Mkdir(private, 0o777))
	for _, entry := range entries {
		err = errors.Join(err, os.Symlink(filepath.Join(embedded, entry.Name()), filepath.Join(private, entry.Name())))
	}
	return err
}
