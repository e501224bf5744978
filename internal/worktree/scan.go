package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"glider/verify"
)

// stamp is what lstat says of a path. No process can change a file and keep its ctime.
type stamp struct {
	Mode        uint32
	Inode       uint64
	Size, Ctime int64
}

func (s stamp) isFolder() bool { return s.Mode&unix.S_IFMT == unix.S_IFDIR }

func (s stamp) isFile() bool { return s.Mode&unix.S_IFMT == unix.S_IFREG }

// isStorable reports whether git can store the entry, unlike a socket or a FIFO.
func (s stamp) isStorable() bool {
	return s.isFile() || s.Mode&unix.S_IFMT == unix.S_IFLNK
}

// listing is every path in a worktree, whatever git would say of it.
type listing map[verify.Path]stamp

// scan lists the tree at root. It follows no symlink, and a nested .git is one entry.
func scan(root string) (listing, error) {
	found := listing{}
	if _, err := stampOf(root); err != nil {
		return nil, err
	}
	return found, found.add(root, "")
}

func (l listing) add(root, folder string) error {
	entries, err := os.ReadDir(filepath.Join(root, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if name == ".git" {
			continue
		}
		found, err := stampOf(filepath.Join(root, name))
		if err != nil {
			return err
		}
		// git would wait for ever on a FIFO called .gitignore or .gitattributes, and it holds no work.
		if found.Mode&unix.S_IFMT == unix.S_IFIFO && strings.HasPrefix(entry.Name(), ".") {
			if err := os.Remove(filepath.Join(root, name)); err != nil {
				return err
			}
			continue
		}
		l[verify.Path(name)] = found
		if found.isFolder() && !isGitDir(verify.Path(name)) {
			if err := l.add(root, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// stampOf also gives the owner back any access that a command took away, so that the entry can be saved and removed.
func stampOf(file string) (stamp, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(file, &stat); err != nil {
		return stamp{}, &fs.PathError{Op: "lstat", Path: file, Err: err}
	}
	found := stamp{Mode: uint32(stat.Mode)} //nolint:unconvert // 16 bits on macOS
	needed := uint32(0o700)
	if !found.isFolder() {
		found.Inode, found.Size, found.Ctime, needed = stat.Ino, stat.Size, stat.Ctim.Nano(), 0o400
	}
	if found.Mode&needed != needed && found.Mode&unix.S_IFMT != unix.S_IFLNK {
		return found, os.Chmod(file, fs.FileMode(found.Mode|needed).Perm())
	}
	return found, nil
}

func isGitDir(entry verify.Path) bool { return strings.EqualFold(path.Base(string(entry)), ".git") }

// outlast returns once the file system's clock has passed every ctime in the listing.
// Until then, a write could leave a file's stamp as it was.
func (l listing) outlast(probe string) error {
	var newest int64
	for _, entry := range l {
		newest = max(newest, entry.Ctime)
	}
	const coarsestClock = 2 * time.Second
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		if err := os.WriteFile(probe, []byte{0}, 0o600); err != nil {
			return err
		}
		// A ctime in the future, after the clock was set back, is one that no write will repeat.
		if now, err := stampOf(probe); err != nil || now.Ctime > newest || time.Since(start) > coarsestClock {
			return err
		}
	}
}

// removeAll also removes folders that were made read-only, as Go's module cache is.
func removeAll(root string) error {
	if err := os.RemoveAll(root); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(root)
}

func parentOf(entry verify.Path) verify.Path { return verify.Path(path.Dir(string(entry))) }
