package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/verify"
)

const includeFile = ".worktreeinclude"

// FindCopies returns the user's untracked files that the config's copy entries name,
// and the ignored ones that .worktreeinclude does.
func FindCopies(ctx context.Context, repo *git.Repo, entries []string) ([]verify.Path, error) {
	if repo.Root == "" {
		return nil, nil
	}
	var patterns []string
	for _, entry := range entries {
		// An entry is a path from the root, where a .gitignore pattern would match at any depth.
		patterns = append(patterns, "/"+strings.TrimPrefix(filepath.Clean(strings.TrimSpace(entry)), "/"))
	}
	copies, err := untrackedMatching(ctx, repo, patterns)
	if err != nil {
		return nil, err
	}
	written, err := text.ReadFile(filepath.Join(repo.Root, includeFile), 1<<20)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", includeFile, err)
	}
	patterns = nil
	for line := range strings.Lines(written) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, line)
		}
	}
	included, err := untrackedMatching(ctx, repo, patterns)
	if err != nil {
		return nil, err
	}
	ignored, err := repo.Checkout().Ignored(ctx, included)
	copies = append(copies, slices.DeleteFunc(included, func(file verify.Path) bool { return !ignored[file] })...)
	slices.Sort(copies)
	return slices.Compact(copies), err
}

func untrackedMatching(ctx context.Context, repo *git.Repo, patterns []string) ([]verify.Path, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	files, err := repo.Checkout().UntrackedMatching(ctx, patterns)
	return slices.DeleteFunc(files, func(file verify.Path) bool {
		isNestedRepository := strings.HasSuffix(string(file), "/")
		return isNestedRepository || verify.Path(".glider").Contains(file)
	}), err
}

// copyIn copies the files, and adds them to paths.
func (s *Slot) copyIn(copies []verify.Path, paths listing) error {
	if len(copies) == 0 {
		return nil
	}
	// Through a Root, a tracked symlink cannot lead a copy out of the worktree.
	root, err := os.OpenRoot(s.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	var copied []verify.Path
	for _, file := range copies {
		// A copy never takes the place of the commit's own files, by name or through a symlink.
		shadows := paths.at(file).role != made
		for folder := range ancestors(file) {
			above := paths.at(folder)
			shadows = shadows || above.role == submodule || above.exists() && !above.isFolder()
		}
		if shadows {
			continue
		}
		if err := copyFile(filepath.Join(s.pool.repo.Root, string(file)), root, string(file)); err != nil {
			return fmt.Errorf("copy %s into the worktree: %w", file, err)
		}
		copied = append(copied, file)
	}
	isCommitted := func(folder verify.Path) bool { return paths.at(folder).role != made }
	if err := backdate(root, slices.DeleteFunc(foldersAbove(copied)[1:], isCommitted)...); err != nil {
		return err
	}
	return paths.rescan(s.Root, foldersAbove(copies))
}

// longAgo is the date of every copy. A copy may have been built from the checkout's sources, so it has to look older
// than any of the worktree's. The zip format has no year before 1980.
var longAgo = time.Date(1980, time.January, 3, 0, 0, 0, 0, time.UTC)

// backdate is for folders too, as a folder can be the target of a rule.
func backdate(root *os.Root, paths ...verify.Path) error {
	for _, path := range paths {
		if err := root.Chtimes(string(path), time.Time{}, longAgo); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(source string, root *os.Root, name string) error {
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o777), root.RemoveAll(name)); err != nil {
		return err
	}
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	if target, err := os.Readlink(source); err == nil {
		if !filepath.IsAbs(target) && !filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
			target = filepath.Join(filepath.Dir(source), target)
		}
		return root.Symlink(target, name)
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close(), backdate(root, verify.Path(name)))
}
