package ops

import (
	"context"

	"glider/internal/engine/attempt"
	"glider/internal/engine/merge"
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

// Restore goes back to the result of an earlier attempt, and puts that through the gate.
func (c *Client) Restore(ctx context.Context, id queue.ID, attempt int) (tasks.Changed, error) {
	return tasks.Restore(ctx, c.p, id, attempt)
}

// Allow widens what a task may do, on record.
func (c *Client) Allow(ctx context.Context, id queue.ID, grant tasks.Grant) (tasks.Changed, error) {
	return tasks.Allow(ctx, c.p, id, grant)
}

// Abandon closes an orphan although its delegate may still run.
func (c *Client) Abandon(id queue.ID, reason string, mayStillWrite bool) (tasks.Changed, error) {
	return attempt.Abandon(c.p, id, reason, mayStillWrite)
}

// Verify puts a task through the gate again.
func (c *Client) Verify(ctx context.Context, id queue.ID) (tasks.Changed, error) {
	task, err := attempt.Verify(ctx, c.p, id)
	if err != nil {
		return tasks.Changed{Task: task}, err
	}
	held, err := c.p.HeldUpBy(id)
	return tasks.Changed{Task: task, Parked: held}, err
}

// Undo takes a merge back.
func (c *Client) Undo(ctx context.Context, id queue.ID, options merge.Options) (tasks.Changed, error) {
	undone, parked, err := merge.Undo(ctx, c.p, id, options)
	return tasks.Changed{Task: undone, Parked: parked}, err
}
