package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/engine/screen"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/forge"
	"glider/queue"
)

// request is one record while it is worked on.
type request struct {
	*record

	s     *Session
	forge *forge.Connection
	// p has the config of target, the branch that the tasks are for.
	p      *project.Project
	target queue.Branch
	// baseTip is where the base was last seen.
	baseTip queue.Commit
	// tasks holds the members as they were last read.
	tasks map[queue.ID]*queue.Task
	// screens has one for each task of which the next push may speak.
	screens map[queue.ID]screen.Task
}

func (s *Session) take(ctx context.Context, r *record) (*request, error) {
	q := &request{record: r, s: s}
	if err := q.readTasks(); err != nil {
		return nil, err
	}
	first, err := s.p.Store.Get(r.Name)
	if err != nil {
		first = &queue.Task{} // any other error has stopped the reading of the members
	}
	q.target = first.Target
	if q.p, err = s.p.For(ctx, first); err != nil {
		return nil, err
	}
	if q.forge, err = s.connect(ctx, forge.Choice{Remote: r.Remote, Push: r.Push}); err != nil {
		return nil, err
	}
	// A number means something else in another repository. One that was renamed still has the branch's request.
	if !strings.EqualFold(q.forge.URL, r.Repository) && r.Number != 0 {
		found, err := q.forge.Find(ctx, r.Branch)
		if err != nil {
			return nil, err
		}
		if found == nil || int(found.Number) != r.Number {
			return nil, fault.New(fault.Usage, "the remote %s no longer leads to %s, which has #%d",
				r.Remote, r.Repository, r.Number).Next("point it there again with `git remote set-url`")
		}
	}
	r.Repository = q.forge.URL
	return q, nil
}

func (q *request) readTasks() error {
	q.tasks = map[queue.ID]*queue.Task{}
	for _, m := range q.Members {
		task, err := q.s.p.Store.Get(m.Task)
		// Only a task that was in line when its queue was wiped is gone.
		if errors.Is(err, store.ErrNoTask) {
			task = &queue.Task{ID: m.Task, State: queue.Abandoned}
			err = nil
		}
		if err != nil {
			return err
		}
		q.tasks[m.Task] = task
	}
	return nil
}

func (q *request) save() error {
	if q.s.dryRun {
		return nil
	}
	q.Format = queue.FormatVersion
	return durable.WriteJSON(recordFile(q.p.Store, q.Name), q.record)
}

// forget drops a request of which nothing has reached the forge.
func (q *request) forget() error {
	q.s.records = slices.DeleteFunc(slices.Clone(q.s.records), func(r *record) bool { return r == q.record })
	if q.s.dryRun {
		return nil
	}
	return durable.Remove(recordFile(q.p.Store, q.Name))
}

func (q *request) keep(id queue.ID, commits ...queue.Commit) (err error) {
	for _, commit := range commits {
		if !q.s.dryRun {
			err = errors.Join(err, q.p.Store.KeepCommit(id, commit))
		}
	}
	return err
}

func (r *record) news() News { return News{Tasks: r.ids(), Number: r.Number, URL: r.URL} }

func (q *request) say(format string, args ...any) {
	news := q.news()
	news.Text = text.Inline(fmt.Sprintf(format, args...))
	q.s.tell(news)
}

func (q *request) warn(format string, args ...any) {
	news := q.news()
	news.Text = text.Inline(fmt.Sprintf(format, args...))
	news.IsWarning = true
	q.s.tell(news)
}

func (s *Session) fail(r *record, err error) {
	if err != nil {
		news := r.news()
		news.Err = err
		s.tell(news)
	}
}

// summary is what a member's own file says of the request.
func (q *request) summary(m member) *queue.PullRequest {
	return &queue.PullRequest{
		Number: q.Number, URL: q.URL, State: q.State, Draft: q.Draft, Branch: q.Branch, Base: q.Base,
		Head: q.Head, CI: q.CI, Result: m.Result, Rounds: m.Rounds,
	}
}

// tellTasks passes over one that is in use, which the next look finds again.
func (q *request) tellTasks() error {
	if q.Number == 0 || q.s.dryRun {
		return nil
	}
	for _, m := range q.Members {
		summary := q.summary(m)
		known := q.tasks[m.Task].PullRequest
		if known != nil && *known == *summary {
			continue
		}
		task, err := q.p.Store.TryOwn(m.Task)
		if err != nil && !errors.Is(err, store.ErrNoTask) {
			return err
		}
		if task == nil {
			continue
		}
		if task.PullRequest == nil || task.PullRequest.Number != q.Number {
			task.Note("its pull request is %s", q.URL)
		}
		task.PullRequest = summary
		q.tasks[m.Task] = task.Task
		err = task.Save()
		task.Release()
		if err != nil {
			return err
		}
	}
	return nil
}

// readBranch brings the record in line with the remote's branch, and returns its tip, which is "" if there is none.
func (q *request) readBranch(ctx context.Context) (queue.Commit, error) {
	tip, err := q.p.Repo.Fetch(ctx, q.forge.Push, q.Branch)
	if err != nil {
		return "", err
	}
	hasNothingNew := tip == q.Head || tip == ""
	if q.Next == nil && hasNothingNew {
		return tip, nil
	}
	q.settlePush(ctx, tip)
	if q.Head != "" && tip != "" && tip != q.Head {
		q.Head = tip
		q.Shared = true
		q.CI = ""
		q.say("someone has pushed %.12s, and Glider builds on it", tip)
		if err := q.keep(q.Name, tip); err != nil {
			return "", err
		}
	}
	return tip, q.save()
}

// settlePush finds out from the branch's tip whether a push that was cut short has arrived.
func (q *request) settlePush(ctx context.Context, tip queue.Commit) {
	if q.Next != nil && tip != "" {
		if arrived, _ := q.p.Repo.IsAncestor(ctx, q.Next.Head, tip); arrived {
			q.content = *q.Next
		}
	}
	q.Next = nil
}

func (r *record) take(live forge.Request) {
	r.Number = int(live.Number)
	r.URL = live.URL
	r.State = live.State
	r.Draft = live.Draft
	r.Base = live.Base
	r.Merge = live.Merge
}

// create opens the request for a branch that has been pushed, unless an earlier try has.
func (q *request) create(ctx context.Context) error {
	find := func() (*forge.Request, error) {
		found, err := q.forge.Find(ctx, q.Branch)
		if found == nil {
			return nil, err
		}
		// A branch of that name may have had a request long ago.
		endedElsewhere := found.State != queue.RequestOpen && found.Head != q.Head
		if int(found.Number) <= q.Replaces || endedElsewhere {
			found = nil
		}
		return found, err
	}
	found, err := find()
	if err != nil {
		return err
	}
	if found == nil {
		opened, err := q.forge.Open(ctx, forge.Proposal{
			Branch: q.Branch, Base: q.Base, Title: q.Title, Body: q.Body, Draft: q.Draft,
		})
		found = &opened
		if err != nil {
			found, _ = find() // the answer may have been all that was lost
		}
		if found == nil {
			return fault.New(fault.CodeOf(err), "%s is pushed, but has no pull request yet: %w", q.Branch, err).
				Next("%s", cmp.Or(fault.NextStep(err), "run the command again"))
		}
	}
	q.take(*found)
	return q.save()
}

// assign asks once for the reviewers and labels, unless the forge could not be reached.
func (q *request) assign(ctx context.Context) error {
	if len(q.Reviewers)+len(q.Labels) == 0 {
		return nil
	}
	err := q.forge.Assign(ctx, forge.Number(q.Number), q.Reviewers, q.Labels)
	if forge.IsTemporary(err) || ctx.Err() != nil {
		return err
	}
	if err != nil {
		q.warn("%v", err)
	}
	q.Reviewers = nil
	q.Labels = nil
	return q.save()
}

// remark posts what the reviewers have not been told. A remark's first line tells it from all others.
func (q *request) remark(ctx context.Context) error {
	if !slices.ContainsFunc(q.Members, func(m member) bool { return m.Remark != "" }) {
		return nil
	}
	posted, err := q.forge.Comments(ctx, forge.Number(q.Number))
	for i := range q.Members {
		m := &q.Members[i]
		if err != nil {
			continue
		}
		if m.Remark == "" {
			continue
		}
		mark, _, _ := strings.Cut(m.Remark, "\n")
		if !slices.ContainsFunc(posted, func(c forge.Comment) bool { return strings.HasPrefix(c.Body, mark) }) {
			err = q.forge.Post(ctx, forge.Number(q.Number), m.Remark)
		}
		if err == nil {
			m.Remark = ""
			err = q.save()
		}
	}
	return err
}
