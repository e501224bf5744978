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
	"glider/internal/lib/text"
	"glider/internal/rules/holds"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// Restore gives the task the result of an attempt, as a new attempt, and puts that through the gate.
// It reopens a cancelled or rejected task, for which 0 stands for defaultAttempt.
// No delegate runs, and no attempt is lost. An error leaves the task as it was.
func Restore(ctx context.Context, p *project.Project, id queue.ID, number int) (Changed, error) {
	return Change(p, id, func(task *store.Owned) error {
		if err := mustBeRestorable(p, task.Task); err != nil {
			return err
		}
		home, err := p.For(ctx, task.Task)
		if err != nil {
			return err
		}
		then, err := attemptToRestore(ctx, home, task.Task, number)
		if err != nil {
			return err
		}
		return restore(ctx, home, task, &then)
	})
}

func mustBeRestorable(p *project.Project, task *queue.Task) error {
	switch {
	case lifecycle.MayRestore(task):
		return mustHaveNoReplacement(p, task)
	case task.State == queue.Cancelled, task.State == queue.Rejected:
		return fault.New(fault.NoResult, "task %s was %s before it had a result", task.ID, task.State).
			Next("queue a new task with %s", advice.Queue)
	case task.State == queue.Queued:
		return fault.New(fault.NoResult, "task %s is queued for attempt %d", task.ID, task.Number).
			Next("let that end, which %s waits for, or stop it with %s; then go back",
				advice.On(advice.Wait, task.ID), advice.On(advice.Cancel, task.ID))
	}
	return mustBeIdle(task)
}

// mustHaveNoReplacement fails if another task does this one's work: the winner of its best-of run,
// or another version of it in its plan.
func mustHaveNoReplacement(p *project.Project, task *queue.Task) error {
	if winner := p.Winner(task); winner != "" {
		return fault.New(fault.Refused, "task %s is one of a best-of run, of which %s is merged", task.ID, winner).
			Next("take that back first with %s", advice.On(advice.Undo, winner))
	}
	if task.Name == "" {
		return nil
	}
	queued, err := versionsOf(p, task.Batch)
	if err != nil {
		return err
	}
	for _, other := range queued[task.Name] {
		// One that landed before this one was queued is what this one builds on.
		isBase := other.State == queue.Merged && other.FinishedAt.Before(task.CreatedAt)
		if isSameRun(task, other) || isDropped(other) || isBase {
			continue
		}
		refusal := fault.New(fault.Refused, "the plan %s has task %s in the place of %s, and that is %s",
			task.Batch, other.ID, task.ID, other.State)
		if other.State == queue.Merged {
			return refusal.Next("take that back first with %s", advice.On(advice.Undo, other.ID))
		}
		return refusal.Next("close that first with %s", advice.On(advice.Reject, other.ID))
	}
	return nil
}

// attemptToRestore returns a copy of the task as it was in that attempt.
func attemptToRestore(ctx context.Context, p *project.Project, task *queue.Task, number int) (queue.Task, error) {
	isClosed := task.State.Closed()
	if number == 0 && !isClosed {
		return queue.Task{}, fault.New(fault.Usage, "the attempt to go back to is missing").
			Next("add %s; %s lists the attempts", advice.Attempt.As("N"), advice.On(advice.Review, task.ID))
	}
	if number == 0 {
		number = defaultAttempt(p, task)
	}
	then, err := review.Attempt(ctx, p, task, number)
	if err != nil {
		return queue.Task{}, err
	}
	if number == task.Number && !isClosed {
		return queue.Task{}, fault.New(fault.Usage, "attempt %d is the latest of task %s", number, task.ID).
			Next("name an earlier one, which %s lists", advice.On(advice.Review, task.ID))
	}
	return *then, nil
}

// defaultAttempt returns the latest attempt that has a result, or else the task's own number.
// If that one was cancelled halfway, the last that passed the gate comes before it.
func defaultAttempt(p *project.Project, task *queue.Task) int {
	attempts := slices.DeleteFunc(append(p.Store.Archived(task), task), func(then *queue.Task) bool {
		return then.Result == ""
	})
	if len(attempts) == 0 {
		return task.Number
	}
	slices.Reverse(attempts)
	passed := slices.IndexFunc(attempts, func(then *queue.Task) bool { return then.Proven })
	if attempts[0].State == queue.Cancelled && passed >= 0 {
		return attempts[passed].Number
	}
	return attempts[0].Number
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
	if task.State.Closed() {
		if err := reopen(p, task); err != nil {
			return err
		}
	}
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
	if cause := whyCutShort(then); task.State == queue.Ready && cause != "" {
		task.Warnings = append(task.Warnings,
			fmt.Sprintf("attempt %d had stopped (%s), so its work may be unfinished", then.Number, cause))
	}
	task.FinishedAt = time.Now().UTC()
	if err := p.Store.KeepSnapshot(task.ID, task.Number, task.Result); err != nil {
		return err
	}
	return task.Save()
}

// reopen opens a closed task in memory, and leaves behind what ended with it.
func reopen(p *project.Project, task *store.Owned) error {
	task.Note("restored from %s", task.State)
	// A reply that was cancelled with its attempt must not start another.
	_, unread, err := p.Store.Replies(task.Task)
	if err != nil {
		return err
	}
	for _, reply := range unread {
		task.RepliesRead = append(task.RepliesRead, reply.Name)
	}
	if len(unread) > 0 {
		task.Note("dropped %s that the delegate had not had", text.Count(len(unread), "message"))
	}
	// If its request is still followed, the next sync tells the task of it again.
	if request := task.PullRequest; request.IsOpen() {
		task.Warnings = append(task.Warnings,
			fmt.Sprintf("pull request #%d was open when last seen, and has its change", request.Number))
	}
	task.PullRequest = nil
	return task.Reopen()
}

// restored takes over the work and what is known against it, and none of the evidence for it.
// It has no session, since the delegate's own memory is of the later turns.
func restored(then *queue.Task, number int) queue.Attempt {
	next := queue.Attempt{
		Number: number, RestoredFrom: then.Number, StartedAt: time.Now().UTC(),
		Start: then.Start, Result: then.Result, StackedOn: then.StackedOn, BuiltOn: map[queue.ID]queue.Commit{},
		Answer: then.Answer, Message: then.Message, Warnings: then.Warnings,
		Evidence: queue.Evidence{Violations: then.Violations, ViolationCauses: then.ViolationCauses},
	}
	maps.Copy(next.BuiltOn, then.BuiltOn)
	if then.FollowUp != nil && len(then.FollowUp.Conflicts) > 0 {
		next.FollowUp = &queue.FollowUp{Start: then.Start, Result: then.Result, Conflicts: then.FollowUp.Conflicts}
	}
	return next
}

// whyCutShort says why an attempt's delegate may not have finished, or returns "".
func whyCutShort(then *queue.Task) string {
	// Closing a task replaces its reason.
	if then.State.Closed() && !then.Proven {
		return string(then.State) + " before it had passed the gate"
	}
	if holds.RuleOf(then).Unfinished {
		return string(then.Reason)
	}
	return ""
}

// restoredNote keeps a delegate from taking the replies that led to the later attempts for work still to do.
func restoredNote(task *queue.Task) string {
	if task.RestoredFrom == 0 {
		return ""
	}
	return fmt.Sprintf("The reviewer went back to your result of attempt %d. What you changed after it is gone "+
		"on purpose: do not redo it for an earlier message, unless the last one asks for it.", task.RestoredFrom)
}
