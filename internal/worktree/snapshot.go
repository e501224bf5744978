package worktree

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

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
// files with the baseline, so nothing that the delegate did to its index, config or history has a say.
func (s *Slot) Snapshot(work Work) (Snapshot, error) {
	if root, err := os.Lstat(s.Root); err != nil || !root.IsDir() {
		return Snapshot{}, ErrGone
	}
	base := s.readBaseline()
	if base == nil {
		return Snapshot{}, fmt.Errorf("the record of how %s was prepared is missing", s.Root)
	}
	now, err := scan(s.Root)
	if err != nil {
		return Snapshot{}, err
	}
	// An index with no file times makes git read every file that it is given.
	index := filepath.Join(s.dir, "snapshot-index")
	checkout, err := s.checkout()
	if err := errors.Join(err, os.RemoveAll(index), os.RemoveAll(index+".lock")); err != nil {
		return Snapshot{}, err
	}
	checkout = checkout.WithIndex(index)
	if err := checkout.Load(work.Start); err != nil {
		return Snapshot{}, err
	}
	found := base.compare(now)
	ignored, err := checkout.Ignored(slices.Concat(found.added, found.repositories, found.submoduleFiles))
	if err != nil {
		return Snapshot{}, err
	}
	removed, written := found.resolve(ignored, base, now)
	var size int64
	for _, file := range written {
		size += now[file].Size
	}
	if len(written) > MaxChangedFiles || size > MaxChangedBytes {
		return Snapshot{}, ErrTooLarge
	}
	if err := checkout.Unstage(removed); err != nil {
		return Snapshot{}, err
	}
	if err := checkout.Stage(written); err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{
		NestedRepositories: slices.DeleteFunc(found.repositories, func(folder verify.Path) bool { return ignored[folder] }),
		Ignored:            slices.DeleteFunc(found.added, func(file verify.Path) bool { return !ignored[file] }),
	}
	if snapshot.Stashes, err = s.importStashes(work.Start); err != nil {
		return Snapshot{}, err
	}
	snapshot.Commit, err = checkout.Commit(work.Start, work.Message)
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
	for _, entry := range differing(b.Stamps, now) {
		before, existed := b.Stamps[entry]
		after, exists := now[entry]
		wasFile := existed && !before.isFolder()
		switch owner := b.submoduleOf(entry); {
		case isGitDir(entry):
			// A submodule has a .git of its own by right.
			if !existed && b.Roles[parentOf(entry)] != submodule {
				d.repositories = append(d.repositories, parentOf(entry))
			}
		case owner != "":
			if wasFile || after.isStorable() {
				d.inSubmodule[owner] = append(d.inSubmodule[owner], entry)
			}
		case b.Roles[entry] == submodule && (!exists || !after.isFolder()):
			d.removed = append(d.removed, entry)
			if after.isStorable() {
				d.edited = append(d.edited, entry)
			}
		case wasFile && b.Roles[entry] == made:
		case wasFile && after.isStorable():
			d.edited = append(d.edited, entry)
		case wasFile:
			d.removed = append(d.removed, entry)
		case after.isStorable():
			d.added = append(d.added, entry)
		}
	}
	if len(d.inSubmodule) > 0 {
		for _, entry := range slices.Sorted(maps.Keys(now)) {
			if now[entry].isStorable() && !isGitDir(entry) && d.inSubmodule[b.submoduleOf(entry)] != nil {
				d.submoduleFiles = append(d.submoduleFiles, entry)
			}
		}
	}
	return d
}

func (b *baseline) submoduleOf(entry verify.Path) verify.Path {
	for folder := parentOf(entry); folder != verify.Root; folder = parentOf(folder) {
		if b.Roles[folder] == submodule {
			return folder
		}
	}
	return ""
}

// resolve returns the paths to drop from the start's tree, and the files to put into it.
func (d differences) resolve(ignored map[verify.Path]bool, base *baseline, now listing) (removed, written []verify.Path) {
	removed, written = d.removed, d.edited
	for _, file := range d.added {
		if !ignored[file] {
			written = append(written, file)
		}
	}
	// An edited submodule is stored as plain files, which saves the work and which the gate refuses.
	for folder, touched := range d.inSubmodule {
		if !now[folder].isFolder() || !slices.ContainsFunc(touched, func(file verify.Path) bool { return !ignored[file] }) {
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
