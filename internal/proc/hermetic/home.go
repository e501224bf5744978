package hermetic

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/proc/sandbox"
)

// userConfig is where Go's os.UserConfigDir leads, from the home folder.
var userConfig = map[bool]string{true: "Library/Application Support", false: ".config"}[runtime.GOOS == "darwin"]

// home is the plan of a private home. A tool gets on with a settings file that is missing,
// where it would stop at one that it may not read.
type home struct {
	real string
	// entries are by their path from the home folder.
	entries map[string]homeEntry
}

// homeEntry is a link to target, or else a file.
type homeEntry struct{ target, content string }

func newHome(real string) home { return home{real: real, entries: map[string]homeEntry{}} }

func (h home) link(path, target string)   { h.entries[filepath.Clean(path)] = homeEntry{target: target} }
func (h home) write(path, content string) { h.entries[path] = homeEntry{content: content} }

// replace is link, without whatever was planned below the path.
func (h home) replace(path, target string) {
	maps.DeleteFunc(h.entries, func(below string, _ homeEntry) bool { return sandbox.Contains(path, below) })
	h.link(path, target)
}

// show links those of the paths that lie in the user's home at the same place in this one.
func (h home) show(paths ...string) {
	for _, path := range paths {
		if inside, isInside := h.inside(path); isInside && durable.Exists(path) {
			h.link(inside, path)
		}
	}
}

// inside also takes a path that is spelt with the home folder as $HOME has it, which may be a link.
func (h home) inside(path string) (string, bool) {
	for _, spelling := range []string{h.real, os.Getenv("HOME")} {
		if inside, err := filepath.Rel(spelling, path); err == nil && filepath.IsAbs(spelling) && filepath.IsLocal(inside) {
			return inside, true
		}
	}
	return "", false
}

// leadsTo returns the real path of a folder in the private home at dir.
func (h home) leadsTo(dir, folder string) string {
	if target := h.entries[folder].target; target != "" && !h.differsBelow(folder, target) {
		return target
	}
	return filepath.Join(dir, folder)
}

// differsBelow reports whether anything is planned below a link that its target would not show.
func (h home) differsBelow(link, target string) bool {
	for path, entry := range h.entries {
		rest, isBelow := strings.CutPrefix(path, link+"/")
		if link == "." {
			rest, isBelow = path, path != "."
		}
		if isBelow && entry.target != filepath.Join(target, rest) {
			return true
		}
	}
	return false
}

// make empties dir, and carries out the plan there.
func (h home) make(dir string) error {
	if err := errors.Join(durable.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return fmt.Errorf("empty the task's home folder: %w", err)
	}
	entries := h.flattened()
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		file, entry := filepath.Join(dir, path), entries[path]
		err := os.MkdirAll(filepath.Dir(file), 0o700)
		if entry.target != "" {
			err = errors.Join(err, os.Symlink(entry.target, file))
		} else {
			err = errors.Join(err, os.WriteFile(file, []byte(entry.content), 0o600))
		}
		if err != nil {
			return fmt.Errorf("make the task's home folder: %w", err)
		}
	}
	return nil
}

// flattened has no entry below another, so that nothing is written through a link.
// A link with other things planned below it becomes a folder, with a link for each name in its target.
func (h home) flattened() map[string]homeEntry {
	plan, flat := home{entries: maps.Clone(h.entries)}, map[string]homeEntry{}
	pending := slices.Sorted(maps.Keys(plan.entries))
	for len(pending) > 0 {
		path, entry := pending[0], plan.entries[pending[0]]
		pending = pending[1:]
		if isBelowAny(path, flat) {
			continue
		}
		if path != "." && (entry.target == "" || !plan.differsBelow(path, entry.target)) {
			flat[path] = entry
			continue
		}
		names, _ := os.ReadDir(entry.target) // what cannot be listed shows nothing
		for _, name := range names {
			child := filepath.Join(path, name.Name())
			if _, isPlanned := plan.entries[child]; !isPlanned {
				plan.link(child, filepath.Join(entry.target, name.Name()))
				pending = append(pending, child)
			}
		}
		slices.Sort(pending)
	}
	return flat
}

func isBelowAny(path string, entries map[string]homeEntry) bool {
	for ; path != "."; path = filepath.Dir(path) {
		if _, found := entries[path]; found {
			return true
		}
	}
	return false
}

// LeftInHome returns what the command has added to its home folder, which no later command has. Each starts with ~.
func (e *Enclosure) LeftInHome() (left []string) {
	if !e.command.Confined {
		return nil
	}
	planned := map[string]bool{}
	for path := range e.home.flattened() {
		for ; path != "."; path = filepath.Dir(path) {
			planned[path] = true
		}
	}
	_ = fs.WalkDir(os.DirFS(e.command.PrivateHome), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." || planned[path] {
			return err
		}
		left = append(left, "~/"+path)
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return left
}

// realPath returns the user's own path for one in the private home at dir.
func (h home) realPath(dir, path string) string {
	if sandbox.Contains(dir, path) {
		return filepath.Join(h.real, strings.TrimPrefix(path, dir))
	}
	return path
}
