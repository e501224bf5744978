// Package remote has both sides of an attempt that runs on another machine, and knows nothing of how they talk.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"glider/internal/data/config"
	"glider/internal/data/store"
	"glider/internal/engine/attempt"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/engine/tasks"
	"glider/internal/proc/git"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// Attempt is the primary's side of an attempt that runs on another machine. It owns the task until it is released.
type Attempt struct {
	a *attempt.Attempt
	// broken is why the attempt cannot go on, if its config could not be read.
	broken error
	// wanted ends when the task is cancelled or outdone.
	wanted context.Context
	stop   func()
}

func open(ctx context.Context, p *project.Project, owned *store.Owned) *Attempt {
	r := &Attempt{}
	r.a, r.broken = attempt.Open(ctx, p, owned)
	r.wanted, r.stop = r.a.WatchForCancel(context.WithoutCancel(ctx))
	return r
}

// Task returns the task, which is not to be changed.
func (r *Attempt) Task() *queue.Task { return r.a.Task }

// Config returns the task's config.
func (r *Attempt) Config() config.Config { return r.a.Project.Config }

// Unwanted is closed when the machine should be told to stop.
func (r *Attempt) Unwanted() <-chan struct{} { return r.wanted.Done() }

// Release lets the task go. One that has not ended is then an orphan.
func (r *Attempt) Release() {
	r.stop()
	r.a.Runner.Close()
	r.a.Release()
	// A reply that cannot be delivered now is still there for the task's next turn.
	_, _ = tasks.DeliverReplies(r.a.Project, r.a.ID)
}

// Orphan records why the task is waited for no longer.
func (r *Attempt) Orphan(why string) error {
	return r.a.Apply(lifecycle.Event{Kind: lifecycle.Lose, Detail: why})
}

// Fail ends an attempt that could not be sent.
func (r *Attempt) Fail(cause error) error { return r.a.Conclude(r.wanted, gate.Decision{}, cause) }

// Order settles the attempt's start, and writes to bundle the code that a machine with the known commits lacks, if any.
func (r *Attempt) Order(ctx context.Context, bundle io.Writer, known []queue.Commit) (order Order, err error) {
	a, settings := r.a, r.a.Project.Config
	if r.broken != nil {
		return order, r.broken
	}
	shared, err := a.Project.ConfigSource.LoadShared()
	if err := errors.Join(err, a.CheckPrivacy()); err != nil {
		return order, err
	}
	order = Order{
		ObjectFormat: a.Project.Repo.ObjectFormat, Shallow: a.Project.Repo.ShallowCommits(),
		LocalRules: a.Project.Repo.LocalRules(), Needs: needsOf(a.Project, shared, a.Task),
		Checks: settings.Checks, Setup: settings.Setup, Keep: settings.Keep, Protected: settings.Protected,
		Services: settings.Services,
		Timeout:  settings.Timeout,
		Env:      shared.Env,
	}
	if order.Files, err = a.Origin.Files(ctx); err != nil {
		return order, err
	}
	if order.Committed, err = a.Project.Repo.Committed(ctx, order.Files); err != nil {
		return order, err
	}
	// Any other ref would bring history that the task has no need of.
	if order.Refs, err = a.Project.Repo.UserRefs(ctx, order.Files); err != nil {
		return order, err
	}
	if order.Tags, err = a.Project.Repo.PackTags(ctx, order.Refs); err != nil {
		return order, err
	}
	// No branch holds such a start, and what comes back is built on it.
	if a.Base != "" || len(a.After) > 0 || a.FollowUp != nil {
		if err := a.Project.Store.KeepCommit(a.ID, order.Files); err != nil {
			return order, err
		}
	}
	if order.Notes, err = a.Origin.Notes(); err != nil {
		return order, err
	}
	for n := range a.Context {
		content, err := a.Origin.ContextFile(n)
		order.Context = append(order.Context, content)
		if err != nil {
			return order, err
		}
	}
	// Other tasks, and verifiers, are this machine's business.
	sent := *a.Task
	sent.Workspace, sent.Conversation, sent.After, sent.Group, sent.Verifiers, sent.Events = "", "", nil, nil, nil, nil
	if order.Task, err = queue.Encode(&sent); err != nil {
		return order, err
	}
	if !slices.Contains(known, order.Files) {
		if err := a.Project.Repo.WriteBundle(ctx, bundle, []queue.Commit{order.Files}, known); err != nil {
			return order, err
		}
	}
	return order, a.Save()
}

// Finish judges what came back. If ctx ends first, the task stays as it is and the error is ctx's.
func (r *Attempt) Finish(ctx context.Context, returned Return, bundle io.Reader) error {
	if r.broken != nil {
		return fmt.Errorf("its result cannot be judged: %w", r.broken)
	}
	judging, cancel := context.WithCancel(r.wanted)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	decision, err := receive(judging, r.a, returned, bundle)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if git.IsDiskFull(err) {
		return err
	}
	return r.a.Conclude(r.wanted, decision, err)
}
