package merge

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"glider/internal/data/config"
	"glider/internal/engine/checks"
	"glider/internal/engine/gate"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/holds"
	"glider/queue"
)

// train is cars on top of the stack that have been through all of the gate but their checks.
// A ruling among them is final only once every car ahead of it has passed those too.
type train struct {
	*stacker
	// rulings are those that are not final yet.
	rulings []*Ruling
}

// addTogether rules on the cars as far as the first that fails a shared run of the checks, and then on that one.
func (s *stacker) addTogether(ctx context.Context, cars []Car) error {
	t := &train{stacker: s}
	if err := t.couple(ctx, cars); err != nil {
		return err
	}
	failure, err := t.bisect(ctx)
	if err != nil {
		return err
	}
	t.addUnchecked()
	if len(t.rulings) == 0 || s.isOneByOne {
		return nil
	}
	return t.judgeSuspect(ctx, failure)
}

// couple puts each car on the last that fits.
func (t *train) couple(ctx context.Context, cars []Car) error {
	t.progress("stacking %s", text.Count(len(cars), "task"))
	attributes := newAttributeLookup(t.p.Repo, t.stacked.Top)
	at := position{onto: t.stacked.Top, ahead: maps.Clone(t.ahead)}
	for _, car := range cars {
		at.sameAttributes = attributes.areThoseOf(ctx, car.From)
		ruling, err := t.place(ctx, car, at, car.Terms.Without(gate.Checks, gate.Tests))
		if err != nil {
			return err
		}
		t.rulings = append(t.rulings, ruling)
		if ruling.Err == nil {
			at.onto = ruling.To
			at.ahead[car.Task.ID] = true
			attributes.add(ruling.changes)
		}
	}
	return nil
}

// toCheck returns the rulings whose commits have yet to pass the checks.
func (t *train) toCheck() []*Ruling {
	return slices.DeleteFunc(slices.Clone(t.rulings), func(ruling *Ruling) bool { return !ruling.addsCommit() })
}

// addUnchecked makes the leading rulings final that have no commit to check.
func (t *train) addUnchecked() {
	for len(t.rulings) > 0 && !t.rulings[0].addsCommit() {
		t.add(t.rulings[0])
		t.rulings = t.rulings[1:]
	}
}

// bisect checks the top. If that fails, it looks for a car that fails right behind ones that pass.
// Those are added to the stack, so that car is then the first to check. It returns the run in which that one failed.
func (t *train) bisect(ctx context.Context) (failure checks.Shared, err error) {
	// suspects is how many of the cars to check may be the first that fails. It is 0 until a run has failed.
	suspects := 0
	for n := len(t.toCheck()); n > 0; n = suspects / 2 {
		some := t.toCheck()[:n]
		shared, err := t.check(ctx, some)
		switch {
		case fault.CodeOf(err) == fault.Other:
			return shared, err
		case err != nil:
			// A setup that fails may be the trouble of only one of them.
			t.isOneByOne = true
			return shared, nil //nolint:nilerr // whoever it belongs to meets it again
		case shared.Passed:
			t.addChecked(some, shared)
			suspects = max(suspects-n, 0)
		case t.commits == 0 && slices.ContainsFunc(shared.OnTop, failsOnBase):
			return shared, t.redBranch(shared)
		default:
			failure = shared
			suspects = n
		}
	}
	return failure, nil
}

func (t *train) check(ctx context.Context, rulings []*Ruling) (checks.Shared, error) {
	var parts []checks.Part
	for _, ruling := range rulings {
		task := ruling.Task
		parts = append(parts, checks.Part{
			Task: task.ID, Log: t.p.Store.Log(task.ID, task.Number),
			Request: ruling.car.Terms.Request, Earlier: ruling.car.Terms.Known.CheckResults,
			Change: checks.Change{From: ruling.From, To: ruling.To, Paths: git.Paths(ruling.changes)},
		})
	}
	if len(parts) == 1 {
		t.progress("checking task %s", parts[0].Task)
	} else {
		t.progress("checking %d tasks together", len(parts))
	}
	t.runFor(rulings[len(rulings)-1].Task)
	t.r.Connect, t.r.Private = nil, slices.ContainsFunc(rulings, func(r *Ruling) bool { return r.Task.Private })
	shared, err := t.together.Run(ctx, parts, t.kept)
	if err != nil {
		return shared, fmt.Errorf("the checks could not run: %w", err)
	}
	if commands := t.together.PerPart(); len(commands) > 0 && len(parts) > 1 && shared.Passed {
		t.progress("these depend on the change, and so ran for each task: %s", text.List(commands))
	}
	return shared, nil
}

// addChecked makes the rulings final up to the last of those that have passed.
func (t *train) addChecked(passed []*Ruling, shared checks.Shared) {
	t.r.Record(passed[len(passed)-1].Task)
	for i, ruling := range passed {
		t.addUnchecked()
		ruling.Task.CheckResults = shared.OfPart[i]
		ruling.Rechecked = len(shared.OfPart[i]) > 0
		t.kept = append(t.kept, t.together.Keepable(ruling.car.Terms.Request)...)
		t.add(ruling)
		t.rulings = t.rulings[1:]
	}
}

func failsOnBase(result queue.CheckResult) bool { return result.FailsOnBase }

// redBranch blames no task, as none was tried on a base that passed.
func (t *train) redBranch(shared checks.Shared) error {
	failed := shared.OnTop[slices.IndexFunc(shared.OnTop, failsOnBase)]
	return fault.New(fault.Refused, "the check `%s` already fails on %s, so these tasks were not merged and stay ready",
		text.Headline(failed.Command, 80), t.site.Name).
		Next("fix %s, or merge the task that does by itself; `glider check` shows the failure", t.site.Name)
}

// judgeSuspect rules on the first car to check, which has failed one shared run.
// That may have been a flake, or a check that is not this car's.
func (t *train) judgeSuspect(ctx context.Context, failure checks.Shared) error {
	// No earlier pass outweighs that failure.
	car := t.rulings[0].car
	car.Terms.Known.Passed = ""
	car.Terms.Recall = nil
	ruling, err := t.judgeAlone(ctx, car)
	if ruling.addsCommit() {
		err = t.holdToKept(ctx, ruling, failure)
	}
	t.add(ruling)
	return err
}

// holdToKept refuses a suspect that has passed by itself, if the checks of the tasks ahead fail a second time with it.
func (t *train) holdToKept(ctx context.Context, suspect *Ruling, failure checks.Shared) (err error) {
	last := failure
	if len(t.brokenKept(failure)) > 0 {
		if last, err = t.check(ctx, []*Ruling{suspect}); err != nil {
			return err
		}
	}
	if broken := t.brokenKept(last); len(broken) > 0 {
		t.blame(suspect, broken)
		return nil
	}
	warnOfFlake(suspect, failure.OnTop, slices.Concat(last.OnTop, suspect.Task.CheckResults))
	// With no run on its commit, nothing says that the others' checks still pass.
	if !last.HasRun {
		t.kept = nil
	}
	t.kept = append(t.kept, t.together.Keepable(suspect.car.Terms.Request)...)
	return nil
}

// brokenKept returns the failures of checks that belong to the tasks ahead.
func (t *train) brokenKept(shared checks.Shared) []queue.CheckResult {
	return slices.DeleteFunc(slices.Clone(shared.OnTop), func(result queue.CheckResult) bool {
		isKept := slices.ContainsFunc(t.kept, func(step config.Step) bool { return step.Run == result.Command }) &&
			result.Dir == ""
		return result.Passed() || !isKept
	})
}

// blame refuses a car with whose change checks fail that passed on the commit right below it.
func (t *train) blame(culprit *Ruling, broken []queue.CheckResult) {
	t.r.Record(culprit.Task)
	culprit.Task.CheckResults = slices.Concat(culprit.Task.CheckResults, broken)
	culprit.Task.Passed = ""
	detail := fmt.Sprintf("merged with %s, %s%s", t.site.Name, holds.CheckFailure(broken), t.passedAhead())
	culprit.Err = culprit.refusal(fault.Refused, queue.ReasonChecksFailed, detail)
}

// warnOfFlake warns if a check failed in the first run, and then passed on the same files.
func warnOfFlake(ruling *Ruling, first, later []queue.CheckResult) {
	flaky := slices.DeleteFunc(slices.Clone(first), func(failed queue.CheckResult) bool {
		return failed.Passed() || !slices.ContainsFunc(later, func(again queue.CheckResult) bool {
			return again.Command == failed.Command && again.Dir == failed.Dir && again.Passed()
		})
	})
	if len(flaky) > 0 {
		ruling.warn("the checks are flaky: they passed only on a second run; in the first, " + holds.CheckFailure(flaky))
	}
}
