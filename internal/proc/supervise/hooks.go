package supervise

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// modes are those of files, by their paths.
type modes map[string]fs.FileMode

// modesOfHooks has the user's git hooks and their folder.
func modesOfHooks(job Job) modes {
	if job.Hooks == "" {
		return nil
	}
	found := modes{}
	entries, _ := os.ReadDir(job.Hooks) // a repository may have none
	paths := []string{job.Hooks}
	for _, entry := range entries {
		paths = append(paths, filepath.Join(job.Hooks, entry.Name()))
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			found[path] = info.Mode().Perm()
		}
	}
	return found
}

// restore gives back the rights that were taken away, and returns those paths. It takes none away,
// as another task may have had a hook switched off when these modes were read.
func (m modes) restore() (restored []string) {
	for _, path := range slices.Sorted(maps.Keys(m)) {
		info, err := os.Stat(path)
		if err == nil && m[path]&^info.Mode() != 0 && os.Chmod(path, info.Mode()|m[path]) == nil {
			restored = append(restored, path)
		}
	}
	return restored
}
