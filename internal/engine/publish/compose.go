package publish

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"glider/internal/data/config"
	"glider/internal/engine/combine"
	"glider/internal/engine/merge"
	"glider/internal/engine/project"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/queue"
)

// draft is what the branch is to hold next. Every commit of Glider's in it has passed the gate.
type draft struct {
	content

	// passed has the tasks that it brings, with the evidence of their checks.
	passed []*queue.Task
	// config is what applied before they were checked.
	config config.Config
}

// isFor reports whether the draft was proven under the project's config.
func (d *draft) isFor(p *project.Project) bool { return reflect.DeepEqual(d.config, p.Config) }

// compose returns nil if there is nothing to push. Its error may be of only a part.
func (q *request) compose(ctx context.Context, b base, due []*queue.Task) (*draft, error) {
	if q.Head == "" {
		return q.begin(ctx, b, due)
	}
	changes, misfit, err := q.revisions(ctx, due)
	if err != nil {
		return nil, err
	}
	isOutdated := b.hasMoved || misfit != nil
	if !q.Shared && isOutdated {
		return q.rebuild(ctx, b, due)
	}
	d, err := q.extend(ctx, changes)
	if err != nil {
		return nil, err
	}
	if !b.hasMoved {
		d.Parent = b.parent
		return d, misfit
	}
	return d, errors.Join(misfit, q.mergeBase(ctx, b, d))
}

func (q *request) propose(
	ctx context.Context, tasks []*queue.Task, onto queue.Commit, name string,
) (proof, error) {
	return q.stack(ctx, tasks, merge.Proposal{Onto: onto, Name: name, Words: q.firstWords})
}

// fresh is a branch with one commit for each task that passes on the base.
func (q *request) fresh(ctx context.Context, b base, tasks []*queue.Task) (*draft, map[queue.ID]error, error) {
	proposed, err := q.propose(ctx, tasks, b.tip, q.baseName())
	d := &draft{content: content{Head: proposed.top, Floor: b.tip, Parent: b.parent}, passed: proposed.passed}
	for _, task := range proposed.passed {
		m := member{Task: task.ID}
		if known := q.member(task.ID); known != nil {
			m = *known
		}
		m.Result = task.Result
		m.From = task.Start
		m.To = task.Result
		d.Members = append(d.Members, m)
	}
	if err != nil {
		return d, proposed.refused, err
	}
	if len(d.passed) > 0 && d.Head == b.tip {
		err = fault.New(fault.NoResult, "%s already has the change of %s", q.baseName(), text.List(d.ids())).
			Next("close that with `glider reject`")
	}
	return d, proposed.refused, err
}

// begin leaves out the tasks that do not pass.
func (q *request) begin(ctx context.Context, b base, tasks []*queue.Task) (*draft, error) {
	d, refused, err := q.fresh(ctx, b, tasks)
	if err != nil {
		return nil, err
	}
	for _, task := range tasks {
		if why := refused[task.ID]; why != nil {
			q.s.fail(q.record, q.leaveOut(ctx, b.tip, task, why))
		}
	}
	if len(d.passed) == 0 {
		return nil, nil
	}
	q.describe(ctx, d)
	return d, nil
}

// rebuild takes the place of a branch that holds only Glider's commits. It does so for all of its tasks or for none.
func (q *request) rebuild(ctx context.Context, b base, due []*queue.Task) (*draft, error) {
	all := q.openTasks()
	joining := slices.DeleteFunc(slices.Clone(due), func(task *queue.Task) bool { return q.member(task.ID) != nil })
	if i := slices.IndexFunc(all, func(task *queue.Task) bool { return task.State != queue.Ready }); i >= 0 {
		if len(joining) == 0 {
			return nil, nil
		}
		return nil, fault.New(fault.NoResult, "no task can join until %s is ready, as the branch has to follow %s",
			all[i].ID, q.baseName()).Next("run `glider pr sync`, and then this command again")
	}
	all = append(all, joining...)
	d, refused, err := q.fresh(ctx, b, all)
	if err != nil {
		return nil, err
	}
	for _, task := range all {
		switch why := refused[task.ID]; {
		case why == nil:
		case q.member(task.ID) == nil:
			q.s.fail(q.record, q.leaveOut(ctx, b.tip, task, why))
		default:
			err = errors.Join(err, q.sendBack(ctx, task, why, func() (place, error) { return q.placeOn(ctx, task, d.Head) }))
		}
	}
	if slices.ContainsFunc(q.Members, func(m member) bool { return refused[m.Task] != nil }) {
		return nil, err
	}
	return d, nil
}

// revisions returns, for each task, a copy whose change is only what the branch lacks.
// misfit is for those whose result cannot be told apart from its newer start.
func (q *request) revisions(ctx context.Context, due []*queue.Task) (changes []*queue.Task, misfit, _ error) {
	const goBack = "bring it there by hand, or go back to the pushed result with `glider queue restore %s --attempt N`"
	for _, task := range due {
		m := q.member(task.ID)
		if m == nil {
			changes = append(changes, task)
			continue
		}
		if len(m.Mixed) > 0 && task.Start != m.From {
			misfit = errors.Join(misfit, fault.New(fault.Conflict,
				"the new result of task %s was not made on %s, and would take back others' work in %s",
				task.ID, q.Branch, text.List(m.Mixed)).
				Next(goBack, task.ID))
			continue
		}
		// On the old start, the two results differ by nothing that the start has gained, such as unpushed commits.
		moved, err := combine.Apply(ctx, q.p, combine.Change{Task: task, From: task.Start, To: task.Result}, m.From)
		if isConflict(err) {
			misfit = errors.Join(misfit, fault.New(fault.Conflict,
				"the new result of task %s does not fit %s, which may not be rebuilt: %w", task.ID, q.Branch, err).
				Next(goBack, task.ID))
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		revision := *task
		revision.Start = m.To
		revision.Result = moved.Commit
		changes = append(changes, &revision)
	}
	return changes, misfit, nil
}

// extend puts a commit for each change on the branch.
func (q *request) extend(ctx context.Context, changes []*queue.Task) (*draft, error) {
	d := &draft{content: q.clone()}
	var joining []*queue.Task
	for _, change := range changes {
		if q.member(change.ID) == nil {
			joining = append(joining, change)
		} else if err := q.revise(ctx, d, change); err != nil {
			return nil, err
		}
	}
	proposed, err := q.propose(ctx, joining, d.Head, string(q.Branch))
	if err != nil {
		return nil, err
	}
	for _, task := range joining {
		if why := proposed.refused[task.ID]; why != nil {
			q.s.fail(q.record, q.leaveOut(ctx, q.Head, task, why))
		}
	}
	d.Head = proposed.top
	d.passed = append(d.passed, proposed.passed...)
	for _, task := range proposed.passed {
		d.Members = append(d.Members, member{Task: task.ID, Result: task.Result, From: task.Start, To: task.Result})
	}
	return d, nil
}

// revise adds a member's revision to the draft. The checks judge the task's whole change,
// so a test of its own that it takes back is no weakening.
func (q *request) revise(ctx context.Context, d *draft, change *queue.Task) error {
	m := d.member(change.ID)
	before, _, err := q.without(ctx, change, *m, d.Head)
	if err != nil {
		return err
	}
	// The request says that the others' checks pass too.
	for _, other := range q.openTasks() {
		if other.ID != change.ID {
			change.Checks = slices.DeleteFunc(slices.Concat(change.Checks, other.Checks, []string{other.MustFailFirst}),
				func(command string) bool { return command == "" })
		}
	}
	proposed, err := q.stack(ctx, []*queue.Task{change}, merge.Proposal{
		Onto: d.Head, Before: before, Name: string(q.Branch), Words: q.laterWords,
	})
	if err != nil {
		return err
	}
	if why := proposed.refused[change.ID]; why != nil {
		q.s.fail(q.record, q.sendBack(ctx, q.tasks[change.ID], why, func() (place, error) {
			return q.placeOnBranch(ctx, change, change.Result)
		}))
		// The round that it may have been given is in the record, whose place the draft will take.
		*m = *q.member(change.ID)
		d.Shared = q.Shared
		return nil
	}
	d.Head = proposed.top
	d.passed = append(d.passed, proposed.passed...)
	m.Result = q.tasks[change.ID].Result
	m.To = change.Result
	return nil
}

// mergeBase adds a merge of the base to a branch that may not be rebuilt, if all of its tasks pass there.
func (q *request) mergeBase(ctx context.Context, b base, d *draft) error {
	byHand := func(why error) error {
		return fault.New(fault.Conflict, "%s may not be rebuilt, and cannot follow %s: %w",
			q.Branch, q.baseName(), why).Next("merge %s into it by hand, and push", q.baseName())
	}
	all := combine.Change{Task: q.openTasks()[0], From: q.Floor, To: d.Head}
	combined, err := combine.Apply(ctx, q.p, all, b.tip)
	if combined.IsRegenerated {
		return byHand(errors.New("a shared file has to be made again"))
	}
	if isConflict(err) {
		return byHand(err)
	}
	if err != nil {
		return err
	}
	joined := combined.Commit
	for _, task := range q.openTasks() {
		if task.State != queue.Ready {
			return nil
		}
		whole := *task
		if whole.Start, _, err = q.without(ctx, task, *d.member(task.ID), joined); err != nil {
			return err
		}
		whole.Result = joined
		proposed, err := q.propose(ctx, []*queue.Task{&whole}, whole.Start, q.baseName())
		if err != nil {
			return err
		}
		if why := proposed.refused[task.ID]; why != nil {
			return byHand(why)
		}
	}
	message, err := q.mergeMessage(ctx)
	if err != nil {
		return err
	}
	merged, err := q.commitMerge(ctx, d, joined, b.tip, message)
	if err == nil {
		d.Head = merged
		d.Floor = b.tip
		d.Parent = b.parent
	}
	return err
}
