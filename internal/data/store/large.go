package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"glider/internal/lib/durable"
	"glider/internal/proc/git"
	"glider/queue"
)

// `git lfs prune` does not know Glider's refs. So the content of a task's files in Git LFS gets a second name in a
// folder of the task's, from which it is put back.

// LargeFolder holds the task's content in Git LFS, each file under its id.
func (s *Store) LargeFolder(id queue.ID) string { return filepath.Join(s.Private, "lfs", string(id)) }

// KeepLarge keeps that content for the task, as far as this repository has it.
func (s *Store) KeepLarge(id queue.ID, all []git.LargeID) error {
	var linker durable.Linker
	isNew := false
	for _, large := range all {
		file, err := s.repo.LargeFile(large)
		if err != nil {
			return err
		}
		kept := filepath.Join(s.LargeFolder(id), string(large))
		if durable.Exists(kept) || !durable.Exists(file) {
			continue
		}
		if err := linker.Add(file, kept); err != nil {
			return fmt.Errorf("keep the Git LFS content of task %s: %w", id, err)
		}
		isNew = true
	}
	if !isNew {
		return nil
	}
	return durable.Sync(s.LargeFolder(id))
}

func (s *Store) keepLargeOf(id queue.ID, commit queue.Commit) error {
	all, err := s.repo.LargeOffBranches(context.Background(), commit)
	if err != nil {
		return err
	}
	// Content that the commit shares with another task's may have been pruned.
	s.PutBackLarge()
	return s.KeepLarge(id, all)
}

// PutBackLarge gives git-lfs the kept content that it has pruned.
// It fails nothing, as the git dir may be read-only: a checkout that then lacks a file says so.
func (s *Store) PutBackLarge() {
	var linker durable.Linker
	ids, _ := s.TasksWithLarge()
	for _, id := range ids {
		kept, _ := names(s.LargeFolder(id))
		for _, name := range kept {
			file, err := s.repo.LargeFile(git.LargeID(name))
			if err == nil && !durable.Exists(file) {
				_ = linker.Add(filepath.Join(s.LargeFolder(id), name), file)
			}
		}
	}
}

// TasksWithLarge returns the tasks that keep content in Git LFS.
func (s *Store) TasksWithLarge() (ids []queue.ID, err error) {
	folders, err := names(s.LargeFolder(""))
	for _, folder := range folders {
		if queue.ID(folder).Valid() {
			ids = append(ids, queue.ID(folder))
		}
	}
	return ids, err
}

// FreeLarge leaves one of the task's files to git-lfs.
func (s *Store) FreeLarge(id queue.ID, large git.LargeID) error {
	err := os.Remove(filepath.Join(s.LargeFolder(id), string(large)))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = os.Remove(s.LargeFolder(id)) // it stays while it has others
	return nil
}
