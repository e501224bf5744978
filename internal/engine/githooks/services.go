package githooks

import (
	"context"

	"glider/internal/engine/checks"
)

// playAsCheck is play for a hook that may run the project's tests. Most only lint, and a database is slow to start,
// so it is only a hook that has failed which gets the services, and no checks beside it.
func (h *Hooks) playAsCheck(ctx context.Context, s scene, act func(*theatre) error) error {
	hasFailed := false
	if err := h.prepare(ctx, s.files); err != nil {
		return err
	}
	hadCompany, err := checks.InTurn(ctx, h.r, false, func() error {
		return h.perform(ctx, s, func(t *theatre) error {
			defer func() { hasFailed = t.hasFailed }()
			return act(t)
		})
	})
	mayGoOtherwise := hadCompany || len(h.r.Project.Config.Services) > 0
	if !hasFailed || !mayGoOtherwise || ctx.Err() != nil {
		return err
	}
	h.r.Logf("running the hook again, with any services and no checks beside it")
	if err := h.prepare(ctx, s.files); err != nil {
		return err
	}
	_, err = checks.InTurn(ctx, h.r, true, func() error {
		defer h.r.StopServices()
		if err := h.r.StartServices(ctx); err != nil {
			return err
		}
		return h.perform(ctx, s, act)
	})
	return err
}
