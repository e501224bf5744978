package publish

import (
	"context"
	"errors"

	"glider/internal/engine/project"
	"glider/internal/lib/fault"
	"glider/internal/rules/prtext"
	"glider/queue"
)

// push makes the draft the branch's content, if the branch is still where it was read.
func (q *request) push(ctx context.Context, d *draft) error {
	if q.s.dryRun {
		q.preview(d)
		return nil
	}
	if d.Head != q.Head {
		if err := q.mustPassPushHook(ctx, d); err != nil {
			return err
		}
	}
	if err := q.mustBeUnchanged(ctx, d); err != nil {
		return err
	}
	q.addRemarks(d)
	for _, task := range d.passed {
		m := d.member(task.ID)
		m.Changed = task.Changed
		m.PushedIn = d.Head
		if err := q.keep(task.ID, m.From, m.To); err != nil {
			return err
		}
	}
	if d.Head != q.Head {
		q.Next = &d.content
		if err := errors.Join(q.keep(q.Name, d.Head), q.save()); err != nil {
			return err
		}
		if err := q.p.Repo.Push(ctx, q.forge.Push, q.Branch, q.Head, d.Head); err != nil {
			return err
		}
		q.tellOfPush(d)
		q.CI = ""
	}
	q.content = d.content
	q.Next = nil
	return errors.Join(q.save(), q.readTasks())
}

// mustBeUnchanged catches a config that changed while the checks ran,
// and a task that was closed, edited or given another turn.
func (q *request) mustBeUnchanged(ctx context.Context, d *draft) error {
	p, err := q.configured(ctx)
	if err != nil {
		return err
	}
	if !d.isFor(p) {
		return fault.New(fault.NoResult, "the config changed while the checks ran, so nothing was pushed").
			Next("run the command again")
	}
	for _, then := range d.passed {
		task, err := q.p.Store.Get(then.ID)
		if err != nil {
			return err
		}
		if task.State != queue.Ready || task.Result != d.member(task.ID).Result {
			return fault.New(fault.NoResult, "task %s changed while it was checked, so nothing was pushed", task.ID).
				Next("run the command again")
		}
		if err := q.s.mustHaveNoEdits(ctx, task); err != nil {
			return err
		}
	}
	return nil
}

func (q *request) tellOfPush(d *draft) {
	switch {
	case q.Head == "":
	case d.Floor != q.Floor:
		q.say("pushed %.12s, which has passed the gate on the new %s", d.Head, q.baseName())
	default:
		q.say("pushed %.12s, which has passed the gate", d.Head)
	}
}

// addRemarks has the reviewers told of each new result, but not of one that was only restacked.
func (q *request) addRemarks(d *draft) {
	if q.Number == 0 {
		return
	}
	for _, task := range d.passed {
		m := d.member(task.ID)
		known := q.member(task.ID)
		if known != nil {
			if known.Result == m.Result || project.IsRestack(task) {
				continue
			}
		}
		m.Remark = prtext.Remark(q.described(task), m.Result, d.Head, d.Head != q.Head)
	}
}

func (q *request) preview(d *draft) {
	isNew := q.Head == ""
	q.content = d.content
	if !isNew {
		q.say("would push to %s", q.Branch)
		return
	}
	news := q.news()
	news.Text = "would open a pull request"
	news.Preview = &Preview{Tasks: d.ids(), Remote: q.Push, Branch: q.Branch, Base: q.Base, Title: q.Title, Body: q.Body}
	q.s.tell(news)
}
