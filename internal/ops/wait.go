package ops

import (
	"context"
	"slices"

	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/queue"
)

// WaitOptions say what a wait is for.
type WaitOptions struct {
	// Any ends the wait with the first task that ends. The outcomes are then only of those that have ended.
	Any bool
	// Headless leaves out an interactive task that is still going, as it ends only when a person closes it.
	Headless bool
	// NoWorker, if set, is called each time that the tasks are left with nobody to run them.
	NoWorker func([]queue.ID)
}

// Wait returns when the tasks can go no further, or when ctx ends. One that is still going has the code fault.Pending.
// Of a batch it picks all but the tasks that a plan has since replaced.
func (c *Client) Wait(ctx context.Context, s Selection, options WaitOptions, listener Listener) (Results, error) {
	ids, err := c.pick(s, picker{ofBatch: tasks.WithoutReplaced})
	if err != nil {
		return Results{}, err
	}
	if options.Headless {
		ids = slices.DeleteFunc(ids, c.awaitsPerson)
	}
	t := newTally(ids, listener)
	waited, err := tasks.Wait(ctx, c.p, ids, options.Any, func() {
		if options.NoWorker != nil {
			options.NoWorker(ids)
		}
	})
	if err != nil {
		return Results{}, err
	}
	ended := slices.DeleteFunc(slices.Clone(waited), func(one tasks.Waited) bool { return one.Going })
	if options.Any && len(ended) > 0 {
		waited = ended
	}
	for _, one := range waited {
		outcome := Outcome{ID: one.ID, Task: one.Task, Code: tasks.ExitCode(one.Task)}
		if one.Going {
			outcome.Code = fault.Pending
		}
		t.add(outcome)
	}
	return t.results, nil
}

// awaitsPerson is false for a task that cannot be read, whose wait gives the error.
func (c *Client) awaitsPerson(id queue.ID) bool {
	task, err := c.Get(id)
	return err == nil && task.Interactive && task.State.InProgress()
}
