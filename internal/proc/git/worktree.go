package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"glider/internal/lib/durable"
	"glider/queue"
)

// Worktree is one of a repository's checkouts.
type Worktree struct {
	Root string
	// Branch is "" if HEAD is detached.
	Branch queue.Branch
	// LockReason is the text given to `git worktree lock`.
	LockReason string
}

// Worktrees lists the repository's checkouts. Callers hold the lock on worktree administration.
func (r *Repo) Worktrees(ctx context.Context) ([]Worktree, error) {
	records, err := r.git.records(ctx, "worktree", "list", "--porcelain", "-z")
	var worktrees []Worktree
	for _, record := range records {
		switch key, value, _ := strings.Cut(record, " "); key {
		case "worktree":
			worktrees = append(worktrees, Worktree{Root: value})
		case "bare":
			worktrees = worktrees[:len(worktrees)-1]
		case "branch":
			worktrees[len(worktrees)-1].Branch = queue.Branch(strings.TrimPrefix(value, "refs/heads/"))
		case "locked":
			worktrees[len(worktrees)-1].LockReason = value
		}
	}
	return worktrees, err
}

// AddWorktree registers an empty, detached and locked worktree at root, and returns its git dir.
func (r *Repo) AddWorktree(
	ctx context.Context, root string, commit queue.Commit, lockReason string, holding *os.File,
) (string, error) {
	git := r.Checkout().Whole().Holding(holding).git.withConfig("core.logAllRefUpdates=false", trustBare)
	git.env = nil
	// Forced twice, it also replaces the locked record of a folder that was deleted.
	err := git.run(ctx, "worktree", "add", "--quiet", "--force", "--force", "--detach", "--no-checkout", "--lock",
		"--reason", lockReason, root, string(commit))
	if err != nil {
		return "", err
	}
	return command{dir: root}.line(ctx, "rev-parse", "--absolute-git-dir")
}

// ForgetWorktree drops git's record of a worktree whose folder is gone.
func (r *Repo) ForgetWorktree(ctx context.Context, root string) error {
	err := r.git.run(ctx, "worktree", "remove", "--force", "--force", root)
	if failed, ok := errors.AsType[*Error](err); ok && strings.Contains(failed.Stderr, "is not a working tree") {
		return nil
	}
	return err
}

// Operation is a git command that the user has begun and not finished.
type Operation struct {
	Name string
	// Branch is the branch that a rebase or bisect will return to.
	Branch queue.Branch
}

// Unfinished returns the operation that the checkout is in the middle of, or nil.
func (r *Repo) Unfinished(ctx context.Context) *Operation {
	for _, marker := range []struct{ name, file string }{
		{"rebase", "rebase-merge/head-name"}, {"rebase", "rebase-apply/head-name"}, {"am", "rebase-apply/applying"},
		{"merge", "MERGE_HEAD"}, {"bisect", "BISECT_START"}, {"cherry-pick", "sequencer/todo"},
	} {
		if content, err := os.ReadFile(filepath.Join(r.GitDir, marker.file)); err == nil {
			return &Operation{
				Name: marker.name, Branch: queue.Branch(strings.TrimPrefix(strings.TrimSpace(string(content)), "refs/heads/")),
			}
		}
	}
	// With reftable these two are not files.
	for name, head := range map[string]string{"cherry-pick": "CHERRY_PICK_HEAD", "revert": "REVERT_HEAD"} {
		if durable.Exists(filepath.Join(r.GitDir, head)) ||
			durable.Exists(filepath.Join(r.Common, "reftable")) &&
				r.git.run(ctx, "rev-parse", "--quiet", "--verify", head) == nil {
			return &Operation{Name: name}
		}
	}
	return nil
}

// Uncommitted is a checkout's files as a commit.
type Uncommitted struct {
	Commit queue.Commit
	// Pack has the new objects, which the repository lacks, and Large is the content in Git LFS that the commit changes.
	Pack  []byte
	Large []LargeID
}

// PackUncommitted commits the checkout's files, untracked ones included, on top of head.
// Only scratch is written to, so it works where .git is read-only.
func (r *Repo) PackUncommitted(ctx context.Context, head queue.Commit, scratch string) (Uncommitted, error) {
	checkout, err := r.Checkout().WithIndexCopy(filepath.Join(scratch, "index"))
	if err != nil {
		return Uncommitted{}, err
	}
	if err := borrowObjects(scratch, r.Common); err != nil {
		return Uncommitted{}, err
	}
	checkout.git = checkout.git.withEnv("GIT_OBJECT_DIRECTORY="+filepath.Join(scratch, "objects")).
		withConfig("core.splitIndex=false", "core.safecrlf=false")
	if err := checkout.StageAll(ctx); err != nil {
		return Uncommitted{}, err
	}
	commit, err := checkout.Commit(ctx, head, "Uncommitted work")
	if err != nil {
		return Uncommitted{}, err
	}
	var pack bytes.Buffer
	revisions := fmt.Sprintf("%s\n^%s\n", commit, head)
	err = checkout.git.withInput(revisions).stream(ctx, &pack, "pack-objects", "--quiet", "--revs", "--stdout")
	if err != nil {
		return Uncommitted{}, err
	}
	work := Uncommitted{Commit: commit, Pack: pack.Bytes()}
	if r.HasLarge() {
		work.Large, err = checkout.git.largeChangedBy(ctx, string(commit)+"\n")
	}
	return work, err
}

// WithIndexCopy copies the checkout's index to file, and returns the checkout with that index.
func (c Checkout) WithIndexCopy(file string) (Checkout, error) {
	source, err := os.Open(c.IndexFile())
	if os.IsNotExist(err) {
		return c.WithIndex(file), os.RemoveAll(file)
	}
	if err != nil {
		return c, err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return c, err
	}
	copied, err := os.Create(file)
	if err != nil {
		return c, err
	}
	_, err = io.Copy(copied, source)
	if err := errors.Join(err, copied.Close()); err != nil {
		return c, err
	}
	// git distrusts files that are no older than the index, so the copy keeps its time.
	return c.WithIndex(file), os.Chtimes(file, info.ModTime(), info.ModTime())
}
