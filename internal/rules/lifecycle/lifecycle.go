// Package lifecycle owns every change of a task's state. It touches no disk, clock or git.
package lifecycle

import (
	"fmt"
	"slices"

	"glider/queue"
)

// Kind is what happens to a task.
type Kind string

// The kinds of event.
const (
	// Claim starts an attempt, and Collect has its work under a ref.
	Claim   Kind = "claim"
	Collect Kind = "collect"
	// Finish ends an attempt, with the state that it has earned.
	Finish Kind = "finish"
	// Lose is a worker that is gone, and Resume a cluster worker that is heard again.
	Lose   Kind = "lose"
	Resume Kind = "resume"
	// Judge is a new ruling on a result, by verify, a grant, a merge or a repair of the queue.
	Judge Kind = "judge"
	// Park holds a task whose dependency is broken, and Unpark frees one whose dependency is as it was before.
	Park   Kind = "park"
	Unpark Kind = "unpark"
	// Requeue is a retry, a reply, a repair or a fallback, or an attempt that never began.
	Requeue Kind = "requeue"
	Stage   Kind = "stage"
	Unstage Kind = "unstage"
	Land    Kind = "land"
	Undo    Kind = "undo"
	Reject  Kind = "reject"
	Cancel  Kind = "cancel"
	Abandon Kind = "abandon"
	// Reopen is `queue restore` on a closed task, whose result the gate then judges.
	Reopen Kind = "reopen"
)

// Event is one thing that happens to a task.
type Event struct {
	Kind Kind
	// To may be left out if the kind leads to only one state.
	To     queue.State
	Reason queue.Reason
	Detail string
	// Landing is where a task is staged or has landed.
	Landing *queue.Landing
}

type states = []queue.State

var (
	// inHand is a task that a worker has, or had when it died.
	inHand = states{queue.Running, queue.Checking, queue.Orphaned}
	// ended is a task that waits for its primary.
	ended = states{queue.Ready, queue.Done, queue.Violation, queue.Failed, queue.NeedsAttention}
	// dropped is a task that was closed before it landed, with all of its work saved.
	dropped = states{queue.Cancelled, queue.Rejected}
)

func with(group states, more ...queue.State) states { return slices.Concat(group, more) }

type row struct {
	kind     Kind
	from, to states
}

var table = []row{
	{Claim, states{queue.Queued}, states{queue.Running}},
	{Collect, inHand, states{queue.Checking}},
	{Finish, inHand, with(ended, queue.Orphaned, queue.Cancelled, queue.Rejected)},
	{Lose, inHand, states{queue.Orphaned}},
	{Resume, states{queue.Orphaned}, states{queue.Running}},
	{Judge, ended, ended},
	{Park, states{queue.Queued, queue.Ready}, states{queue.NeedsAttention}},
	{Unpark, states{queue.NeedsAttention}, states{queue.Ready}},
	{Requeue, with(ended, inHand...), states{queue.Queued}},
	// A failed check can be waived.
	{Stage, states{queue.Ready, queue.Failed, queue.NeedsAttention}, states{queue.Staged}},
	// A task of which a part was staged goes back to the ruling on the whole.
	{Unstage, states{queue.Staged}, states{queue.Ready, queue.Violation, queue.Failed, queue.NeedsAttention}},
	// What reached the branch before a crash has landed, whatever became of the task since.
	{Land, slices.Concat(ended, inHand, states{queue.Queued, queue.Staged}), states{queue.Merged}},
	{Undo, states{queue.Merged}, states{queue.Undone}},
	// A staged candidate is rejected when its rival lands.
	{Reject, with(ended, queue.Queued, queue.Staged), states{queue.Rejected}},
	{Cancel, with(ended, queue.Queued), states{queue.Cancelled}},
	{Abandon, states{queue.Orphaned}, states{queue.Abandoned}},
	{Reopen, dropped, states{queue.NeedsAttention}},
}

// MayRestore reports whether the task is closed, and may have a result with which `queue restore` can reopen it.
func MayRestore(task *queue.Task) bool {
	hasRun := task.Result != "" || task.Number > 1
	return hasRun && slices.Contains(dropped, task.State)
}

// Next returns the task as the event leaves it, or an error if that cannot happen to it.
func Next(task queue.Task, e Event) (queue.Task, error) {
	i := slices.IndexFunc(table, func(r row) bool { return r.kind == e.Kind })
	if i >= 0 && e.To == "" && len(table[i].to) == 1 {
		e.To = table[i].to[0]
	}
	if i < 0 || !slices.Contains(table[i].from, task.State) || !slices.Contains(table[i].to, e.To) {
		return task, fmt.Errorf("task %s is %s, and %s cannot make it %s", task.ID, task.State, e.Kind, e.To)
	}
	next := task
	next.State, next.Reason, next.Detail = e.To, e.Reason, e.Detail
	if e.Landing != nil || e.Kind == Unstage || e.Kind == Reopen {
		next.Landing = e.Landing
	}
	if err := Validate(&next); err != nil {
		return task, fmt.Errorf("task %s: %w", task.ID, err)
	}
	return next, nil
}

// Advance is Next for a task that is changed in place.
// It writes only the state's own fields, as others may be read meanwhile.
func Advance(task *queue.Task, e Event) error {
	next, err := Next(*task, e)
	Restore(task, next)
	return err
}

// Restore gives a task the state that a copy of it has, as when a new one could not be saved.
func Restore(task *queue.Task, from queue.Task) {
	task.State, task.Reason, task.Detail, task.Landing = from.State, from.Reason, from.Detail, from.Landing
}

// Validate fails for a task that lacks the record of its state.
func Validate(task *queue.Task) error {
	if task.Landing == nil && (task.State == queue.Staged || task.State == queue.Merged) {
		return fmt.Errorf("it is %s, but has no landing to say where", task.State)
	}
	return nil
}
