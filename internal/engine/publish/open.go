package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/forge"
	"glider/queue"
)

// Options say how requests are opened.
type Options struct {
	// Batch adds its ready tasks to those that are named. They all share one request, unless Separate is set.
	Batch             string
	Separate          bool
	Draft, DryRun     bool
	Signoff           bool
	Reviewers, Labels []string
	// Base is the branch to merge into, in the place of the tasks' target, and Branch the one to push to.
	Base, Branch queue.Branch
	// Remote has the requests, and Push takes the branches. Both are worked out if they are "".
	Remote, Push string
}

// Open gives the tasks their requests. What keeps one of them from it is in the news, and stops no other.
func (s *Session) Open(ctx context.Context, ids []queue.ID, options Options) (Report, error) {
	s.listens = false
	s.dryRun = options.DryRun
	return s.look(ctx, func() error {
		all, err := s.pick(ctx, ids, options.Batch)
		if err != nil {
			return err
		}
		groups := [][]*queue.Task{all}
		if options.Batch == "" || options.Separate {
			options.Batch = ""
			groups = slices.Collect(slices.Chunk(all, 1))
		}
		if err := s.validate(ctx, options, len(groups)); err != nil {
			return err
		}
		// A token that is missing is said once, and not for each task.
		if _, err := s.connect(ctx, options.choice(all[0])); err != nil {
			return err
		}
		for _, group := range groups {
			if err := s.openGroup(ctx, group, options); err != nil {
				s.tell(News{Tasks: []queue.ID{group[0].ID}, Err: err})
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
		return nil
	})
}

func (o Options) choice(task *queue.Task) forge.Choice {
	return forge.Choice{Remote: o.Remote, Push: o.Push, Branch: task.Target}
}

func (s *Session) validate(ctx context.Context, options Options, requests int) error {
	for _, name := range []queue.Branch{options.Base, options.Branch} {
		if name != "" && !s.p.Repo.IsBranchName(ctx, name) {
			return fault.New(fault.Usage, "%q cannot be the name of a branch", name).Next("choose another name")
		}
	}
	if options.Branch != "" && requests > 1 {
		return fault.New(fault.Usage, "--branch is for one request, and there would be %d", requests).Next("leave it out")
	}
	return nil
}

// pick returns the tasks, each after those that it comes after. Of a batch it takes no private one that is not named.
func (s *Session) pick(ctx context.Context, named []queue.ID, batch string) (all []*queue.Task, _ error) {
	ids := slices.Clone(named)
	if batch != "" {
		more, err := s.ofBatch(ctx, batch, named)
		if err != nil {
			return nil, err
		}
		ids = append(more, ids...)
	}
	for _, id := range merge.InOrder(s.p, ids) {
		task, err := s.p.Store.Get(id)
		if err != nil {
			return nil, err
		}
		all = append(all, task)
	}
	if len(all) == 0 {
		return nil, fault.New(fault.NoResult, "no task is ready to be published").Next("%s", advice.ListTasks.Do())
	}
	return all, nil
}

func (s *Session) ofBatch(ctx context.Context, batch string, named []queue.ID) (ids []queue.ID, _ error) {
	listing, err := s.p.Store.AllShared()
	if err != nil {
		return nil, err
	}
	members, err := tasks.OfBatch(listing.Tasks, batch)
	var private, unready []queue.ID
	for _, task := range members {
		switch {
		case s.holding(task.ID) != nil:
			ids = append(ids, task.ID)
		case slices.Contains(named, task.ID), task.State.Closed(), task.State == queue.Done:
		case task.State != queue.Ready:
			unready = append(unready, task.ID)
		case merge.InRequest(s.p, task) != nil, tasks.Best(ctx, s.p, task).ID != task.ID:
		case slices.ContainsFunc(task.Group, func(id queue.ID) bool { return slices.Contains(named, id) }):
		case task.Private:
			private = append(private, task.ID)
		default:
			ids = append(ids, task.ID)
		}
	}
	if len(unready) > 0 {
		s.tell(News{Tasks: unready, IsWarning: true, Text: "left out, as they are not ready: " + text.List(unready)})
	}
	if len(private) > 0 {
		s.tell(News{
			Tasks: private, IsWarning: true,
			Text: "left out, as a private task is published only if you name it: " + text.List(private),
		})
	}
	return ids, err
}

// openGroup gives one request to those of the tasks that have none, and brings the others' up to date.
func (s *Session) openGroup(ctx context.Context, group []*queue.Task, options Options) error {
	var joining []*queue.Task
	var existing []*record
	for _, task := range group {
		if err := s.dropUnpushed(ctx, task.ID); err != nil {
			return err
		}
		if r := s.holding(task.ID); r != nil {
			existing = append(existing, r)
		} else if err := s.admit(ctx, task, joining); err != nil {
			s.tell(News{Tasks: []queue.ID{task.ID}, Err: err})
		} else {
			joining = append(joining, task)
		}
	}
	for _, r := range slices.Clone(s.records) {
		if !slices.Contains(existing, r) {
			continue
		}
		joins, err := s.reopen(ctx, r, joining, options)
		s.fail(r, err)
		if joins {
			joining = nil
		}
	}
	if len(joining) == 0 {
		return nil
	}
	return s.openNew(ctx, joining, options)
}

// dropUnpushed forgets a request of the task whose first push was cut short and never arrived.
func (s *Session) dropUnpushed(ctx context.Context, id queue.ID) error {
	r := s.find(func(r *record) bool { return r.Head == "" && r.Next != nil && r.Next.member(id) != nil })
	if r == nil {
		return nil
	}
	q, err := s.take(ctx, r)
	if err != nil {
		return err
	}
	if _, err := q.readBranch(ctx); err != nil {
		return err
	}
	if q.Head != "" {
		return nil
	}
	return q.forget()
}

// admit takes the tasks that are to share its request.
func (s *Session) admit(ctx context.Context, task *queue.Task, with []*queue.Task) error {
	if task.State != queue.Ready {
		return fault.New(fault.Refused, "task %s is not ready to be published (%s)", task.ID, state(task)).
			Next("%s", advice.Do(advice.Why, task.ID))
	}
	isApartFrom := func(other *queue.Task) bool {
		return task.Target != other.Target || task.Workspace != other.Workspace
	}
	if len(with) > 0 && isApartFrom(with[0]) {
		return fault.New(fault.Usage, "task %s is for another branch or checkout than %s", task.ID, with[0].ID).
			Next("give it its own request with %s", advice.On(advice.OpenRequest, task.ID))
	}
	dependencies, err := merge.Dependencies(s.p, task)
	for _, dependency := range dependencies {
		isWith := slices.ContainsFunc(with, func(other *queue.Task) bool { return other.ID == dependency.ID })
		if !isWith && dependency.State != queue.Merged && s.holding(dependency.ID) == nil {
			return fault.New(fault.NoResult, "task %s comes after %s, which has no pull request", task.ID, dependency.ID).
				Next("%s", advice.Either{
					Shell: fmt.Sprintf("run `glider pr open %s %s`", dependency.ID, task.ID), Elsewhere: "open that one's first",
				})
		}
	}
	return cmp.Or(err, merge.MayPropose(s.p, task), s.mustHaveNoEdits(ctx, task))
}

// reopen brings a request up to date, and reports whether it is the one for the joining tasks.
func (s *Session) reopen(ctx context.Context, r *record, joining []*queue.Task, options Options) (bool, error) {
	joins := options.Batch != "" && r.Batch == options.Batch
	q, err := s.take(ctx, r)
	if err != nil {
		return joins, err
	}
	if !joins {
		joining = nil
	}
	parent, err := q.parentOf(ctx, joining)
	if err != nil {
		return false, err
	}
	if parent != nil && parent != r && parent.Name != r.Parent {
		return false, nil
	}
	q.Reviewers = append(q.Reviewers, options.Reviewers...)
	q.Labels = append(q.Labels, options.Labels...)
	q.Signoff = q.Signoff || options.Signoff
	wasOpened := q.Number != 0
	err = q.sync(ctx, joining...)
	if wasOpened && q.State == queue.RequestOpen {
		news := q.news()
		news.Text = "already open: " + q.URL
		news.IsOpened = true
		s.tell(news)
	}
	return joins && q.State == queue.RequestOpen, err
}

func (s *Session) openNew(ctx context.Context, group []*queue.Task, options Options) error {
	first := group[0]
	connection, err := s.connect(ctx, options.choice(first))
	if err != nil {
		return err
	}
	r := &record{
		Name: first.ID, Created: time.Now().UTC(), Batch: options.Batch, State: queue.RequestOpen, Draft: options.Draft,
		Remote: connection.Remote.Name, Push: connection.Push.Name, Reviewers: options.Reviewers, Labels: options.Labels,
		Branch: cmp.Or(options.Branch, "glider/"+queue.Branch(first.ID)), Base: options.Base, Signoff: options.Signoff,
	}
	// A task that was left out of the request that is named after it.
	for s.named(r.Name) != nil {
		r.Name += "-2"
		r.Branch = cmp.Or(options.Branch, "glider/"+queue.Branch(r.Name))
	}
	q, err := s.take(ctx, r)
	if err != nil {
		return err
	}
	if q.p, err = s.p.For(ctx, first); err != nil {
		return err
	}
	if err := q.chooseBase(ctx, group); err != nil {
		return err
	}
	s.records = append(s.records, r)
	err = q.update(ctx, group...)
	if q.Next == nil && q.Head == "" {
		return errors.Join(err, q.forget())
	}
	if err != nil {
		return err
	}
	if q.Head == "" {
		return nil
	}
	return q.finish(ctx)
}
