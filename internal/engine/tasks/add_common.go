package tasks

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"glider/internal/engine/project"
	"glider/internal/proc/worktree"
	"glider/queue"
	"glider/verify"
)

// common is what the tasks of one command share. Each part is looked up at most once.
type common struct {
	p    *project.Project
	now  time.Time
	head func() (head, error)
	// uncommitted returns the changed files in a scope.
	uncommitted func(scope []verify.Pattern) []verify.Path
	copies      func() (copies, error)
	tip         func(queue.Branch) (queue.Commit, error)
	resolve     func(revision string) (queue.Commit, error)
	find        func(part string) (*queue.Task, error)
	resolveID   func(part string) (queue.ID, error)
	// unstored holds the command's own tasks, and ids every id that it has given out.
	unstored map[queue.ID]*queue.Task
	ids      map[queue.ID]bool
}

type head struct {
	commit queue.Commit
	branch queue.Branch
}

// copies is the files in the config's `copy`.
type copies struct {
	files   []verify.Path
	ignored map[verify.Path]bool
}

func newCommon(ctx context.Context, p *project.Project) *common {
	repo := p.Repo
	return &common{
		p: p.Remembering(), now: time.Now().UTC(), unstored: map[queue.ID]*queue.Task{}, ids: map[queue.ID]bool{},
		head: sync.OnceValues(func() (h head, err error) {
			h.commit, h.branch, err = repo.Head(ctx)
			return h, err
		}),
		// Only a warning rests on the status, so one that fails refuses nothing.
		uncommitted: func(scope []verify.Pattern) []verify.Path {
			var bases []verify.Path
			for _, entry := range scope {
				bases = append(bases, entry.Base())
			}
			dirty, _ := repo.Checkout().Uncommitted(ctx, bases...)
			return within(scope, dirty)
		},
		copies: sync.OnceValues(func() (c copies, err error) {
			if c.files, err = worktree.FindCopies(ctx, repo, p.Config.Copy); err == nil {
				c.ignored, err = repo.Checkout().Ignored(ctx, c.files)
			}
			return c, err
		}),
		tip:     remember(func(branch queue.Branch) (queue.Commit, error) { return repo.Tip(ctx, branch) }),
		resolve: remember(func(revision string) (queue.Commit, error) { return repo.Resolve(ctx, revision) }),
		find:    remember(p.Store.Find), resolveID: remember(p.Store.Resolve),
	}
}

// forMany takes the status of the whole checkout once, in the place of one for each scope.
func (c *common) forMany() *common {
	ofScope := c.uncommitted
	all := sync.OnceValue(func() []verify.Path { return ofScope(nil) })
	c.uncommitted = func(scope []verify.Pattern) []verify.Path { return within(scope, all()) }
	return c
}

// within takes an empty scope for the whole repository.
func within(scope []verify.Pattern, files []verify.Path) (inside []verify.Path) {
	for _, file := range files {
		matches := func(entry verify.Pattern) bool { return entry.Matches(file) }
		if len(scope) == 0 || slices.ContainsFunc(scope, matches) {
			inside = append(inside, file)
		}
	}
	return inside
}

func remember[Key comparable, Value any](look func(Key) (Value, error)) func(Key) (Value, error) {
	known := map[Key]Value{}
	return func(key Key) (Value, error) {
		if value, found := known[key]; found {
			return value, nil
		}
		value, err := look(key)
		if err == nil {
			known[key] = value
		}
		return value, err
	}
}

func (c *common) newID() queue.ID {
	id := c.p.Store.NewID()
	if c.ids[id] {
		return c.newID()
	}
	c.ids[id] = true
	return id
}

// dependency finds a task of the queue, or of this command.
func (c *common) dependency(part string) (*queue.Task, error) {
	if task := c.unstored[queue.ID(part)]; task != nil {
		return task, nil
	}
	return c.find(part)
}

// adder starts on a task, whose place in line is after all that came before.
func (c *common) adder(draft Draft) *adder {
	at := c.now.Add(time.Duration(len(c.ids)))
	task := &queue.Task{
		ID: cmp.Or(draft.ID, c.newID()), State: queue.Queued, Request: draft.Request, Attempt: queue.Attempt{Number: 1},
		Sender: cmp.Or(draft.Sender, sender()), Conversation: draft.Conversation, Workspace: c.p.Root,
		CreatedAt: at, QueuedAt: at,
	}
	task.Verifiers = slices.Clone(task.Verifiers)
	return &adder{Task: task, p: c.p, common: c, draft: draft}
}
