package worktree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"glider/internal/lib/durable"
)

// SetupLayer holds what a setup that may have run a task's code wrote to its cache.
// It lasts as long as what that setup made in the worktree.
func (s *Slot) SetupLayer() string { return filepath.Join(s.dir, "setup-layer", "files") }

// CheckLayer holds what a task's code wrote to its cache since the slot was prepared.
func (s *Slot) CheckLayer() string { return filepath.Join(s.dir, "check-layer", "files") }

func removeLayer(layer string) error { return durable.RemoveAll(filepath.Dir(layer)) }

// AddedTo returns the size of the files that the checks' layer has, and the cache below it lacks.
func (s *Slot) AddedTo(cache string) (size int64) {
	// A layer that cannot be read counts as small.
	_ = fs.WalkDir(os.DirFS(s.CheckLayer()), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || durable.Exists(filepath.Join(cache, path)) {
			return nil //nolint:nilerr // the rest still counts
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}

// Warmth remembers, for one check in one slot, whether the lasting cache has what it needs.
// It is by slot, as a compiler's cache goes by the worktree's path.
type Warmth string

// WarmthOf takes any text that stands for the check.
func (s *Slot) WarmthOf(check string) Warmth {
	return Warmth(filepath.Join(s.dir, "warmth", fmt.Sprintf("%.8x", sha256.Sum256([]byte(check)))))
}

func (w Warmth) cold() string { return string(w) + ".cold" }

// NoteCold is for a check that had to fetch or build much, all of which is thrown away.
func (w Warmth) NoteCold() error { return touch(w.cold()) }

// NoteWarm is for a check that has run on the lasting cache itself.
func (w Warmth) NoteWarm() error { return errors.Join(touch(string(w)), os.RemoveAll(w.cold())) }

// IsWorthWarming is true at most once an hour, since what a task needs may be of its own making.
func (w Warmth) IsWorthWarming() bool {
	if !durable.Exists(w.cold()) {
		return false
	}
	warmed, err := os.Stat(string(w))
	return err != nil || time.Since(warmed.ModTime()) > time.Hour
}

func touch(file string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o600))
}
