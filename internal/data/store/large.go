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

// largeFolder holds the task's content in Git LFS, each file under its id.
func (s *Store) largeFolder(id queue.ID) string { return filepath.Join(s.Private, "lfs", string(id)) }

// LargeSpare is where the task keeps that content.
func (s *Store) LargeSpare(id queue.ID, large git.LargeID) string {
	return filepath.Join(s.largeFolder(id), string(large))
}

// LargeOf returns the content that the task keeps.
func (s *Store) LargeOf(id queue.ID) (all []git.LargeID) {
	files, _ := names(s.largeFolder(id)) // what cannot be listed is neither put back nor freed
	for _, file := range files {
		all = append(all, git.LargeID(file))
	}
	return all
}

// KeepLarge keeps that content for the task, as far as this repository has it.
func (s *Store) KeepLarge(id queue.ID, all []git.LargeID) error {
	var linker durable.Linker
	isNew := false
	for _, large := range all {
		file, err := s.repo.LargeFile(large)
		if err != nil {
			return err
		}
		kept := s.LargeSpare(id, large)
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
	return durable.Sync(s.largeFolder(id))
}

// KeepLargeOf keeps for the task the content that a commit changes, and that of its ancestors which are on no branch.
func (s *Store) KeepLargeOf(id queue.ID, commit queue.Commit) error {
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
		for _, large := range s.LargeOf(id) {
			file, err := s.repo.LargeFile(large)
			if err == nil && !durable.Exists(file) {
				_ = linker.Add(s.LargeSpare(id, large), file)
			}
		}
	}
}

// TasksWithLarge returns the tasks that keep content in Git LFS.
func (s *Store) TasksWithLarge() (ids []queue.ID, err error) {
	folders, err := names(s.largeFolder(""))
	for _, folder := range folders {
		if queue.ID(folder).Valid() {
			ids = append(ids, queue.ID(folder))
		}
	}
	return ids, err
}

// FreeLarge leaves one of the task's files to git-lfs.
func (s *Store) FreeLarge(id queue.ID, large git.LargeID) error {
	err := os.Remove(s.LargeSpare(id, large))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = os.Remove(s.largeFolder(id)) // it stays while it has others
	return nil
}
