package publish

import (
	"context"

	"glider/internal/engine/combine"
	"glider/internal/engine/gate"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// place is the files on which a task takes its next turn.
type place struct {
	start, files queue.Commit
	conflicts    []verify.Path
	// onBranch is true if start is the branch without the task's change, and in mixed also without others' work.
	onBranch bool
	mixed    []verify.Path
}

// without returns head with a task's change taken out. Where others have edited its lines, the file is mixed:
// all that has been done to it counts as the task's own.
func (q *request) without(
	ctx context.Context, task *queue.Task, m member, head queue.Commit,
) (start queue.Commit, mixed []verify.Path, err error) {
	repo := q.p.Repo
	start, mixed, err = repo.ApplyWithMarkers(ctx, m.To, m.From, head)
	if err == nil {
		start, err = q.takeFiles(ctx, start, m.From, mixed)
	}
	if err != nil {
		return "", nil, err
	}
	// Someone may have moved its file to where the task cannot go.
	judgement, err := gate.Judge(ctx, repo, q.p.Config.ScopeOf(task.Request), start, head)
	if err != nil {
		return "", nil, err
	}
	var outside []verify.Path
	for _, violation := range judgement.Violations {
		outside = append(outside, violation.Path)
	}
	start, err = q.takeFiles(ctx, start, head, outside)
	return start, mixed, err
}

// lacks reports whether a commit is known to have nothing of a member's change.
func (q *request) lacks(ctx context.Context, commit queue.Commit, m member) bool {
	reverted, err := q.p.Repo.Apply(ctx, m.To, m.From, commit)
	if err != nil {
		return false
	}
	changes, err := q.p.Repo.Changes(ctx, commit, reverted)
	return err == nil && len(changes) == 0
}

// takeFiles gives a commit those paths as another has them.
func (q *request) takeFiles(ctx context.Context, into, from queue.Commit, paths []verify.Path) (queue.Commit, error) {
	if len(paths) == 0 {
		return into, nil
	}
	changes, err := q.p.Repo.Changes(ctx, into, from)
	if err != nil {
		return "", err
	}
	return q.p.Repo.Edit(ctx, into, git.Among(changes, paths), "The branch without a task's change")
}

// placeOnBranch gives the delegate what the reviewers and CI have seen, with what it has written since, up to revised.
func (q *request) placeOnBranch(ctx context.Context, task *queue.Task, revised queue.Commit) (place, error) {
	m := *q.member(task.ID)
	start, mixed, err := q.without(ctx, task, m, q.Head)
	if err != nil {
		return place{start: start, files: q.Head, onBranch: true, mixed: mixed}, err
	}
	if revised == m.To {
		return place{start: start, files: q.Head, onBranch: true, mixed: mixed}, nil
	}
	combined, conflicts, err := combine.WithMarkers(ctx, q.p, combine.Change{Task: task, From: m.To, To: revised}, q.Head)
	return place{start, combined.Commit, conflicts, true, mixed}, err
}

// placeOn moves the task's whole change to a new start.
func (q *request) placeOn(ctx context.Context, task *queue.Task, start queue.Commit) (place, error) {
	change := combine.Change{Task: task, From: task.Start, To: task.Result}
	combined, conflicts, err := combine.WithMarkers(ctx, q.p, change, start)
	return place{start: start, files: combined.Commit, conflicts: conflicts}, err
}
