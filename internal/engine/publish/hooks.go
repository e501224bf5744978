package publish

import (
	"context"
	"errors"

	"glider/internal/data/config"
	"glider/internal/engine/githooks"
	"glider/internal/engine/runner"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/queue"
)

// withHooks gives use the hooks as the base has them, and words their refusal. They write to a member's log.
func (q *request) withHooks(ctx context.Context, d *draft, base queue.Commit, use func(*githooks.Hooks) error) error {
	p, err := q.configured(ctx)
	if err != nil {
		return err
	}
	task, err := p.Store.Get(d.Members[len(d.Members)-1].Task)
	if err != nil {
		return err
	}
	r, err := runner.NewIdle(ctx, p, task.ID, p.Store.Log(task.ID, task.Number))
	if err != nil {
		return err
	}
	defer r.Close()
	r.Connect = task.GrantedHosts
	for _, member := range append(q.openTasks(), d.passed...) {
		r.Private = r.Private || member.Private
	}
	hooks, err := githooks.Find(ctx, r, base)
	if err != nil {
		return err
	}
	err = use(hooks)
	if _, isRefused := errors.AsType[*githooks.Refusal](err); !isRefused {
		return err
	}
	return fault.New(fault.Refused, "nothing was pushed to %s: %w", q.Branch, err).
		Next("%s has its output; mend that and run the command again, or set `commit: {hooks: false}` in %s",
			advice.On(advice.Logs, task.ID), config.File)
}

// mustPassPushHook runs pre-push for the move of the branch to the draft.
func (q *request) mustPassPushHook(ctx context.Context, d *draft) error {
	return q.withHooks(ctx, d, d.Floor, func(hooks *githooks.Hooks) error {
		if !hooks.Has(githooks.PrePush) {
			return nil
		}
		remote := q.forge.Push.Name
		url, err := q.p.Repo.RemoteURL(ctx, remote, true)
		if err != nil {
			return err
		}
		return hooks.Admit(ctx, githooks.Push{Remote: remote, URL: url, Branch: q.Branch, From: q.Head, To: d.Head})
	})
}

// commitMerge makes the commit that merges the base into the draft, with those files.
func (q *request) commitMerge(
	ctx context.Context, d *draft, content, base queue.Commit, message string,
) (queue.Commit, error) {
	err := q.withHooks(ctx, d, base, func(hooks *githooks.Hooks) (err error) {
		draft := githooks.Draft{Parent: d.Head, Merged: base, Content: content, Branch: q.Branch, Message: message}
		message, err = hooks.Message(ctx, draft)
		return err
	})
	if err != nil {
		return "", err
	}
	return q.p.Repo.CommitMerge(ctx, content, d.Head, base, message)
}
