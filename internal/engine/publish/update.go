package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"glider/internal/engine/gate"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
)

// update pushes the results that the branch lacks, and puts it on its base if it has to be.
// joining are tasks that are not members yet.
func (q *request) update(ctx context.Context, joining ...*queue.Task) error {
	const mostRaces = 5
	for range mostRaces {
		err := q.tryUpdate(ctx, joining)
		if !errors.Is(err, git.ErrPushedMeanwhile) {
			return err
		}
		if _, err := q.readBranch(ctx); err != nil {
			return err
		}
		if q.Head == "" {
			return fault.New(fault.Usage, "%s already has a branch %s", q.Push, q.Branch).Next("name another with --branch")
		}
	}
	return fault.New(fault.Conflict, "%s kept moving, so nothing was pushed", q.Branch).Next("try again")
}

func (q *request) tryUpdate(ctx context.Context, joining []*queue.Task) error {
	b, err := q.readBase(ctx)
	if err != nil {
		return err
	}
	due := append(q.revised(ctx), joining...)
	if len(due) == 0 && !b.hasMoved && b.parent == q.Parent {
		return nil
	}
	inputs := fmt.Sprint(q.Name, q.Head, b.tip)
	for _, task := range append(due, q.openTasks()...) {
		inputs += fmt.Sprint(task.State, task.Result)
	}
	if err, tried := q.s.stuck[inputs]; tried {
		return err
	}
	p, err := q.configured(ctx)
	if err != nil {
		return err
	}
	if err := q.readScreens(ctx, slices.Concat(due, q.openTasks())); err != nil {
		return err
	}
	d := q.s.unsent[inputs]
	if d == nil || !d.isFor(p) {
		d, err = q.compose(ctx, b, due)
	}
	// The checks would only say the same again.
	if code := fault.CodeOf(err); code == fault.Refused || code == fault.Conflict {
		q.s.stuck[inputs] = err
	}
	if d == nil {
		return err
	}
	d.config = p.Config
	delete(q.s.unsent, inputs)
	pushErr := q.push(ctx, d)
	if pushErr != nil && err == nil {
		q.s.unsent[inputs] = d
	}
	return errors.Join(pushErr, err)
}

func (q *request) openTasks() (open []*queue.Task) {
	for _, m := range q.Members {
		if q.isOpen(m) {
			open = append(open, q.tasks[m.Task])
		}
	}
	return open
}

// revised returns the members whose result has passed the gate and is not on the branch. It tells of the stuck ones.
func (q *request) revised(ctx context.Context) (due []*queue.Task) {
	for _, m := range q.Members {
		switch task := q.tasks[m.Task]; {
		case task.State == queue.Ready && task.Result != m.Result:
			if err := q.s.mustHaveNoEdits(ctx, task); err != nil {
				q.s.fail(q.record, err)
				continue
			}
			due = append(due, task)
		case task.State == queue.Ready, task.State.InProgress(), task.State == queue.Merged:
		case task.State.Closed():
			q.warn("task %s is %s, but the branch still has its change; revert that there", task.ID, task.State)
		default:
			q.s.fail(q.record, fault.New(fault.NoResult, "nothing of task %s is pushed while it is %s", task.ID, state(task)).
				Next("%s", advice.Do(advice.Why, task.ID)))
		}
	}
	return due
}

func state(task *queue.Task) string {
	if task.Detail == "" {
		return string(task.State)
	}
	return fmt.Sprintf("%s: %s", task.State, text.Headline(task.Detail, 300))
}

func (s *Session) mustHaveNoEdits(ctx context.Context, task *queue.Task) error {
	edits, err := gate.FindEdits(ctx, s.p, task)
	if edits == nil {
		return err
	}
	return fault.New(fault.Refused, "task %s has edits in its review worktree that the gate has not seen", task.ID).
		Next("%s, which takes them in, and then try again", advice.Do(advice.Verify, task.ID))
}
