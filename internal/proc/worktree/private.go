package worktree

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"glider/internal/lib/durable"
	"glider/internal/proc/git"
	"glider/queue"
)

// PrivateGitDir is the git dir that commands in the slot see. Glider never runs git in it.
func (s *Slot) PrivateGitDir() string { return filepath.Join(s.dir, "git") }

// Briefing is a folder that commands in the slot can read, outside the worktree.
func (s *Slot) Briefing() string { return filepath.Join(s.dir, "briefing") }

// Home is the home folder of commands in the slot.
func (s *Slot) Home() string { return filepath.Join(s.dir, "home") }

// Temp is the slot's own temp folder.
func (s *Slot) Temp() string {
	target, _ := os.Readlink(s.tempLink())
	return target
}

func (s *Slot) tempLink() string { return filepath.Join(s.dir, "temp") }

func (s *Slot) makePrivateGitDir(checkout git.Checkout, commit queue.Commit) error {
	if err := durable.RemoveAll(s.PrivateGitDir()); err != nil {
		return err
	}
	if err := s.pool.repo.InitPrivate(s.PrivateGitDir(), commit); err != nil {
		return err
	}
	if _, err := checkout.WithIndexCopy(filepath.Join(s.PrivateGitDir(), "index")); err != nil {
		return err
	}
	if s.refs != nil {
		refs, err := s.refs()
		if err := cmp.Or(err, refs.Install(s.PrivateGitDir())); err != nil {
			return err
		}
	}
	return s.useGitDir(s.PrivateGitDir())
}

// ShowCommitted gives commands a new git dir, in which the prepared commit is HEAD.
func (s *Slot) ShowCommitted(commit queue.Commit) error {
	checkout, err := s.checkout()
	if err != nil {
		return err
	}
	return s.makePrivateGitDir(checkout, commit)
}

// ShowUncommitted gives commands a new git dir,
// in which HEAD is base and the prepared files are a change that is staged or not.
func (s *Slot) ShowUncommitted(ctx context.Context, base queue.Commit, staged bool) error {
	checkout, err := s.checkout()
	if err != nil {
		return err
	}
	if err := s.makePrivateGitDir(checkout, base); err != nil {
		return err
	}
	if err := checkout.LendDecrypted(ctx, s.PrivateGitDir()); err != nil || staged {
		return err
	}
	return checkout.WithIndex(filepath.Join(s.PrivateGitDir(), "index")).Unstage(ctx, base)
}

// Output is the file that takes all that a setup command or a check prints. Commands cannot write to it.
func (s *Slot) Output() string { return filepath.Join(s.dir, "output") }

// useGitDir rewrites the worktree's .git, which a command may have replaced with anything.
func (s *Slot) useGitDir(gitDir string) error {
	if root, err := os.Lstat(s.Root); err != nil || !root.IsDir() {
		return err
	}
	pointer := filepath.Join(s.Root, ".git")
	if err := durable.RemoveAll(pointer); err != nil {
		return err
	}
	return os.WriteFile(pointer, []byte("gitdir: "+gitDir+"\n"), 0o666)
}

const tempPrefix = "glider-task-"

// tempParent returns where temp folders go, given the system's. On macOS that takes half of a socket's 104 bytes,
// so a test that fits there would not fit in a folder below it.
func tempParent(system string, isWritable func(string) bool) string {
	if strings.HasPrefix(strings.TrimPrefix(system, "/private"), "/var/folders/") && isWritable("/tmp") {
		return "/tmp"
	}
	return system
}

// makeScratch puts the temp folder outside the slot, where its path is short enough for a Unix socket.
func (s *Slot) makeScratch() error {
	parent := tempParent(os.TempDir(), func(folder string) bool { return unix.Access(folder, unix.W_OK) == nil })
	temp, err := filepath.Abs(filepath.Join(parent, tempPrefix+rand.Text()[:12]))
	if err := errors.Join(err, s.removeScratch()); err != nil {
		return err
	}
	// The link comes first, so that a crash cannot leave a folder that nothing names.
	if err := os.Symlink(temp, s.tempLink()); err != nil {
		return err
	}
	return errors.Join(os.Mkdir(temp, 0o700), os.Mkdir(s.Briefing(), 0o700))
}

func (s *Slot) removeScratch() error {
	if err := s.RemoveAnnexes(); err != nil {
		return err
	}
	if temp := s.Temp(); strings.HasPrefix(filepath.Base(temp), tempPrefix) {
		if err := durable.RemoveAll(temp); err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(s.tempLink()), os.RemoveAll(s.Output()), durable.RemoveAll(s.Briefing()),
		durable.RemoveAll(s.Home()), removeLayer(s.CheckLayer()))
}
