package githooks

import (
	"cmp"
	"context"

	"glider/internal/data/config"
	"glider/internal/engine/checks"
	"glider/internal/engine/runner"
	"glider/verify"
)

// asCheck runs a hook that may run the project's tests. Most only lint, and a database is slow to start,
// so it is only a hook that has failed which gets all of setup, the services, and no checks beside it.
func (h *Hooks) asCheck(ctx context.Context, s repoState, act func(*checkout) error) error {
	if err := h.prepare(ctx, s, forChange); err != nil {
		return err
	}
	hasFailed := false
	hadCompany, err := checks.InTurn(ctx, h.r, false, func() error {
		return h.inPrepared(ctx, s, noting(&hasFailed, act))
	})
	mayGoOtherwise := hadCompany || len(h.r.Project.Config.Services) > 0 || h.leavesOutSetup()
	if !hasFailed || !mayGoOtherwise || ctx.Err() != nil {
		return err
	}
	h.r.Logf("running the hook again, with any services and no checks beside it")
	if err := h.prepareFullest(ctx, s); err != nil {
		return err
	}
	_, err = checks.InTurn(ctx, h.r, true, func() error {
		defer h.r.StopServices()
		if err := h.r.StartServices(ctx); err != nil {
			return err
		}
		return h.inPrepared(ctx, s, act)
	})
	return err
}

// onStartsFiles runs a hook that may need nothing of setup. So a change can land that mends its start's setup.
func (h *Hooks) onStartsFiles(ctx context.Context, s repoState, act func(*checkout) error) error {
	setupErr := h.prepare(ctx, s, forChange)
	err := setupErr
	if runner.IsSetupFailure(setupErr) {
		err = h.prepare(ctx, s, none)
	}
	if err != nil {
		return err
	}
	hasFailed := false
	err = h.inPrepared(ctx, s, noting(&hasFailed, act))
	switch {
	case hasFailed && setupErr != nil:
		h.r.Warn("the git hooks ran without setup, as on the start %v", setupErr)
	case hasFailed && h.leavesOutSetup():
		if err := h.prepareFullest(ctx, s); err != nil {
			return err
		}
		return h.inPrepared(ctx, s, act)
	}
	return err
}

func noting(hasFailed *bool, act func(*checkout) error) func(*checkout) error {
	return func(c *checkout) error {
		defer func() { *hasFailed = c.hasFailed }()
		return act(c)
	}
}

// extent is how much of setup runs before a hook.
type extent int

const (
	none extent = iota
	forChange
	whole
)

func (h *Hooks) leavesOutSetup() bool {
	setup := h.r.Project.Config.Setup
	return len(h.reach) > 0 && len(config.StepsWithin(setup, h.reach)) < len(setup)
}

// prepareFullest runs all of setup if that passes here, as any step may be the one that installs a hook's tool.
func (h *Hooks) prepareFullest(ctx context.Context, s repoState) error {
	err := h.prepare(ctx, s, whole)
	if runner.IsSetupFailure(err) && h.leavesOutSetup() {
		return h.prepare(ctx, s, forChange)
	}
	return err
}

func (h *Hooks) prepare(ctx context.Context, s repoState, setup extent) error {
	if err := cmp.Or(h.takeManagersFiles(), h.installForManager(ctx), h.noteReach(ctx, s)); err != nil {
		return err
	}
	reach := h.reach
	if setup == whole {
		reach = nil
	}
	inputs, err := runner.Gather(ctx, h.r.Project, s.files, reach)
	if err != nil {
		return err
	}
	if setup == none {
		inputs = inputs.WithoutSetup()
	}
	inputs.Base = h.start.commit
	return h.r.Prepare(ctx, inputs)
}

// noteReach keeps the paths of the first change, so that a run with no change is prepared as that was.
func (h *Hooks) noteReach(ctx context.Context, s repoState) error {
	if len(h.reach) > 0 {
		return nil
	}
	changes, err := h.r.Project.Repo.Changes(ctx, h.start.commit, s.staged)
	for _, change := range changes {
		h.reach = append(h.reach, verify.Pattern(change.Path))
	}
	return err
}
