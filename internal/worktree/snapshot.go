package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"glider/internal/git"
	"glider/internal/text"
	"glider/queue"
	"glider/verify"
)

// The largest change that is stored. Past these, a build folder has usually not been ignored.
const (
	MaxChangedFiles = 100_000
	MaxChangedBytes = 1 << 30
)

var (
	// ErrTooLarge is a change past the limits. It stays in its folder.
	ErrTooLarge = fmt.Errorf("the change is past the limit of %d files or %s", MaxChangedFiles, text.Size(MaxChangedBytes))
	// ErrGone is a worktree that someone deleted before its work was saved.
	ErrGone = errors.New("the worktree was deleted")
)

// Snapshot is what a delegate left in a worktree.
type Snapshot struct {
	Commit queue.Commit
	// NestedRepositories are the folders in which a .git appeared. Their files are in Commit as plain files.
	NestedRepositories []verify.Path
	// Ignored are new files that were left out because git ignores them.
	Ignored []verify.Path
	// Stashes are what the delegate left in `git stash`. They are no part of Commit, and need refs of their own.
	Stashes []queue.Commit
}

// Snapshot commits the slot's files on top of the commit that it was prepared with. What changed is found by comparing the
// files with the baseline, so nothing that the delegate did to its index, config or history has a say. It points refs at the commit.
func (s *Slot) Snapshot(work Work, refs ...git.Ref) (Snapshot, error) {
	if root, err := os.Lstat(s.Root); err != nil || !root.IsDir() {
		return Snapshot{}, ErrGone
	}
	base := s.readBaseline()
	if base == nil {
		return Snapshot{}, fmt.Errorf("the record of how %s was prepared is missing", s.Root)
	}
	now, err := scan(s.Root, base.paths)
	if err != nil {
		return Snapshot{}, err
	}
	// An index of only the changed paths, with no file times, makes git read those files and no others.
	index := filepath.Join(s.dir, "snapshot-index")
	checkout, err := s.checkout()
	if err := errors.Join(err, os.RemoveAll(index), os.RemoveAll(index+".lock")); err != nil {
		return Snapshot{}, err
	}
	checkout = checkout.WithIndex(index)
	found := base.compare(now)
	ignored, err := checkout.Ignored(slices.Concat(found.added, found.repositories, found.submoduleFiles))
	if err != nil {
		return Snapshot{}, err
	}
	removed, written := found.resolve(ignored, base, now)
	var size int64
	for _, file := range written {
		size += now.at(file).Size
	}
	if len(written) > MaxChangedFiles || size > MaxChangedBytes {
		return Snapshot{}, ErrTooLarge
	}
	changes, err := s.store(checkout, work.Start, now, found.edited, written)
	if err != nil {
		return Snapshot{}, err
	}
	for _, file := range removed {
		changes = append(changes, git.Change{Path: file})
	}
	snapshot := Snapshot{
		NestedRepositories: slices.DeleteFunc(found.repositories, func(folder verify.Path) bool { return ignored[folder] }),
		Ignored:            slices.DeleteFunc(found.added, func(file verify.Path) bool { return !ignored[file] }),
	}
	if snapshot.Stashes, err = s.importStashes(work.Start); err != nil {
		return Snapshot{}, err
	}
	snapshot.Commit, err = s.pool.repo.Edit(work.Start, changes, work.Message, refs...)
	return snapshot, err
}

// differences sorts what differs from a baseline, before the ignore rules are applied.
type differences struct {
	removed, edited, added, repositories []verify.Path
	// inSubmodule holds the differing files of each submodule, and submoduleFiles all files of those submodules.
	inSubmodule    map[verify.Path][]verify.Path
	submoduleFiles []verify.Path
}

func (b *baseline) compare(now listing) differences {
	d := differences{inSubmodule: map[verify.Path][]verify.Path{}}
	for _, entry := range now.compareWith(b.paths) {
		before, after := b.paths.at(entry), now.at(entry)
		wasFile := before.exists() && !before.isFolder()
		switch owner := b.submoduleOf(entry); {
		case isGitDir(entry):
			// A submodule has a .git of its own by right.
			if !before.exists() && b.paths.at(parentOf(entry)).role != submodule {
				d.repositories = append(d.repositories, parentOf(entry))
			}
		case owner != "":
			if wasFile || after.isStorable() {
				d.inSubmodule[owner] = append(d.inSubmodule[owner], entry)
			}
		case before.role == submodule && !after.isFolder():
			d.removed = append(d.removed, entry)
			if after.isStorable() {
				d.edited = append(d.edited, entry)
			}
		case wasFile && before.role == made:
		case wasFile && after.isStorable():
			d.edited = append(d.edited, entry)
		case wasFile:
			d.removed = append(d.removed, entry)
		case after.isStorable():
			d.added = append(d.added, entry)
		}
	}
	for folder := range d.inSubmodule {
		for file, found := range now.below(folder) {
			if found.isStorable() && !isGitDir(file) {
				d.submoduleFiles = append(d.submoduleFiles, file)
			}
		}
	}
	return d
}

func (b *baseline) submoduleOf(entry verify.Path) verify.Path {
	for folder := range b.Submodules {
		if folder != entry && folder.Contains(entry) {
			return folder
		}
	}
	return ""
}

// resolve returns the paths to drop from the start's tree, and the files to put into it.
func (d differences) resolve(ignored map[verify.Path]bool, base *baseline, now listing) (removed, written []verify.Path) {
	removed, written = d.removed, slices.Clone(d.edited)
	for _, file := range d.added {
		if !ignored[file] {
			written = append(written, file)
		}
	}
	// An edited submodule is stored as plain files, which saves the work and which the gate refuses.
	for folder, touched := range d.inSubmodule {
		if !now.at(folder).isFolder() || !slices.ContainsFunc(touched, func(file verify.Path) bool { return !ignored[file] }) {
			continue
		}
		removed = append(removed, folder)
		for _, file := range d.submoduleFiles {
			if base.submoduleOf(file) == folder && !ignored[file] {
				written = append(written, file)
			}
		}
	}
	return removed, written
}
