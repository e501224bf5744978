package githooks

import (
	"context"

	"glider/internal/engine/checks"
)

// asCheck is withCheckout for a hook that may run the project's tests. Most only lint, and a database is slow to start,
// so it is only a hook that has failed which gets the services, and no checks beside it.
func (h *Hooks) asCheck(ctx context.Context, s repoState, act func(*checkout) error) error {
	hasFailed := false
	if err := h.prepare(ctx, s.files); err != nil {
		return err
	}
	hadCompany, err := checks.InTurn(ctx, h.r, false, func() error {
		return h.inPrepared(ctx, s, func(c *checkout) error {
			defer func() { hasFailed = c.hasFailed }()
			return act(c)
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
		return h.inPrepared(ctx, s, act)
	})
	return err
}
