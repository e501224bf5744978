package git

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/shell"
	"glider/verify"
)

// standIn is a folder in which a filter finds the user's scripts, and the files that it is asked to clean.
// In the user's own checkout it would find their file of that name, by whose size git-lfs cuts what it stores.
type standIn struct {
	dir string
	// taken holds the paths that do not lead to the user's checkout: true for a folder, false for a file.
	taken map[verify.Path]bool
}

// cleaning runs a command that puts some of the files through their clean filters.
func (c Checkout) cleaning(ctx context.Context, files func() ([]verify.Path, error), run func(command) error) error {
	settings, err := c.repo.Settings()
	if err != nil {
		return err
	}
	c.git = c.git.withConfig(settings.requiredFilters()...)
	if c.filterHome == "" || !settings.tellsFiltersNames() {
		return run(c.git)
	}
	paths, err := files()
	if err != nil {
		return err
	}
	filtered, err := c.Filtered(ctx, paths)
	if err != nil {
		return err
	}
	if len(filtered) == 0 {
		return run(c.git)
	}
	dir, err := os.MkdirTemp("", "glider-filter-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := c.fillStandIn(ctx, dir, slices.DeleteFunc(filtered, settings.isFilterScript)); err != nil {
		return err
	}
	return run(c.git.withEnv(filterFolder + "=" + dir))
}

func (c Checkout) fillStandIn(ctx context.Context, dir string, files []verify.Path) error {
	s := standIn{dir: dir, taken: map[verify.Path]bool{verify.Root: true, ".git": false}}
	for _, file := range files {
		s.taken[file] = false
		for folder := path.Dir(string(file)); !s.taken[verify.Path(folder)]; folder = path.Dir(folder) {
			s.taken[verify.Path(folder)] = true
		}
	}
	// By its own attributes a delegate could pass off as data what a filter runs, so the user's have to agree.
	data, err := c.repo.CheckoutAt(c.repo.Common, c.filterHome).Filtered(ctx, files)
	// Folders come before links, so that nothing is made through one.
	for folder := range s.folders() {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, folder), 0o700))
	}
	for _, file := range data {
		err = errors.Join(err, s.link(c.Root, string(file)))
	}
	return errors.Join(err, os.Symlink(c.repo.Common, filepath.Join(dir, ".git")), s.mirror(c.filterHome))
}

func (s standIn) folders() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name, isFolder := range s.taken {
			if isFolder && !yield(string(name)) {
				return
			}
		}
	}
}

// link leaves a name that is there already, as one in another letter case is on macOS.
func (s standIn) link(root, name string) error {
	err := os.Symlink(filepath.Join(root, name), filepath.Join(s.dir, name))
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// mirror links to all that the folders hold in home, and that is not taken.
func (s standIn) mirror(home string) (err error) {
	for folder := range s.folders() {
		entries, _ := os.ReadDir(filepath.Join(home, folder)) // the user may have no such folder
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if _, isTaken := s.taken[verify.Path(name)]; !isTaken {
				err = errors.Join(err, s.link(home, name))
			}
		}
	}
	return err
}

// tellsFiltersNames reports whether a filter that runs in the user's checkout learns which file it cleans.
func (s Settings) tellsFiltersNames() bool {
	for key, command := range s {
		if isOwnFilter(key, command) && (strings.HasSuffix(key, ".process") || strings.Contains(command, "%f")) {
			return true
		}
	}
	return false
}

// isFilterScript reports whether a filter's command names the file.
func (s Settings) isFilterScript(file verify.Path) bool {
	for key, command := range s {
		if !isOwnFilter(key, command) {
			continue
		}
		for _, word := range shell.Names(command) {
			if strings.HasSuffix("/"+strings.ToLower(path.Clean(word)), "/"+strings.ToLower(string(file))) {
				return true
			}
		}
	}
	return false
}
