package publish

import (
	"context"
	"errors"
	"fmt"

	"glider/internal/data/store"
	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// end closes the tasks of a request that is merged or closed. One that a worker has is left for the next look.
func (q *request) end(ctx context.Context) error {
	if q.s.dryRun {
		q.say("it is %s; `glider pr sync` closes its tasks", q.State)
		return nil
	}
	carrier := q.s.carrier(q.record)
	if carrier.State == queue.RequestOpen {
		q.say("it is merged into %s, so its tasks wait for #%d", q.Base, carrier.Number)
		return nil
	}
	if carrier.State == queue.RequestMerged {
		// The base may be gone, and the forge's word is then all there is.
		_, _ = q.p.Repo.Fetch(ctx, q.forge.Remote, carrier.Base)
	}
	done := true
	for _, m := range q.Members {
		if !q.isOpen(m) {
			continue
		}
		changed, err := tasks.Change(q.p, m.Task, func(task *store.Owned) error { return q.close(ctx, task, m) })
		if errors.Is(err, store.ErrBusy) {
			q.say("it is %s, and task %s will be closed when its turn has ended", q.State, m.Task)
			done = false
			continue
		}
		if err != nil {
			return err
		}
		q.tasks[m.Task] = changed.Task
	}
	if err := q.tellTasks(); err != nil {
		return err
	}
	if !done {
		return nil
	}
	q.Done = true
	q.Seen = nil
	q.Body = ""
	if carrier.State == queue.RequestMerged {
		q.say("merged as %.12s; `git pull` brings it to %s here", carrier.Merge, carrier.Base)
	} else {
		q.say("closed without a merge, so its tasks are rejected; their work stays under its refs")
	}
	return q.save()
}

func (q *request) close(ctx context.Context, task *store.Owned, m member) error {
	if task.State.Closed() {
		return nil
	}
	if task.State == queue.Orphaned {
		return fault.New(fault.NoResult, "task %s is orphaned, and its delegate may still be running", task.ID).
			Next("collect it with `glider queue reap %s`, and sync again", task.ID)
	}
	task.PullRequest = q.summary(m)
	carrier := q.s.carrier(q.record)
	if carrier.State == queue.RequestClosed {
		return task.Apply(lifecycle.Event{
			Kind: lifecycle.Reject, Detail: fmt.Sprintf("pull request #%d was closed without a merge", carrier.Number),
		})
	}
	// A person may have taken one task out, and kept the rest.
	carriesOthers := len(q.Members) > 1 || carrier != q.record
	if carrier.Shared && carriesOthers && q.lacks(ctx, carrier.Merge, m) {
		q.warn("it was merged without the change of task %s, which is rejected", task.ID)
		return task.Apply(lifecycle.Event{Kind: lifecycle.Reject, Detail: "its pull request was merged without its change"})
	}
	if task.Result != m.Result {
		warning := fmt.Sprintf("its pull request was merged without attempt %d", task.Number)
		if task.Result != "" {
			warning += fmt.Sprintf(", whose work is in %s", store.AttemptRef(task.ID, task.Number))
		}
		task.Warnings = append(task.Warnings, warning)
		q.warn("task %s: %s", task.ID, warning)
	}
	task.Note("its pull request was merged")
	return merge.Adopt(q.p, task, queue.Landing{Branch: carrier.Base, Commit: carrier.Merge})
}
