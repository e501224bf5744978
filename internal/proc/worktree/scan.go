package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"glider/verify"
)

// stamp is what lstat says of a path. No process can change a file and keep its ctime.
type stamp struct {
	Mode        uint32
	Inode       uint64
	Size, Ctime int64
}

// namesStamp is a folder's own, which changes whenever a name in it does.
type namesStamp struct {
	Inode uint64
	Ctime int64
}

func (s stamp) isFolder() bool { return s.Mode&unix.S_IFMT == unix.S_IFDIR }

func (s stamp) isFile() bool { return s.Mode&unix.S_IFMT == unix.S_IFREG }

// isStorable reports whether git can store the entry, unlike a socket or a FIFO.
func (s stamp) isStorable() bool { return s.isFile() || s.Mode&unix.S_IFMT == unix.S_IFLNK }

// scan lists the tree at root, on every core. It follows no symlink, and a nested .git is one entry.
// It takes the names in a folder from earlier, which may be nil, if the folder shows that they are the same.
func scan(root string, earlier listing) (listing, error) {
	if _, err := entryAt(unix.AT_FDCWD, root); err != nil {
		return nil, err
	}
	found := listing{}
	return found, found.addTree(root, verify.Root, earlier)
}

// unread is a folder that a scan has yet to read, with its names if they are known.
type unread struct {
	folder verify.Path
	known  []entry
}

// addTree reads one depth at a time, so that a few long-lived readers share all of its folders.
func (l listing) addTree(root string, top verify.Path, earlier listing) error {
	for level := []unread{{folder: top}}; len(level) > 0; {
		read, err := readFolders(root, level)
		if err != nil {
			return err
		}
		var next []unread
		for i, entries := range read {
			folder := level[i].folder
			l[folder] = entries
			for _, e := range entries {
				if !e.isFolder() || isGitDir(verify.Path(e.name)) {
					continue
				}
				child := unread{folder: join(folder, e.name)}
				if was := find(earlier[folder], e.name); was != nil && was.isFolder() && was.names == e.names {
					child.known = earlier[child.folder]
				}
				next = append(next, child)
			}
		}
		level = next
	}
	return nil
}

func readFolders(root string, folders []unread) ([][]entry, error) {
	read := make([][]entry, len(folders))
	var taken atomic.Int64
	reader := func() (err error) {
		for i := taken.Add(1) - 1; i < int64(len(folders)) && err == nil; i = taken.Add(1) - 1 {
			read[i], err = readFolder(root, folders[i].folder, folders[i].known)
		}
		return err
	}
	var helpers errgroup.Group
	for range min(runtime.GOMAXPROCS(0), len(folders)) - 1 {
		helpers.Go(reader)
	}
	err := reader()
	return read, errors.Join(err, helpers.Wait())
}

// rescan reads again only those folders, and any new ones in them.
// It is for Glider's own changes, so entries keep their roles.
func (l listing) rescan(root string, parentsFirst []verify.Path) error {
	for _, folder := range parentsFirst {
		if folder != verify.Root && (!l.at(folder).isFolder() || isGitDir(folder)) {
			l.forgetFolder(folder)
			continue
		}
		entries, err := readFolder(root, folder, nil)
		if err != nil {
			return err
		}
		pair(l[folder], entries, func(was, is *entry) {
			if was != nil && is != nil && was.exists() && was.isFolder() == is.isFolder() {
				is.role = was.role
			} else if was != nil {
				l.forgetFolder(join(folder, was.name))
			}
		})
		l[folder] = entries
		for _, e := range entries {
			if child := join(folder, e.name); e.isFolder() && !isGitDir(child) && l[child] == nil {
				if err := l.addTree(root, child, nil); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// readFolder looks at each name in a folder: those that are known, or else those that it lists.
// Its entries are never nil.
func readFolder(root string, folder verify.Path, known []entry) ([]entry, error) {
	dir := filepath.Join(root, string(folder))
	fd, err := ignoringInterrupts(func() (int, error) {
		return unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	})
	// No tool could open what lies deeper by its name. A snapshot names the folder, and a reset removes it.
	if errors.Is(err, unix.ENAMETOOLONG) {
		return []entry{}, nil
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	defer unix.Close(fd) //nolint:errcheck // it was only read
	if known == nil {
		if known, err = listNames(fd); err != nil {
			return nil, &fs.PathError{Op: "read", Path: dir, Err: err}
		}
	}
	entries := make([]entry, 0, len(known))
	for _, e := range known {
		if e.name == ".git" && folder == verify.Root {
			continue
		}
		found, err := entryAt(fd, e.name)
		// git would wait for ever on a FIFO called .gitignore or .gitattributes, and it holds no work.
		if err == nil && found.Mode&unix.S_IFMT == unix.S_IFIFO && e.name[0] == '.' {
			if err = unix.Unlinkat(fd, e.name, 0); err == nil {
				continue
			}
		}
		if err != nil {
			return nil, &fs.PathError{Op: "lstat", Path: filepath.Join(dir, e.name), Err: err}
		}
		entries = append(entries, found)
	}
	return entries, nil
}

// listNames returns entries that have only their names.
func listNames(folder int) ([]entry, error) {
	buffer, _ := direntBuffers.Get().(*[32 << 10]byte)
	defer direntBuffers.Put(buffer)
	var names []string
	for n := 1; n > 0; {
		var err error
		if n, err = ignoringInterrupts(func() (int, error) { return unix.ReadDirent(folder, buffer[:]) }); err != nil {
			return nil, err
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
	slices.Sort(names)
	entries := make([]entry, len(names))
	for i, name := range names {
		entries[i].name = name
	}
	return entries, nil
}

func ignoringInterrupts(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

// entryAt also gives the owner back any access that a command took away, so that the entry can be saved and removed.
func entryAt(folder int, name string) (entry, error) {
	found, err := lstatAt(folder, name)
	needed := uint32(0o400)
	if found.isFolder() {
		needed = 0o700
	}
	if err != nil || found.Mode&needed == needed || found.Mode&unix.S_IFMT == unix.S_IFLNK {
		return found, err
	}
	if err := unix.Fchmodat(folder, name, (found.Mode|needed)&0o777, 0); err != nil {
		return found, err
	}
	return lstatAt(folder, name)
}

func lstatAt(folder int, name string) (entry, error) {
	var stat unix.Stat_t
	_, err := ignoringInterrupts(func() (int, error) {
		return 0, unix.Fstatat(folder, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	})
	if err != nil {
		return entry{}, err
	}
	found := entry{name: name, stamp: stamp{Mode: uint32(stat.Mode)}} //nolint:unconvert // 16 bits on macOS
	if found.isFolder() {
		found.names = namesStamp{Inode: stat.Ino, Ctime: stat.Ctim.Nano()}
	} else {
		found.Inode, found.Size, found.Ctime = stat.Ino, stat.Size, stat.Ctim.Nano()
	}
	return found, nil
}

func isGitDir(entry verify.Path) bool { return strings.EqualFold(path.Base(string(entry)), ".git") }

// outlast returns once the file system's clock has passed every ctime in the listing.
// Until then, a write could leave a file's stamp as it was.
func (l listing) outlast(probe string) error {
	var newest int64
	for _, entries := range l {
		for _, e := range entries {
			newest = max(newest, e.Ctime, e.names.Ctime)
		}
	}
	const coarsestClock = 2 * time.Second
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		if err := os.WriteFile(probe, []byte{0}, 0o600); err != nil {
			return err
		}
		// A ctime in the future, after the clock was set back, is one that no write will repeat.
		if now, err := entryAt(unix.AT_FDCWD, probe); err != nil || now.Ctime > newest || time.Since(start) > coarsestClock {
			return err
		}
	}
}
