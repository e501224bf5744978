// Package combine puts a task's change on another commit, and settles the config's shared files on the way.
package combine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"glider/internal/engine/project"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Change is a task's own. If To is an ancestor of From, it takes the task's change back.
type Change struct {
	Task     *queue.Task
	From, To queue.Commit
}

// Combined is a commit on top of another. Nothing has judged it yet.
type Combined struct {
	Commit   queue.Commit
	Warnings []string
	// IsRegenerated is true if a command has decided what a shared file holds.
	IsRegenerated bool
}

// Apply returns a commit on top of onto that makes the change. Its error is a *git.ConflictError if that does not fit.
func Apply(ctx context.Context, p *project.Project, change Change, onto queue.Commit) (Combined, error) {
	c, err := begin(ctx, p, change, onto)
	if err != nil {
		return Combined{}, err
	}
	if err := c.mustFitButForShared(); err != nil {
		return Combined{}, err
	}
	if len(c.shared) == 0 {
		return c.Combined, nil
	}
	// Joining comes first, so that no command meets a conflict marker.
	unjoined, err := c.joinAll(ctx)
	if err != nil {
		return Combined{}, err
	}
	if len(unjoined) > 0 {
		return Combined{}, &git.ConflictError{Paths: unjoined}
	}
	if err := c.regenerateAll(ctx); err != nil {
		return Combined{}, err
	}
	return c.finish(ctx)
}

// WithMarkers is Apply for a delegate, who resolves the conflicts that it returns.
// A shared file is among them only if it cannot be settled.
func WithMarkers(
	ctx context.Context, p *project.Project, change Change, onto queue.Commit,
) (Combined, []verify.Path, error) {
	combined, err := Apply(ctx, p, change, onto)
	if _, isConflict := errors.AsType[*git.ConflictError](err); !isConflict {
		return combined, nil, err
	}
	c, err := begin(ctx, p, change, onto)
	if err != nil {
		return Combined{}, nil, err
	}
	if _, err := c.joinAll(ctx); err != nil {
		return Combined{}, nil, err
	}
	// No command can be trusted with files that have markers, so making the others is left to the delegate.
	for _, file := range c.regenerated() {
		c.addConflict(file.path)
		c.warn("%s has changed on both sides, and was left for the delegate to make again with `%s`",
			text.Inline(string(file.path)), text.Headline(file.command, 80))
	}
	combined, err = c.finish(ctx)
	return combined, c.conflicts, err
}

// combiner holds a change on its way onto another commit.
type combiner struct {
	Combined

	p    *project.Project
	task *queue.Task
	onto queue.Commit
	// shared is the shared files that both sides have changed.
	shared []sides
	// conflicts are the paths that are not settled. They are nil only if there has been none.
	conflicts []verify.Path
}

// begin makes git's own merge, and finds the shared files that are left to settle.
func begin(ctx context.Context, p *project.Project, change Change, onto queue.Commit) (*combiner, error) {
	applied, conflicts, err := p.Repo.ApplyWithMarkers(ctx, change.From, change.To, onto)
	if err != nil {
		return nil, err
	}
	shared, err := changedByBoth(ctx, p, change, onto)
	if err != nil {
		return nil, err
	}
	return &combiner{
		Combined: Combined{Commit: applied}, p: p, task: change.Task, onto: onto, shared: shared, conflicts: conflicts,
	}, nil
}

// mustFitButForShared fails if git's merge has a conflict that settling the shared files would leave.
func (c *combiner) mustFitButForShared() error {
	others := slices.DeleteFunc(slices.Clone(c.conflicts), func(path verify.Path) bool { return has(c.shared, path) })
	// git names no path for some conflicts between folders.
	hasUnnamed := c.conflicts != nil && len(c.conflicts) == 0
	if len(others) > 0 || hasUnnamed {
		return &git.ConflictError{Paths: others}
	}
	return nil
}

func (c *combiner) addConflict(path verify.Path) {
	if !slices.Contains(c.conflicts, path) {
		c.conflicts = append(c.conflicts, path)
	}
}

func (c *combiner) dropConflict(path verify.Path) {
	c.conflicts = slices.DeleteFunc(c.conflicts, func(other verify.Path) bool { return other == path })
}

func (c *combiner) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// edit changes files of the commit that is being made.
func (c *combiner) edit(ctx context.Context, changes []git.Change) (err error) {
	if len(changes) > 0 {
		c.Commit, err = c.p.Repo.Edit(ctx, c.Commit, changes, "Settle shared files")
	}
	return err
}

// finish returns all that was done as one commit.
func (c *combiner) finish(ctx context.Context) (_ Combined, err error) {
	c.Commit, err = c.p.Repo.Reparent(ctx, c.Commit, c.onto, "Apply a change")
	return c.Combined, err
}
