package githooks

import "context"

// playServed is play for a hook that may run the project's tests. Most only lint, and a database is slow to start,
// so the scene is set again with the services only if the hook has failed without.
func (h *Hooks) playServed(ctx context.Context, s scene, hasFailed func() bool, act func(*theatre) error) error {
	err := h.play(ctx, s, act)
	if !hasFailed() || ctx.Err() != nil || len(h.r.Project.Config.Services) == 0 {
		return err
	}
	h.r.Logf("running the hook again, with the services")
	s.isServed = true
	defer h.r.StopServices()
	return h.play(ctx, s, act)
}
