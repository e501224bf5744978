// Package project opens a repository with its config and its queue, for every front alike.
package project

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"glider/agents"
	"glider/internal/data/config"
	"glider/internal/data/store"
	"glider/internal/engine/notify"
	"glider/internal/lib/fault"
	"glider/internal/proc/git"
	"glider/internal/proc/worktree"
	"glider/queue"
	"glider/verify"
)

// Project is a repository as Glider sees it from one folder.
type Project struct {
	Repo   *git.Repo
	Store  *store.Store
	Config config.Config
	// ConfigSource is where Config was read from.
	ConfigSource config.Source
	// Dir is the folder from which the project was opened.
	Dir string
	// Root is the checkout that supplies the config and the agents.
	Root string
	// WorkingSince is when this process began to run tasks, if it has.
	WorkingSince time.Time
	// Handover is that process's, or nil.
	Handover *worktree.Handover

	memory     *memory
	parksLater bool
}

// Open opens the project that holds dir.
func Open(ctx context.Context, dir string) (*Project, error) { return open(ctx, dir, "", git.Open) }

// OpenKnown is Open for a folder that Glider has made or has already opened, which may be a bare repository.
func OpenKnown(ctx context.Context, dir string) (*Project, error) {
	return open(ctx, dir, "", git.OpenKnown)
}

func open(
	ctx context.Context, dir string, target queue.Branch, find func(context.Context, string) (*git.Repo, error),
) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fault.New(fault.Usage, "%w", err).Next("name an existing folder with -C DIR")
	}
	repo, err := find(ctx, dir)
	if err != nil {
		return nil, err
	}
	p := &Project{Repo: repo, Dir: dir, Root: repo.Dir()}
	if p.Store, err = store.Open(repo); err != nil {
		return nil, err
	}
	p.Store.OnEvent = notify.Notifier{
		Repository: cmp.Or(p.Store.MainRoot(), repo.Common), Log: filepath.Join(p.Store.Private, "notify.log"),
	}.Tell
	// A review worktree holds what a delegate wrote, which is no source of settings.
	if worktree.ReviewedTask(repo.GitDir) != "" {
		p.Root = cmp.Or(p.Store.MainRoot(), repo.Common)
		if err := repo.Distrust(p.Root); err != nil {
			return nil, err
		}
	}
	p.secureLarge(ctx)
	return p, p.loadConfig(ctx, target)
}

// Fresh returns the project with Glider's config and git's read again.
func (p *Project) Fresh(ctx context.Context) (*Project, error) { return p.On(ctx, "") }

// On is Fresh with the config that applies to a change for that branch. "" stands for the one that is checked out.
func (p *Project) On(ctx context.Context, target queue.Branch) (*Project, error) {
	fresh := *p
	fresh.Repo = p.Repo.Fresh()
	// A worker or a server may have been running since before a `git stash pop` or a `git lfs prune`.
	p.Store.Mend()
	fresh.secureLarge(ctx)
	return &fresh, fresh.loadConfig(ctx, target)
}

// secureLarge puts back what `git lfs prune` has taken, and keeps the content of reviewers' commits from the next one.
// It fails nothing, as the git dir may be read-only.
func (p *Project) secureLarge(ctx context.Context) {
	p.Store.PutBackLarge()
	_ = worktree.KeepReviewersLarge(ctx, p.Repo, p.Store.KeepLargeOf)
}

// For opens the project afresh in the checkout that the task was queued from, or here if that is gone.
func (p *Project) For(ctx context.Context, task *queue.Task) (*Project, error) {
	if task.Workspace != p.Root {
		if repo, err := git.Open(ctx, task.Workspace); task.Workspace != "" && err == nil && repo.Common == p.Repo.Common {
			return open(ctx, task.Workspace, task.Target, git.Open)
		}
	}
	if p.Repo.Dir() == p.Root {
		return p.On(ctx, task.Target)
	}
	return open(ctx, p.Root, task.Target, git.OpenKnown)
}

// Agents finds the project's and the user's agents.
func (p *Project) Agents() agents.Catalog {
	if p.memory != nil {
		return p.memory.agents()
	}
	return agents.Discover(p.Root, config.Home())
}

// Pool returns the project's task worktrees.
func (p *Project) Pool() *worktree.Pool {
	pool := worktree.NewPool(p.Repo, p.Config.Worktrees, p.Store.LockFile(store.Worktrees))
	pool.Handover = p.Handover
	return pool
}

// RepoPath turns a path typed in the current folder into one from the repository's root, as git does.
// What is not a path in the repository comes back in a form that verify.ParsePattern refuses.
func (p *Project) RepoPath(typed string) verify.Path {
	if p.Repo.Root == "" || strings.TrimSpace(typed) == "" {
		return verify.Path(typed)
	}
	absolute := filepath.Join(p.Dir, typed)
	if filepath.IsAbs(typed) {
		absolute = filepath.Clean(typed)
		// The shell's name for the repository may run through a symlink.
		for above := absolute; above != filepath.Dir(above); above = filepath.Dir(above) {
			if resolved, _ := filepath.EvalSymlinks(above); resolved == p.Repo.Root {
				absolute = resolved + absolute[len(above):]
				break
			}
		}
	}
	relative, err := filepath.Rel(p.Repo.Root, absolute)
	if err != nil || !filepath.IsLocal(relative) && filepath.IsAbs(typed) {
		return verify.Path(typed)
	}
	// A * or ? in the name of the current folder was not typed, and must not become a wildcard.
	if here := p.WildcardFolder(); here != "" && !filepath.IsAbs(typed) && here.Contains(verify.Path(relative)) {
		return verify.Path(absolute)
	}
	return verify.Path(relative)
}

// WildcardFolder returns the highest folder on the way to the current one that has * or ? in its name, or "".
func (p *Project) WildcardFolder() verify.Path {
	here, err := filepath.Rel(p.Repo.Root, p.Dir)
	if err != nil {
		return ""
	}
	var found verify.Path
	for ; verify.Pattern(here).IsGlob(); here = filepath.Dir(here) {
		found = verify.Path(here)
	}
	return found
}

// MayDelegate fails where no new run may start.
func MayDelegate() error {
	if err := MustBePrimary(); err != nil {
		return err
	}
	setting := os.Getenv("GLIDER_DELEGATION")
	if slices.Contains([]string{"off", "0", "false", "no"}, strings.ToLower(strings.TrimSpace(setting))) {
		return fault.New(fault.Usage, "delegation is turned off by GLIDER_DELEGATION=%s", setting).
			Next("unset GLIDER_DELEGATION to allow it")
	}
	return nil
}

// MustBePrimary fails inside a delegate.
func MustBePrimary() error {
	if id := os.Getenv("GLIDER_TASK"); id != "" {
		return fault.New(fault.Usage,
			"this is the delegate of task %s, and a delegate cannot delegate further or decide what becomes of a task", id).
			Next("do the work yourself")
	}
	return nil
}

// MustBePrimaryIn also fails in a task's worktree, for a process whose environment may have been filtered.
func MustBePrimaryIn(dir string) error {
	if err := MustBePrimary(); err != nil || !worktree.InSlot(dir) {
		return err
	}
	return fault.New(fault.Usage,
		"this is a task's worktree, and a delegate cannot delegate further or decide what becomes of a task").
		Next("do the work yourself")
}
