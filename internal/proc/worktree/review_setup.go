package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
	"glider/internal/proc/git"
	"glider/internal/proc/supervise"
	"glider/verify"
)

// ReviewRecipe says what a review worktree needs besides the result.
type ReviewRecipe struct {
	Copies []verify.Path
	// Setup runs the setup commands in a slot that stands for the worktree. It is nil if there are none.
	Setup    func(*Slot) error
	SetupKey string
	Refs     func() (git.RefList, error)
	// Keep is for the tracked files that setup changed.
	Keep Keep
}

func (r *Review) file(path verify.Path) string { return filepath.Join(r.Root, string(path)) }

// SetupLog is the file that takes what setup printed there.
func (r *Review) SetupLog() string { return r.inGitDir("setup.log") }

// SetUp brings the copies in and runs setup, unless that has been done. The reviewer's files stay.
// It returns the tracked files that setup changed, which it has put back.
func (r *Review) SetUp(ctx context.Context, recipe ReviewRecipe) (reverted []verify.Path, err error) {
	if recipe.Setup == nil && len(recipe.Copies) == 0 {
		return nil, nil
	}
	turn, err := lock.WaitContext(ctx, r.inGitDir("setup.lock"))
	if err != nil {
		return nil, err
	}
	defer turn.Release()
	known, err := r.readByproducts()
	if err != nil || known.SetupKey == recipe.SetupKey && r.hasAll(known.Made) {
		return nil, err
	}
	reviewers, err := r.unstorable(ctx)
	if err != nil {
		return nil, err
	}
	// One that is cut short runs again, and so also fixes the worktree's .git.
	err = r.note(func() (byproducts, error) {
		now, err := r.readByproducts()
		now.SetupKey = ""
		return now, err
	})
	if err != nil {
		return nil, err
	}
	command, err := r.BeginCommand(ctx)
	if err != nil {
		return nil, err
	}
	// A file that setup made and the reviewer has changed stays theirs.
	for path := range known.Made {
		if durable.Exists(r.file(path)) && !r.isAsMade(known, path) {
			reviewers = append(reviewers, path)
		}
	}
	failure := r.copyIn(ctx, recipe.Copies, known)
	if failure == nil && recipe.Setup != nil {
		failure = r.asSlot(recipe)
	}
	command.share.Release()
	ctx = context.WithoutCancel(ctx)
	err = r.noteAfter(ctx, func(i *inspection, changes []git.Change) (err error) {
		if reverted, err = i.takeSetups(ctx, changes, reviewers, recipe.Keep); err != nil {
			return err
		}
		i.known.IsOpen = r.hasCommand()
		if failure == nil {
			i.known.SetupKey = recipe.SetupKey
		}
		return nil
	})
	return reverted, errors.Join(failure, err)
}

func (r *Review) hasAll(made map[verify.Path]string) bool {
	for path := range made {
		if !durable.Exists(r.file(path)) {
			return false
		}
	}
	return true
}

// copyIn overwrites only an earlier copy that nobody has touched.
func (r *Review) copyIn(ctx context.Context, copies []verify.Path, known byproducts) error {
	copies, _, err := withoutOrphans(ctx, r.pool.repo, r.Holds, copies)
	if err != nil {
		return err
	}
	// Through a Root, a tracked symlink cannot lead a copy out of the worktree.
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	newFolders := slices.DeleteFunc(foldersAbove(copies), r.has)
	for _, file := range copies {
		isInTheWay := durable.Exists(r.file(file)) && !r.isAsMade(known, file)
		for folder := range ancestors(file) {
			info, err := os.Lstat(r.file(folder))
			isInTheWay = isInTheWay || err == nil && !info.IsDir()
		}
		if isInTheWay {
			continue
		}
		if err := copyFile(filepath.Join(r.pool.repo.Root, string(file)), root, string(file)); err != nil {
			return fmt.Errorf("copy %s into the review worktree: %w", file, err)
		}
	}
	return backdate(root, slices.DeleteFunc(newFolders, func(folder verify.Path) bool {
		info, err := root.Lstat(string(folder))
		return err != nil || !info.IsDir()
	})...)
}

func (r *Review) has(path verify.Path) bool { return durable.Exists(r.file(path)) }

// asSlot gives setup what it has in a slot, since it runs the delegate's scripts: a git dir of its own,
// so that it cannot install a hook in the user's, and a cell that ends its processes.
func (r *Review) asSlot(recipe ReviewRecipe) error {
	dir := r.Root + setupSuffix
	s := &Slot{Root: r.Root, Cell: supervise.Cell{Dir: dir}, pool: r.pool, dir: dir, refs: recipe.Refs}
	checkout, err := r.pool.repo.Untrusted(r.GitDir, r.Root)
	if err := errors.Join(err, s.Cell.Stop(), os.MkdirAll(dir, 0o700), durable.Remove(r.SetupLog())); err != nil {
		return err
	}
	if err = errors.Join(s.makeScratch(), s.makePrivateGitDir(checkout, r.Holds)); err == nil {
		err = recipe.Setup(s)
	}
	return errors.Join(err, s.useGitDir(r.GitDir), s.removeScratch(), durable.RemoveAll(dir))
}

const setupSuffix = ".setup"

// takeSetups records what setup made, and puts back the tracked files that it changed.
// reviewers is what git does not store and was not setup's before it ran.
func (i *inspection) takeSetups(
	ctx context.Context, changes []git.Change, reviewers []verify.Path, keep Keep,
) (reverted []verify.Path, err error) {
	made, err := i.own.IgnoredFiles(ctx)
	if err != nil {
		return nil, err
	}
	var altered []git.Change
	for _, change := range i.unclaimed(changes) {
		if change.Before.Kind() == verify.Absent {
			made = append(made, change.Path)
		} else {
			altered = append(altered, change)
		}
	}
	for _, change := range changes {
		if i.isSetups(change) {
			made = append(made, change.Path)
		}
	}
	earlier := i.known.Made
	i.known.Made = map[verify.Path]string{}
	for _, path := range made {
		if !slices.ContainsFunc(reviewers, func(other verify.Path) bool { return bare(path).Overlaps(bare(other)) }) {
			i.known.Made[path] = fingerprint(i.file(path))
		} else if earlier[path] != "" {
			i.known.Made[path] = earlier[path]
		}
	}
	if len(altered) == 0 {
		return nil, nil
	}
	// The reviewer may have saved one of them meanwhile.
	kept, err := i.pool.repo.Edit(ctx, i.Holds, altered, "Changed by setup in the review of task "+string(i.Task))
	if err != nil {
		return nil, err
	}
	if err := keep(i.Task, kept); err != nil {
		return nil, err
	}
	return git.Paths(altered), i.staged.Take(ctx, i.Holds, git.Paths(altered))
}

func bare(path verify.Path) verify.Path { return verify.Path(strings.TrimSuffix(string(path), "/")) }

// isAsMade reports whether setup made the file or folder, and nothing in it has been written since.
func (r *Review) isAsMade(known byproducts, path verify.Path) bool {
	return known.Made[path] != "" && known.Made[path] == fingerprint(r.file(path))
}

func fingerprint(root string) string {
	digest := sha256.New()
	_ = filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			fmt.Fprintf(digest, "%q %d %d\n", path[len(root):], info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return fmt.Sprintf("%x", digest.Sum(nil)[:12])
}
