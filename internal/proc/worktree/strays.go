package worktree

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Keep puts a commit of a task under a ref.
type Keep func(queue.ID, queue.Commit) error

// KeepStrays keeps and returns the work that is no edit: commits that no ref holds, and what commands wrote.
// It follows KeepLeftovers, which has the work that the reviewer should hear of by name.
func (r *Review) KeepStrays(ctx context.Context, keep Keep) ([]queue.Commit, error) {
	strays, err := r.strays(ctx)
	if err != nil {
		return nil, err
	}
	slices.Sort(strays)
	for _, stray := range strays {
		if err := keep(r.Task, stray); err != nil {
			return nil, err
		}
	}
	return slices.Compact(strays), nil
}

func (r *Review) strays(ctx context.Context) (strays []queue.Commit, err error) {
	err = r.inspect(ctx, func(i *inspection) error {
		if strays, err = i.unheld(ctx); err != nil {
			return err
		}
		written, err := i.leftByCommands(ctx)
		if written != "" {
			strays = append(strays, written)
		}
		return err
	})
	return strays, err
}

// unheld returns the commits that were made in the worktree, and that no ref holds.
func (i *inspection) unheld(ctx context.Context) ([]queue.Commit, error) {
	visited, err := i.own.Visited(ctx)
	if err != nil {
		return nil, err
	}
	return i.pool.repo.Unheld(ctx, visited)
}

// stagedOnly commits the reviewer's index if it has a version of a file that is neither committed nor on disk.
func (i *inspection) stagedOnly(ctx context.Context) (queue.Commit, error) {
	head, err := i.own.Head(ctx)
	if head == "" {
		return "", err
	}
	staged, err := i.own.Staged(ctx, head)
	if err != nil || len(staged) == 0 {
		return "", err
	}
	onDisk, err := i.staged.Entries(ctx)
	staged = slices.DeleteFunc(staged, func(change git.Change) bool {
		return change.After.Kind() == verify.Absent || change.After == onDisk[change.Path]
	})
	if err != nil || len(staged) == 0 {
		return "", err
	}
	return i.pool.repo.Edit(ctx, head, staged, "Staged in the review of task "+string(i.Task))
}

// MustHoldNoWork fails if the worktree has files that deleting it would lose.
func (r *Review) MustHoldNoWork(ctx context.Context) error {
	if r.hasCommand() {
		return fault.New(fault.Conflict, "a command is running in it").Next("let that end")
	}
	edits, err := r.Edits(ctx)
	if err != nil {
		return err
	}
	if edits != "" {
		return fault.New(fault.Conflict, "it has edits").Next("take them in with `glider verify %s`", r.Task)
	}
	unstorable, err := r.unstorable(ctx)
	if err != nil || len(unstorable) == 0 {
		return err
	}
	return fault.New(fault.Conflict, "it has files that git does not store: %s", text.List(unstorable)).
		Next("delete them when you are done with them")
}

// unstorable returns what the worktree holds that no commit would: ignored files, whatever is in a submodule,
// and what a filter strips. It leaves out what setup would make again.
func (r *Review) unstorable(ctx context.Context) ([]verify.Path, error) {
	checkout, err := r.pool.repo.Untrusted(r.GitDir, r.Root)
	if err != nil {
		return nil, err
	}
	paths, err := checkout.IgnoredFiles(ctx)
	if err != nil {
		return nil, err
	}
	known, err := r.readByproducts()
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(path verify.Path) bool {
		return lookersFile().MatchString(string(path)) || r.isAsMade(known, path)
	})
	entries, err := checkout.Entries(ctx)
	for path, entry := range entries {
		if entry.Kind() != verify.Submodule {
			continue
		}
		if inside, _ := os.ReadDir(filepath.Join(r.Root, string(path))); len(inside) > 0 {
			paths = append(paths, path+"/")
		}
	}
	hidden, hiddenErr := r.hiddenByFilters(ctx, checkout, entries)
	// An edit that was never staged differs from the index too, though git may store all of it.
	if len(hidden) > 0 && hiddenErr == nil {
		hiddenErr = r.inspect(ctx, func(i *inspection) (err error) {
			hidden, err = r.hiddenByFilters(ctx, i.staged, entries)
			return err
		})
	}
	paths = append(paths, hidden...)
	slices.Sort(paths)
	return paths, errors.Join(err, hiddenErr)
}

// hiddenByFilters returns the filtered files that are not as a checkout of the index would write them.
func (r *Review) hiddenByFilters(
	ctx context.Context, checkout git.Checkout, entries map[verify.Path]git.Entry,
) ([]verify.Path, error) {
	filtered, err := checkout.Filtered(ctx, slices.Sorted(maps.Keys(entries)))
	filtered = slices.DeleteFunc(filtered, func(file verify.Path) bool {
		return entries[file].Kind() != verify.File || !durable.Exists(filepath.Join(r.Root, string(file)))
	})
	if err != nil || len(filtered) == 0 {
		return nil, err
	}
	pristine, err := os.MkdirTemp("", "glider-filter-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(pristine)
	if err := checkout.Export(ctx, filtered, pristine); err != nil && !isRefusal(err) {
		return nil, err
	}
	return slices.DeleteFunc(filtered, func(file verify.Path) bool {
		return isSameFile(filepath.Join(pristine, string(file)), filepath.Join(r.Root, string(file)))
	}), nil
}

// Overwritten commits, byte for byte, the files that showing a commit would overwrite and that Edits does not hold.
// It returns "" if there are none.
func (r *Review) Overwritten(ctx context.Context, by queue.Commit) (queue.Commit, error) {
	unstorable, err := r.unstorable(ctx)
	if err != nil || len(unstorable) == 0 {
		return "", err
	}
	files, err := r.pool.repo.Files(ctx, by)
	if err != nil {
		return "", err
	}
	var atRisk []verify.Path
	for file := range files {
		// An ignored folder is listed as one name.
		isUnstorable := slices.ContainsFunc(unstorable, func(path verify.Path) bool {
			return bare(path).Contains(file)
		})
		if info, err := os.Lstat(filepath.Join(r.Root, string(file))); isUnstorable && err == nil && info.Mode().IsRegular() {
			atRisk = append(atRisk, file)
		}
	}
	entries, err := r.pool.repo.CheckoutAt(r.GitDir, r.Root).StoreVerbatim(ctx, atRisk)
	if err != nil || len(entries) == 0 {
		return "", err
	}
	var changes []git.Change
	for file, entry := range entries {
		changes = append(changes, git.Change{Path: file, After: entry})
	}
	return r.pool.repo.Edit(ctx, r.Holds, changes, "Files as they were in the review of task "+string(r.Task))
}
