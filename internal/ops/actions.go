package ops

import (
	"context"
	"slices"

	"glider/internal/engine/attempt"
	"glider/internal/engine/merge"
	"glider/internal/engine/project"
	"glider/internal/engine/review"
	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/queue"
)

// RetryOptions say how tasks are retried.
type RetryOptions struct {
	// Target, if set, is the branch to start from and to land on.
	Target queue.Branch
	// Veto, if set, may refuse the whole action for one of its tasks, before any is retried.
	Veto func(*queue.Task) error
}

// Retry queues a fresh attempt of each task. It picks those with no usable result, and those that they hold up.
// A task that was picked, and was only held up, keeps its result.
func (c *Client) Retry(ctx context.Context, s Selection, options RetryOptions, listener Listener) (Results, error) {
	ids, err := c.pick(s, picker{
		ofBatch: oldestFirst(func(task *queue.Task) bool {
			return task.State == queue.Failed || task.State == queue.Violation || project.IsHeldUp(task)
		}),
		ofQueue: func() ([]queue.ID, error) { return tasks.Failed(c.p) },
	})
	if err != nil {
		return Results{}, err
	}
	ids = merge.InOrder(c.p, ids)
	if err := c.vet(ids, options.Veto); err != nil {
		return Results{}, err
	}
	retry := tasks.RetryOrResume
	if s.IsNamed() {
		retry = tasks.Retry
	}
	return c.changeEach(s, ids, listener, func(p *project.Project, id queue.ID) (tasks.Changed, error) {
		return retry(ctx, p, id, options.Target)
	})
}

func (c *Client) vet(ids []queue.ID, veto func(*queue.Task) error) error {
	if veto == nil {
		return nil
	}
	for _, id := range ids {
		task, err := c.Get(id)
		if err != nil {
			return err
		}
		if err := veto(task); err != nil {
			return err
		}
	}
	return nil
}

// Cancel stops each task for certain, and closes it. Of a batch it picks those that are on their way,
// the last in line first, so that stopping one frees no worker for the next.
func (c *Client) Cancel(ctx context.Context, s Selection, listener Listener) (Results, error) {
	isOnItsWay := func(task *queue.Task) bool { return task.State.InProgress() || task.State == queue.Orphaned }
	ids, err := c.pick(s, picker{ofBatch: youngestFirst(isOnItsWay)})
	if err != nil {
		return Results{}, err
	}
	return c.changeEach(s, ids, listener, func(p *project.Project, id queue.ID) (tasks.Changed, error) {
		return attempt.Cancel(ctx, p, id)
	})
}

// Reject closes each task without landing it. Of a batch it picks those that are open.
func (c *Client) Reject(s Selection, reason string, listener Listener) (Results, error) {
	ids, err := c.pick(s, picker{ofBatch: youngestFirst(func(task *queue.Task) bool { return !task.State.Closed() })})
	if err != nil {
		return Results{}, err
	}
	return c.changeEach(s, ids, listener, func(p *project.Project, id queue.ID) (tasks.Changed, error) {
		return tasks.Reject(p, id, reason)
	})
}

// Reap collects the work of each orphan.
func (c *Client) Reap(ctx context.Context, s Selection, listener Listener) (Results, error) {
	ids, err := c.pick(s, picker{
		ofBatch: oldestFirst(func(task *queue.Task) bool { return task.State == queue.Orphaned }),
		ofQueue: func() ([]queue.ID, error) { return attempt.Orphans(c.p) },
	})
	if err != nil {
		return Results{}, err
	}
	return c.changeEach(s, ids, listener, func(p *project.Project, id queue.ID) (tasks.Changed, error) {
		return attempt.Reap(ctx, p, id)
	})
}

// changeEach changes the tasks in turn, and carries on past one that fails.
func (c *Client) changeEach(
	s Selection, ids []queue.ID, listener Listener, change func(*project.Project, queue.ID) (tasks.Changed, error),
) (Results, error) {
	p := c.p
	// Picked tasks may be thousands, so their dependents are looked for once, at the end.
	if !s.IsNamed() {
		p = p.ParkingLater()
	}
	t := newTally(ids, listener)
	var parked []*queue.Task
	for _, id := range ids {
		changed, err := change(p, id)
		if err == nil {
			parked = append(parked, changed.Parked...)
			t.add(Outcome{ID: id, Task: changed.Task, Next: c.NextSteps(changed.Task), Notices: c.unlanded(changed.Task)})
			continue
		}
		t.fail(id, err)
		if codeOf(err) == fault.Interrupted {
			break
		}
	}
	if s.IsNamed() {
		t.results.Parked = c.stillHeldUp(parked)
		return t.results, nil
	}
	var err error
	t.results.Parked, err = c.p.ParkDependents()
	return t.results, err
}

// unlanded keeps and names the reviewer's work on a task that is now closed. Saving work is never cancelled.
func (c *Client) unlanded(task *queue.Task) []string {
	if !task.State.Closed() {
		return nil
	}
	return review.NotLanded(context.Background(), c.p, task.ID)
}

// stillHeldUp returns, each once and as it is now, those of the parked tasks that a later change has not moved on.
func (c *Client) stillHeldUp(parked []*queue.Task) (held []*queue.Task) {
	seen := map[queue.ID]bool{}
	for _, then := range parked {
		task, err := c.Get(then.ID)
		if err == nil && project.IsHeldUp(task) && !seen[task.ID] {
			seen[task.ID] = true
			held = append(held, task)
		}
	}
	return held
}

// MergeOptions say how tasks land.
type MergeOptions struct {
	merge.Options

	// Best lands, in the place of a candidate, the best of its best-of run.
	Best bool
	// Veto, if set, may refuse the whole action for one of its tasks, before any lands.
	Veto func(*queue.Task) error
}

// Merge lands each task, after those that it comes after. It picks the tasks that are ready.
func (c *Client) Merge(ctx context.Context, s Selection, options MergeOptions, listener Listener) (Results, error) {
	// Which tasks are ready to land is not told by their own files, so a batch is narrowed to the queue's.
	s.All = s.All || s.Batch != ""
	ids, err := c.pick(s, picker{
		ofBatch: slices.Clone[[]*queue.Task],
		ofQueue: func() ([]queue.ID, error) { return merge.Ready(ctx, c.p) },
	})
	if err != nil {
		return Results{}, err
	}
	if options.Best {
		ids = c.bestOf(ctx, ids)
	}
	if err := c.vet(ids, options.Veto); err != nil {
		return Results{}, err
	}
	t := newTally(merge.InOrder(c.p, ids), listener)
	merge.All(ctx, c.p, ids, options.Options, func(landed merge.Outcome) {
		if landed.Err != nil {
			t.fail(landed.ID, landed.Err)
			return
		}
		t.add(Outcome{
			ID: landed.ID, Task: landed.Task, Landing: landed.Result, Next: tasks.NextSteps(landed.Task),
			Notices: slices.Concat(landed.Warnings, review.NotLanded(ctx, c.p, landed.ID), stillOpen(landed.Task)),
		})
	})
	return t.results, nil
}

// MergeOne is Merge for a front that shows one task.
func (c *Client) MergeOne(ctx context.Context, id queue.ID, options merge.Options) Outcome {
	results, err := c.Merge(ctx, These(id), MergeOptions{Options: options}, Listener{})
	if err != nil {
		return Outcome{ID: id, Err: err, Code: codeOf(err)}
	}
	return results.Outcomes[0]
}
