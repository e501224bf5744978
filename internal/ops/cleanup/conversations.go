package cleanup

import (
	"errors"
	"os"
	"path/filepath"

	"glider/internal/data/store"
	"glider/internal/lib/durable"
	"glider/internal/proc/worktree"
	"glider/queue"
)

// conversations removes the state that CLIs keep for tasks which will not resume here.
func (c *cleaner) conversations() (err error) {
	for _, pool := range c.pool.Dirs() {
		folder := worktree.ConversationsIn(pool)
		entries, _ := os.ReadDir(folder) // there is none before the first task
		for _, entry := range entries {
			if !c.mayResume(queue.ID(entry.Name()), pool) {
				path := filepath.Join(folder, entry.Name())
				err = errors.Join(err, c.remove(path, "a task's conversation", func() error { return durable.RemoveAll(path) }))
			}
		}
		if !c.DryRun && pool != c.pool.Dir {
			_ = os.Remove(folder) // one that still holds anything stays
		}
	}
	return err
}

// mayResume is false in an earlier pool, whose worktrees are about to go. It is false for a cluster's task too,
// since a worker is not told when that is closed.
func (c *cleaner) mayResume(id queue.ID, pool string) bool {
	task, err := c.p.Store.Get(id)
	if err != nil {
		return !errors.Is(err, store.ErrNoTask)
	}
	if c.p.Store.IsOwned(id) || task.State.InProgress() || task.State == queue.Orphaned {
		return true
	}
	return !task.State.Closed() && task.Lease == "" && pool == c.pool.Dir
}
