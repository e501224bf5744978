package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/landlock-lsm/go-landlock/landlock"
	llsyscall "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The first versions of Landlock that have each feature.
const firstWithTruncate, firstWithPorts, firstWithIoctl, firstWithScopes, firstWithSockets = 3, 4, 5, 6, 9

const (
	read    = llsyscall.AccessFSReadFile
	ioctl   = llsyscall.AccessFSIoctlDev
	connect = llsyscall.AccessFSResolveUnix
	// toFiles is the rights that a rule for a file can have.
	toFiles = read | ioctl | connect | llsyscall.AccessFSWriteFile | llsyscall.AccessFSTruncate
)

type ruleset struct {
	fd      int
	handled uint64
	err     error
}

func (p Policy) ruleset() (*os.File, error) {
	abi, err := usableABI()
	if err != nil {
		return nil, err
	}
	// Executing, and listing a folder, are left out and so are not limited.
	readAndWrite := uint64(landlock.V3.HandledAccessFS) &^ (llsyscall.AccessFSExecute | llsyscall.AccessFSReadDir)
	limits := llsyscall.RulesetAttr{HandledAccessFS: readAndWrite}
	if abi < firstWithTruncate {
		limits.HandledAccessFS &^= llsyscall.AccessFSTruncate
	}
	if abi >= firstWithPorts && !p.Network.Whole && p.Namespaces == NoNamespaces {
		limits.HandledAccessNet = llsyscall.AccessNetConnectTCP
	}
	if abi >= firstWithIoctl {
		limits.HandledAccessFS |= ioctl
	}
	if abi >= firstWithScopes {
		// The first keeps a delegate from killing its supervisor, or anything else of the user's.
		limits.Scoped = llsyscall.ScopeSignal | llsyscall.ScopeAbstractUnixSocket
	}
	if abi >= firstWithSockets {
		limits.HandledAccessFS |= connect
	}
	fd, err := llsyscall.LandlockCreateRuleset(&limits, 0)
	if err != nil {
		return nil, err
	}
	rules := &ruleset{fd: fd, handled: limits.HandledAccessFS}
	write := readAndWrite&^read | connect
	// Landlock refuses a hard link by which a file would gain a right. Only the command's own folders have this one,
	// which means nothing for a plain file, so a tool that would link from a shared store has to copy.
	rules.allow(write|ioctl, p.Own...)
	rules.allow(ioctl, "/dev")
	rules.allow(write, p.Writable...)
	rules.allow(write|read, devices...)
	rules.allow(connect, p.Sockets...)
	hidden, readable := p.reads()
	rules.allowAround(read, readable, hidden)
	if limits.HandledAccessNet != 0 {
		rules.allowPorts(p.Network)
	}
	file := os.NewFile(uintptr(fd), "ruleset")
	if rules.err != nil {
		return nil, errors.Join(rules.err, file.Close())
	}
	return file, nil
}

func (r *ruleset) allow(rights uint64, paths ...string) {
	for _, path := range paths {
		r.add(rights, path, 0, nil)
	}
}

// allowPorts is all that can be done with no namespace: Landlock knows ports and not hosts, and a command's own
// servers may take any port from 1024 up.
func (r *ruleset) allowPorts(network Network) {
	const firstFree, last = 1024, 65535
	var isOpen [last + 1]bool
	for port := firstFree; port <= last; port++ {
		isOpen[port] = true
	}
	for _, others := range network.Others {
		clear(isOpen[others.First : others.Last+1])
	}
	for _, port := range network.shutPorts(Listening()) {
		isOpen[port] = false
	}
	for _, port := range network.openPorts() {
		isOpen[port] = true
	}
	for port := 1; port <= last && r.err == nil; port++ {
		if isOpen[port] {
			r.err = llsyscall.LandlockAddNetPortRule(r.fd, &llsyscall.NetPortAttr{
				AllowedAccess: llsyscall.AccessNetConnectTCP, Port: uint64(port),
			}, 0)
		}
	}
}

type inode struct{ device, number uint64 }

func inodeOf(stat *unix.Stat_t) inode {
	return inode{uint64(stat.Dev), stat.Ino} //nolint:unconvert // 32 bits on some systems
}

// add passes over a path that is missing, a symlink that it may not follow, and any of the excepted inodes.
func (r *ruleset) add(rights uint64, path string, flags int, except map[inode]bool) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|flags, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd) //nolint:errcheck // it only names the path
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFLNK || except[inodeOf(&stat)] {
		return
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= toFiles
	}
	if rights&r.handled == 0 {
		return
	}
	// EBADFD is a file that no rule can name, such as a mounted namespace.
	err = llsyscall.LandlockAddPathBeneathRule(r.fd, &llsyscall.PathBeneathAttr{
		AllowedAccess: rights & r.handled, ParentFd: fd,
	}, 0)
	if err != nil && !errors.Is(err, unix.EBADFD) {
		r.err = errors.Join(r.err, fmt.Errorf("%s: %w", path, err))
	}
}

// allowAround gives a right in the roots without what is hidden in them. Landlock has no rule that denies,
// so each folder on the way to a hidden path stays shut, and all else in it is opened.
func (r *ruleset) allowAround(right uint64, roots, hidden []string) {
	// A rule holds for an inode under any name, so a bind mount must not open one of these.
	shut := map[inode]bool{}
	onTheWay := map[string][]string{}
	for _, path := range hidden {
		for known := false; ; path = filepath.Dir(path) {
			var stat unix.Stat_t
			if unix.Stat(path, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR {
				shut[inodeOf(&stat)] = true
			}
			if known || path == "/" {
				break
			}
			known = onTheWay[filepath.Dir(path)] != nil
			onTheWay[filepath.Dir(path)] = append(onTheWay[filepath.Dir(path)], filepath.Base(path))
		}
	}
	done := map[string]bool{}
	for _, path := range hidden {
		done[path] = true
	}
	for len(roots) > 0 {
		path := roots[0]
		roots = roots[1:]
		if done[path] {
			continue
		}
		done[path] = true
		if onTheWay[path] == nil {
			r.add(right, path, unix.O_NOFOLLOW, shut)
			continue
		}
		// Of a folder that cannot be listed, only the way on is known.
		entries, _ := os.ReadDir(path)
		for _, name := range onTheWay[path] {
			roots = append(roots, filepath.Join(path, name))
		}
		for _, entry := range entries {
			roots = append(roots, filepath.Join(path, entry.Name()))
		}
	}
}
