package merge

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"glider/internal/durable"
	"glider/internal/fault"
	"glider/internal/git"
	"glider/internal/text"
	"glider/verify"
)

// checkWayIsClear fails if the landing would touch anything that the user has not committed.
// It returns the changed paths that are left out of a sparse checkout.
func checkWayIsClear(repo *git.Repo, checkout git.Checkout, planned *landing) (sparse []verify.Path, err error) {
	changes, err := repo.Changes(planned.From, planned.To)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if change.Before.Kind() != verify.Absent && !durable.Exists(filepath.Join(repo.Root, string(change.Path))) {
			sparse = append(sparse, change.Path)
		}
	}
	var refusal error
	var trial sync.WaitGroup
	trial.Go(func() { refusal = checkout.CanSwitch(planned.From, planned.To) })
	staged, err := checkout.Staged(planned.Tip)
	if trial.Wait(); err != nil {
		return nil, err
	}
	inTheWay := append(touching(changes, git.Paths(staged)), untrackedInTheWay(repo.Root, changes)...)
	// git has looked at just the task's files. Only if one is missing or does not look clean is the whole checkout read.
	if refusal == nil && len(inTheWay) == 0 && len(sparse) == 0 {
		return nil, nil
	}
	if err := checkout.Refresh(); err != nil {
		return nil, err
	}
	unstaged, err := checkout.Unstaged()
	if err != nil {
		return nil, err
	}
	inTheWay = append(inTheWay, touching(changes, unstaged)...)
	if slices.Sort(inTheWay); len(inTheWay) > 0 {
		return nil, fault.New(fault.Conflict, "uncommitted work is in the way, so nothing was changed: %s", text.List(slices.Compact(inTheWay))).
			Next("commit it or move it aside, then try again; or land on a new branch with --branch NEW")
	}
	// git also sees edits under assume-unchanged and skip-worktree, and unresolved conflicts.
	if err := checkout.CanSwitch(planned.From, planned.To); git.IsRefusal(err) {
		return nil, fault.New(fault.Conflict, "uncommitted work is in the way, so nothing was changed: %w", err).Next("commit it or move it aside, then try again")
	} else if err != nil {
		return nil, err
	}
	return sparse, nil
}

func touching(changes []git.Change, dirty []verify.Path) []verify.Path {
	return slices.DeleteFunc(dirty, func(path verify.Path) bool {
		return !slices.ContainsFunc(changes, func(change git.Change) bool { return change.Path.Overlaps(path) })
	})
}

// untrackedInTheWay looks at the disk itself, because git overwrites ignored files without asking.
func untrackedInTheWay(root string, changes []git.Change) []verify.Path {
	var leaving []fs.FileInfo
	for _, change := range changes {
		if info, err := os.Lstat(filepath.Join(root, string(change.Path))); err == nil && change.After.Kind() == verify.Absent && !info.IsDir() {
			leaving = append(leaving, info)
		}
	}
	// Files are compared by identity, since on macOS a rename may only change the letter case.
	stays := func(info fs.FileInfo) bool {
		return !info.IsDir() && !slices.ContainsFunc(leaving, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
	}
	var inTheWay []verify.Path
	for _, change := range changes {
		replacesSubmodule := change.Before.Kind() == verify.Submodule && change.After.Kind() != verify.Submodule
		if change.After.Kind() == verify.Absent || change.Before.Kind() != verify.Absent && !replacesSubmodule {
			continue
		}
		if folder, info := firstNonFolder(root, path.Dir(string(change.Path))); info != nil {
			if stays(info) {
				inTheWay = append(inTheWay, verify.Path(folder))
			}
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
