package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const hostsFile = "/etc/hosts"

// changeRoot gives this process the policy's layout as its whole file tree. names are lines to add to /etc/hosts.
func (p Policy) changeRoot(names string, isTrial bool) error {
	dir, err := unix.Getwd()
	if err != nil {
		return err
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return os.NewSyscallError("make the mounts private", err)
	}
	// Landlock opens the few devices that a command needs.
	p.Readable = append([]string{"/dev"}, p.Readable...)
	if p.Namespaces == AsUser {
		// Root's files seem to be nobody's here, and ssh refuses to start if it finds such a file there.
		p.Hidden = append([]string{"/etc/ssh/ssh_config.d"}, p.Hidden...)
	}
	l := p.layout()
	trees := make([]int, len(l.mounts))
	for i, m := range l.mounts {
		detached := m.detached
		switch {
		case m.access != inLayer:
		case isTrial:
			detached = p.Layered.detached
		default:
			detached = p.Layered.detachedOrPlain
		}
		if trees[i], err = detached(); err != nil {
			return fmt.Errorf("open %s: %w", m.path, err)
		}
	}
	if err := errors.Join(attach(trees[0], "/"), unix.Fchdir(trees[0]), unix.Chroot(".")); err != nil {
		return fmt.Errorf("change the root: %w", err)
	}
	if err := l.fill(trees); err != nil {
		return err
	}
	if err := errors.Join(addNames(names), ownTerminals()); err != nil {
		return err
	}
	return unix.Chdir(dir)
}

// detached returns the mount, not yet attached anywhere. An empty one can still be written to.
func (m mount) detached() (int, error) {
	if m.access < readOnly {
		return emptyTree()
	}
	tree, err := unix.OpenTree(unix.AT_FDCWD, m.path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil || m.access == readWrite {
		return tree, err
	}
	return tree, makeReadOnly(tree, unix.AT_RECURSIVE)
}

func emptyTree() (int, error) {
	system, err := unix.Fsopen("tmpfs", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return 0, err
	}
	defer unix.Close(system) //nolint:errcheck // the mount does not need it
	if err := unix.FsconfigCreate(system); err != nil {
		return 0, err
	}
	return unix.Fsmount(system, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_NODEV|unix.MOUNT_ATTR_NOSUID)
}

func makeReadOnly(tree int, flags uint) error {
	return unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|flags, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func attach(tree int, path string) error {
	return unix.MoveMount(tree, "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS)
}

// fill attaches all but the root, and then shuts the empty mounts.
func (l layout) fill(trees []int) error {
	for i, m := range l.mounts[1:] {
		// What is there already needs no making, and attach reports what is not.
		_ = os.MkdirAll(filepath.Dir(m.path), 0o755)
		if m.isFolder {
			_ = os.Mkdir(m.path, 0o755)
		} else {
			_ = unix.Mknod(m.path, unix.S_IFREG|0o644, 0)
		}
		if err := attach(trees[i+1], m.path); err != nil {
			return fmt.Errorf("mount %s: %w", m.path, err)
		}
	}
	for link, target := range l.links {
		_, _ = os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(target, link)
	}
	// With no such folder, a program could not even say that it may not write there.
	_ = os.Mkdir("/tmp", 0o755)
	for i, m := range l.mounts {
		if m.access != covered {
			continue
		}
		if err := makeReadOnly(trees[i], 0); err != nil {
			return fmt.Errorf("shut %s: %w", m.path, err)
		}
	}
	return nil
}

// addNames puts a hosts file with more lines over the system's.
func addNames(names string) error {
	const made = sharedMemory + "/.glider-hosts"
	known, err := os.ReadFile(hostsFile)
	if names == "" || err != nil || os.WriteFile(made, append([]byte(names), known...), 0o444) != nil {
		return nil //nolint:nilerr // the proxy still leads to those hosts
	}
	tree, err := mount{path: made, access: readOnly}.detached()
	if err != nil {
		return err
	}
	return attach(tree, hostsFile)
}

// ownTerminals hides the user's terminals, unless the command runs on one of them.
func ownTerminals() error {
	if term.IsTerminal(0) {
		return nil
	}
	err := unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "ptmxmode=0666")
	if errors.Is(err, unix.ENOENT) {
		return nil
	}
	return os.NewSyscallError("mount /dev/pts", err)
}
