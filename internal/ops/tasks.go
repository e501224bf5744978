package ops

import (
	"context"
	"slices"

	"glider/internal/engine/attempt"
	"glider/internal/engine/gate"
	"glider/internal/engine/merge"
	"glider/internal/engine/project"
	"glider/internal/engine/review"
	"glider/internal/engine/tasks"
	"glider/queue"
)

// Add checks a draft and queues it.
func (c *Client) Add(ctx context.Context, draft tasks.Draft) (tasks.Added, error) {
	return tasks.Add(ctx, c.p, draft)
}

// Reply continues a task's conversation.
func (c *Client) Reply(id queue.ID, message string) (tasks.Changed, error) {
	return tasks.Reply(c.p, id, message)
}

// Retry queues a fresh attempt, for another target if one is given.
func (c *Client) Retry(ctx context.Context, id queue.ID, target queue.Branch) (tasks.Changed, error) {
	return tasks.Retry(ctx, c.p, id, target)
}

// RetryOrResume is Retry for a task that nobody has named. One that was only held up keeps its result.
func (c *Client) RetryOrResume(ctx context.Context, id queue.ID, target queue.Branch) (tasks.Changed, error) {
	return tasks.RetryOrResume(ctx, c.p, id, target)
}

// Restore goes back to the result of an earlier attempt, and puts that through the gate.
func (c *Client) Restore(ctx context.Context, id queue.ID, attempt int) (tasks.Changed, error) {
	return tasks.Restore(ctx, c.p, id, attempt)
}

// StillHeldUp returns, each once and as it is now, those of the parked tasks that a later change has not moved on.
func (c *Client) StillHeldUp(parked []*queue.Task) (held []*queue.Task) {
	seen := map[queue.ID]bool{}
	for _, then := range parked {
		if task, err := c.Get(then.ID); err == nil && project.IsHeldUp(task) && !seen[task.ID] {
			held, seen[task.ID] = append(held, task), true
		}
	}
	return held
}

// Allow widens what a task may do, on record.
func (c *Client) Allow(ctx context.Context, id queue.ID, grant tasks.Grant) (tasks.Changed, error) {
	return tasks.Allow(ctx, c.p, id, grant)
}

// Reject closes a task without landing it.
func (c *Client) Reject(id queue.ID, reason string) (tasks.Changed, error) {
	return tasks.Reject(c.p, id, reason)
}

// Cancel stops a task for certain, and closes it.
func (c *Client) Cancel(ctx context.Context, id queue.ID) (tasks.Changed, error) {
	return attempt.Cancel(ctx, c.p, id)
}

// Reap collects an orphan.
func (c *Client) Reap(ctx context.Context, id queue.ID) (tasks.Changed, error) {
	return attempt.Reap(ctx, c.p, id)
}

// Abandon closes an orphan although its delegate may still run.
func (c *Client) Abandon(id queue.ID, reason string, mayStillWrite bool) (tasks.Changed, error) {
	return attempt.Abandon(c.p, id, reason, mayStillWrite)
}

// Verify puts a task through the gate again.
func (c *Client) Verify(ctx context.Context, id queue.ID) (tasks.Changed, error) {
	task, err := gate.Verify(ctx, c.p, id)
	if err != nil {
		return tasks.Changed{Task: task}, err
	}
	held, err := c.p.HeldUpBy(id)
	return tasks.Changed{Task: task, Parked: held}, err
}

// Merge lands a task.
func (c *Client) Merge(ctx context.Context, id queue.ID, options merge.Options) (merge.Result, error) {
	result, err := merge.Merge(ctx, c.p, id, options)
	if err == nil {
		result.Warnings = slices.Concat(result.Warnings, review.NotLanded(ctx, c.p, id), stillOpen(result.Task))
	}
	return result, err
}

// MergeAll lands several tasks, and tells of each.
func (c *Client) MergeAll(ctx context.Context, ids []queue.ID, options merge.Options, tell func(merge.Outcome)) {
	merge.All(ctx, c.p, ids, options, func(outcome merge.Outcome) {
		if outcome.Err == nil {
			outcome.Warnings = slices.Concat(outcome.Warnings, review.NotLanded(ctx, c.p, outcome.ID), stillOpen(outcome.Task))
		}
		tell(outcome)
	})
}

// Undo takes a merge back.
func (c *Client) Undo(ctx context.Context, id queue.ID) (tasks.Changed, error) {
	undone, parked, err := merge.Undo(ctx, c.p, id)
	return tasks.Changed{Task: undone, Parked: parked}, err
}

// Ready returns the tasks that can be merged.
func (c *Client) Ready(ctx context.Context) ([]queue.ID, error) { return merge.Ready(ctx, c.p) }

// Failed returns the failed tasks, and those that they hold up.
func (c *Client) Failed(context.Context) ([]queue.ID, error) { return tasks.Failed(c.p) }

// Orphans returns the tasks whose worker is gone.
func (c *Client) Orphans(context.Context) ([]queue.ID, error) { return attempt.Orphans(c.p) }

// InOrder puts each task after those that it comes after.
func (c *Client) InOrder(ids []queue.ID) []queue.ID { return merge.InOrder(c.p, ids) }

// Best returns the best candidate of the task's best-of run, or else the task.
func (c *Client) Best(ctx context.Context, task *queue.Task) *queue.Task {
	return tasks.Best(ctx, c.p, task)
}
