package dashboard

import (
	"context"
	"fmt"

	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/ops"
	"glider/queue"
)

// outcome is what became of a task, and what else the person should know.
type outcome struct {
	ID    queue.ID    `json:"id"`
	State queue.State `json:"state"`
	// Batch is set if the task is the first of several that were queued.
	Batch   string   `json:"batch,omitempty"`
	Notices []string `json:"notices,omitempty"`
}

// changed reports an operation, and makes sure that a task which it queued will run.
func (c *call) changed(changed tasks.Changed, err error) (outcome, error) {
	if err != nil {
		return outcome{}, err
	}
	c.Notices = append(c.Notices, changed.Notices...)
	for _, parked := range changed.Parked {
		c.Notices = append(c.Notices, fmt.Sprintf("task %s builds on this one, and now needs attention", parked.ID))
	}
	if changed.Task.State == queue.Queued {
		c.ensureWorker()
	}
	return outcome{ID: changed.Task.ID, State: changed.Task.State, Notices: c.Notices}, nil
}

func (c *call) ensureWorker() {
	if err := c.EnsureWorker(); err != nil {
		c.Notices = append(c.Notices, fmt.Sprintf("it will not start yet: %v; run `glider work --drain`", err))
	}
}

type addInput struct {
	queue.Request
	WithUncommitted bool `json:"with_uncommitted"`
	// Each is a glob, for a batch.
	Each string `json:"each"`
}

func (c *call) add(ctx context.Context, in addInput) (outcome, error) {
	draft := tasks.Draft{Request: in.Request, WithUncommitted: in.WithUncommitted, Sender: "dashboard"}
	if in.Each != "" {
		return c.addEach(ctx, draft, in.Each)
	}
	added, err := c.Add(ctx, draft)
	for _, warning := range added.Warnings {
		c.Notices = append(c.Notices, warning.In(pageTerms{}))
	}
	c.Notices = append(c.Notices, added.Choices...)
	return c.changed(tasks.Changed{Task: added.Task}, err)
}

func (c *call) addEach(ctx context.Context, draft tasks.Draft, glob string) (outcome, error) {
	added, err := c.AddEach(ctx, draft, tasks.Each{Glob: glob})
	if err != nil {
		return outcome{}, err
	}
	for _, warning := range added.Warnings {
		c.Notices = append(c.Notices, warning.In(pageTerms{}))
	}
	c.Notices = append(c.Notices, added.Choices...)
	out, err := c.changed(tasks.Changed{Task: added.Tasks[0]}, nil)
	out.Batch = added.Batch
	return out, err
}

type mergeInput struct {
	// Result is the one whose diff is on screen.
	Result      queue.Commit `json:"result"`
	Message     string       `json:"message"`
	NewBranch   queue.Branch `json:"branch"`
	InScopeOnly bool         `json:"in_scope_only"`
}

func (c *call) merge(ctx context.Context, in mergeInput) (outcome, error) {
	if in.Result == "" {
		return outcome{}, c.noResultOnScreen()
	}
	merged := c.MergeOne(ctx, c.task.ID, merge.Options{
		Expect: in.Result, Message: in.Message, NewBranch: in.NewBranch, InScopeOnly: in.InScopeOnly,
	})
	result := merged.Landing
	c.Notices = append(c.Notices, merged.Notices...)
	if result.AlreadyThere {
		c.Notices = append(c.Notices, "the branch already had this change, so no commit was made")
	}
	if len(result.Dropped) > 0 {
		c.Notices = append(c.Notices, "left out "+text.List(result.Dropped))
	}
	if len(result.Rejected) > 0 {
		c.Notices = append(c.Notices, "rejected the other candidates: "+text.List(result.Rejected))
	}
	return c.changed(tasks.Changed{Task: merged.Task}, merged.Err)
}

func (c *call) noResultOnScreen() error {
	return fault.New(fault.Usage, "no result of task %s is on screen", c.task.ID).
		Next("reload the page, and read its diff")
}

type rejectInput struct {
	Reason string `json:"reason"`
}

func (c *call) reject(_ context.Context, in rejectInput) (outcome, error) {
	return c.changed(ops.Alone(c.Reject(ops.These(c.task.ID), in.Reason, ops.Listener{})))
}

func (c *call) retry(ctx context.Context, _ struct{}) (outcome, error) {
	return c.changed(ops.Alone(c.Retry(ctx, ops.These(c.task.ID), ops.RetryOptions{}, ops.Listener{})))
}

func (c *call) cancel(ctx context.Context, _ struct{}) (outcome, error) {
	return c.changed(ops.Alone(c.Cancel(ctx, ops.These(c.task.ID), ops.Listener{})))
}

func (c *call) undo(ctx context.Context, _ struct{}) (outcome, error) {
	return c.changed(c.Undo(ctx, c.task.ID, merge.Options{}))
}

type attemptInput struct {
	Attempt int `json:"attempt"`
}

func (c *call) restore(ctx context.Context, in attemptInput) (outcome, error) {
	return c.changed(c.Restore(ctx, c.task.ID, in.Attempt))
}

// read takes the attempt whose answer is on screen, so that a later one's stays unread.
func (c *call) read(_ context.Context, in attemptInput) (outcome, error) {
	if in.Attempt == c.task.Number {
		c.MarkRead(c.task)
	}
	return outcome{ID: c.task.ID, State: c.task.State}, nil
}

func (c *call) allow(ctx context.Context, grant tasks.Grant) (outcome, error) {
	if grant.IsEmpty() {
		return outcome{}, fault.New(fault.Usage, "there is nothing to grant").Next("name a path, a tool or a host")
	}
	acceptsFindings := grant.ChangeTests || grant.Secret || grant.LargeFile
	if acceptsFindings && grant.Expect == "" {
		return outcome{}, c.noResultOnScreen()
	}
	return c.changed(c.Allow(ctx, c.task.ID, grant))
}
