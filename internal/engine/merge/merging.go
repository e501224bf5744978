package merge

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/githooks"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/queue"
)

// merging is one landing of one task or more.
type merging struct {
	lander  *Lander
	options Options
	// home has the config of the tasks' own target, and p that of the configured branch.
	home, p *project.Project
	// branch is where they land. configured is the same, but for a new branch it is the one that that starts from.
	branch, configured queue.Branch
	passengers         []*passenger
}

// errAllRefused is a plan in which no task lands.
var errAllRefused = errors.New("no task can land")

func (m *merging) land(ctx context.Context) error {
	first := m.passengers[0].owned
	err := m.lander.land(ctx, first, m.branch, m.options.Stage, m.plan)
	// A train takes long enough for a gc to come by.
	if len(m.passengers) > 1 && mayBePruned(err) && !durable.Exists(JournalFile(m.p.Store)) {
		m.p.Repo.AwaitCollection(ctx)
		err = m.lander.land(ctx, first, m.branch, m.options.Stage, m.plan)
	}
	return err
}

// plan works out and proves what would land if the branch is at tip.
func (m *merging) plan(ctx context.Context, tip queue.Commit) (plan, error) {
	if err := m.checkBranch(tip); err != nil {
		return plan{}, err
	}
	staged, err := m.stagedHere()
	if err != nil {
		return plan{}, err
	}
	onto, err := m.onto(ctx, tip, staged)
	if err != nil {
		return plan{}, err
	}
	site := Site{
		Onto: onto, Name: string(m.branch), Branch: m.branch, Admit: m.mustHaveDependencies, Progress: m.options.Progress,
		Signoff: m.options.Signoff,
	}
	stacked, err := Stack(ctx, m.p, site, m.cars())
	for i, ruling := range stacked.Rulings {
		m.passengers[i].takeRuling(ruling)
	}
	if err != nil {
		return plan{}, err
	}
	passed := slices.DeleteFunc(stacked.Rulings, func(ruling *Ruling) bool { return ruling.Err != nil })
	if len(passed) == 0 {
		return plan{}, errAllRefused
	}
	made := plan{confirm: func(ctx context.Context) error { return m.confirm(ctx, staged) }}
	for _, ruling := range passed {
		made.tasks = append(made.tasks, ruling.Task)
	}
	if made.landing, err = m.landingOf(ctx, passed); err != nil {
		return plan{}, err
	}
	made.landing.Tip = tip
	return made, nil
}

func (m *merging) cars() (cars []Car) {
	for _, t := range m.passengers {
		car := carOf(m.p, new(*t.owned.Task))
		if m.options.Message != "" {
			car.Task.Warnings = slices.DeleteFunc(slices.Clone(car.Task.Warnings), githooks.TellsOfRefusedMessage)
		}
		car.Terms = car.Terms.Waived(m.options.Waiver)
		if !m.options.Stage {
			car.Message = func(task *queue.Task) string { return Message(task, m.options.Message, m.options.Waiver) }
		}
		cars = append(cars, car)
	}
	return cars
}

// landingOf returns the change from the base to the top, which records each task when it lands.
func (m *merging) landingOf(ctx context.Context, passed []*Ruling) (whole *landing, err error) {
	if len(m.passengers) == 1 {
		return m.soleLanding(passed[0])
	}
	whole = &landing{
		Task: m.passengers[0].owned.ID, Becomes: queue.Merged, Branch: m.branch,
		From: passed[0].From, To: passed[len(passed)-1].To,
	}
	for _, ruling := range passed {
		whole.Cars = append(whole.Cars, m.ownLanding(ruling))
	}
	whole.Changes, err = m.p.Repo.Changes(ctx, whole.From, whole.To)
	return whole, err
}

func (m *merging) ownLanding(ruling *Ruling) landing {
	own := landing{Task: ruling.Task.ID, Becomes: queue.Merged, Branch: m.branch, From: ruling.From, To: ruling.To}
	switch {
	case !ruling.addsCommit():
		own.Note = "its change was already on " + string(m.branch)
	case m.options.SkipChecks:
		own.Note = "checks skipped: " + m.options.Waiver
		own.Waiver = m.options.Waiver
	}
	return own
}

func (m *merging) soleLanding(ruling *Ruling) (_ *landing, err error) {
	own := m.ownLanding(ruling)
	own.Changes = ruling.changes
	if m.options.Stage && ruling.addsCommit() {
		own.Becomes = queue.Staged
		if err := m.p.Store.KeepCommit(own.Task, own.To); err != nil {
			return nil, err
		}
	}
	// With the draft in its journal, a landing that is cut short records what landed.
	if m.passengers[0].draft != nil {
		own.Draft, err = queue.Encode(ruling.Task)
	}
	return &own, err
}

// checkBranch takes the branch's tip, which is "" if there is no such branch.
func (m *merging) checkBranch(tip queue.Commit) error {
	isNew := m.options.NewBranch != ""
	if !isNew && tip == "" {
		return fault.New(fault.Usage, "there is no branch %q", m.branch).
			Next("name one with %s, or make one with %s", advice.Into.As("BRANCH"), advice.NewBranch.As("NEW"))
	}
	if isNew && tip != "" {
		return fault.New(fault.Usage, "the branch %s already exists", m.branch).About(advice.NewBranch).
			Next("land on it with %s", advice.Into.As(string(m.branch)))
	}
	return nil
}

// stagedHere returns the changes of the tasks beside which this one is to be staged.
// They will be committed together, so they are checked together.
func (m *merging) stagedHere() (changes []queue.Commit, _ error) {
	if !m.options.Stage {
		return nil, nil
	}
	listing, err := m.p.Store.List(store.Staged)
	for _, other := range listing.Tasks {
		if other.Landing.Branch == m.branch {
			changes = append(changes, other.Landing.Change)
		}
	}
	return changes, err
}

// onto returns the commit that the first task goes on top of.
func (m *merging) onto(ctx context.Context, tip queue.Commit, staged []queue.Commit) (_ queue.Commit, err error) {
	if tip == "" {
		return m.startOfNewBranch(ctx, m.passengers[0].owned.Task)
	}
	for _, change := range staged {
		if tip, err = m.p.Repo.Apply(ctx, parentOf(change), change, tip); err != nil {
			return "", err
		}
	}
	return tip, nil
}

// startOfNewBranch returns the target's tip, or if there is none, the user's last commit under the task's start.
func (m *merging) startOfNewBranch(ctx context.Context, task *queue.Task) (queue.Commit, error) {
	tip, err := m.p.Repo.Tip(ctx, task.Target)
	if err != nil {
		return "", err
	}
	if tip != "" {
		return tip, nil
	}
	if task.Base == "" {
		return "", fault.New(fault.Usage, "the branch %s, which task %s was queued from, is gone", task.Target, task.ID).
			Next("land it with %s", advice.Into.As("BRANCH"))
	}
	return m.p.Repo.BelowSnapshots(ctx, queue.Commit(task.Base))
}

// confirm reads again what was read before the checks: the review worktrees, the staged tasks and the config.
// Whether the branch has the tasks that these need depends only on its tip, which the landing holds it to.
func (m *merging) confirm(ctx context.Context, staged []queue.Commit) error {
	if err := m.mustHaveNoNewEdits(ctx); err != nil {
		return err
	}
	if len(staged) > 0 {
		if err := m.lander.followStaged(ctx); err != nil {
			return err
		}
	}
	stagedNow, err := m.stagedHere()
	if err != nil {
		return err
	}
	if !slices.Equal(staged, stagedNow) {
		return errMoved
	}
	m.p, err = confirmConfig(ctx, m.p, m.configured)
	return err
}

// confirmConfig fails with errMoved if the branch's config is no longer the project's. It returns the one to plan with.
func confirmConfig(ctx context.Context, p *project.Project, branch queue.Branch) (*project.Project, error) {
	now, err := p.On(ctx, branch)
	if err != nil {
		return p, err
	}
	if !reflect.DeepEqual(now.Config, p.Config) {
		return now, errMoved
	}
	return p, nil
}

func (m *merging) mustHaveNoNewEdits(ctx context.Context) error {
	for _, t := range m.passengers {
		if t.refused != nil {
			continue
		}
		isEdited, err := t.hasNewEdits(ctx)
		switch {
		case err != nil:
			return err
		case isEdited && len(m.passengers) > 1:
			return fault.New(fault.Conflict, "%w", errAgain)
		case isEdited:
			return fault.New(fault.Conflict,
				"the review worktree of task %s was edited while it was checked, so nothing was merged", t.owned.ID).
				Next("%s again, which takes the edits in", advice.Do(advice.Merge, t.owned.ID))
		}
	}
	return nil
}

// outcomes saves what is left to save, given how the landing ended.
func (m *merging) outcomes(failure error) (outcomes []Outcome) {
	for _, t := range m.passengers {
		err := m.errorOf(t, failure)
		// What has landed stands, and what was refused has its own error. A later command finds the dependents too.
		_ = t.finish(err == nil)
		if err == nil {
			t.result.Rejected = rejectRivals(m.home, t.owned.Task)
		}
		outcomes = append(outcomes, Outcome{ID: t.owned.ID, Result: t.result, Err: withDoctorsHint(err)})
	}
	return outcomes
}

func (m *merging) errorOf(t *passenger, failure error) error {
	if failure == nil || errors.Is(failure, errAllRefused) {
		if refusal, isRuling := errors.AsType[*Refusal](t.refused); isRuling {
			return t.sendBack(refusal)
		}
		return t.refused
	}
	if len(m.passengers) == 1 || errors.Is(failure, errAgain) {
		return failure
	}
	// A lost result or a file in the way may be the trouble of only one of them.
	isEverybodys := fault.CodeOf(failure) == fault.Other || fault.CodeOf(failure) == fault.Refused
	if mayBePruned(failure) || !isEverybodys {
		return errAlone
	}
	return failure
}
