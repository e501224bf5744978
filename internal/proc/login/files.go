package login

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"glider/internal/lib/durable"
)

// largestFile is far more than any login needs.
const largestFile = 1 << 20

var errChanged = errors.New("it is half written")

func readIfThere(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// openFolder refuses a link, which a delegate could have put in the folder's place.
func openFolder(path string) (*os.Root, error) {
	folder, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	opened, _ := folder.Stat(".")
	if named, err := os.Lstat(path); err != nil || !os.SameFile(opened, named) {
		return nil, errors.Join(fmt.Errorf("%s is a link", path), folder.Close())
	}
	return folder, nil
}

// readPlain returns a plain file's content and when it was written. For anything else it returns nil.
func readPlain(path string) ([]byte, time.Time) {
	folder, err := openFolder(filepath.Dir(path))
	if err != nil {
		return nil, time.Time{}
	}
	defer folder.Close()
	return readIn(folder, filepath.Base(path))
}

func readIn(folder *os.Root, name string) ([]byte, time.Time) {
	// Opening a named pipe would wait for ever.
	file, err := folder.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, time.Time{}
	}
	defer file.Close()
	opened, err := file.Stat()
	if named, _ := folder.Lstat(name); err != nil || !opened.Mode().IsRegular() || !os.SameFile(opened, named) {
		return nil, time.Time{}
	}
	content, _ := io.ReadAll(io.LimitReader(file, largestFile))
	return content, opened.ModTime()
}

// replace gives a file new content, or removes it for nil. It fails with errChanged unless the file still holds old.
func replace(path string, old, content []byte) error {
	if bytes.Equal(old, content) && (old == nil) == (content == nil) {
		return nil
	}
	folder, err := openFolder(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	name, pending := filepath.Base(path), ".glider-"+rand.Text()
	defer folder.Remove(pending) //nolint:errcheck // as a rule it has been renamed
	if content != nil {
		if err := writeNew(folder, pending, content); err != nil {
			return err
		}
	}
	now, _ := readIn(folder, name)
	if !bytes.Equal(now, old) {
		return errChanged
	}
	if content == nil {
		return folder.Remove(name)
	}
	if info, err := folder.Lstat(name); err == nil && info.IsDir() {
		_ = folder.RemoveAll(name) // the rename reports one that stays
	}
	return folder.Rename(pending, name)
}

func writeNew(folder *os.Root, name string, content []byte) error {
	file, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return cmp.Or(err, file.Sync(), file.Close())
}

// save is replace for the user's own file, which may be a link to their dotfiles, or be mounted into a container.
func save(path string, old, content []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	err = replace(path, old, content)
	if errors.Is(err, syscall.EBUSY) {
		return os.WriteFile(path, content, 0o600)
	}
	if err != nil {
		return err
	}
	return durable.Sync(filepath.Dir(path))
}
