package ops

import (
	"context"
	"slices"

	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/queue"
)

// Selection says which tasks an action is for: those named, or those of a batch or the queue that it applies to.
type Selection struct {
	// IDs are ids, or unique parts of them. All are resolved before anything is done to any task.
	IDs   []string
	Batch string
	// All takes every task that the action applies to. With Batch, it takes those that are in the batch.
	All bool
}

// These selects tasks by their ids.
func These(ids ...queue.ID) (s Selection) {
	for _, id := range ids {
		s.IDs = append(s.IDs, string(id))
	}
	return s
}

// IsNamed reports whether the selection names its tasks one by one.
func (s Selection) IsNamed() bool { return len(s.IDs) > 0 }

// picker is how one action chooses among the tasks that nobody has named.
type picker struct {
	// ofBatch gets the batch's tasks oldest first, and returns those that the action applies to, in its order.
	ofBatch func(members []*queue.Task) []*queue.Task
	// ofQueue is nil if the action cannot take the whole queue.
	ofQueue func() ([]queue.ID, error)
}

func (c *Client) pick(s Selection, by picker) ([]queue.ID, error) {
	switch {
	case s.IsNamed() && (s.Batch != "" || s.All):
		return nil, fault.New(fault.Usage, "a batch and ids cannot go together").Next("leave one of them out")
	case s.IsNamed():
		return c.Resolve(s.IDs...)
	case s.Batch != "":
		return c.pickInBatch(s, by)
	case s.All && by.ofQueue != nil:
		return by.ofQueue()
	}
	return nil, fault.New(fault.Usage, "no task is named").Next("give an id or a batch")
}

func (c *Client) pickInBatch(s Selection, by picker) (ids []queue.ID, _ error) {
	members, err := c.BatchTasks(s.Batch)
	if err != nil {
		return nil, err
	}
	for _, task := range by.ofBatch(members) {
		ids = append(ids, task.ID)
	}
	if !s.All || by.ofQueue == nil {
		return ids, nil
	}
	inQueue, err := by.ofQueue()
	return slices.DeleteFunc(ids, func(id queue.ID) bool { return !slices.Contains(inQueue, id) }), err
}

// oldestFirst picks the tasks of a batch that an action applies to.
func oldestFirst(applies func(*queue.Task) bool) func([]*queue.Task) []*queue.Task {
	return func(members []*queue.Task) []*queue.Task {
		return slices.DeleteFunc(members, func(task *queue.Task) bool { return !applies(task) })
	}
}

// youngestFirst is oldestFirst for an action that must reach each task before those that it comes after.
func youngestFirst(applies func(*queue.Task) bool) func([]*queue.Task) []*queue.Task {
	return func(members []*queue.Task) []*queue.Task {
		slices.Reverse(members)
		return oldestFirst(applies)(members)
	}
}

// bestOf puts in the place of each candidate the best of its best-of run.
func (c *Client) bestOf(ctx context.Context, ids []queue.ID) (best []queue.ID) {
	for _, id := range ids {
		// A task that cannot be read keeps its place, and the action gives the error.
		if task, err := c.Get(id); err == nil {
			id = tasks.Best(ctx, c.p, task).ID
		}
		best = append(best, id)
	}
	return best
}
