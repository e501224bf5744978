package runner

import (
	"context"

	"glider/internal/data/config"
	"glider/internal/proc/hermetic"
	"glider/queue"
)

// Hook runs a command that starts git hooks, with a check's rights. programs are those that the user's hooks name.
func (r *Runner) Hook(ctx context.Context, command string, programs []string) (queue.CheckResult, error) {
	hasRunCheck := r.hasRunCheck
	r.hooksPrograms = programs
	defer func() { r.hooksPrograms, r.hasRunCheck = nil, hasRunCheck }()
	return r.Step(ctx, Check, config.Step{Run: command})
}

// SetUpHooks runs a hook manager's installer with setup's rights. The commit has to be one that the user made.
func (r *Runner) SetUpHooks(
	ctx context.Context, committed queue.Commit, command string, programs []string,
) (queue.CheckResult, error) {
	inputs, err := Gather(ctx, r.Project, committed, nil)
	if err != nil {
		return queue.CheckResult{}, err
	}
	if err := r.Prepare(ctx, inputs); err != nil {
		return queue.CheckResult{}, err
	}
	r.hooksPrograms = programs
	defer func() { r.hooksPrograms = nil }()
	return r.stepAs(ctx, hermetic.Setup, Setup, config.Step{Run: command})
}
