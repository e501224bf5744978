package merge

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"glider/internal/lib/advice"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/verify"
)

// checkWayIsClear fails if the landing would touch anything that the user has not committed.
// It notes in the landing the changed paths that a sparse checkout leaves out.
func checkWayIsClear(ctx context.Context, repo *git.Repo, checkout git.Checkout, planned *landing) error {
	changes := planned.Changes
	for _, change := range changes {
		if change.Before.Kind() != verify.Absent && !durable.Exists(filepath.Join(repo.Root, string(change.Path))) {
			planned.Sparse = append(planned.Sparse, change.Path)
		}
	}
	inTheWay := untrackedInTheWay(repo.Root, changes)
	// Only if the task's own files do not look clean is the whole checkout read.
	clean, err := checkout.IsUntouched(ctx, changes)
	if err != nil {
		return err
	}
	if clean && len(inTheWay) == 0 && len(planned.Sparse) == 0 && planned.From == planned.Tip {
		return nil
	}
	staged, err := checkout.Staged(ctx, planned.Tip)
	if err != nil {
		return err
	}
	if err := checkout.Refresh(ctx); err != nil {
		return err
	}
	unstaged, err := checkout.Unstaged(ctx)
	if err != nil {
		return err
	}
	inTheWay = append(inTheWay, touching(changes, append(git.Paths(staged), unstaged...))...)
	slices.Sort(inTheWay)
	if len(inTheWay) > 0 {
		return fault.New(fault.Conflict, "uncommitted work is in the way, so nothing was changed: %s",
			text.List(slices.Compact(inTheWay))).
			Next("commit it or move it aside, then try again; or land on a new branch with %s", advice.NewBranch.As("NEW"))
	}
	// git also sees edits under assume-unchanged and skip-worktree, and unresolved conflicts.
	return explainRefusal(checkout.CanSwitch(ctx, planned.From, planned.To))
}

func explainRefusal(err error) error {
	if git.IsRefusal(err) {
		return fault.New(fault.Conflict, "uncommitted work is in the way, so nothing was changed: %w", err).
			Next("commit it or move it aside, then try again")
	}
	return err
}

func touching(changes []git.Change, dirty []verify.Path) []verify.Path {
	return slices.DeleteFunc(dirty, func(path verify.Path) bool {
		return !slices.ContainsFunc(changes, func(change git.Change) bool { return change.Path.Overlaps(path) })
	})
}

// untrackedInTheWay looks at the disk itself, because git overwrites ignored files,
// and symlinks in the place of folders, without asking.
func untrackedInTheWay(root string, changes []git.Change) []verify.Path {
	var leaving []fs.FileInfo
	for _, change := range changes {
		if info, err := os.Lstat(filepath.Join(root, string(change.Path))); err == nil &&
			change.After.Kind() == verify.Absent && !info.IsDir() {
			leaving = append(leaving, info)
		}
	}
	// Files are compared by identity, since on macOS a rename may only change the letter case.
	stays := func(info fs.FileInfo) bool {
		return !info.IsDir() && !slices.ContainsFunc(leaving, func(other fs.FileInfo) bool {
			return os.SameFile(info, other)
		})
	}
	var inTheWay []verify.Path
	for _, change := range changes {
		if folder, info := firstNonFolder(root, path.Dir(string(change.Path))); info != nil {
			if stays(info) {
				inTheWay = append(inTheWay, verify.Path(folder))
			}
			continue
		}
		replacesSubmodule := change.Before.Kind() == verify.Submodule && change.After.Kind() != verify.Submodule
		isAlreadyTracked := change.Before.Kind() != verify.Absent && !replacesSubmodule
		if change.After.Kind() == verify.Absent || isAlreadyTracked {
			continue
		}
		_ = filepath.Walk(filepath.Join(root, string(change.Path)), func(name string, info fs.FileInfo, _ error) error {
			if relative, err := filepath.Rel(root, name); info != nil && err == nil && stays(info) {
				inTheWay = append(inTheWay, verify.Path(relative))
			}
			return nil
		})
	}
	return inTheWay
}

// firstNonFolder returns the outermost part of folder that is a file or a symlink, if one is.
func firstNonFolder(root, folder string) (string, fs.FileInfo) {
	if folder == "." {
		return "", nil
	}
	if outer, info := firstNonFolder(root, path.Dir(folder)); info != nil {
		return outer, info
	}
	if info, err := os.Lstat(filepath.Join(root, folder)); err == nil && !info.IsDir() {
		return folder, info
	}
	return "", nil
}
