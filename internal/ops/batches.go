package ops

import (
	"context"
	"path"
	"slices"
	"strings"

	"glider/internal/data/budget"
	"glider/internal/engine/tasks"
	"glider/internal/ops/board"
	"glider/internal/rules/items"
	"glider/queue"
	"glider/verify"
)

// AddEach queues a task for each item, all or none.
func (c *Client) AddEach(ctx context.Context, draft tasks.Draft, each tasks.Each) (tasks.AddedMany, error) {
	return tasks.AddEach(ctx, c.p, draft, each)
}

// ItemPaths is RepoPaths for a batch. An item is from the root already, so a path that starts with one stays as it is.
func (c *Client) ItemPaths(typed ...string) (paths []verify.Path) {
	for _, one := range typed {
		before, _, hasMark := strings.Cut(one, items.Mark)
		// Only the folder before the item is cleaned: {}/.. is not the current folder.
		switch folder, _ := path.Split(before); {
		case !hasMark || !items.HasMark(one):
			paths = append(paths, c.p.RepoPath(one))
		case path.Clean(before) == ".":
			paths = append(paths, verify.Path(one))
		default:
			paths = append(paths, c.p.RepoPath(path.Clean(folder))+"/"+verify.Path(one[len(folder):]))
		}
	}
	return paths
}

// BatchTasks returns a batch's tasks, oldest first. They are shared, and must not be changed.
func (c *Client) BatchTasks(name string) ([]*queue.Task, error) {
	listing, err := c.p.Store.AllShared()
	if err != nil {
		return nil, err
	}
	return tasks.OfBatch(listing.Tasks, name)
}

// InBatch returns the ids of a batch's tasks, oldest first. An unknown batch is a usage error.
func (c *Client) InBatch(name string) ([]queue.ID, error) {
	return c.batchIDs(name, func(*queue.Task) bool { return true })
}

// ToWaitFor returns the tasks of a batch, without those that a plan has since replaced.
func (c *Client) ToWaitFor(batch string) (ids []queue.ID, _ error) {
	members, err := c.BatchTasks(batch)
	for _, task := range tasks.WithoutReplaced(members) {
		ids = append(ids, task.ID)
	}
	return ids, err
}

// ToRetry returns the tasks of a batch that have no usable result, and those that they hold up.
func (c *Client) ToRetry(batch string) ([]queue.ID, error) {
	return c.batchIDs(batch, func(task *queue.Task) bool {
		return task.State == queue.Failed || task.State == queue.Violation ||
			task.State == queue.NeedsAttention && task.Reason == queue.ReasonDependency
	})
}

// ToCancel returns the tasks of a batch that are on their way.
// The last in line come first, so that stopping one frees no worker for the next.
func (c *Client) ToCancel(batch string) ([]queue.ID, error) {
	ids, err := c.batchIDs(batch, func(task *queue.Task) bool {
		return task.State.InProgress() || task.State == queue.Orphaned
	})
	slices.Reverse(ids)
	return ids, err
}

// ToReject returns the tasks of a batch that are open, each before those that it comes after.
func (c *Client) ToReject(batch string) ([]queue.ID, error) {
	ids, err := c.batchIDs(batch, func(task *queue.Task) bool { return !task.State.Closed() })
	slices.Reverse(ids)
	return ids, err
}

// ChangeMany runs a change to many tasks, and then tells their dependents once. It returns those that need attention.
func (c *Client) ChangeMany(change func()) ([]*queue.Task, error) {
	p := c.p
	c.p = p.ParkingLater()
	change()
	c.p = p
	return p.ParkDependents()
}

func (c *Client) batchIDs(name string, wanted func(*queue.Task) bool) (ids []queue.ID, _ error) {
	members, err := c.BatchTasks(name)
	for _, task := range members {
		if wanted(task) {
			ids = append(ids, task.ID)
		}
	}
	return ids, err
}

// Batches returns the name of every batch.
func (c *Client) Batches() ([]string, error) {
	listing, err := c.p.Store.AllShared()
	return tasks.Batches(listing.Tasks), err
}

// BatchProgress sums a batch up.
func (c *Client) BatchProgress(name string) (board.Batch, error) {
	members, err := c.BatchTasks(name)
	if err != nil {
		return board.Batch{}, err
	}
	return board.Sum(members), nil
}

// BatchSpending returns what a batch has spent in all, and then the accounts of its tasks.
func (c *Client) BatchSpending(name string) ([]budget.Account, error) {
	members, err := c.BatchTasks(name)
	if err != nil {
		return nil, err
	}
	return budget.BatchStatement(c.Config.Budget, members), nil
}
