package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"glider/internal/data/store"
	"glider/internal/data/trailer"
	"glider/internal/engine/gate"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/holds"
	"glider/queue"
	"glider/verify"
)

// incoming judges what a merge, a squash or a cherry-pick brings in, and then the changes themselves.
func (g *Guard) incoming(ctx context.Context, merged []queue.Commit, changes []git.Change) ([]Refusal, error) {
	var commits []git.Logged
	for _, tip := range merged {
		brought, err := g.repo.Log(ctx, tip, "HEAD")
		if err != nil {
			return nil, err
		}
		commits = append(commits, brought...)
	}
	uncommitted, err := g.appliedWithoutCommit(ctx, changes)
	if err != nil {
		return nil, err
	}
	commits = append(commits, uncommitted...)
	wayBack := "run `git reset --merge`"
	picked, err := g.repo.PickedCommit(ctx)
	if err != nil {
		return nil, err
	}
	if picked != "" {
		wayBack = "run `git cherry-pick --abort`"
		described, err := g.repo.Describe(ctx, picked)
		if err != nil {
			return nil, err
		}
		commits = append(commits, described)
	}
	refusals, err := g.unproven(ctx, commits, wayBack)
	if err != nil {
		return refusals, err
	}
	if len(refusals) > 0 {
		return refusals, nil
	}
	if refusals, err = g.copies(changes); err != nil || len(refusals) > 0 {
		return refusals, err
	}
	return g.mergedByGit(ctx, commits, changes, wayBack)
}

// appliedWithoutCommit returns the tasks' commits that `merge --squash` or `cherry-pick
// --no-commit` has put in the index.
// The messages that tell of them stay behind if the user throws the change away.
func (g *Guard) appliedWithoutCommit(ctx context.Context, changes []git.Change) ([]git.Logged, error) {
	named := g.repo.SquashedCommits()
	picked, err := g.pickedWithoutCommit(ctx)
	if err != nil {
		return nil, err
	}
	if picked != "" {
		named = append(named, picked)
	}
	commits, err := g.repo.LogOnly(ctx, named)
	if err != nil {
		return nil, err
	}
	var applied []git.Logged
	for _, commit := range commits {
		if len(trailer.Task.In(commit)) == 0 || len(commit.Parents) == 0 {
			continue
		}
		own, err := g.repo.Changes(ctx, commit.Parents[0], commit.Commit)
		if err != nil {
			return nil, err
		}
		held, err := g.hasChangeOf(ctx, commit.Commit, own, changes)
		if err != nil {
			return nil, err
		}
		if held {
			applied = append(applied, commit)
		}
	}
	return applied, nil
}

// pickedWithoutCommit finds the snapshot that `cherry-pick --no-commit` applied, of which git keeps only the message.
func (g *Guard) pickedWithoutCommit(ctx context.Context) (queue.Commit, error) {
	var id string
	var attempt int
	if _, err := fmt.Sscanf(strings.Replace(g.repo.PreparedMessage(), ",", " ", 1),
		trailer.SnapshotSubject+"%s attempt %d", &id, &attempt); err != nil {
		return "", nil //nolint:nilerr // any other message is not a snapshot's
	}
	subject, _, _ := strings.Cut(g.repo.PreparedMessage(), "\n")
	for _, ref := range []git.Ref{store.TaskRef(queue.ID(id)), store.AttemptRef(queue.ID(id), attempt)} {
		commit, err := g.repo.Resolve(ctx, string(ref))
		if err != nil {
			return "", err
		}
		if commit == "" {
			return "", nil
		}
		described, err := g.repo.Describe(ctx, commit)
		if err != nil {
			return commit, err
		}
		if described.Subject() == subject {
			return commit, nil
		}
	}
	return "", nil
}

// unproven refuses the commits that hold a task's work which has not passed the gate.
func (g *Guard) unproven(ctx context.Context, commits []git.Logged, wayBack string) ([]Refusal, error) {
	var refusals []Refusal
	for _, commit := range commits {
		for _, id := range trailer.Task.In(commit) {
			if slices.ContainsFunc(refusals, func(refusal Refusal) bool { return string(refusal.Task) == id }) {
				continue
			}
			cause, paths, err := g.whyUnproven(ctx, commit, queue.ID(id))
			if err != nil {
				return nil, err
			}
			if cause != "" {
				refusals = append(refusals, Refusal{
					Task: queue.ID(id), Paths: paths,
					Text: fmt.Sprintf("commit %.12s brings in task %s, which did not pass the gate (%s): %s",
						commit.Commit, text.Inline(id), cause, text.List(paths)),
					Next: fmt.Sprintf("%s, then see `glider queue why %s`; `glider merge` lands a task once it passes",
						wayBack, text.Inline(id)),
				})
			}
		}
	}
	return refusals, nil
}

func (g *Guard) whyUnproven(
	ctx context.Context, commit git.Logged, id queue.ID,
) (cause string, paths []verify.Path, err error) {
	isSnapshot := strings.HasPrefix(commit.Subject(), trailer.SnapshotSubject)
	task, scope, err := g.taskAndScope(id)
	unknown := errors.Is(err, store.ErrNoTask)
	if err != nil && !unknown {
		return "", nil, err
	}
	mayHaveLeft := unknown || task.Landing != nil || task.Proven || task.PullRequest != nil
	if !isSnapshot && mayHaveLeft {
		return "", nil, nil // it was landed or pushed by Glider, here or in another clone
	}
	if unknown {
		// A remote's branch has it, so the clone that knows the task has had its say.
		unpublished, err := g.repo.Unpublished(ctx, commit.Commit, "")
		if err != nil {
			return "", nil, err
		}
		if len(unpublished) == 0 {
			return "", nil, nil
		}
	}
	before, err := g.repo.Before(ctx, commit)
	if err != nil {
		return "", nil, err
	}
	judgement, err := gate.Judge(ctx, g.repo, scope, before, commit.Commit)
	if err != nil {
		return "", nil, err
	}
	paths = git.Paths(judgement.Changes)
	switch {
	case len(paths) == 0:
		return "", nil, nil
	case unknown:
		return "this queue has no record of it", paths, nil
	case len(judgement.Violations) > 0:
		return "out of scope", judgement.Paths(), nil
	case !task.Proven && task.State == queue.Ready:
		return "its checks ran only on " + text.Inline(task.Machine), paths, nil
	case !stillPasses(task):
		return strings.TrimSpace(fmt.Sprint(task.State, " ", task.Reason)), paths, nil
	}
	// Unlike a copy that was picked, the snapshot itself stands on the work of the tasks that it comes after.
	if before == task.Start {
		if base := g.unprovenBase(task, map[queue.ID]bool{}); base != nil {
			return fmt.Sprintf("it holds a result of %s that does not pass", base.ID), slices.Concat(base.Changed, paths), nil
		}
	}
	result, err := g.repo.Describe(ctx, task.Result)
	if err != nil {
		return "", nil, err
	}
	if result.Subject() != commit.Subject() {
		return "a later snapshot of it passed, not this one", paths, nil
	}
	return "", nil, nil
}

// stillPasses is false for a task that passed the gate, and was then refused at its merge.
func stillPasses(task *queue.Task) bool {
	return task.Proven && len(holds.Of(task.Evidence, holds.GrantsOf(task))) == 0
}

// unprovenBase returns a task whose unmerged work is in this one's start and no longer passes the gate, or nil.
func (g *Guard) unprovenBase(task *queue.Task, seen map[queue.ID]bool) *queue.Task {
	for _, id := range task.After {
		base, err := g.store.Get(id)
		if err != nil {
			continue
		}
		if seen[id] || base.State == queue.Merged {
			continue
		}
		seen[id] = true
		if base.State != queue.Done {
			if !stillPasses(base) || base.Result != task.BuiltOn[id] {
				return base
			}
		}
		if earlier := g.unprovenBase(base, seen); earlier != nil {
			return earlier
		}
	}
	return nil
}

// inReview refuses a commit in a review worktree that leaves a path outside the scope unlike the task's start.
// So putting such a path back is allowed.
func (g *Guard) inReview(ctx context.Context, id queue.ID, changes []git.Change) ([]Refusal, error) {
	task, scope, err := g.taskAndScope(id)
	if err != nil {
		return nil, err
	}
	if task.Start == "" {
		return nil, nil
	}
	index, err := g.checkout.CommitIndex(ctx, task.Start)
	if err != nil {
		return nil, err
	}
	if err := g.store.KeepLargeOf(id, index); err != nil {
		return nil, err
	}
	judgement, err := gate.Judge(ctx, g.repo, scope, task.Start, index)
	judgement = judgement.Among(git.Paths(changes))
	if err != nil {
		return nil, err
	}
	if len(judgement.Violations) == 0 {
		return nil, nil
	}
	return []Refusal{{
		Task: id, Paths: judgement.Paths(),
		Text: fmt.Sprintf("this is the review worktree of task %s, and the commit has %s", id, judgement.Summary()),
		Next: fmt.Sprintf("unstage that with `git restore --staged PATH`, or widen the scope with `glider queue allow %s "+
			"--path PATH`", id),
	}}, nil
}
