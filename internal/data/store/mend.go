package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
)

// Mend catches up with what others have done to the queue's folder since a command last could write to the git dir.
// It fails nothing, as the git dir may be read-only: the next command that can write there does the same.
func (s *Store) Mend() {
	format, err := os.Lstat(s.formatFile())
	if err != nil || s.mainRoot == "" {
		return
	}
	if s.updateCopy(format) != nil {
		return
	}
	_ = s.moveInnerSpares()
	_ = s.spareDrops()
}

// updateCopy brings a copy of the queue, as `git stash pop` leaves, up to date with the records and the spares.
// A copy is known by its format file, which is not the one that has a spare.
func (s *Store) updateCopy(format fs.FileInfo) error {
	spare := s.spareOf(s.SpareFolder(), s.formatFile())
	if !durable.Exists(spare) {
		return s.spareFormat()
	}
	if isCurrent(spare, format) {
		return nil
	}
	held, err := lock.Wait(s.LockFile(Mending))
	if err != nil {
		return err
	}
	defer held.Release()
	if _, err := s.bringBack(); err != nil {
		return err
	}
	return s.spareFormat()
}

func (s *Store) spareFormat() error { return s.spareIn(s.SpareFolder(), []string{s.formatFile()}) }

// moveInnerSpares takes into the git dir the spares that were made where that was read-only.
// It moves a task's inputs ahead of its file.
func (s *Store) moveInnerSpares() error {
	inner := s.innerSpares()
	entries, err := names(s.spareOf(inner, s.Folder("")))
	if err != nil {
		return err
	}
	var inputs, files []string
	for _, name := range entries {
		spare := filepath.Join(s.spareOf(inner, s.Folder("")), name)
		if filepath.Ext(name) == ".md" {
			files = append(files, spare)
		} else {
			inputs = append(inputs, sparedIn(spare)...)
		}
	}
	// A batch that is under way may yet be withdrawn, by a process that cannot reach the git dir.
	if durable.Exists(s.spareOf(inner, s.unfinishedFile())) {
		return nil
	}
	var linker durable.Linker
	for _, spare := range slices.Concat(inputs, files) {
		if err := linker.Add(spare, s.SpareFolder()+strings.TrimPrefix(spare, inner)); err != nil {
			return err
		}
		removeWithEmptyFolders(spare, s.spareOf(inner, s.Folder("")))
	}
	return nil
}

// removeWithEmptyFolders removes a file, and the folders below top that this leaves empty.
func removeWithEmptyFolders(file, top string) {
	for file != top && os.Remove(file) == nil {
		file = filepath.Dir(file)
	}
}
