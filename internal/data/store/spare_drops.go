package store

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"glider/internal/lib/durable"
)

// dropFolders returns the folders that a dropped file passes through.
func (s *Store) dropFolders() []string {
	return []string{s.DropFolder(), s.intakeFolder(), s.AsideFolder()}
}

// spareDrops makes the spares of the dropped files match those files, which the user may add, edit or take back.
func (s *Store) spareDrops() error {
	if s.mainRoot == "" {
		return nil
	}
	lacking, err := s.dropsWithoutSpare()
	if err != nil {
		return err
	}
	if err := s.spareIn(s.SpareFolder(), lacking); err != nil {
		return err
	}
	spared, err := s.sparedDrops()
	if err != nil {
		return err
	}
	// Where the whole folder has gone, the queue is being deleted.
	isTakenAway := func(file string) bool { return !durable.Exists(file) && durable.Exists(filepath.Dir(file)) }
	return s.dropSpares(slices.DeleteFunc(spared, func(file string) bool { return !isTakenAway(file) })...)
}

// dropsWithoutSpare leaves out a file that git tracks. That is never run, and would come back as one that is.
func (s *Store) dropsWithoutSpare() ([]string, error) {
	files, err := s.dropsIn(s.Dir)
	files = slices.DeleteFunc(files, func(file string) bool {
		info, err := os.Lstat(file)
		return err != nil || !info.Mode().IsRegular() || isCurrent(s.spareOf(s.SpareFolder(), file), info)
	})
	if err != nil || len(files) == 0 {
		return nil, err
	}
	tracked, err := s.Tracked(context.Background())
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(files, tracked.Has), nil
}

// sparedDrops returns the dropped files that have a spare.
func (s *Store) sparedDrops() ([]string, error) {
	if s.mainRoot == "" {
		return nil, nil
	}
	return s.dropsIn(s.SpareFolder())
}

// dropsIn returns the dropped files that the queue or a spare folder has, by their paths in the queue.
func (s *Store) dropsIn(top string) (files []string, _ error) {
	for _, folder := range s.dropFolders() {
		entries, err := names(s.spareOf(top, folder))
		if err != nil {
			return nil, err
		}
		for _, name := range slices.DeleteFunc(entries, isScratch) {
			files = append(files, filepath.Join(folder, name))
		}
	}
	return files, nil
}
