package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"glider/internal/data/store"
	"glider/internal/data/trailer"
	"glider/internal/proc/git"
	"glider/queue"
)

// mergedByGit puts through the gate what git has made of the tasks' results among the commits.
// Each has passed on its own start, which says nothing of it on this branch.
func (g *Guard) mergedByGit(
	ctx context.Context, commits []git.Logged, changes []git.Change, wayBack string,
) (refusals []Refusal, _ error) {
	for _, commit := range commits {
		merged, err := g.shareOf(ctx, commit, changes)
		if err != nil {
			return nil, err
		}
		if merged == nil {
			continue
		}
		refusal, err := g.regate(ctx, *merged)
		if err != nil {
			return nil, err
		}
		if refusal == nil {
			continue
		}
		id := refusal.Task
		refusal.Text = fmt.Sprintf("task %s does not pass the gate as git has merged it: %s", id, refusal.Text)
		refusal.Next = fmt.Sprintf("fix and stage its files; or %s, and run it again with `glider queue retry %s`",
			wayBack, id)
		refusals = append(refusals, *refusal)
	}
	return refusals, nil
}

// shareOf returns what a commit that comes in has among the changes. It is nil if that is nothing of a task's.
func (g *Guard) shareOf(ctx context.Context, commit git.Logged, changes []git.Change) (*share, error) {
	task, err := g.unpublishedTaskOf(ctx, commit)
	if task == nil {
		return nil, err
	}
	before, err := g.repo.Before(ctx, commit)
	if err != nil {
		return nil, err
	}
	own, err := g.repo.Changes(ctx, before, commit.Commit)
	if err != nil {
		return nil, err
	}
	head, _, err := g.nextCommit(ctx)
	if err != nil {
		return nil, err
	}
	// git follows renames when it merges, so an edit can come out at a path that the delegate never touched.
	applied, _, err := g.repo.ApplyWithMarkers(ctx, before, commit.Commit, head)
	if err != nil {
		return nil, err
	}
	moved, err := g.repo.Changes(ctx, head, applied)
	if err != nil {
		return nil, err
	}
	staged := git.Among(changes, git.Paths(slices.Concat(own, moved)))
	if len(staged) == 0 {
		return nil, nil
	}
	return &share{task: task, paths: git.Paths(staged), isEdited: !slices.Equal(own, staged)}, nil
}

// unpublishedTaskOf returns the task of this queue whose snapshot the commit is, or nil.
// One that a remote's branch has is history like any other.
func (g *Guard) unpublishedTaskOf(ctx context.Context, commit git.Logged) (*queue.Task, error) {
	ids := trailer.Task.In(commit)
	if len(ids) == 0 || !strings.HasPrefix(commit.Subject(), trailer.SnapshotSubject) {
		return nil, nil
	}
	unpublished, err := g.repo.Unpublished(ctx, commit.Commit, "")
	if len(unpublished) == 0 {
		return nil, err
	}
	task, err := g.store.Get(queue.ID(ids[0]))
	if errors.Is(err, store.ErrNoTask) {
		return nil, nil
	}
	return task, err
}
