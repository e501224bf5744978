package merge

import (
	"context"
	"slices"

	"glider/internal/data/store"
	"glider/internal/data/trailer"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/proc/git"
	"glider/queue"
)

// Dependencies returns the tasks whose changes this one builds on, looking through those that changed nothing.
func Dependencies(p *project.Project, task *queue.Task) ([]*queue.Task, error) {
	var all []*queue.Task
	seen := map[queue.ID]bool{}
	for pending := slices.Clone(task.After); len(pending) > 0; pending = pending[1:] {
		if seen[pending[0]] {
			continue
		}
		seen[pending[0]] = true
		dependency, err := p.Store.Get(pending[0])
		if err != nil {
			return all, err
		}
		if dependency.State == queue.Done {
			pending = append(pending, dependency.After...)
		} else {
			all = append(all, dependency)
		}
	}
	return all, nil
}

// isBuiltOnOldResult reports whether any task below this one has another result than it was built on.
func isBuiltOnOldResult(p *project.Project, task *queue.Task, seen map[queue.ID]bool) bool {
	for id, result := range task.BuiltOn {
		dependency, err := p.Store.Get(id)
		if err != nil {
			return true
		}
		if dependency.Result != result {
			return true
		}
		if !seen[id] {
			seen[id] = true
			if isBuiltOnOldResult(p, dependency, seen) {
				return true
			}
		}
	}
	return false
}

// mustHaveDependencies fails unless onto has the change of each task that this one comes after.
func (m *merging) mustHaveDependencies(
	ctx context.Context, task *queue.Task, onto queue.Commit, ahead map[queue.ID]bool,
) error {
	dependencies, err := Dependencies(m.p, task)
	if err != nil {
		return err
	}
	var merged []*queue.Task
	for _, dependency := range dependencies {
		isStagedHere := dependency.State == queue.Staged && m.options.Stage && dependency.Landing.Branch == m.branch
		if ahead[dependency.ID] || isStagedHere {
			continue
		}
		if dependency.State != queue.Merged {
			return fault.New(fault.NoResult, "task %s comes after %s, which is not merged yet", task.ID, dependency.ID).
				Next("run `glider merge %s %s`", dependency.ID, task.ID)
		}
		merged = append(merged, dependency)
	}
	missing, err := MissingDependency(ctx, m.p, onto, task, merged)
	if missing == nil {
		return err
	}
	return m.lacks(ctx, task, missing)
}

// MissingDependency returns one of the merged tasks that a task comes after, or one that those come after,
// whose change onto does not have. It returns nil if there is none.
func MissingDependency(
	ctx context.Context, p *project.Project, onto queue.Commit, task *queue.Task, merged []*queue.Task,
) (*queue.Task, error) {
	earlier, err := touchedBehind(ctx, p, onto, task, merged)
	if err != nil {
		return nil, err
	}
	for _, dependency := range slices.Concat(merged, earlier) {
		isThere, err := hasDependency(ctx, p.Repo, onto, task, dependency)
		if err != nil {
			return nil, err
		}
		if !isThere {
			return dependency, nil
		}
	}
	return nil, nil
}

// touchedBehind returns the merged tasks further down the chain whose files differ between the task's start and onto.
// Of the others, onto has all that the task was built on.
func touchedBehind(
	ctx context.Context, p *project.Project, onto queue.Commit, task *queue.Task, merged []*queue.Task,
) (touched []*queue.Task, _ error) {
	if !slices.ContainsFunc(merged, func(dependency *queue.Task) bool { return len(dependency.After) > 0 }) {
		return nil, nil
	}
	since, err := p.Repo.Changes(ctx, task.Start, onto)
	if err != nil {
		return nil, err
	}
	if len(since) == 0 {
		return nil, nil
	}
	seen := map[queue.ID]bool{}
	for pending := slices.Clone(merged); len(pending) > 0; pending = pending[1:] {
		// One that is no longer in the queue has nothing to be looked for.
		earlier, _ := Dependencies(p, pending[0])
		for _, dependency := range earlier {
			if seen[dependency.ID] || dependency.State != queue.Merged {
				continue
			}
			seen[dependency.ID] = true
			pending = append(pending, dependency)
			if len(git.Among(since, dependency.Changed)) > 0 {
				touched = append(touched, dependency)
			}
		}
	}
	return touched, nil
}

// lacks explains why the branch does not have a merged dependency.
func (m *merging) lacks(ctx context.Context, task, dependency *queue.Task) error {
	if dependency.PullRequest.IsMerged() {
		return fault.New(fault.NoResult, "task %s comes after %s, whose pull request is merged but is not on %s here",
			task.ID, dependency.ID, m.branch).Next("run `git pull` on %s first", m.branch)
	}
	landedOn, _, err := m.p.Repo.Follow(ctx, dependency.Landing.Branch, dependency.CreatedAt)
	if err != nil {
		return err
	}
	if landedOn != m.configured {
		return fault.New(fault.NoResult, "task %s comes after %s, which landed on %s and is not on %s",
			task.ID, dependency.ID, landedOn, m.branch).
			Next("%s", advice.Do(advice.Merge, task.ID, advice.Into.As(string(landedOn))))
	}
	return fault.New(fault.NoResult, "task %s comes after %s, whose change has since been taken off %s",
		task.ID, dependency.ID, landedOn).
		Next("put that back with `git cherry-pick %s`, or close this task with %s",
			store.TaskRef(dependency.ID), advice.On(advice.Reject, task.ID))
}

// hasDependency reports whether onto has a merged dependency. Its record cannot say: the user may have rebased,
// squashed, dropped or reverted its commit since. So the files are asked first, and the history where they cannot tell.
func hasDependency(ctx context.Context, repo *git.Repo, onto queue.Commit, task, dependency *queue.Task) (bool, error) {
	if dependency.Landing.Commit == onto {
		return true, nil
	}
	here, err := presenceIn(ctx, repo, onto, dependency)
	if err != nil {
		return false, err
	}
	if here == present {
		return true, nil
	}
	commit, err := landedAs(ctx, repo, onto, dependency)
	if err != nil {
		return false, err
	}
	switch {
	case commit == "" && here == rewritten:
		// A task that started from this very history has not built on anything that it lacks.
		return repo.IsAncestor(ctx, task.Start, onto)
	case commit == "":
		return false, nil
	case here != absent:
		return true, nil
	}
	// A later commit took it out. That is no loss to a task that started without it.
	atStart, err := presenceIn(ctx, repo, task.Start, dependency)
	return atStart == absent, err
}

// presence is what a commit's files show of a task's change.
type presence int

const (
	// present is files that have their part of the change, and none to which it could be made again.
	present presence = iota
	// partial is some of each.
	partial
	// absent is only files to which it could be made again.
	absent
	// rewritten is neither. A file whose lines have changed too much to tell counts for nothing.
	rewritten
)

func presenceIn(ctx context.Context, repo *git.Repo, commit queue.Commit, task *queue.Task) (presence, error) {
	again, conflicts, err := repo.ApplyWithMarkers(ctx, task.Start, task.Result, commit)
	if err != nil {
		return rewritten, err
	}
	changes, err := repo.Changes(ctx, commit, again)
	if err != nil {
		return rewritten, err
	}
	missing := len(git.Besides(changes, conflicts))
	kept := len(task.Changed) - missing - len(conflicts)
	switch {
	case kept > 0 && missing > 0:
		return partial, nil
	case kept > 0:
		return present, nil
	case missing > 0:
		return absent, nil
	}
	return rewritten, nil
}

// landedAs returns the commit in the history of tip with which a merged task landed, or "".
// After an amend or a rebase, that is the latest one with its trailer.
func landedAs(ctx context.Context, repo *git.Repo, tip queue.Commit, task *queue.Task) (queue.Commit, error) {
	// git may have dropped the commit altogether.
	if isThere, _ := repo.IsAncestor(ctx, task.Landing.Commit, tip); isThere {
		return task.Landing.Commit, nil
	}
	commits, err := repo.Log(ctx, tip, task.Start)
	for _, commit := range slices.Backward(commits) {
		if slices.Contains(trailer.Task.In(commit), string(task.ID)) {
			return commit.Commit, nil
		}
	}
	return "", err
}
