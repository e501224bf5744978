package cleanup

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"glider/internal/data/store"
	"glider/internal/lib/durable"
	"glider/queue"
)

// forgotten removes what was kept for tasks whose files and refs the user has deleted.
func (c *cleaner) forgotten(ctx context.Context) error {
	// They are listed before the refs are read, so that a task which ends meanwhile has its file or its record.
	folders, err := c.p.Store.KeptWithoutFile()
	if err != nil || len(folders) == 0 {
		return err
	}
	refs, err := c.p.Repo.Refs(ctx, store.RefPrefix)
	if err != nil {
		return err
	}
	for ref := range refs {
		delete(folders, store.TaskOf(ref))
	}
	for _, ofTask := range folders {
		for _, folder := range ofTask {
			err = errors.Join(err, c.remove(folder, "files of a deleted task", func() error { return os.RemoveAll(folder) }))
		}
	}
	return err
}

// landedContent leaves to git-lfs the content that a branch's history holds.
func (c *cleaner) landedContent(ctx context.Context) error {
	ids, err := c.p.Store.TasksWithLarge()
	for _, id := range ids {
		task, getErr := c.p.Store.Get(id)
		if getErr == nil && c.isOnItsBranch(ctx, task) {
			err = errors.Join(err, c.freeLanded(ctx, task))
		}
	}
	return err
}

func (c *cleaner) isOnItsBranch(ctx context.Context, task *queue.Task) bool {
	hasLanded := task.State == queue.Merged || task.State == queue.Undone
	if !hasLanded || task.Landing == nil {
		return false
	}
	// Where git cannot tell, the content stays.
	tip, _ := c.p.Repo.Tip(ctx, task.Landing.Branch)
	isThere, _ := c.p.Repo.IsAncestor(ctx, task.Landing.Commit, tip)
	return isThere
}

func (c *cleaner) freeLanded(ctx context.Context, task *queue.Task) error {
	landed, err := c.p.Repo.LargeChangedBy(ctx, task.Landing.Commit)
	for _, large := range landed {
		file := filepath.Join(c.p.Store.LargeFolder(task.ID), string(large))
		if durable.Exists(file) {
			err = errors.Join(err, c.remove(file, "spare of Git LFS content that has landed", func() error {
				return c.p.Store.FreeLarge(task.ID, large)
			}))
		}
	}
	return err
}
