package hermetic

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/proc/sandbox"
)

// Tracked returns the full names of a checkout's tracked files: all, or those at or below the paths.
type Tracked func(checkout string, paths ...string) ([]string, error)

// Reads returns what the command may not read, and what it may inside that. Only tool folders are spared:
// any other ignored file, such as a __pycache__ or a dist folder, may have been made from the checkout's sources.
func (e *Environment) Reads(tracked Tracked) (hidden, readable []string, err error) {
	for _, checkout := range e.place.Checkouts {
		opened := slices.DeleteFunc(slices.Concat(e.opened, toolFoldersIn(checkout)), func(path string) bool {
			holder, _ := e.place.locate(path)
			return holder != checkout
		})
		opened = slices.Compact(slices.Sorted(slices.Values(opened)))
		isHome := sandbox.Contains(checkout, e.place.Home)
		if isHome {
			opened = nil
		} else {
			hidden = append(hidden, checkout)
		}
		if !isHome && len(opened) == 0 {
			continue
		}
		files, err := tracked(checkout, opened...)
		if err != nil {
			return nil, nil, err
		}
		hidden = append(hidden, files...)
		readable = append(readable, slices.DeleteFunc(opened, func(path string) bool {
			return slices.Contains(files, path)
		})...)
	}
	return append(hidden, e.installedCopies(readable)...), append(readable, e.named...), nil
}

// toolFolder returns the folder of installed tools that holds a path in a checkout, or "".
func toolFolder(checkout, inside string) string {
	folder := checkout
	for name := range strings.SplitSeq(inside, "/") {
		folder = filepath.Join(folder, name)
		if name != "." && isToolFolder(folder) {
			return folder
		}
	}
	return ""
}

func isToolFolder(folder string) bool {
	names := []string{"node_modules", ".tools", ".direnv", ".devenv", ".pixi", ".hermit"}
	return slices.Contains(names, filepath.Base(folder)) || isPythonEnvironment(folder)
}

func isPythonEnvironment(folder string) bool {
	return durable.Exists(filepath.Join(folder, "pyvenv.cfg")) || durable.Exists(filepath.Join(folder, "conda-meta"))
}

func toolFoldersIn(tree string) (folders []string) {
	entries, _ := os.ReadDir(tree)
	for _, entry := range entries {
		if folder := filepath.Join(tree, entry.Name()); entry.IsDir() && isToolFolder(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// Leak returns a path in a checkout that a failed command's output names, or that the worktree links to.
// It is "" if there is none.
func (p Place) Leak(output string) string {
	isSource := func(path string) bool {
		checkout, inside := p.locate(path)
		return checkout != "" && !sandbox.Contains(checkout, p.Home) && toolFolder(checkout, inside) == "" &&
			!strings.HasPrefix(inside, ".git/")
	}
	for _, checkout := range p.Checkouts {
		for _, after := range strings.Split(output, checkout)[1:] {
			if path := checkout + after[:strings.IndexAny(after+" ", " \t\n'\":),")]; isSource(path) {
				return path
			}
		}
	}
	entries, _ := os.ReadDir(p.Worktree)
	for _, entry := range entries {
		target, _ := os.Readlink(filepath.Join(p.Worktree, entry.Name()))
		if checkout, _ := p.locate(target); checkout != "" {
			return target
		}
	}
	return ""
}
