package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"glider/internal/data/store"
	"glider/internal/data/trailer"
	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/rules/briefing"
	"glider/internal/rules/holds"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// mayTakeRound fails for a task to which nothing from the forge may be sent.
func (q *request) mayTakeRound(task *queue.Task) error {
	reply := advice.Either{Shell: fmt.Sprintf("`glider queue reply %s TEXT`", task.ID), Elsewhere: "a reply of your own"}
	// A reply to a shell task is a script.
	if slices.ContainsFunc(append([]string{task.Adapter}, task.Fallback...), adapter.IsShell) || task.Interactive {
		return fault.New(fault.NoResult, "task %s takes orders only from you, as it runs a script or in a terminal", task.ID).
			Next("push a commit to %s yourself, or use %s", q.Branch, reply)
	}
	if used := q.member(task.ID).Rounds; used >= q.s.rounds {
		return fault.New(fault.NoResult, "task %s has had %s", task.ID, text.Count(used, "round")).
			Next("allow more with `glider pr sync --rounds %d`, or use %s", used+1, reply)
	}
	return tasks.MayReply(q.p, task)
}

// startRound saves the round, along with what it answers, before the task hears of it.
func (q *request) startRound(ctx context.Context, task *queue.Task, on place, message string, answers ...string) error {
	files, err := q.p.Repo.Reparent(ctx, on.files, on.start, trailer.SnapshotMessage(task, task.Result))
	if err != nil {
		return err
	}
	if err := q.keep(task.ID, files); err != nil {
		return err
	}
	m := q.member(task.ID)
	if on.onBranch {
		m.From = on.start
		m.To = q.Head
		m.Mixed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Mixed, on.mixed))))
		// Built again from its tasks' changes, the branch would have the mixed work twice.
		q.Shared = q.Shared || len(m.Mixed) > 0
	}
	m.Rounds++
	m.Turn = &turn{
		Name: store.NewReply(message).Name, Text: message,
		From: task.Result, Start: on.start, Files: files, Conflicts: on.conflicts,
	}
	q.Seen = append(q.Seen, answers...)
	if err := errors.Join(q.save(), q.tellTasks()); err != nil {
		return err
	}
	return q.deliver()
}

// deliver gives the tasks the rounds that have been saved.
func (q *request) deliver() error {
	for i := range q.Members {
		m := &q.Members[i]
		if m.Turn == nil || q.s.dryRun {
			continue
		}
		if q.isOpen(*m) {
			move := tasks.Move{From: m.Turn.From, Start: m.Turn.Start, Files: m.Turn.Files, Conflicts: m.Turn.Conflicts}
			if err := tasks.ReplyOn(q.p, m.Task, store.Reply{Name: m.Turn.Name, Text: m.Turn.Text}, move); err != nil {
				return err
			}
		}
		m.Turn = nil
		if err := errors.Join(q.save(), q.readTasks()); err != nil {
			return err
		}
	}
	return nil
}

// resume goes on with the rounds that were stopped, as Ctrl-C stops one along with its watch.
func (q *request) resume() {
	for _, m := range q.Members {
		task := q.tasks[m.Task]
		if !q.s.listens || m.Rounds == 0 || task.State != queue.NeedsAttention || task.Reason != queue.ReasonInterrupted {
			continue
		}
		changed, err := tasks.Reply(q.p, m.Task, "Your last turn was interrupted. Go on with it.")
		if err != nil {
			q.s.fail(q.record, err)
			continue
		}
		q.tasks[m.Task] = changed.Task
	}
}

// sendBack gives a member that the gate has refused another round, or else leaves it for the user.
func (q *request) sendBack(ctx context.Context, task *queue.Task, why error, choose func() (place, error)) error {
	ruling, isRuling := errors.AsType[*merge.Refusal](why)
	if !isRuling {
		return why
	}
	// Only a sync talks to delegates, and it needs the task as it is.
	if !q.s.listens {
		return fault.New(ruling.Code, "task %s was not pushed: %s", task.ID, ruling.Detail).
			Next("send it back to its delegate with %s", advice.On(advice.SyncRequest, task.ID))
	}
	hasChecksToFix := ruling.Reason == queue.ReasonChecksFailed && len(holds.ToFix(ruling.Task)) > 0
	isMendable := ruling.Reason == queue.ReasonConflict || hasChecksToFix
	if !isMendable || q.mayTakeRound(task) != nil {
		return q.rule(task, ruling)
	}
	on, err := choose()
	if err != nil {
		return err
	}
	message := fmt.Sprintf("Your change could not be pushed to its pull request: %s. Fix that, within your scope.\n%s",
		ruling.Detail, briefing.FailedChecks(holds.ToFix(ruling.Task)))
	if err := q.startRound(ctx, task, on, message); err != nil {
		return err
	}
	q.say("task %s goes back to its delegate, round %d of %d: %s",
		task.ID, q.member(task.ID).Rounds, q.s.rounds, ruling.Detail)
	return nil
}

// leaveOut says why a task does not join the request. If the remote only lacks what it was built on, it stays ready.
func (q *request) leaveOut(ctx context.Context, onto queue.Commit, task *queue.Task, why error) error {
	ruling, isRuling := errors.AsType[*merge.Refusal](why)
	if !isRuling {
		return why
	}
	refusal := fault.New(ruling.Code, "task %s was not pushed: %s", task.ID, ruling.Detail)
	local, err := q.p.Repo.Resolve(ctx, task.Base)
	if task.Base == "" {
		local, err = q.p.Repo.Tip(ctx, task.Target)
	}
	if err != nil {
		return err
	}
	if isPushed, _ := q.p.Repo.IsAncestor(ctx, local, onto); !isPushed && local != "" {
		return refusal.Next("it may need work of yours that %s lacks, which Glider does not push; push that first",
			q.baseName())
	}
	if q.s.dryRun {
		return refusal.Next("run `git pull`, then %s", advice.Do(advice.Retry, task.ID))
	}
	return q.rule(task, ruling)
}

// rule saves the gate's refusal in the task, and returns it as an error.
func (q *request) rule(then *queue.Task, ruling *merge.Refusal) error {
	changed, err := tasks.Change(q.p, then.ID, func(task *store.Owned) error {
		if task.State != queue.Ready || task.Result != then.Result {
			return nil
		}
		task.Update(ruling.Task.Evidence)
		task.Violations = ruling.Task.Violations
		task.ViolationCauses = ruling.Task.ViolationCauses
		return task.Apply(ruling.As(lifecycle.Judge))
	})
	if err != nil {
		return err
	}
	q.tasks[then.ID] = changed.Task
	return fault.New(ruling.Code, "task %s was not pushed: %s", then.ID, ruling.Detail).
		Next("run `git pull`, then %s", advice.Do(advice.Why, then.ID))
}
