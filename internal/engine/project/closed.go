package project

import (
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// RefuseClosed returns the error for an action on a closed task.
func RefuseClosed(task *queue.Task) error {
	if lifecycle.MayRestore(task) {
		return fault.New(fault.Usage, "task %s is %s", task.ID, task.State).
			Next("bring its result back with %s, or queue a new task with %s", advice.On(advice.Restore, task.ID), advice.Queue)
	}
	return fault.New(fault.Usage, "task %s is %s, which is final", task.ID, task.State).
		Next("queue a new task with %s", advice.Queue)
}
