package ops

import (
	"context"

	"glider/internal/engine/cluster"
	"glider/internal/engine/continuity"
	"glider/internal/engine/worker"
	"glider/queue"
)

// Work runs tasks in this process.
func (c *Client) Work(ctx context.Context, options worker.Options) error {
	return worker.Run(ctx, c.p, options)
}

// WorkInBackground is the worker that EnsureWorker starts.
func (c *Client) WorkInBackground(ctx context.Context, observer worker.Observer) error {
	return worker.RunBackground(ctx, c.p, observer)
}

// EnsureWorker makes sure that some worker will run the queued tasks.
func (c *Client) EnsureWorker() error { return worker.Ensure(c.p) }

// IsPromisedWorker reports whether the task is in line, and was queued with the promise that Glider starts its workers.
func (c *Client) IsPromisedWorker(id queue.ID) bool {
	task, err := c.Get(id)
	return err == nil && task.State == queue.Queued && !task.Interactive && c.p.Store.IsDelegated(id)
}

// RunOne runs a task and what it waits for, and returns it as it ended.
func (c *Client) RunOne(ctx context.Context, task *queue.Task, observer worker.Observer) (*queue.Task, error) {
	return worker.RunOne(ctx, c.p, task, observer)
}

// RunAll is RunOne for several tasks.
func (c *Client) RunAll(ctx context.Context, ids []queue.ID, observer worker.Observer) (Results, error) {
	first, err := c.Get(ids[0])
	if err != nil {
		return Results{}, err
	}
	// A worker runs all of a task's group.
	first.Group = ids
	if _, err := worker.RunOne(ctx, c.p, first, observer); err != nil {
		return Results{}, err
	}
	return c.Wait(ctx, These(ids...), WaitOptions{}, Listener{})
}

// ServeCluster hands the queue's tasks to a cluster's workers.
func (c *Client) ServeCluster(ctx context.Context, access cluster.Access, observer worker.Observer) error {
	return cluster.Serve(ctx, c.p, access, observer)
}

// RecordInstruction notes what the person said in a conversation.
func (c *Client) RecordInstruction(conversation, said string) error {
	return continuity.RecordInstruction(c.p, conversation, said)
}

// RecordRequest notes the words that asked for a task.
func (c *Client) RecordRequest(task *queue.Task, said string) error {
	return continuity.RecordRequest(c.p, task, said)
}

// Summarize shortens that record.
func (c *Client) Summarize(ctx context.Context) error { return continuity.Summarize(ctx, c.p) }
