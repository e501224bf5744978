package doctor

import (
	"context"
	"fmt"
	"path"
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/engine/merge"
	"glider/internal/engine/project"
	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
	"glider/internal/proc/git"
	"glider/internal/proc/worktree"
	"glider/internal/rules/holds"
	"glider/queue"
)

// Invariants returns what is wrong with the stored state.
// No crash may leave any of these, once a command has caught up:
//
//  1. Every task file can be read, and the index lists every task that is in progress or awaits its merge.
//  2. Every result is under one of its task's refs.
//  3. A ready task has a result that changes something, is in its scope, and failed no check.
//  4. A staged or merged task says where it landed.
//  5. No two tasks hold the same paths.
//  6. Work in a worktree that is not under a ref is known to its task, if that is open and running.
//  7. No landing is half done.
//  8. git has every object under Glider's refs.
func Invariants(ctx context.Context, p *project.Project) ([]Finding, error) {
	listing, err := p.Store.All()
	if err != nil {
		return nil, err
	}
	refs, err := p.Repo.Refs(ctx, store.RefPrefix)
	if err != nil {
		return nil, err
	}
	c := &checker{p: p, kept: map[queue.ID][]git.Hash{}}
	for ref, hash := range refs {
		c.kept[store.TaskOf(ref)] = append(c.kept[store.TaskOf(ref)], hash)
	}
	lost, err := p.Repo.Incomplete(ctx, refs)
	if err != nil {
		return nil, err
	}
	for _, ref := range lost {
		c.broken(runFix, "git has lost objects of %s, which stops its own gc and fetch", ref)
	}
	for _, err := range listing.Damaged {
		c.findings = append(c.findings, failed("queue", err))
	}
	for _, task := range listing.Tasks {
		c.task(ctx, task)
	}
	c.reservations(listing.Tasks)
	if durable.Exists(merge.JournalFile(p.Store)) && !lock.Held(p.Store.LockFile(store.Landing)) {
		c.broken("run `glider doctor` again", "a landing is half done; see %s", merge.JournalFile(p.Store))
	}
	for ref := range refs {
		if id := queue.ID(path.Base(string(ref))); ref == store.TaskRef(id) && !durable.Exists(p.Store.File(id)) {
			c.findings = append(c.findings, Finding{
				Warning, "queue", fmt.Sprintf("task %s has no file, but its work is saved", id),
				fmt.Sprintf("see it with `git show %s`", ref),
			})
		}
	}
	return c.findings, c.slots()
}

type checker struct {
	p        *project.Project
	kept     map[queue.ID][]git.Hash
	findings []Finding
}

func (c *checker) broken(fix, format string, args ...any) {
	c.findings = append(c.findings, Finding{Problem, "queue", fmt.Sprintf(format, args...), fix})
}

// task passes over one that changes while it is looked at, since workers may be running.
func (c *checker) task(ctx context.Context, task *queue.Task) {
	before := len(c.findings)
	if !c.p.Store.IsIndexed(task) {
		c.broken(runFix, "task %s is %s, but missing from the index", task.ID, task.State)
	}
	if task.Result != "" && !slices.Contains(c.kept[task.ID], git.Hash(task.Result)) {
		if refs, _ := c.p.Repo.Refs(ctx, store.TaskRef(task.ID)); refs[store.TaskRef(task.ID)] != git.Hash(task.Result) {
			c.broken(runFix, "the result of task %s is under no ref", task.ID)
		}
	}
	if task.State == queue.Ready {
		c.ready(ctx, task)
	}
	if len(c.findings) > before && c.hasMovedOn(task) {
		c.findings = c.findings[:before]
	}
}

func (c *checker) hasMovedOn(task *queue.Task) bool {
	now, err := c.p.Store.Get(task.ID)
	return err != nil || now.State != task.State || now.Number != task.Number
}

func (c *checker) ready(ctx context.Context, task *queue.Task) {
	fix := fmt.Sprintf("run `glider verify %s`", task.ID)
	judgement, err := gate.Judge(ctx, c.p.Repo, c.p.Config.ScopeOf(task.Request), task.Start, task.Result)
	held := holds.Of(task.Evidence, holds.GrantsOf(task))
	switch {
	case err != nil:
		c.broken(runFix, "task %s is ready, but its result cannot be read: %v", task.ID, err)
	case len(judgement.Changes) == 0:
		c.broken(fix, "task %s is ready, but changes nothing", task.ID)
	case len(judgement.Violations) > 0:
		c.broken(fix, "task %s is ready, but %s", task.ID, judgement.Summary())
	case len(held) > 0:
		c.broken(fix, "task %s is ready, but %s", task.ID, holds.Summary(held))
	}
}

func (c *checker) reservations(tasks []*queue.Task) {
	holding := slices.DeleteFunc(slices.Clone(tasks), func(task *queue.Task) bool { return !task.State.HoldsPaths() })
	for i, task := range holding {
		for _, other := range holding[:i] {
			pair := queue.Schedule{Tasks: map[queue.ID]*queue.Task{other.ID: other}, Shared: c.p.Config.Schedule().Shared}
			waiting := &queue.Task{
				Group:   task.Group,
				Request: queue.Request{AllowedPaths: task.AllowedPaths, ReadOnly: task.ReadOnly, Exclusive: task.Exclusive},
			}
			// Widening an orphan's scope is refused, so only a fault gets two tasks here.
			if len(pair.Blockers(waiting)) > 0 && !c.hasMovedOn(task) && !c.hasMovedOn(other) {
				c.broken(fmt.Sprintf("run `glider queue cancel %s`", task.ID), "tasks %s and %s hold the same paths",
					other.ID, task.ID)
			}
		}
	}
}

func (c *checker) slots() error {
	roots, err := c.p.Pool().Roots()
	for _, root := range roots {
		work := worktree.UnsavedIn(root)
		if work == nil {
			continue
		}
		task, err := c.p.Store.Get(work.Task)
		switch isCurrent := err == nil && task.Number == work.Attempt; {
		case isCurrent && task.State.HoldsPaths() && task.Worktree != root:
			c.broken(fmt.Sprintf("run `glider queue cancel %s`, then `glider gc`", task.ID),
				"task %s does not know that its work is in %s", task.ID, root)
		case (!isCurrent || !task.State.HoldsPaths()) && !c.p.Store.IsOwned(work.Task):
			c.findings = append(c.findings, Finding{
				Warning, "worktrees", fmt.Sprintf("%s still holds work of task %s", root, work.Task),
				"run `glider gc`, which saves it under a ref",
			})
		}
	}
	return err
}
