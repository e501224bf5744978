package gate

import (
	"cmp"
	"context"
	"slices"

	"glider/internal/engine/githooks"
	"glider/queue"
)

// runHooks runs the project's pre-commit hook, unless it has passed on exactly this. No other machine's word counts.
// A refusal joins the results of the checks. A pass does not, as it says nothing of whether the change works.
func (g *passage) runHooks(ctx context.Context) error {
	if len(g.changes) == 0 {
		return nil
	}
	hooks, err := githooks.Find(ctx, g.r, g.from)
	if err != nil || !hooks.Has(githooks.PreCommit) {
		return err
	}
	own := githooks.OwnBranch(g.r.Task)
	branch := cmp.Or(g.terms.Branch, g.r.Branch, own)
	result, err := g.askHook(ctx, hooks, branch)
	if err == nil && result.FailsOnBase && g.terms.Branch == "" && branch != own {
		result, err = g.askElsewhere(ctx, hooks, branch, result)
	}
	if err != nil || result.Passed() {
		return err
	}
	g.evidence.CheckResults = append(slices.Clip(g.evidence.CheckResults), result)
	// Results that are recalled by this key would bring the refusal along.
	g.evidence.Passed = ""
	return nil
}

func (g *passage) askHook(ctx context.Context, hooks *githooks.Hooks, branch queue.Branch) (queue.CheckResult, error) {
	key, err := hooks.Key(ctx, g.to, branch)
	if err != nil {
		return queue.CheckResult{}, err
	}
	var result queue.CheckResult
	if key != g.terms.Known.HookPassed {
		result, err = hooks.Judge(ctx, g.to, branch)
	}
	if err == nil && result.Passed() {
		g.evidence.HookPassed = key
	}
	return result, err
}

// askElsewhere is for a hook that refuses any commit on the target. The change may still land on another branch.
func (g *passage) askElsewhere(
	ctx context.Context, hooks *githooks.Hooks, target queue.Branch, onTarget queue.CheckResult,
) (queue.CheckResult, error) {
	result, err := g.askHook(ctx, hooks, githooks.OwnBranch(g.r.Task))
	if err != nil || result.FailsOnBase {
		return onTarget, err
	}
	g.r.Warn("%s", githooks.GuardsBranch(target))
	return result, nil
}
