package tasks

import (
	"context"
	"maps"
	"slices"

	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/rules/planfile"
	"glider/queue"
)

// Applied is a plan as it stands once applied. Its Tasks are those that were queued.
type Applied struct {
	AddedMany

	View PlanView
	// Replaced holds the earlier versions that were rejected, as they were before.
	Replaced []*queue.Task
}

// ApplyPlan queues what is new or changed in a plan, all or none.
// Every task is drafted as from is, but for its request.
func ApplyPlan(ctx context.Context, p *project.Project, plan planfile.Plan, from Draft, dryRun bool) (Applied, error) {
	if err := project.MayDelegate(); err != nil {
		return Applied{}, err
	}
	queued, err := versionsOf(p, plan.Name)
	if err != nil {
		return Applied{}, err
	}
	a := &applier{many: newMany(ctx, p, plan.Name), from: from, queued: queued, current: map[string]*queue.Task{}}
	view := queued.compare(plan)
	for i, entry := range plan.Tasks {
		if view.Tasks[i].Change == IsUnchanged {
			a.keep(entry)
			continue
		}
		if err := a.draft(ctx, entry); err != nil {
			return Applied{}, fault.New(fault.CodeOf(err), "the plan %s: line %d: task %s: %w",
				plan.Name, entry.Line, entry.Name, err)
		}
		if !dryRun {
			view.Tasks[i].standsAs(a.current[entry.Name])
		}
	}
	a.noteDropped()
	if !dryRun && len(a.Tasks)+len(a.moves) > 0 {
		err = a.commit(ctx)
	}
	return Applied{AddedMany: a.result(), View: view, Replaced: a.stale}, err
}

type applier struct {
	*many

	from   Draft
	queued versions
	// current holds the task that each name will stand for.
	current map[string]*queue.Task
	stale   []*queue.Task
	moves   []move
}

// keep leaves a task in the queue, behind the latest version of each that it comes after.
func (a *applier) keep(entry planfile.Task) {
	a.current[entry.Name] = a.queued.current(entry.Name)
	for _, task := range a.queued[entry.Name] {
		successors := map[queue.ID]*queue.Task{}
		for _, name := range entry.After {
			for _, earlier := range a.queued[name] {
				if earlier.ID != a.current[name].ID && slices.Contains(task.After, earlier.ID) {
					successors[earlier.ID] = a.current[name]
				}
			}
		}
		if len(successors) > 0 && !task.State.Closed() {
			a.moves = append(a.moves, move{task.ID, successors})
		}
	}
}

func (a *applier) draft(ctx context.Context, entry planfile.Task) error {
	draft := a.from
	draft.Request = entry.Request
	draft.Batch = a.Batch
	for _, name := range entry.After {
		dependency := a.current[name]
		if dependency.State.Closed() && dependency.State != queue.Merged {
			return fault.New(fault.Usage, "it comes after %s, which is %s", name, dependency.State).
				Next("change %s in the plan, so that it is queued again, or take it out of `after`", name)
		}
		draft.After = append(draft.After, dependency.ID)
	}
	for _, earlier := range a.queued[entry.Name] {
		if earlier.State.Closed() {
			continue
		}
		if err := mustBeReplaceable(earlier); err != nil {
			return err
		}
		a.stale = append(a.stale, earlier)
	}
	adder := a.common.adder(draft)
	adder.Name, adder.Digest = entry.Name, entry.Digest()
	a.current[entry.Name] = adder.Task
	return a.add(ctx, adder)
}

func (a *applier) noteDropped() {
	for _, name := range slices.Sorted(maps.Keys(a.queued)) {
		if task := a.queued.current(name); a.current[name] == nil && !task.State.Closed() && task.State != queue.Done {
			a.Warnings = append(a.Warnings, advice.Sayf("%s is no longer in the plan, but is still %s; close it with %s",
				name, task.State, advice.On(advice.Reject, task.ID)))
		}
	}
}

func (a *applier) commit(ctx context.Context) error {
	p := a.common.p
	together, err := p.Store.Together(ctx)
	if err != nil {
		return notQueued(p, err)
	}
	defer together.Release()
	now, err := versionsOf(p, a.Batch)
	if err != nil {
		return err
	}
	if !maps.EqualFunc(now, a.queued, func(a, b []*queue.Task) bool { return len(a) == len(b) }) {
		return fault.New(fault.Conflict, "nothing was queued: another command has just applied the plan %s", a.Batch).
			Next("apply it again")
	}
	if err := a.replace(ctx, together); err != nil || len(a.stale)+len(a.moves) == 0 {
		return err
	}
	var replaced []queue.ID
	for _, task := range a.stale {
		replaced = append(replaced, task.ID)
	}
	// The plan is queued, and the next worker parks what this cannot.
	parked, _ := p.ParkBehind(replaced...)
	for _, task := range parked {
		a.Warnings = append(a.Warnings, advice.Sayf("task %s builds on a replaced one, and now needs attention", task.ID))
	}
	return nil
}
