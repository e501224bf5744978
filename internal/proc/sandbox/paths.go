package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Holds reports whether path is folder or lies below it, once symlinks are resolved.
func Holds(folder, path string) bool { return Contains(Resolved(folder), Resolved(path)) }

// Contains is Holds for clean, absolute paths as they are spelt.
func Contains(folder, path string) bool {
	rest, found := strings.CutPrefix(path, strings.TrimSuffix(folder, "/"))
	return found && folder != "" && (rest == "" || rest[0] == '/')
}

// Resolved follows the symlinks in as much of path as exists.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolved(parent), filepath.Base(path))
	}
	return path
}

// resolveAll looks at each folder once, as most of a policy's paths start alike.
func resolveAll(paths []string) (resolved []string) {
	known := map[string]string{"/": "/", ".": "."}
	var resolve func(path string) string
	resolve = func(path string) string {
		if _, isKnown := known[path]; !isKnown {
			known[path] = filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
			if _, err := os.Readlink(known[path]); err == nil {
				known[path] = Resolved(known[path])
			}
		}
		return known[path]
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		resolved = append(resolved, resolve(filepath.Clean(path)))
	}
	return resolved
}

// nearest returns the deepest of the folders that holds path, or "".
func nearest(folders []string, path string) (found string) {
	for _, folder := range folders {
		if len(folder) > len(found) && Contains(folder, path) {
			found = folder
		}
	}
	return found
}

// Follow returns where a path leads, or "" if nowhere, and tells of each symlink on the way.
func Follow(path string, passed func(link, target string)) string {
	const mostLinks = 40
	at, rest := "/", path
	for links := 0; rest != "" && links < mostLinks; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(at, name)
		info, err := os.Lstat(next)
		if err != nil {
			return ""
		}
		if info.Mode()&os.ModeSymlink == 0 {
			at = next
			continue
		}
		target, _ := os.Readlink(next)
		passed(next, target)
		if filepath.IsAbs(target) {
			at = "/"
		}
		rest = target + "/" + rest
		links++
	}
	if rest != "" {
		return ""
	}
	return at
}
