package durable

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"glider/internal/lib/failpoint"
)

// Bulk makes many new files below one folder, and syncs each file and folder once, at the end.
// A crash may leave any of them cut short, so nothing may read them before Sync has returned.
type Bulk struct {
	root     string
	unsynced map[string]bool
}

// NewBulk returns a Bulk for files below root, which exists.
func NewBulk(root string) *Bulk { return &Bulk{root: root, unsynced: map[string]bool{}} }

// Write makes a file.
func (b *Bulk) Write(path string, data []byte) error {
	if err := b.prepare(path); err != nil {
		return err
	}
	if len(data) > 0 {
		b.unsynced[path] = true
	}
	return os.WriteFile(path, data, 0o666)
}

// Link gives a second name to a file that Write has made.
func (b *Bulk) Link(written, path string) error {
	if err := b.prepare(path); err != nil {
		return err
	}
	return os.Link(written, path)
}

// Include has Sync cover the name of a file that was made in another way.
func (b *Bulk) Include(path string) error { return b.prepare(path) }

func (b *Bulk) prepare(path string) error {
	if err := failpoint.Hit(); err != nil || b.unsynced[filepath.Dir(path)] {
		return err
	}
	for above := filepath.Dir(path); len(above) > len(b.root); above = filepath.Dir(above) {
		b.unsynced[above] = true
	}
	return os.MkdirAll(filepath.Dir(path), 0o777)
}

// Sync makes all of it outlast a power cut. A file system serves syncs that come together in one go.
func (b *Bulk) Sync() error {
	const atOnce = 16
	var group errgroup.Group
	group.SetLimit(atOnce)
	for path := range b.unsynced {
		group.Go(func() error { return withOpen(path, order) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return Sync(b.root)
}

// Sync makes a file's content, or a folder's names, outlast a power cut.
func Sync(path string) error { return withOpen(path, flush) }

func withOpen(path string, do func(*os.File) error) error {
	opened, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(do(opened), opened.Close())
}
