package hermetic

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
)

// edition is a file that says which run of setup a cache is up to date with.
func (c Caches) edition(cache Cache) string { return c.Folder(cache) + ".edition" }

// NoteSetup has what setup has just put in its cache copied to each of the others, before that is next used.
func (c Caches) NoteSetup() error {
	return durable.Write(c.edition(SetupCache), []byte(rand.Text()))
}

// borrow copies into a cache what is new in setup's. Nothing is ever copied the other way.
func (c Caches) borrow(cache Cache, into *os.Root) error {
	if c.isUpToDate(cache) {
		return nil
	}
	turn, err := lock.Wait(c.Folder(cache) + ".lock")
	if err != nil {
		return err
	}
	defer turn.Release()
	if c.isUpToDate(cache) {
		return nil
	}
	l := lending{from: c.Folder(SetupCache), into: into}
	if last, err := os.Stat(c.edition(cache)); err == nil {
		l.since = last.ModTime()
	}
	// It is written first, so that its time is that of this copy's start.
	next := c.edition(cache) + ".next"
	newest, err := os.ReadFile(c.edition(SetupCache))
	if err := errors.Join(err, os.WriteFile(next, newest, 0o600)); err != nil {
		return err
	}
	if err := l.update("."); err != nil {
		return fmt.Errorf("copy what setup fetched to %s: %w", c.Folder(cache), err)
	}
	return os.Rename(next, c.edition(cache))
}

func (c Caches) isUpToDate(cache Cache) bool {
	newest, _ := os.ReadFile(c.edition(SetupCache)) // there is none until setup has run
	own, _ := os.ReadFile(c.edition(cache))
	return len(newest) == 0 || string(newest) == string(own)
}

// lending is one copy from setup's cache to another, which commands may be using.
type lending struct {
	from string
	// into is a Root, so that no link of a command's leads out of it.
	into *os.Root
	// since is when the last copy began.
	since time.Time
}

// update brings one folder up to date. It fails only on a full disk: a tool fetches what could not be copied.
func (l lending) update(folder string) error {
	entries, _ := os.ReadDir(filepath.Join(l.from, folder))
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		var err error
		switch there, missing := l.into.Lstat(path); {
		case missing == nil && there.IsDir() && entry.IsDir():
			err = l.update(path)
		case missing != nil, l.hasChanged(path):
			err = l.replace(path)
		}
		if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
			return err
		}
	}
	return nil
}

// hasChanged passes over an empty file, which is usually a lock that a command may hold.
func (l lending) hasChanged(path string) bool {
	var stat unix.Stat_t
	if unix.Lstat(filepath.Join(l.from, path), &stat) != nil || stat.Size == 0 {
		return false
	}
	return !time.Unix(stat.Ctim.Unix()).Before(l.since)
}

// replace lets no command see a part of a file or of a new folder.
func (l lending) replace(path string) error {
	const partial = ".glider-partial"
	if err := l.into.RemoveAll(partial); err != nil {
		return err
	}
	if err := l.copyTo(partial, path); err != nil {
		return err
	}
	return l.into.Rename(partial, path)
}

func (l lending) copyTo(to, path string) error {
	top := filepath.Join(l.from, path)
	return filepath.WalkDir(top, func(source string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = l.copyEntry(to+source[len(top):], source, entry)
		}
		// Another setup may be at work, and its end brings another copy.
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

func (l lending) copyEntry(to, source string, entry fs.DirEntry) error {
	switch entry.Type() {
	case fs.ModeDir:
		return l.into.Mkdir(to, 0o777)
	case fs.ModeSymlink:
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return l.into.Symlink(target, to)
	case 0:
		return l.copyFile(to, source)
	}
	return nil
}

func (l lending) copyFile(to, source string) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	copied, err := l.into.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, from)
	return errors.Join(err, copied.Close(), l.into.Chtimes(to, time.Time{}, info.ModTime()))
}
