package ops

import (
	"context"
	"path"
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

// ItemPatterns is RepoPatterns for a batch.
// An item is from the root already, so a path that starts with one stays as it is.
func (c *Client) ItemPatterns(typed ...string) (paths []verify.Pattern) {
	for _, one := range typed {
		before, _, hasMark := strings.Cut(one, items.Mark)
		// Only the folder before the item is cleaned: {}/.. is not the current folder.
		switch folder, _ := path.Split(before); {
		case !hasMark || !items.HasMark(one):
			paths = append(paths, c.repoPattern(one))
		case path.Clean(before) == ".":
			paths = append(paths, verify.Pattern(one))
		default:
			paths = append(paths, c.repoPattern(path.Clean(folder))+"/"+verify.Pattern(one[len(folder):]))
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
