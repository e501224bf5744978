package ops

import (
	"cmp"
	"context"
	"errors"

	"glider/internal/engine/merge"
	"glider/internal/engine/runner"
	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/queue"
)

// Outcome is what an action has made of one task.
type Outcome struct {
	ID queue.ID
	// Task is the task as it is now, unless Err is set.
	Task *queue.Task
	Err  error
	// IsRepeat is true if the last task that failed had the same error, as when one cause stops a whole train.
	IsRepeat bool
	// Code is the exit code for this task alone.
	Code    fault.Code
	Notices []string
	Next    []advice.Step
	// Landing is what a merge has to tell besides.
	Landing merge.Result
}

// Listener hears of an action while it goes on. Either field may be nil.
type Listener struct {
	// Selected gets the tasks in the action's order, before anything is done to them.
	Selected func([]queue.ID)
	// Decided gets each task's outcome as soon as it is known.
	Decided func(Outcome)
}

// Results is all that came of an action.
type Results struct {
	// IDs are the selected tasks. After an interruption, some have no outcome.
	IDs      []queue.ID
	Outcomes []Outcome
	// Parked is the tasks that now need attention because of the action.
	Parked []*queue.Task
	// Code is the exit code for the whole action.
	Code fault.Code
}

// Tasks returns the task of each outcome that has one.
func (r Results) Tasks() []*queue.Task {
	all := []*queue.Task{}
	for _, outcome := range r.Outcomes {
		if outcome.Task != nil {
			all = append(all, outcome.Task)
		}
	}
	return all
}

// Alone returns what an action on a single named task came to.
func Alone(results Results, err error) (tasks.Changed, error) {
	if err != nil {
		return tasks.Changed{}, err
	}
	only := results.Outcomes[0]
	return tasks.Changed{Task: only.Task, Parked: results.Parked, Notices: only.Notices}, only.Err
}

// IsInterruption reports whether Ctrl-C caused err.
func IsInterruption(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, runner.ErrInterrupted)
}

func codeOf(err error) fault.Code {
	if IsInterruption(err) {
		return fault.Interrupted
	}
	return fault.CodeOf(err)
}

// FirstFailure returns the exit code for two tasks. Only an interruption, or a task that is still going,
// takes the place of an earlier failure.
func FirstFailure(earlier, later fault.Code) fault.Code {
	if later == fault.Interrupted || later == fault.Pending {
		return later
	}
	return cmp.Or(earlier, later)
}

// tally gathers an action's results, and passes them on to its listener.
type tally struct {
	results   Results
	listener  Listener
	lastError string
}

func newTally(ids []queue.ID, listener Listener) *tally {
	if listener.Selected != nil {
		listener.Selected(ids)
	}
	return &tally{results: Results{IDs: ids}, listener: listener}
}

func (t *tally) add(outcome Outcome) {
	t.results.Outcomes = append(t.results.Outcomes, outcome)
	t.results.Code = FirstFailure(t.results.Code, outcome.Code)
	if t.listener.Decided != nil {
		t.listener.Decided(outcome)
	}
}

func (t *tally) fail(id queue.ID, err error) {
	isRepeat := err.Error() == t.lastError
	t.lastError = err.Error()
	t.add(Outcome{ID: id, Err: err, IsRepeat: isRepeat, Code: codeOf(err)})
}
