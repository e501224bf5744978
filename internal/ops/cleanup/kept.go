package cleanup

import (
	"context"
	"errors"
	"os"
	"slices"

	"glider/internal/data/store"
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

// landedContent leaves to git-lfs what tasks that have landed keep, as far as their branch's history holds it.
// That can be the content of another task, on which one was built or with which it was merged.
func (c *cleaner) landedContent(ctx context.Context) error {
	ids, err := c.p.Store.TasksWithLarge()
	byBranch := map[queue.Branch][]*queue.Task{}
	for _, id := range ids {
		if task, err := c.p.Store.Get(id); err == nil && hasLanded(task) {
			byBranch[task.Landing.Branch] = append(byBranch[task.Landing.Branch], task)
		}
	}
	for branch, landed := range byBranch {
		err = errors.Join(err, c.freeLanded(ctx, branch, landed))
	}
	return err
}

func hasLanded(task *queue.Task) bool {
	return task.Landing != nil && (task.State == queue.Merged || task.State == queue.Undone)
}

func (c *cleaner) freeLanded(ctx context.Context, branch queue.Branch, landed []*queue.Task) error {
	tip, err := c.p.Repo.Tip(ctx, branch)
	if tip == "" {
		return err
	}
	oldest := slices.MinFunc(landed, func(a, b *queue.Task) int { return a.CreatedAt.Compare(b.CreatedAt) })
	inHistory, err := c.p.Repo.LargeSince(ctx, tip, oldest.CreatedAt)
	if err != nil {
		return err
	}
	slices.Sort(inHistory)
	for _, task := range landed {
		for _, large := range c.p.Store.LargeOf(task.ID) {
			if _, isThere := slices.BinarySearch(inHistory, large); !isThere {
				continue
			}
			file := c.p.Store.LargeSpare(task.ID, large)
			err = errors.Join(err, c.remove(file, "spare of Git LFS content that has landed", func() error {
				return c.p.Store.FreeLarge(task.ID, large)
			}))
		}
	}
	return err
}
