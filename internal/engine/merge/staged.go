package merge

import (
	"context"
	"errors"
	"slices"

	"glider/internal/data/store"
	"glider/internal/data/trailer"
	"glider/internal/lib/durable"
	"glider/internal/proc/git"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// followStaged marks each staged task merged if the user has committed it, and ready again if they have discarded it.
func (l *Lander) followStaged(ctx context.Context) error {
	listing, err := l.p.Store.List(store.Staged)
	for _, staged := range listing.Tasks {
		task, ownErr := l.p.Store.TryOwn(staged.ID)
		err = errors.Join(err, ownErr)
		if task == nil {
			continue
		}
		if task.State == queue.Staged {
			err = errors.Join(err, l.follow(ctx, task))
		}
		task.Release()
	}
	return err
}

func (l *Lander) follow(ctx context.Context, task *store.Owned) error {
	repo := l.p.Repo
	landing := task.Landing
	changes, err := repo.Changes(ctx, parentOf(landing.Change), landing.Change)
	if err != nil {
		return err
	}
	// A checkout that is gone has moved with the repository, if the branch is still checked out.
	if !durable.Exists(landing.Checkout) {
		if checkout, _ := l.locate(ctx, landing.Branch); checkout != nil {
			landing.Checkout = checkout.Root
			if err := task.Save(); err != nil {
				return err
			}
		}
	}
	// The index is read before the history, so that a commit in between is not taken for a discard.
	branch := landing.Branch
	inIndex := false
	if durable.Exists(landing.Checkout) {
		checkout, err := repo.OpenWorktree(ctx, landing.Checkout)
		if err != nil {
			return err
		}
		staged, err := checkout.Checkout().Staged(ctx, "HEAD")
		if err != nil {
			return err
		}
		inIndex = len(git.Among(changes, git.Paths(staged))) > 0
		if branch, err = checkout.CurrentBranch(ctx); err != nil {
			return err
		}
	}
	for _, candidate := range slices.Compact([]queue.Branch{branch, landing.Branch}) {
		commit, err := l.committedOn(ctx, candidate, task.Task, changes, inIndex)
		if err != nil {
			return err
		}
		if commit != "" {
			landing.Branch = candidate
			landing.Commit = commit
			task.Whole = nil
			defer rejectRivals(l.p, task.Task)
			return task.Apply(lifecycle.Event{Kind: lifecycle.Land})
		}
	}
	if inIndex {
		return nil
	}
	return l.unstage(task)
}

// unstage gives a task that was discarded from the index the state that its whole result has earned.
func (l *Lander) unstage(task *store.Owned) error {
	task.Note("discarded from the index")
	if whole := task.Whole; whole != nil {
		task.Whole = nil
		task.Result = whole.Result
		task.Evidence = whole.Evidence
		event := lifecycle.Event{Kind: lifecycle.Unstage, To: whole.State, Reason: whole.Reason, Detail: whole.Detail}
		if err := task.Apply(event); err != nil {
			return err
		}
		_, err := l.p.ParkDependents()
		return err
	}
	if task.Landing.ChecksSkipped != "" {
		const detail = "it was staged with its checks skipped, and then discarded"
		return task.Apply(lifecycle.Event{
			Kind: lifecycle.Unstage, To: queue.NeedsAttention, Reason: queue.ReasonChecksFailed, Detail: detail,
		})
	}
	return task.Apply(lifecycle.Event{Kind: lifecycle.Unstage, To: queue.Ready})
}

// committedOn returns the commit with which the task reached the branch, or "".
// While some of it is still in the index, a commit of the rest does not count.
func (l *Lander) committedOn(
	ctx context.Context, branch queue.Branch, task *queue.Task, changes []git.Change, inIndex bool,
) (queue.Commit, error) {
	repo := l.p.Repo
	tip, err := repo.Tip(ctx, branch)
	if err != nil {
		return "", err
	}
	if tip == "" || tip == task.Landing.Head {
		return "", nil
	}
	commits, err := repo.Log(ctx, tip, task.Landing.Head)
	if err != nil {
		return "", err
	}
	var partly queue.Commit
	for _, logged := range commits {
		differing, err := repo.Changes(ctx, logged.Commit, task.Landing.Change)
		if err != nil {
			return "", err
		}
		missing := len(git.Among(changes, git.Paths(differing)))
		if missing == 0 {
			return logged.Commit, nil
		}
		if partly != "" {
			continue
		}
		if missing < len(changes) || slices.Contains(trailer.Task.In(logged), string(task.ID)) {
			partly = logged.Commit
		}
	}
	if inIndex {
		return "", nil
	}
	if partly != "" {
		return partly, nil
	}
	// The user may have edited around the change before committing it. Then applying it again changes nothing.
	again, err := repo.Apply(ctx, parentOf(task.Landing.Change), task.Landing.Change, tip)
	if _, conflicts := errors.AsType[*git.ConflictError](err); conflicts {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	remaining, err := repo.Changes(ctx, tip, again)
	if err != nil {
		return "", err
	}
	if len(remaining) > 0 {
		return "", nil
	}
	return tip, nil
}

// parentOf names a commit's parent, for git to resolve.
func parentOf(commit queue.Commit) queue.Commit { return commit + "^" }
