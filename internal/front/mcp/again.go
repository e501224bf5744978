package mcp

import (
	"cmp"
	"context"

	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

type retryInput struct {
	closeInput
	Attempt int          `json:"attempt,omitempty" jsonschema:"Run no delegate: go back to this attempt's result, and check it again"`
	Target  queue.Branch `json:"target,omitempty" jsonschema:"Start from this branch, and land there"`
	waitChoice
}

func (c *call) retry(ctx context.Context, in retryInput) (report, error) {
	if err := c.shortenWait(in.MaxWait); err != nil {
		return report{}, err
	}
	if in.Attempt != 0 && (in.Batch != "" || in.Target != "") {
		return report{}, fault.New(fault.Usage, "attempt cannot go with batch or target").Next("leave one of them out")
	}
	if in.Attempt != 0 {
		return c.restore(ctx, in)
	}
	veto := func(task *queue.Task) error { return cmp.Or(c.vetShell(task), c.vetMove(ctx, task, in.Target)) }
	results, err := c.Retry(ctx, in.selection(), ops.RetryOptions{Target: in.Target, Veto: veto}, ops.Listener{})
	if err != nil {
		return report{}, err
	}
	if in.Batch != "" {
		return c.resumeBatch(ctx, in, results)
	}
	changed, err := ops.Alone(results, nil)
	if err != nil {
		return report{}, err
	}
	return c.resume(ctx, changed, in.waitChoice)
}

func (c *call) resumeBatch(ctx context.Context, in retryInput, results ops.Results) (report, error) {
	if len(results.IDs) == 0 {
		c.Notices = append(c.Notices, "no task of the batch has failed")
	}
	c.noteFailures(results)
	return c.startBatch(ctx, tasks.AddedMany{Batch: in.Batch}, in.waitChoice)
}

func (c *call) restore(ctx context.Context, in retryInput) (report, error) {
	task, err := c.Find(in.ID)
	if err != nil {
		return report{}, err
	}
	stop := c.showProgress(ctx, task.ID)
	changed, err := c.Restore(ctx, task.ID, in.Attempt)
	stop()
	if err != nil {
		return report{}, err
	}
	return c.resume(ctx, changed, in.waitChoice)
}

func (c *call) verify(ctx context.Context, in taskInput) (report, error) {
	task, err := c.Find(in.ID)
	if err != nil {
		return report{}, err
	}
	defer c.showProgress(ctx, task.ID)()
	changed, err := c.Verify(ctx, task.ID)
	return c.changed(ctx, changed, err)
}
