package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"glider/internal/lib/durable"
)

// tryLayers returns why no layer can be kept in a folder, or nil.
func tryLayers(folder string) error {
	way, err := GivenNamespaces()
	if err := errors.Join(err, os.MkdirAll(folder, 0o700)); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(folder, ".glider-layers")
	if err != nil {
		return err
	}
	defer durable.RemoveAll(dir) //nolint:errcheck // it holds no file
	layered := Layered{Folder: filepath.Join(dir, "folder"), Layers: []string{filepath.Join(dir, "layer")}}
	if err := os.Mkdir(layered.Folder, 0o700); err != nil {
		return err
	}
	return Policy{Writable: []string{layered.Folder}, Layered: layered, Namespaces: way}.try()
}

// detachedOrPlain gives the folder itself only if the layers' file system can hold no layer at all, as with NFS.
// So nothing that an earlier command left in a layer can open the folder to this one.
func (l Layered) detachedOrPlain() (int, error) {
	tree, err := l.detached()
	if err == nil {
		return tree, nil
	}
	empty := l.top() + ".trial"
	defer durable.RemoveAll(empty) //nolint:errcheck // the next trial removes it too
	if err := errors.Join(durable.RemoveAll(empty), os.Mkdir(empty, 0o700)); err != nil {
		return 0, err
	}
	_, refusal := Layered{Folder: l.Folder, Layers: []string{filepath.Join(empty, "layer")}}.detached()
	if !errors.Is(refusal, errNoOverlay) {
		return 0, err
	}
	return mount{path: l.Folder, access: readWrite}.detached()
}

func (l Layered) top() string { return l.Layers[len(l.Layers)-1] }

var errNoOverlay = errors.New("overlayfs does not work there")

// detached returns the folder with its layers, not yet attached anywhere.
func (l Layered) detached() (int, error) {
	// The kernel refuses a work folder that a volatile mount has used.
	work := l.top() + ".work"
	if err := errors.Join(durable.RemoveAll(work), os.MkdirAll(l.top(), 0o700), os.Mkdir(work, 0o700)); err != nil {
		return 0, err
	}
	folders := slices.Concat([]string{work, l.Folder}, l.Layers)
	// A descriptor's name is short, and has no comma or colon for the kernel to split at.
	var names []string
	for _, folder := range folders {
		fd, err := unix.Open(folder, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", folder, err)
		}
		names = append(names, fmt.Sprint("/proc/self/fd/", fd))
	}
	lower := names[1 : len(names)-1]
	slices.Reverse(lower)
	tree, err := overlay(map[string]string{
		"workdir": names[0], "lowerdir": strings.Join(lower, ":"), "upperdir": names[len(names)-1], "index": "off",
	})
	if slices.ContainsFunc([]error{unix.ENODEV, unix.EINVAL, unix.EPERM, unix.EACCES}, func(refusal error) bool {
		return errors.Is(err, refusal)
	}) {
		return 0, fmt.Errorf("%w: %w", errNoOverlay, err)
	}
	return tree, err
}

func overlay(options map[string]string) (int, error) {
	system, err := unix.Fsopen("overlay", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return 0, err
	}
	defer unix.Close(system) //nolint:errcheck // the mount does not need it
	for key, value := range options {
		if err := unix.FsconfigSetString(system, key, value); err != nil {
			return 0, err
		}
	}
	// The first needs no root. Without the second, each command's end would wait for the whole disk to sync.
	for _, flag := range []string{"userxattr", "volatile"} {
		if err := unix.FsconfigSetFlag(system, flag); err != nil {
			return 0, err
		}
	}
	if err := unix.FsconfigCreate(system); err != nil {
		return 0, err
	}
	return unix.Fsmount(system, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_NODEV|unix.MOUNT_ATTR_NOSUID)
}
