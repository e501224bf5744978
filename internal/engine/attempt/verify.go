package attempt

import (
	"context"
	"time"

	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// Verify puts a finished task through the gate again. One that fails only with its start is moved to its branch's tip.
func Verify(ctx context.Context, p *project.Project, id queue.ID) (*queue.Task, error) {
	task, err := p.Store.Get(id)
	if err != nil {
		return nil, err
	}
	if p.HasNewStart(ctx, task) {
		// A reviewer's edits have to become its result first.
		if edits, err := gate.FindEdits(ctx, p, task); edits == nil && err == nil {
			return restackNow(ctx, p, id)
		}
	}
	task, err = gate.Verify(ctx, p, id)
	if err != nil || !p.HasNewStart(ctx, task) {
		return task, err
	}
	return restackNow(ctx, p, id)
}

func restackNow(ctx context.Context, p *project.Project, id queue.ID) (*queue.Task, error) {
	owned, err := p.Store.Own(id)
	if err != nil {
		return nil, err
	}
	defer owned.Release()
	if !p.HasNewStart(ctx, owned.Task) {
		return owned.Task, nil
	}
	if err := project.Restack(owned); err != nil {
		return nil, err
	}
	owned.StartedAt = time.Now().UTC()
	if err := owned.Apply(lifecycle.Event{Kind: lifecycle.Claim}); err != nil {
		return nil, err
	}
	if err := Run(ctx, p, owned); err != nil {
		return nil, err
	}
	return owned.Task, gate.AfterSaving(p, nil)
}
