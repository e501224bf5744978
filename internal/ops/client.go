// Package ops is all that a front calls: the command line, MCP, the dashboard and the hooks.
package ops

import (
	"context"
	"slices"

	"glider/internal/data/config"
	"glider/internal/data/store"
	"glider/internal/engine/merge"
	"glider/internal/engine/project"
	"glider/queue"
	"glider/verify"
)

// Client is one project, opened for one command or request, so that it sees the config and the branch as they are now.
type Client struct {
	// Dir is the folder from which it was opened, and Root the checkout that supplies the config and the agents.
	Dir, Root string
	Config    config.Config
	// Notices is what the user should hear besides the answer. A front may add its own.
	Notices []string

	p *project.Project
}

// Options say how a client is opened.
type Options struct {
	// NoRecovery leaves a landing that was cut short as it is, for a caller that may write only under .glider.
	NoRecovery bool
}

// Open opens the project that holds dir, and clears up after any landing that was cut short.
func Open(ctx context.Context, dir string, options Options) (*Client, error) {
	p, err := project.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	c := &Client{Dir: p.Dir, Root: p.Root, Config: p.Config, p: p}
	if !options.NoRecovery {
		c.Recover(ctx)
	}
	return c, nil
}

// MustBePrimaryIn fails for a delegate, which is known by its environment or by dir being in its worktree.
func MustBePrimaryIn(dir string) error { return project.MustBePrimaryIn(dir) }

// Recover is the part of Open that NoRecovery leaves out.
func (c *Client) Recover(ctx context.Context) {
	notices, err := merge.CatchUp(ctx, c.p)
	if err != nil {
		notices = append(notices, err.Error())
	}
	c.Notices = append(c.Notices, notices...)
}

// RepoPaths turns paths typed in the client's folder into ones from the repository's root.
func (c *Client) RepoPaths(typed ...string) (paths []verify.Path) {
	for _, one := range typed {
		paths = append(paths, c.p.RepoPath(one))
	}
	return paths
}

// RepoPatterns is RepoPaths for the entries of a scope, which may be globs.
func (c *Client) RepoPatterns(typed ...string) (patterns []verify.Pattern) {
	for _, one := range typed {
		patterns = append(patterns, c.repoPattern(one))
	}
	return patterns
}

func (c *Client) repoPattern(typed string) verify.Pattern { return verify.Pattern(c.p.RepoPath(typed)) }

// ConfigOn returns the config that applies to a change for that branch.
func (c *Client) ConfigOn(ctx context.Context, branch queue.Branch) (config.Config, error) {
	p, err := c.p.On(ctx, branch)
	return p.Config, err
}

// IsBare reports whether the repository has no checkout here.
func (c *Client) IsBare() bool { return c.p.Repo.Root == "" }

// Resolve turns parts of ids into ids.
func (c *Client) Resolve(parts ...string) (ids []queue.ID, err error) {
	for _, part := range parts {
		id, err := c.p.Store.Resolve(part)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// Find returns the one task whose id is or contains part.
func (c *Client) Find(part string) (*queue.Task, error) { return c.p.Store.Find(part) }

// Get reads a task.
func (c *Client) Get(id queue.ID) (*queue.Task, error) { return c.p.Store.Get(id) }

// IDs returns the id of every task, in no order.
func (c *Client) IDs() ([]queue.ID, error) { return c.p.Store.IDs() }

// All reads every task, oldest first.
func (c *Client) All() (store.Listing, error) { return c.p.Store.All() }

// Queued returns the tasks that have yet to start, oldest first.
func (c *Client) Queued() ([]*queue.Task, error) {
	listing, err := c.p.Store.List(store.Active)
	return slices.DeleteFunc(listing.Tasks, func(task *queue.Task) bool { return task.State != queue.Queued }), err
}

// Unlisted is the dropped files that are no tasks: those that wait to be taken in, and those set aside in a folder.
type Unlisted struct {
	Waiting int
	Aside   []string
	Folder  string
}

// Unlisted passes over a folder that cannot be read, which the doctor reports.
func (c *Client) Unlisted() Unlisted {
	drops, _ := c.p.Store.Drops()
	aside, _ := c.p.Store.SetAsideFiles()
	return Unlisted{Waiting: len(drops), Aside: aside, Folder: c.p.Store.AsideFolder()}
}

// Watch tells of changes to the queue.
func (c *Client) Watch() (*store.Watcher, error) { return c.p.Store.Watch() }
