package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"glider/internal/engine/merge"
	"glider/internal/engine/review"
	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/ask"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/ops"
	"glider/queue"
)

// walker goes through the tasks that await the user.
type walker struct {
	*app

	c      *cli.Context
	client *ops.Client
	task   *queue.Task
	view   review.View
}

// turn is how one task's turn goes on after a key.
type turn int

const (
	askAgain turn = iota
	nextTask
	quit
)

func (a *app) walk(c *cli.Context) error {
	forOneTask := slices.ContainsFunc([]string{"since", "attempt", "patch", "tool", "worktree", "json"}, c.IsSet)
	if forOneTask || !ask.IsPossible() {
		return fault.New(fault.Usage, "an argument is missing: only on a terminal does `glider review` walk through all").
			Next("glider review ID; `glider inbox` lists the tasks that await you")
	}
	w := &walker{app: a, c: c}
	ids, err := w.awaiting()
	if err != nil {
		return err
	}
	for i, id := range ids {
		next, err := w.visit(id, fmt.Sprintf("%d/%d", i+1, len(ids)))
		if errors.Is(err, io.EOF) || next == quit {
			break
		}
		if err != nil && a.fail(err) == fault.Interrupted {
			return exitCode(fault.Interrupted)
		}
	}
	return w.sumUp()
}

// awaiting opens the project afresh, and returns the tasks in the order of the walk.
func (w *walker) awaiting() (_ []queue.ID, err error) {
	if w.client, err = w.open(w.c); err != nil {
		return nil, err
	}
	return w.client.ToReview(w.c.Context)
}

func (w *walker) sumUp() error {
	ids, err := w.awaiting()
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		w.hints.Linef("nothing is waiting")
	} else {
		w.hints.Linef("still waiting: %s", text.List(ids))
	}
	queued, err := w.client.Queued()
	if len(queued) > 0 {
		w.hints.Steps(w.client.NextSteps(queued[0])...)
	}
	return err
}

func (w *walker) visit(id queue.ID, place string) (next turn, err error) {
	// An earlier decision may have closed it, or put it back in line.
	if task, err := w.client.Get(id); err != nil || task.State.Closed() || task.State.InProgress() {
		return nextTask, err
	}
	fmt.Fprintln(w.hints)
	if err := w.show(id, 0); err != nil {
		return nextTask, err
	}
	// No key widens a scope or runs a task again.
	if w.task.State != queue.Ready && w.task.State != queue.Done {
		w.hints.Steps(tasks.StepsAfterReview(w.task)...)
	}
	for next == askAgain {
		keys, prompt := w.choices()
		key, err := ask.Key(fmt.Sprintf("\r\n(%s) %s %s: %s? ", place, id, w.task.State, prompt), keys)
		if err != nil {
			return quit, err
		}
		if next, err = w.press(key); err != nil && w.fail(err) == fault.Interrupted {
			return quit, nil
		}
	}
	return next, nil
}

// show opens the project afresh, as the branch and the config may have changed while the user read.
func (w *walker) show(id queue.ID, since int) (err error) {
	client, err := w.open(w.c)
	if err != nil {
		return err
	}
	task, err := client.Get(id)
	if err != nil {
		return err
	}
	client.Rank(w.c.Context, task)
	view, err := client.View(w.c.Context, task, review.Focus{Since: since})
	if err != nil {
		return err
	}
	w.client, w.task, w.view = client, task, view
	return w.showReview(w.c, client, task, view)
}

func (w *walker) choices() (keys, prompt string) {
	state := w.task.State
	isIdle := slices.Contains(tasks.Actions(w.task), advice.Reject)
	var words []string
	offer := func(applies bool, key, word string) {
		if applies {
			keys, words = keys+key, append(words, "["+key+"] "+word)
		}
	}
	offer(state == queue.Ready, "m", "merge")
	offer(w.task.Reason == queue.ReasonWeakenedTests, "a", "accept the test changes")
	offer(isIdle, "r", "reply")
	offer(isIdle && state != queue.Done, "x", "reject")
	offer(true, "s", "skip")
	offer(true, "d", "show again")
	offer(w.view.Previous > 0 && w.task.Result != "", "c", fmt.Sprintf("since attempt %d", w.view.Previous))
	offer(true, "q", "quit")
	return keys, strings.Join(words, "  ")
}

func (w *walker) press(key byte) (turn, error) {
	id := w.task.ID
	switch key {
	case 'm':
		return w.merge()
	case 'a':
		return w.acceptTests()
	case 'r':
		return w.decide("reply (Ctrl-C goes back): ", func(message string) (tasks.Changed, error) {
			return w.client.Reply(id, message)
		})
	case 'x':
		return w.decide("reason, if any (Enter rejects, Ctrl-C goes back): ", func(reason string) (tasks.Changed, error) {
			return ops.Alone(w.client.Reject(ops.These(id), reason, ops.Listener{}))
		})
	case 'd':
		return askAgain, w.show(id, 0)
	case 'c':
		return askAgain, w.show(id, w.view.Previous)
	case 'q':
		return quit, nil
	}
	return nextTask, nil
}

func (w *walker) decide(prompt string, do func(typed string) (tasks.Changed, error)) (turn, error) {
	typed, err := ask.Text(prompt)
	if err != nil {
		return askAgain, nil //nolint:nilerr // the user has gone back, or the next question meets the error too
	}
	changed, err := do(typed)
	if err != nil {
		return askAgain, err
	}
	w.out.Outcome(changed.Task)
	for _, notice := range changed.Notices {
		w.hints.Warn(notice)
	}
	w.tellParked(changed.Parked)
	return nextTask, nil
}

// acceptTests accepts only the findings of the result that was shown. The task then has its turn again.
func (w *walker) acceptTests() (turn, error) {
	ctx, stop := signal.NotifyContext(w.c.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	changed, err := w.client.Allow(ctx, w.task.ID, tasks.Grant{ChangeTests: true, Expect: w.view.Result})
	if err != nil {
		return askAgain, err
	}
	w.task = changed.Task
	w.out.Outcome(w.task)
	return askAgain, nil
}

// merge lands only the result that was shown.
func (w *walker) merge() (turn, error) {
	ctx, stop := signal.NotifyContext(w.c.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	w.hints.Linef("merging %s", w.task.ID)
	outcome := w.client.MergeOne(ctx, w.task.ID, merge.Options{Expect: w.view.Result})
	if outcome.Err != nil {
		if task, getErr := w.client.Get(w.task.ID); getErr == nil {
			w.task = task
		}
		return askAgain, outcome.Err
	}
	w.out.Landed(outcome.Landing)
	for _, notice := range outcome.Notices {
		w.hints.Warn(notice)
	}
	return nextTask, nil
}
