package tasks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/engine/review"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/rules/holds"
	"glider/queue"
)

// Restore gives the task the result of an earlier attempt, as a new attempt, and puts that through the gate.
// No delegate runs, and no attempt is lost. An error leaves the task as it was.
func Restore(ctx context.Context, p *project.Project, id queue.ID, number int) (Changed, error) {
	changed, err := Change(p, id, func(task *store.Owned) error {
		if err := mustBeIdle(task.Task); err != nil {
			return err
		}
		if task.State == queue.Queued {
			return fault.New(fault.NoResult, "task %s is queued for attempt %d", id, task.Number).
				Next("let that end, which %s waits for, and then go back", advice.On(advice.Wait, id))
		}
		home, err := p.For(ctx, task.Task)
		if err != nil {
			return err
		}
		then, err := review.Attempt(ctx, home, task.Task, number)
		if err != nil {
			return err
		}
		if number == task.Number {
			return fault.New(fault.Usage, "attempt %d is the latest of task %s", number, id).
				Next("name an earlier one, which %s lists", advice.On(advice.Review, id))
		}
		return restore(ctx, home, task, then)
	})
	if err != nil || !project.IsHeldUp(changed.Task) {
		return changed, err
	}
	// The result was built on one that has changed since. Now that the task is free, it can go in line to be restacked.
	if _, err := p.ParkDependents(); err != nil {
		return changed, err
	}
	if changed.Task, err = p.Store.Get(id); err != nil {
		return changed, err
	}
	changed.Parked, err = p.HeldUpBy(id)
	return changed, err
}

func restore(ctx context.Context, p *project.Project, task *store.Owned, then *queue.Task) error {
	if task.Result != "" {
		// One that git has lost is a reason to go back, and no obstacle.
		if result, _ := p.Repo.Resolve(ctx, string(task.Result)); result != "" {
			if err := p.Store.KeepCommit(task.ID, result); err != nil {
				return err
			}
		}
	}
	if err := task.Archive(); err != nil {
		return err
	}
	task.Attempt = restored(then, task.Number)
	// A plan may since have put the task behind others. No result of theirs is its start, so it is restacked.
	for _, id := range task.After {
		if !slices.Contains(then.After, id) {
			task.BuiltOn[id] = then.Start
		}
	}
	// After a fallback, the work is another CLI's, and the commit names that one.
	task.Adapter, task.Model, task.Interactive = then.Adapter, then.Model, then.Interactive
	task.Note("went back to the result of attempt %d", then.Number)
	if err := gate.Rejudge(ctx, p, task.Task); err != nil {
		return err
	}
	if task.State == queue.Ready && holds.RuleOf(then).Unfinished {
		task.Warnings = append(task.Warnings,
			fmt.Sprintf("attempt %d had stopped (%s), so its work may be unfinished", then.Number, then.Reason))
	}
	task.FinishedAt = time.Now().UTC()
	if err := p.Store.KeepSnapshot(task.ID, task.Number, task.Result); err != nil {
		return err
	}
	return task.Save()
}

// restored takes over the work and what is known against it, and none of the evidence for it.
// It has no session, since the delegate's own memory is of the later turns.
func restored(then *queue.Task, number int) queue.Attempt {
	next := queue.Attempt{
		Number: number, RestoredFrom: then.Number, StartedAt: time.Now().UTC(),
		Start: then.Start, Result: then.Result, StackedOn: then.StackedOn, BuiltOn: map[queue.ID]queue.Commit{},
		Answer: then.Answer, Warnings: then.Warnings,
		Evidence: queue.Evidence{Violations: then.Violations, ViolationCauses: then.ViolationCauses},
	}
	maps.Copy(next.BuiltOn, then.BuiltOn)
	if then.FollowUp != nil && len(then.FollowUp.Conflicts) > 0 {
		next.FollowUp = &queue.FollowUp{Start: then.Start, Result: then.Result, Conflicts: then.FollowUp.Conflicts}
	}
	return next
}

// restoredNote keeps a delegate from taking the replies that led to the later attempts for work still to do.
func restoredNote(task *queue.Task) string {
	if task.RestoredFrom == 0 {
		return ""
	}
	return fmt.Sprintf("The reviewer went back to your result of attempt %d. What you changed after it is gone "+
		"on purpose: do not redo it for an earlier message, unless the last one asks for it.", task.RestoredFrom)
}
