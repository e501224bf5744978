package publish

import (
	"context"
	"errors"
	"slices"

	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/proc/forge"
	"glider/queue"
)

// DefaultRounds is how often a task goes back to its delegate before a person has to look.
const DefaultRounds = 3

// Sync looks once at the requests of those tasks, or at all. It pushes what has passed the gate, and queues
// a turn for each task that has new comments or failed CI. What goes wrong with one request is in the news.
func (s *Session) Sync(ctx context.Context, ids []queue.ID, rounds int) (Report, error) {
	s.listens = true
	s.rounds = rounds
	s.dryRun = false
	return s.look(ctx, func() error {
		chosen, err := s.choose(ids)
		if err != nil {
			return err
		}
		hopeless := 0
		for _, r := range chosen {
			q, err := s.take(ctx, r)
			if fault.CodeOf(err) == fault.Usage {
				hopeless++
			}
			// No later look would find a token that is missing.
			if hopeless == len(chosen) {
				return err
			}
			if err == nil {
				q.Signoff = q.Signoff || s.Signoff
				err = q.sync(ctx)
			}
			s.fail(r, err)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			s.count(r)
		}
		return nil
	})
}

// choose returns the requests that are still followed, with those that they are stacked on.
func (s *Session) choose(ids []queue.ID) ([]*record, error) {
	wanted := map[queue.ID]bool{}
	for _, id := range ids {
		r := s.find(func(r *record) bool { return r.member(id) != nil })
		if r == nil {
			return nil, fault.New(fault.Usage, "task %s has no pull request", id).
				Next("%s", advice.Do(advice.OpenRequest, id))
		}
		for ; r != nil && !wanted[r.Name]; r = s.named(r.Parent) {
			wanted[r.Name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.records), func(r *record) bool {
		isUnwanted := len(ids) > 0 && !wanted[r.Name]
		return r.Done || isUnwanted
	}), nil
}

func (s *Session) count(r *record) {
	if r.Done || s.named(r.Name) == nil {
		return
	}
	s.report.Open++
	s.report.Tasks = append(s.report.Tasks, r.ids()...)
	for _, id := range r.ids() {
		if task, err := s.p.Store.Get(id); err == nil && task.State.InProgress() {
			s.report.Waiting = append(s.report.Waiting, id)
		}
	}
}

// sync takes the tasks that are to join the request.
func (q *request) sync(ctx context.Context, joining ...*queue.Task) (err error) {
	defer func() { err = errors.Join(err, q.tellTasks()) }()
	if q.Number != 0 {
		if err := q.refresh(ctx); err != nil {
			return err
		}
	}
	if q.State != queue.RequestOpen {
		return q.end(ctx)
	}
	if q.Number != 0 && !slices.ContainsFunc(q.Members, q.isOpen) {
		q.warn("its tasks are all closed, so it is no longer followed; close or merge it at %s", q.URL)
		q.Done = true
		return q.save()
	}
	tip, err := q.readBranch(ctx)
	if err != nil {
		return err
	}
	if q.Head == "" {
		return q.forget()
	}
	if tip == "" {
		return fault.New(fault.NoResult, "the branch %s is gone from %s", q.Branch, q.Push).
			Next("put it back with `git push %s %s:refs/heads/%s`, or reject its tasks", q.Push, q.Head, q.Branch)
	}
	if err := q.deliver(); err != nil {
		return err
	}
	q.resume()
	// What cannot be pushed does not keep the reviewers from being heard.
	pushErr := q.update(ctx, joining...)
	if err := q.finish(ctx); err != nil {
		return errors.Join(pushErr, err)
	}
	if !q.s.listens {
		return pushErr
	}
	q.s.fail(q.record, pushErr)
	return q.listen(ctx)
}

func (q *request) isOpen(m member) bool { return !q.tasks[m.Task].State.Closed() }

// finish does on the forge what follows a push.
func (q *request) finish(ctx context.Context) error {
	if q.s.dryRun || q.Head == "" {
		return nil
	}
	if q.Number == 0 {
		if err := q.create(ctx); err != nil {
			return err
		}
		news := q.news()
		news.Text = "opened " + q.URL
		news.IsOpened = true
		q.s.tell(news)
	}
	if err := q.tellTasks(); err != nil {
		return err
	}
	return errors.Join(q.assign(ctx), q.remark(ctx))
}

// refresh takes over what the forge says of the request.
func (q *request) refresh(ctx context.Context) error {
	live, err := q.forge.Request(ctx, forge.Number(q.Number))
	if err != nil {
		return err
	}
	before := q.summary(member{})
	q.take(live)
	if q.State != queue.RequestOpen {
		q.settleEnded(ctx, live.Head)
		if err := q.outliveBase(ctx); err != nil {
			return err
		}
	}
	if *before == *q.summary(member{}) {
		return nil
	}
	return q.save()
}

// settleEnded is readBranch for a request whose branch may be gone.
func (q *request) settleEnded(ctx context.Context, head queue.Commit) {
	if q.Next != nil && q.Next.Head == head {
		q.content = *q.Next
	}
	q.settlePush(ctx, head)
	q.Shared = q.Shared || head != q.Head
	// It ended just before the last push arrived.
	if isOlder, _ := q.p.Repo.IsAncestor(ctx, head, q.Head); isOlder && head != q.Head {
		for i := range q.Members {
			if q.Members[i].PushedIn == q.Head {
				q.Members[i].Result = ""
			}
		}
		q.Head = head
	}
}

// outliveBase has a request opened anew that has only missed its merged parent: the forge closed it
// when that one's branch was deleted, or it was merged into that branch too late.
func (q *request) outliveBase(ctx context.Context) error {
	parent := q.s.named(q.Parent)
	if parent == nil || q.Base != parent.Branch {
		return nil
	}
	if q.State == queue.RequestMerged {
		carrier := q.s.carrier(q.record)
		if carrier == q.record || carrier.State != queue.RequestMerged {
			return nil
		}
		if _, err := q.p.Repo.Fetch(ctx, q.forge.Remote, carrier.Base); err != nil {
			return err
		}
		if slices.ContainsFunc(q.Members, func(m member) bool { return !q.lacks(ctx, carrier.Merge, m) }) {
			return nil
		}
		q.warn("it was merged into %s, but #%d did not bring it to %s, so another takes its place",
			q.Base, carrier.Number, carrier.Base)
	} else {
		if err := q.lookBelow(ctx, parent); err != nil {
			return err
		}
		if parent.State != queue.RequestMerged {
			return nil
		}
		tip, err := q.p.Repo.Fetch(ctx, q.forge.Remote, parent.Branch)
		if err != nil {
			return err
		}
		if tip != "" {
			return nil
		}
		q.say("it was closed along with the branch %s, so another takes its place", parent.Branch)
	}
	q.Replaces = q.Number
	q.Number = 0
	q.URL = ""
	q.State = queue.RequestOpen
	q.Merge = ""
	return nil
}
