package durable

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"glider/internal/lib/failpoint"
)

// Linker gives files second names, which take no space and outlast the removal of the first. Across file systems it
// copies, and a file that has many names is copied once. It does not sync the names.
type Linker struct{ copies map[inode]string }

type inode struct{ device, number uint64 }

// Add gives the file the name to, unless a file has that name.
func (l *Linker) Add(file, to string) error {
	if err := failpoint.Hit(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	err := os.Link(file, to)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return l.addCopy(file, to)
}

// Replace is Add for a name that another file may have.
func (l *Linker) Replace(file, to string) error {
	if !Exists(to) {
		return l.Add(file, to)
	}
	pending := pendingName(to)
	// A rename between two names of one file leaves both.
	defer os.Remove(pending)
	if err := new(Linker).Add(file, pending); err != nil {
		return err
	}
	return os.Rename(pending, to)
}

func pendingName(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+rand.Text()[:8])
}

func (l *Linker) addCopy(file, to string) error {
	source, err := os.Open(file)
	if err != nil {
		return err
	}
	defer source.Close()
	var stat syscall.Stat_t
	if err := syscall.Fstat(int(source.Fd()), &stat); err != nil {
		return err
	}
	key := inode{uint64(stat.Dev), stat.Ino} //nolint:unconvert // it is narrower on macOS
	if earlier := l.copies[key]; earlier != "" && os.Link(earlier, to) == nil {
		return nil
	}
	if err := createFrom(source, to); err != nil {
		return err
	}
	if l.copies == nil {
		l.copies = map[inode]string{}
	}
	l.copies[key] = to
	return nil
}

// createFrom is Create for content of any size, also on a file system that has no links.
func createFrom(content io.Reader, path string) error {
	pending, err := os.Create(pendingName(path))
	if err != nil {
		return err
	}
	defer os.Remove(pending.Name())
	if _, err = io.Copy(pending, content); err == nil {
		err = order(pending)
	}
	if err := cmp.Or(err, pending.Close()); err != nil {
		return err
	}
	if os.Link(pending.Name(), path) == nil || Exists(path) {
		return nil
	}
	return os.Rename(pending.Name(), path)
}
