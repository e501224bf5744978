package gate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"glider/internal/config"
	"glider/internal/project"
	"glider/internal/runner"
	"glider/internal/text"
	"glider/queue"
	"glider/verify"
)

// StepsFor returns the checks that apply when a request changes those paths: the config's, then its own.
// The config's are for changes, so a task that changed nothing has only its own.
func StepsFor(settings config.Config, request queue.Request, changed []verify.Path) []config.Step {
	var steps []config.Step
	if len(changed) > 0 {
		steps = config.StepsFor(settings.Checks, changed)
	}
	for _, command := range request.Checks {
		if !slices.ContainsFunc(steps, func(step config.Step) bool { return step.Run == command && step.Dir == "" }) {
			steps = append(steps, config.Step{Run: command})
		}
	}
	return steps
}

// Checks is a set of commands, and exactly what they are to run on.
type Checks struct {
	// Key is the same for two runs only if the tree, the commands and the setup inputs are. It is "" if there are no commands.
	Key    string
	steps  []config.Step
	inputs runner.Inputs
}

// PlanChecks works out the checks for a request whose change, of those paths, is in commit.
func PlanChecks(p *project.Project, request queue.Request, changed []verify.Path, commit queue.Commit) (Checks, error) {
	checks := Checks{steps: StepsFor(p.Config, request, changed)}
	if len(checks.steps) == 0 {
		return checks, nil
	}
	tree, err := p.Repo.Tree(commit)
	if err != nil {
		return checks, err
	}
	checks.inputs, err = runner.Gather(p, commit, request.AllowedPaths)
	checks.Key = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %#v %s", tree, checks.steps, checks.inputs.SetupKey)))
	return checks, err
}

// Run runs every check on a fresh checkout of the commit, so nothing that is not in it can help one pass.
func (c Checks) Run(ctx context.Context, r *runner.Runner) ([]queue.CheckResult, error) {
	if len(c.steps) == 0 {
		return nil, nil
	}
	if err := r.Prepare(ctx, c.inputs); err != nil {
		return nil, err
	}
	var results []queue.CheckResult
	for i, step := range c.steps {
		result, err := r.Step(ctx, "check", step)
		if err != nil {
			return results, err
		}
		if results = append(results, result); i == len(c.steps)-1 {
			break
		}
		if reverted, err := r.Slot.Revert(); err != nil {
			return results, err
		} else if len(reverted) > 0 {
			r.Warn("the check `%s` changed tracked files, which were put back: %s", text.Headline(step.Run, 60), text.List(reverted))
		}
	}
	return results, nil
}

func (c Checks) areAnsweredBy(results []queue.CheckResult) bool {
	return len(results) > 0 && slices.EqualFunc(c.steps, results, func(step config.Step, result queue.CheckResult) bool { return step.Run == result.Command })
}

// Failure describes the first check that failed, or is "" if all passed.
func Failure(results []queue.CheckResult) string {
	for _, result := range results {
		if result.ExitCode != 0 {
			return fmt.Sprintf("the check `%s` failed with exit code %d", text.Headline(result.Command, 80), result.ExitCode)
		}
	}
	return ""
}
