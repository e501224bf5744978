package worktree

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"glider/internal/lib/durable"
	"glider/internal/proc/supervise"
)

func (s *Slot) annexFolder() string { return filepath.Join(s.dir, "annexes") }

// Annex returns a place for a service that runs beside the commands of the worktree at root.
// It is no lease: it only has a cell, a home, a temp folder and a layer of its own, which go with this slot's.
func (s *Slot) Annex(root string) (*Slot, error) {
	annex := s.annex(rand.Text()[:8])
	annex.Root, annex.borrowed = root, s.borrowed
	if err := os.MkdirAll(annex.dir, 0o700); err != nil {
		return nil, err
	}
	return annex, annex.makeScratch()
}

func (s *Slot) annex(name string) *Slot {
	dir := filepath.Join(s.annexFolder(), name)
	return &Slot{Cell: supervise.Cell{Dir: dir}, pool: s.pool, dir: dir}
}

func (s *Slot) annexes() (all []*Slot) {
	entries, _ := os.ReadDir(s.annexFolder()) // most slots have none
	for _, entry := range entries {
		all = append(all, s.annex(entry.Name()))
	}
	return all
}

// RemoveAnnexes ends their services, and deletes all that those wrote.
func (s *Slot) RemoveAnnexes() (err error) {
	for _, annex := range s.annexes() {
		if failure := annex.Cell.EndService(); failure != nil {
			err = errors.Join(err, failure)
			continue
		}
		err = errors.Join(err, annex.removeScratch(), durable.RemoveAll(annex.dir))
	}
	return err
}

// hasService reports whether one of a Glider that died has not ended yet.
func (s *Slot) hasService() bool {
	return slices.ContainsFunc(s.annexes(), func(annex *Slot) bool { return annex.Cell.Alive() })
}

// LeftRunning is a file that names the command with which the slot's last setup left a process behind.
func (s *Slot) LeftRunning() string { return filepath.Join(s.dir, "left-running") }
