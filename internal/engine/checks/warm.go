package checks

import (
	"context"

	"glider/internal/data/config"
	"glider/internal/engine/runner"
)

// warm runs the checks on the user's own commit if the last task in this worktree found their cache cold.
// What they do there decides nothing.
func (p Plan) warm(ctx context.Context, r *runner.Runner) error {
	var steps []config.Step
	for _, c := range p.checks {
		steps = append(steps, c.Step)
	}
	n, commit, err := r.ToWarm(ctx, steps, p.change.From)
	if n == 0 {
		return err
	}
	r.Logf("running the checks on %.12s first, to fill their cache", commit)
	p.change.From = commit
	if _, err := p.executeOther(ctx, r, commit, p.checks[:n]); !runner.IsSetupFailure(err) {
		return err
	}
	return nil
}
