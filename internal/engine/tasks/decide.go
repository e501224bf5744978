package tasks

import (
	"context"
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/continuity"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/proc/adapter"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// Changed is a task after an operation, and the tasks that now need attention because of it.
type Changed struct {
	Task   *queue.Task
	Parked []*queue.Task
	// Notices is what else the user should hear of.
	Notices []string
}

// Change takes a task, lets change save it, and then tells the continuity record and the task's dependents.
func Change(p *project.Project, id queue.ID, change func(*store.Owned) error) (Changed, error) {
	task, err := changeOwned(p, id, change)
	if err != nil {
		return Changed{}, err
	}
	parked, err := p.ParkBehind(id)
	// Its own result may be built on one that has changed since. It is then held up, or in line to be restacked.
	if err == nil && len(task.After) > 0 && !task.State.InProgress() {
		if now, getErr := p.Store.Get(id); getErr == nil {
			task = now
		}
	}
	return Changed{Task: task, Parked: parked}, err
}

func changeOwned(p *project.Project, id queue.ID, change func(*store.Owned) error) (*queue.Task, error) {
	if err := project.MustBePrimary(); err != nil {
		return nil, err
	}
	owned, err := p.Store.Own(id)
	if err != nil {
		return nil, err
	}
	defer owned.Release()
	return owned.Task, changeHeld(p, owned, change)
}

// changeHeld is Change for a caller that holds several tasks, and tells their dependents once it has let them go.
func changeHeld(p *project.Project, task *store.Owned, change func(*store.Owned) error) error {
	wasClosed := task.State.Closed()
	if err := change(task); err != nil {
		return err
	}
	switch {
	case task.State.Closed():
		continuity.Amend(p, task.Task)
	case wasClosed:
		_ = continuity.RecordTask(p, task.Task) // the record is a convenience
	}
	return nil
}

// mustBeIdle fails for a task that is closed, or whose work is out of Glider's hands.
func mustBeIdle(task *queue.Task) error {
	switch {
	case task.State == queue.Merged:
		return fault.New(fault.Usage, "task %s is already merged", task.ID).
			Next("take it back with %s", advice.On(advice.Undo, task.ID))
	case task.State.Closed():
		return project.RefuseClosed(task)
	case task.State == queue.Staged:
		return fault.New(fault.Usage, "task %s is staged", task.ID).
			Next("commit it, or discard it with `git restore --staged --worktree` on its files")
	case task.State == queue.Orphaned:
		return fault.New(fault.NoResult, "task %s is orphaned, and its delegate may still be running", task.ID).
			Next("collect it first with `glider queue reap %s`", task.ID)
	}
	return nil
}

// Retry queues a fresh attempt, for another target if one is given. The last one stays under its ref.
// A task that is still queued only takes that target, and ends any pause that holds it.
func Retry(ctx context.Context, p *project.Project, id queue.ID, target queue.Branch) (Changed, error) {
	return retry(ctx, p, id, target, false)
}

// RetryOrResume is Retry for a task that nobody has named. One that was only held up keeps its result and its replies.
func RetryOrResume(ctx context.Context, p *project.Project, id queue.ID, target queue.Branch) (Changed, error) {
	return retry(ctx, p, id, target, true)
}

func retry(ctx context.Context, p *project.Project, id queue.ID, target queue.Branch, resumes bool) (Changed, error) {
	if err := project.MayDelegate(); err != nil {
		return Changed{}, err
	}
	return Change(p, id, func(task *store.Owned) error {
		if err := mayRunAgain(p, task.Task); err != nil {
			return err
		}
		// Whoever retries such a task has fixed the account, or has another.
		pauses := p.Pauses(nil)
		isPaused := task.State == queue.Queued && !resumes && pauses.Of(task.Task) != nil
		if isPaused || adapter.StopsAccount(task.Reason) {
			err := p.Store.Unpause(func(pause store.Pause) bool { return pause.Task == id || pauses.Covers(pause, task.Task) })
			if err != nil {
				return err
			}
		}
		// Whoever retries a whole chain finds its later tasks back in line already.
		switch wasResumed := project.WasResumed(task.Task); {
		case wasResumed && resumes:
		case wasResumed:
			task.FollowUp = nil
			task.Resumed = false
			task.Note("retried")
		case isPaused:
			task.Note("its pause was ended")
		case task.State == queue.Queued && target == "":
			return fault.New(fault.Usage, "task %s is already queued", id).Next("run it with `glider work --drain`")
		}
		if err := retarget(ctx, p, task, target); err != nil {
			return err
		}
		if task.State == queue.Queued {
			return task.Save()
		}
		if resumes && task.Reason == queue.ReasonDependency {
			return project.Resume(task)
		}
		// Starting from the same old base would only meet the same conflict.
		if task.Reason == queue.ReasonConflict && task.Target != "" {
			task.Base = ""
		}
		task.Note("retried from %s", task.State)
		task.Repairs = 0
		if err := task.Archive(); err != nil {
			return err
		}
		// An attempt that never began is used again.
		task.Resumed = false
		return task.Requeue(nil)
	})
}

func retarget(ctx context.Context, p *project.Project, task *store.Owned, target queue.Branch) error {
	if target == "" {
		return nil
	}
	tip, err := p.Repo.Tip(ctx, target)
	if err != nil {
		return err
	}
	if tip == "" {
		return fault.New(fault.Usage, "there is no branch %q", target).Next("name one that `git branch` lists")
	}
	task.Target = target
	task.Note("its target is now %s", target)
	return nil
}

// Failed returns the failed tasks, and after each the tasks that are held up only by it.
func Failed(p *project.Project) ([]queue.ID, error) {
	listing, err := p.Store.All()
	var ids []queue.ID
	// A task is younger than those that it comes after, so one pass in order of age follows a chain.
	for _, task := range listing.Tasks {
		heldUp := task.Reason == queue.ReasonDependency &&
			slices.ContainsFunc(task.After, func(id queue.ID) bool { return slices.Contains(ids, id) })
		if task.State == queue.Failed || heldUp {
			ids = append(ids, task.ID)
		}
	}
	return ids, err
}

// Reject closes a task without landing it. Its snapshots stay under their refs.
func Reject(p *project.Project, id queue.ID, reason string) (Changed, error) {
	return Change(p, id, func(task *store.Owned) error {
		if task.State == queue.Rejected {
			return nil
		}
		if err := mustBeIdle(task.Task); err != nil {
			return err
		}
		task.Note("rejected from %s", task.State)
		return task.Apply(lifecycle.Event{Kind: lifecycle.Reject, Detail: reason})
	})
}
