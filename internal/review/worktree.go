package review

import (
	"fmt"

	"glider/internal/fault"
	"glider/internal/project"
	"glider/internal/store"
	"glider/queue"
)

// MustHaveResult fails for a task that has nothing to show.
func MustHaveResult(task *queue.Task) error {
	if task.Result == "" {
		return fault.New(fault.NoResult, "task %s has no result: its state is %s", task.ID, task.State).Next("run `glider queue why %s`", task.ID)
	}
	return nil
}

// Worktree returns the path of a worktree that holds the task's result, and anything that the reviewer should know.
func Worktree(p *project.Project, id queue.ID) (root, notice string, err error) {
	task, err := p.Store.Own(id)
	if err != nil {
		return "", "", err
	}
	defer task.Release()
	if err := MustHaveResult(task.Task); err != nil {
		return "", "", err
	}
	if p, err = p.For(task.Task); err != nil {
		return "", "", err
	}
	review, err := p.Pool().Review(id)
	if err != nil {
		return "", "", err
	} else if review == nil {
		if review, err = p.Pool().AddReview(id, task.Result); err != nil {
			return "", "", err
		}
	}
	if outdated, err := p.Repo.Changes(review.Holds, task.Result); err != nil || len(outdated) == 0 {
		return review.Root, "", err
	}
	edits, err := review.Edits()
	if err != nil {
		return "", "", err
	} else if edits != "" {
		if err := p.Store.KeepCommit(id, edits); err != nil {
			return "", "", err
		}
		notice = fmt.Sprintf("the result has changed since you edited this worktree; bring your edits back with `git cherry-pick -n %s`", store.KeptRef(id, edits))
	}
	return review.Root, notice, review.Show(task.Result)
}
