package mcp

import (
	"cmp"
	"context"

	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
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
	if in.Batch != "" {
		return c.retryBatch(ctx, in)
	}
	task, err := c.Find(in.ID)
	if err != nil {
		return report{}, err
	}
	var changed tasks.Changed
	if in.Attempt != 0 {
		stop := c.showProgress(ctx, task.ID)
		changed, err = c.Restore(ctx, task.ID, in.Attempt)
		stop()
	} else if err = c.vetShell(task); err == nil {
		changed, err = c.Retry(ctx, task.ID, in.Target)
	}
	if err != nil {
		return report{}, err
	}
	return c.resume(ctx, changed, in.waitChoice)
}

func (c *call) retryBatch(ctx context.Context, in retryInput) (report, error) {
	if in.ID != "" {
		return report{}, idsOrBatch()
	}
	ids, err := c.ToRetry(in.Batch)
	if err != nil {
		return report{}, err
	}
	all, err := c.load(c.InOrder(ids))
	for _, task := range all {
		err = cmp.Or(err, c.vetShell(task))
	}
	if err != nil {
		return report{}, err
	}
	if len(all) == 0 {
		c.Notices = append(c.Notices, "no task of the batch has failed")
	}
	_, err = c.ChangeMany(func() {
		for _, task := range all {
			if _, err := c.RetryOrResume(ctx, task.ID, in.Target); err != nil && len(c.Notices) < mostListed {
				c.Notices = append(c.Notices, explain(err))
			}
		}
	})
	if err != nil {
		return report{}, err
	}
	return c.startBatch(ctx, tasks.AddedMany{Batch: in.Batch}, in.waitChoice)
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
