package sandbox

import (
	"maps"
	"os"
	"slices"
)

// access is what a mount lets a command do below it.
type access int

// Of two for the same path, the later counts.
const (
	// covered is empty, and so is scratch, which the command may fill.
	covered access = iota
	scratch
	readOnly
	readWrite
	// inLayer is readWrite, with the writes kept elsewhere.
	inLayer
	// kept is readOnly inside what is not.
	kept
)

const sharedMemory = "/dev/shm"

type mount struct {
	path     string
	access   access
	isFolder bool
}

// layout is a file tree that holds only what a policy opens, each thing at its real path.
type layout struct {
	// mounts has each folder before those in it. The first is the root.
	mounts []mount
	// links are the symlinks on the way to them, with their targets.
	links map[string]string
}

// layout leaves a hidden file in place, for Landlock to shut.
func (p Policy) layout() layout {
	l := layout{links: map[string]string{}}
	wanted := map[string]access{"/": covered}
	if info, err := os.Stat(sharedMemory); err == nil && info.IsDir() {
		wanted[Resolved(sharedMemory)] = scratch
	}
	for _, path := range p.Hidden {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			wanted[Resolved(path)] = covered
		}
	}
	open := func(how access, paths []string) {
		for _, path := range paths {
			if found := Follow(path, func(link, target string) { l.links[link] = target }); found != "" {
				wanted[found] = how
			}
		}
	}
	open(readOnly, slices.Concat(p.Readable, p.Sockets))
	open(readWrite, slices.Concat(p.Own, p.Writable))
	if len(p.Layered.Layers) > 0 {
		open(inLayer, []string{p.Layered.Folder})
	}
	open(kept, p.ReadOnly)
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		info, err := os.Stat(path)
		if err == nil && l.needs(path, wanted[path]) {
			l.mounts = append(l.mounts, mount{path, wanted[path], info.IsDir()})
		}
	}
	return l
}

// needs reports whether the mounts so far give a path less than it is to have, or show what is to be covered.
func (l layout) needs(path string, how access) bool {
	for _, above := range slices.Backward(l.mounts) {
		if Contains(above.path, path) {
			return how > above.access || how < readOnly && above.access >= readOnly
		}
	}
	return true
}
