package githooks

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"glider/internal/proc/git"
	"glider/internal/proc/worktree"
	"glider/queue"
	"glider/verify"
)

// repoState is the repository as hooks are to find it.
type repoState struct {
	// files is the commit that the worktree has, but for the hooks' own scripts and settings.
	files queue.Commit
	// head is the tip of branch, and staged what the index has.
	head, staged queue.Commit
	branch       queue.Branch
}

// checkout is a worktree that shows a repoState.
type checkout struct {
	*Hooks

	// root keeps a change's symlinks from leading Glider out of the worktree.
	root *os.Root
	// placed is the files that have been put over the commit's.
	placed map[verify.Path]file
	// hasFailed is true once a hook has.
	hasFailed bool
}

func (h *Hooks) inPrepared(ctx context.Context, s repoState, act func(*checkout) error) (err error) {
	c := &checkout{Hooks: h, placed: maps.Clone(h.own)}
	changes, err := h.r.Project.Repo.Changes(ctx, h.start.commit, s.files)
	if err != nil {
		return err
	}
	for _, change := range h.pinned(changes) {
		c.placed[change.Path] = h.at(change.Path)
	}
	unseen, err := c.unseen(ctx, s)
	if err := cmp.Or(err, h.start.err); err != nil {
		return err
	}
	slot := h.r.Slot
	view := worktree.HookView{Head: s.head, Staged: s.staged, Branch: s.branch, Unseen: unseen, Settings: h.settings}
	if err := slot.ShowToHooks(ctx, view); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, slot.ShowCommitted(s.files)) }()
	if c.root, err = os.OpenRoot(slot.Root); err != nil {
		return err
	}
	defer c.root.Close()
	if err := c.place(); err != nil {
		return fmt.Errorf("put the git hooks in the worktree: %w", err)
	}
	return act(c)
}

// unseen returns the staged paths for which the worktree has another file.
// A hook manager that knew would put that aside as an unstaged change.
func (c *checkout) unseen(ctx context.Context, s repoState) ([]verify.Path, error) {
	repo := c.r.Project.Repo
	changes, err := repo.Changes(ctx, s.files, s.staged)
	paths := git.Paths(changes)
	for name := range c.placed {
		if !gitDir.Contains(name) {
			paths = append(paths, name)
		}
	}
	staged := newTree(ctx, repo, s.staged)
	paths = slices.DeleteFunc(paths, func(name verify.Path) bool { return !staged.has(name) })
	return paths, cmp.Or(err, staged.err)
}

// place goes in order, so that a file in the place of a folder is gone before the folder's files come.
func (c *checkout) place() error {
	for _, name := range slices.Sorted(maps.Keys(c.placed)) {
		// A write to what setup made would have setup run again.
		if c.isInPlace(name) {
			continue
		}
		if err := c.write(name, c.placed[name]); err != nil {
			return err
		}
	}
	return nil
}

func (c *checkout) isInPlace(name verify.Path) bool {
	info, err := c.root.Lstat(string(name))
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, err := c.readText(name)
	return err == nil && c.placed[name] == file{kind: verify.File, content: content, isExecutable: info.Mode()&0o100 != 0}
}

func (c *checkout) write(name verify.Path, f file) error {
	if _, err := c.root.Lstat(string(name)); err == nil {
		if err := c.root.RemoveAll(string(name)); err != nil {
			return err
		}
	}
	if f.kind == verify.Absent {
		return nil
	}
	if err := c.root.MkdirAll(string(parentOf(name)), 0o777); err != nil {
		return err
	}
	if f.kind == verify.Symlink {
		return c.root.Symlink(f.content, string(name))
	}
	mode := fs.FileMode(0o666)
	if f.isExecutable {
		mode = 0o777
	}
	return c.root.WriteFile(string(name), []byte(f.content), mode)
}

func (c *checkout) writeText(name verify.Path, content string) error {
	return c.write(name, file{kind: verify.File, content: content})
}

// readText reads what a hook may have replaced with anything.
func (c *checkout) readText(name verify.Path) (string, error) {
	const largest = 4 << 20
	info, err := c.root.Stat(string(name))
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > largest {
		return "", fmt.Errorf("%s is too large, or no file", name)
	}
	content, err := c.root.ReadFile(string(name))
	return string(content), err
}

const preludeFile verify.Path = ".git/hook-env"

// prelude sets what `git commit` sets for a hook. It clears the variables by which hooks skip themselves.
const prelude = `unset CI HUSKY LEFTHOOK
export ` + insideHook + `=1 GIT_EDITOR=: GIT_LFS_SKIP_PUSH=1
export GIT_AUTHOR_NAME="${GIT_AUTHOR_NAME:-$(git config user.name)}"
export GIT_AUTHOR_EMAIL="${GIT_AUTHOR_EMAIL:-$(git config user.email)}"
`

// run runs a command that starts an event's hooks. first is more lines for the shell that it runs in.
func (c *checkout) run(ctx context.Context, event Event, first, command string) (queue.CheckResult, error) {
	if event != PrePush {
		first += "export GIT_INDEX_FILE=.git/index\n"
	}
	if err := c.writeText(preludeFile, prelude+c.managersVariables()+first); err != nil {
		return queue.CheckResult{}, err
	}
	result, err := c.r.Hook(ctx, fmt.Sprintf(". %s; %s", preludeFile, command), c.programs())
	result.Command = event.Command()
	if result.ExitCode == 0 && strings.Contains(result.Output, lefthookIsMissing) {
		result.ExitCode = 127
	}
	c.hasFailed = c.hasFailed || result.ExitCode != 0
	return result, err
}

func digest(values ...any) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%#v", values)))
}
