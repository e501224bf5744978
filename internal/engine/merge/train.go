package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"glider/internal/data/config"
	"glider/internal/engine/checks"
	"glider/internal/engine/project"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/holds"
	"glider/queue"
)

// car is one task of a train, as one commit on those ahead of it.
type car struct {
	*planner

	landing *landing
}

// train plans several tasks as one landing. Like any plan, it changes no branch, checkout or task.
type train struct {
	Options

	p *project.Project
	// base is the commit that the first car goes on.
	base queue.Commit
	// passed are the cars whose top has passed the checks of them all, and proof is that run.
	passed []car
	proof  *planner
	// refused holds why each other task does not land. Each was judged on the base, or on cars that had passed.
	refused map[queue.ID]error
	// plainStarts says of each start that has been looked at whether it has the base's attributes.
	plainStarts map[queue.Commit]bool
}

// planTrain works out which of the tasks can land together if the branch is at tip.
func (l *Lander) planTrain(
	ctx context.Context, tasks []*queue.Task, tip queue.Commit, options Options,
) (*train, error) {
	first := l.planner(tasks[0], options)
	if err := first.checkBranch(tip); err != nil {
		return nil, err
	}
	base, err := first.onto(ctx, tip)
	t := &train{
		Options: options, p: l.p, base: base, refused: map[queue.ID]error{}, plainStarts: map[queue.Commit]bool{},
	}
	for err == nil && len(tasks) > 0 {
		var cars []car
		if cars, err = t.stack(ctx, l, tasks); err == nil {
			err = t.prove(ctx, cars)
		}
		tasks = slices.DeleteFunc(slices.Clone(tasks), func(task *queue.Task) bool {
			return t.refused[task.ID] != nil || slices.ContainsFunc(t.passed, func(c car) bool { return c.ID == task.ID })
		})
	}
	// Whatever was cut short may have passed for something else.
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return t, err
}

func (t *train) top(cars []car) queue.Commit {
	if len(cars) == 0 {
		return t.base
	}
	return cars[len(cars)-1].landing.To
}

// stack returns the cars that have passed, and behind them one for each task that fits.
// A task that does not fit behind unproven cars is left for the next round, since those may yet be taken out.
func (t *train) stack(ctx context.Context, l *Lander, tasks []*queue.Task) ([]car, error) {
	t.progress("stacking %s", text.Count(len(tasks), "task"))
	cars, ahead := slices.Clone(t.passed), map[queue.ID]bool{}
	for _, c := range cars {
		ahead[c.ID] = true
	}
	squasher := t.newSquasher(ctx, l, tasks)
	defer squasher.stop()
	for i, task := range tasks {
		m := l.planner(task, t.Options)
		m.ahead = ahead
		if buildsOn(t.p, task, func(id queue.ID) bool { return errors.Is(t.refused[id], errAlone) }) {
			t.refused[task.ID] = errAlone
			continue
		}
		m.sameAttributes = t.keepsAttributes(ctx, task.Start, cars)
		m.squashed = squasher.take(ctx, i, t.top(cars))
		planned, err := m.apply(ctx, t.top(cars))
		if err == nil && !m.alreadyThere && m.squashed == "" {
			planned.To, err = m.p.Repo.CommitAsUser(ctx, planned.To, planned.From, m.message(""))
		}
		_, isRuling := errors.AsType[*Refusal](err)
		switch {
		case err == nil:
			cars, ahead[task.ID] = append(cars, car{m, planned}), true
		case mayBePruned(err) && t.p.Repo.MustHave(ctx, task.Result, t.base) != nil:
			t.refused[task.ID] = errAlone
		case !isRuling && fault.CodeOf(err) == fault.Other:
			return nil, err
		case len(cars) == len(t.passed):
			t.refused[task.ID] = err
		}
	}
	return cars, nil
}

// keepsAttributes reports whether the top of the cars is known to have the start's attributes.
// A batch shares its start, so this spares each of its tasks a comparison with all the cars ahead.
func (t *train) keepsAttributes(ctx context.Context, start queue.Commit, cars []car) bool {
	if _, known := t.plainStarts[start]; !known {
		changes, err := t.p.Repo.Changes(ctx, start, t.base)
		t.plainStarts[start] = err == nil && !git.TouchAttributes(changes)
	}
	return t.plainStarts[start] &&
		!slices.ContainsFunc(cars, func(c car) bool { return git.TouchAttributes(c.landing.Changes) })
}

// prove checks the top car. If that fails, it bisects: the cars ahead of the first that fails have then passed.
func (t *train) prove(ctx context.Context, cars []car) error {
	var failure *Refusal
	failing := len(cars) + 1
	for n := len(cars); len(t.passed)+1 < failing; n = (len(t.passed) + failing) / 2 {
		_, refusal, err := t.try(ctx, cars[:n])
		if err != nil {
			return err
		}
		if refusal != nil {
			failure, failing = refusal, n
		}
	}
	if failure == nil {
		return nil
	}
	// One failure may be a flake, which has sent the search after a good task.
	run, again, err := t.try(ctx, cars[:failing])
	switch {
	case err != nil:
		return err
	case again == nil:
		cars[failing-1].warn("the checks are flaky: they passed only on a second run; in the first, " +
			cmp.Or(holds.CheckFailure(failure.Task.CheckResults), failure.Detail))
	case t.needsOwnRuling(cars[failing-1], run, again):
		t.refused[cars[failing-1].ID] = errAlone
	default:
		t.blame(cars[failing-1], again)
	}
	return nil
}

// try checks the cars. They have passed unless there is a refusal or an error.
func (t *train) try(ctx context.Context, cars []car) (*planner, *Refusal, error) {
	run, err := t.check(ctx, cars)
	refusal, isRuling := errors.AsType[*Refusal](err)
	switch {
	case err == nil:
		t.passed, t.proof = cars, run
	case !isRuling:
		return nil, nil, err
	case len(t.passed) == 0 && slices.ContainsFunc(run.CheckResults, failsOnBase):
		return nil, nil, t.redBranch(run)
	}
	return run, refusal, nil
}

func failsOnBase(result queue.CheckResult) bool { return result.FailsOnBase }

// redBranch blames no task, as none was tried on a base that passed.
func (t *train) redBranch(run *planner) error {
	failed := run.CheckResults[slices.IndexFunc(run.CheckResults, failsOnBase)]
	return fault.New(fault.Refused, "the check `%s` already fails on %s, so these tasks were not merged and stay ready",
		text.Headline(failed.Command, 80), run.branch).
		Next("mend %s, or merge the task that does by itself; `glider check` shows the failure", run.branch)
}

// check runs the config's checks for all that the cars change, and every car's own, on the last of them.
func (t *train) check(ctx context.Context, cars []car) (*planner, error) {
	last := cars[len(cars)-1]
	run := &planner{Options: t.Options, p: t.p, branch: last.branch}
	run.Task = &queue.Task{ID: last.ID, Attempt: queue.Attempt{Number: last.Number}}
	run.Target = last.Target
	for _, c := range cars {
		run.AllowedPaths, run.Checks = append(run.AllowedPaths, c.AllowedPaths...), append(run.Checks, c.Checks...)
		if c.MustFailFirst != "" {
			run.Checks = append(run.Checks, c.MustFailFirst)
		}
	}
	changes, err := t.p.Repo.Changes(ctx, t.base, last.landing.To)
	if err != nil || len(changes) == 0 {
		return run, err
	}
	t.progress("checking %s together", text.Count(len(cars), "task"))
	return run, run.recheck(ctx, checks.Change{From: t.base, To: last.landing.To, Paths: git.Paths(changes)})
}

// errAlone is a task that has to be merged by itself, under its own terms.
var errAlone = errors.New("it cannot go with others")

// needsOwnRuling reports whether a failure proves nothing against the last car of its run.
func (t *train) needsOwnRuling(suspect car, run *planner, failure *Refusal) bool {
	if failure.Reason == queue.ReasonWeakenedTests {
		return suspect.MayChangeTests
	}
	// A check that reads the change was shown that of all the cars, and one that is new may fail without this car too.
	counts := func(result queue.CheckResult) bool {
		switch {
		case result.Passed():
			return false
		case slices.Contains(t.proof.Checks, result.Command):
			return true // no merge by itself would run another task's own
		}
		return !run.checked.ReadsChange(result.Command) &&
			(t.proof.checked.Has(result.Command) || slices.Contains(run.Checks, result.Command))
	}
	return len(t.passed) > 0 && !slices.ContainsFunc(run.CheckResults, counts)
}

func (t *train) blame(culprit car, failure *Refusal) {
	culprit.takeEvidence(failure.Task)
	culprit.warn(failure.Task.Warnings...)
	culprit.WeakenedTests = failure.Task.WeakenedTests
	for i := range culprit.CheckResults {
		// The cars ahead have mended it.
		culprit.CheckResults[i].FailsOnBase = false
	}
	detail := failure.Detail
	if len(t.passed) > 0 {
		detail += fmt.Sprintf("; the %s ahead of it passed", text.Count(len(t.passed), "task"))
	}
	t.refused[culprit.ID] = culprit.refuse(failure.Code, failure.Reason, detail)
}

// takeEvidence keeps, of a run for many tasks, what failed and the checks that are this one's.
func (c car) takeEvidence(run *queue.Task) {
	own := checks.StepsFor(c.p.Config, c.Request, git.Paths(c.landing.Changes))
	c.CheckResults = slices.DeleteFunc(slices.Clone(run.CheckResults), func(result queue.CheckResult) bool {
		return result.Passed() && !slices.ContainsFunc(own, func(step config.Step) bool { return step.Run == result.Command })
	})
	c.ChecksReported, c.rechecked = false, true
}

// landing returns the change from the base to the top, which records each car when it lands.
func (t *train) landing(ctx context.Context, first queue.ID, tip queue.Commit) (*landing, error) {
	whole := &landing{
		Task: first, Becomes: queue.Merged, Branch: t.passed[0].branch, Tip: tip, From: t.base, To: t.top(t.passed),
	}
	t.passed[len(t.passed)-1].warn(t.proof.Warnings...)
	for _, c := range t.passed {
		if t.proof.rechecked {
			c.takeEvidence(t.proof.Task)
		}
		own := *c.landing
		own.Changes = nil
		whole.Cars = append(whole.Cars, own)
	}
	var err error
	whole.Changes, err = t.p.Repo.Changes(ctx, whole.From, whole.To)
	return whole, err
}
