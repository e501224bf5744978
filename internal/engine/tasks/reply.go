package tasks

import (
	"errors"
	"strings"

	"glider/internal/data/budget"
	"glider/internal/data/config"
	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/rules/briefing"
	"glider/internal/rules/holds"
	"glider/queue"
	"glider/verify"
)

// Reply continues a task's conversation. A task that is running gets the message when its turn ends.
func Reply(p *project.Project, id queue.ID, message string) (Changed, error) {
	message = strings.TrimSpace(message)
	if message == "" {
		return Changed{}, fault.New(fault.Usage, "the reply is empty").Next("glider queue reply %s \"TEXT\"", id)
	}
	if err := errors.Join(project.MayDelegate(), checkPrompt(message, "")); err != nil {
		return Changed{}, err
	}
	task, err := p.Store.Get(id)
	if err != nil {
		return Changed{}, err
	}
	if err := mayRunAgain(p, task); err != nil {
		return Changed{}, err
	}
	if task.State == queue.Running || task.State == queue.Checking {
		if err := p.Store.PostReply(id, message); err != nil {
			return Changed{}, err
		}
		return DeliverReplies(p, id)
	}
	return Change(p, id, func(task *store.Owned) error {
		if err := mayRunAgain(p, task.Task); err != nil {
			return err
		}
		if err := p.Store.PostReply(id, message); err != nil || task.State == queue.Queued {
			return err
		}
		return Continue(task, "")
	})
}

// Move is other files for a task's next turn than those of its result.
type Move struct {
	// From is the result whose place they take.
	From queue.Commit
	// Start..Files is then the task's change, which has conflict markers in Conflicts.
	Start, Files queue.Commit
	Conflicts    []verify.Path
}

// ReplyOn is Reply for a turn that goes on from other files. A second call with the same reply does nothing more.
func ReplyOn(p *project.Project, id queue.ID, reply store.Reply, move Move) error {
	if err := p.Store.SaveReply(id, reply); err != nil {
		return err
	}
	task, err := p.Store.Get(id)
	if err != nil {
		return err
	}
	if task.State != queue.Ready || task.Result != move.From {
		_, err = DeliverReplies(p, id)
		return err
	}
	_, err = Change(p, id, func(task *store.Owned) error {
		if task.State != queue.Ready || task.Result != move.From {
			return nil
		}
		next := project.FollowUpOf(task.Task)
		next.Start, next.Result, next.Conflicts, next.StackedOn = move.Start, move.Files, move.Conflicts, ""
		next.Evidence = strings.TrimSpace(restoredNote(task.Task) +
			"\n\nYour work is in a pull request, and your workspace has its files, so others may have changed some.")
		return task.Requeue(next)
	})
	return err
}

// MayReply fails for a task that cannot have another turn.
func MayReply(p *project.Project, task *queue.Task) error {
	return errors.Join(project.MayDelegate(), mayRunAgain(p, task))
}

// DeliverReplies queues another turn for a task that has unread replies, unless a worker has it and so will.
// Both the sender and the worker call it once they are done, so neither can miss the other.
func DeliverReplies(p *project.Project, id queue.ID) (Changed, error) {
	task, err := p.Store.Get(id)
	if err != nil {
		return Changed{}, err
	}
	// An attempt with no result never got as far as reading them, and nor would the next.
	isDue := func(task *queue.Task) bool {
		return task.Result != "" && !task.State.InProgress() && HasUnreadReplies(p, task) && mayRunAgain(p, task) == nil
	}
	if !isDue(task) {
		return Changed{Task: task}, nil
	}
	return Change(p, id, func(task *store.Owned) error {
		if isDue(task.Task) {
			return Continue(task, "")
		}
		return nil
	})
}

// HasUnreadReplies reports whether the task has replies that its delegate has not been told.
func HasUnreadReplies(p *project.Project, task *queue.Task) bool {
	_, unread, _ := p.Store.Replies(task) // the attempt that needs them reports the error
	return len(unread) > 0
}

// mayRunAgain fails for a task that cannot have another attempt.
func mayRunAgain(p *project.Project, task *queue.Task) error {
	if err := mustBeIdle(task); err != nil {
		return err
	}
	if cause := p.BrokenDependency(&queue.Task{Request: task.Request}); cause != "" {
		return fault.New(fault.NoResult, "task %s cannot run: %s", task.ID, cause).
			Next("retry that task first, or close this one with %s", advice.On(advice.Reject, task.ID))
	}
	if own := budget.NewLedger(p.Config.Budget, nil).OfTask(task); own.IsSpent() {
		return fault.New(fault.NoResult, "%s", own.Standing()).
			Next("queue a new task, or raise `budget.task` in %s if the limit is from there", config.File)
	}
	return nil
}

// MayRepairConflict reports whether a conflict goes back to the task's delegate unasked.
func MayRepairConflict(p *project.Project, task *queue.Task) bool {
	return task.Reason == queue.ReasonConflict && p.Config.Overlap == config.OverlapAllow && task.Repairs < task.Repair &&
		!budget.NewLedger(p.Config.Budget, nil).OfTask(task).IsSpent()
}

// Repair uses one of the task's repairs.
func Repair(task *store.Owned, evidence string) error {
	task.Repairs++
	task.Note("sent back for repair %d of %d: %s", task.Repairs, task.Repair, task.Detail)
	return Continue(task, evidence)
}

// Continue queues an attempt that goes on from the task's result, in the same conversation.
// evidence is what Glider has to say.
func Continue(task *store.Owned, evidence string) error {
	// An attempt that never got as far as a result leaves its own starting point to the next.
	next := task.FollowUp
	if task.Result != "" {
		next = project.FollowUpOf(task.Task)
		next.Evidence = restoredNote(task.Task)
		next.Rebase = task.State == queue.NeedsAttention && holds.RuleOf(task.Task).NewStart
	}
	if next != nil {
		next.Evidence = strings.TrimSpace(next.Evidence + "\n\n" + evidence)
		if next.Rebase && task.Reason == queue.ReasonChecksFailed {
			next.Evidence = strings.TrimSpace(next.Evidence + "\n" + briefing.FailedChecks(task.CheckResults))
		}
		if next.Rebase && task.Target != "" && task.Reason != queue.ReasonDependency {
			task.Base = ""
		}
	}
	return task.Requeue(next)
}
