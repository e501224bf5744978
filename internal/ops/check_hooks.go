package ops

import (
	"context"
	"fmt"
	"slices"

	"glider/internal/engine/checks"
	"glider/internal/engine/githooks"
	"glider/internal/engine/runner"
	"glider/internal/rules/holds"
	"glider/queue"
)

// tryHooks adds the project's git hooks to a trial of the gate.
func (c *Client) tryHooks(ctx context.Context, trial *checks.Trial, progress func(stage string)) error {
	r, err := runner.New(ctx, c.p, "check", trial.Log)
	if err != nil {
		return err
	}
	defer r.Close()
	results, err := githooks.Try(ctx, r, progress)
	trial.Hooks = append([]queue.CheckResult{}, results...)
	// A trial that has failed has said why.
	if runner.IsSetupFailure(err) && !trial.Passed {
		return nil
	}
	for _, warning := range r.Warnings {
		if !slices.Contains(trial.Warnings, warning) {
			trial.Warnings = append(trial.Warnings, warning)
		}
	}
	for _, result := range slices.DeleteFunc(results, queue.CheckResult.Passed) {
		how := holds.DescribeCheck(result)
		if result.Lacked != "" {
			how = result.Lacked
		}
		trial.Passed = false
		trial.Advice = append(trial.Advice, checks.Advice{
			Cause:  fmt.Sprintf("no task could land, as `%s` %s; mend that, or turn the hooks off", result.Command, how),
			Config: "commit: {hooks: false}",
		})
	}
	return err
}
