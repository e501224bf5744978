package attempt

import (
	"context"
	"errors"
	"slices"
	"strings"

	"glider/internal/engine/combine"
	"glider/internal/engine/gate"
	"glider/internal/engine/runner"
	"glider/internal/rules/briefing"
	"glider/queue"
)

// restore sets the attempt's start, and returns the commit whose files the delegate finds:
// the start itself, or for a follow-up the start with the earlier result on top.
func (a *Attempt) restore(ctx context.Context) (files queue.Commit, err error) {
	earlier := a.FollowUp
	if earlier == nil {
		a.Start, err = startingCommit(ctx, a.Project, a.Task)
		return a.Start, err
	}
	earlier.Conflicts, err = gate.StillMarked(ctx, a.Project.Repo, earlier.Result, earlier.Conflicts)
	staysAtStart := err != nil || !earlier.Rebase
	if staysAtStart {
		a.Start = earlier.Start
		a.BuiltOn = earlier.BuiltOn
		a.StackedOn = earlier.StackedOn
		return earlier.Result, err
	}
	if a.Start, err = startingCommit(ctx, a.Project, a.Task); err != nil {
		return "", err
	}
	change := combine.Change{Task: a.Task, From: earlier.Start, To: earlier.Result}
	combined, conflicts, err := combine.WithMarkers(ctx, a.Project, change, a.Start)
	a.warnAll(combined.Warnings)
	earlier.Conflicts = slices.Compact(slices.Sorted(slices.Values(append(conflicts, earlier.Conflicts...))))
	return combined.Commit, err
}

// prepareFiles readies the worktree. Setup may fail on a follow-up's files, as on conflict markers in a manifest.
// Only the delegate can mend those, so it starts without. The checks of its result have setup again.
func (a *Attempt) prepareFiles(ctx context.Context, inputs runner.Inputs) error {
	err := a.Runner.Prepare(ctx, inputs)
	failure, hasFailed := errors.AsType[*runner.SetupError](err)
	if !hasFailed || a.FollowUp == nil {
		return err
	}
	// If it fails on the start too, a model's run would be spent for nothing.
	if len(a.FollowUp.Conflicts) == 0 && !a.isStartSound(ctx) {
		return err
	}
	a.Runner.Logf("the delegate starts without setup, which cannot run on these files yet")
	a.FollowUp.Evidence = strings.TrimSpace(a.FollowUp.Evidence +
		"\n\nSetup fails on the files as they are, so dependencies may be missing. It has to pass on your result.\n\n" +
		briefing.Fence(failure.Error()))
	return a.Runner.Prepare(ctx, inputs.WithoutSetup())
}

func (a *Attempt) isStartSound(ctx context.Context) bool {
	inputs, err := runner.Gather(ctx, a.Project, a.Start, a.AllowedPaths)
	return err == nil && a.Runner.Prepare(ctx, inputs) == nil
}

func (a *Attempt) warnAll(warnings []string) {
	for _, warning := range warnings {
		a.Runner.Warn("%s", warning)
	}
}

// returnToFolder leases the slot in which the conversation began, since the CLIs resume there,
// and reports whether the conversation can go on.
func (a *Attempt) returnToFolder(ctx context.Context) (bool, error) {
	earlier := a.FollowUp
	if earlier == nil {
		return false, nil
	}
	if earlier.Worktree == "" {
		if earlier.Session != "" {
			a.Runner.Warn("the conversation could not be resumed, as it began on another machine; " +
				"the delegate started a new one from the earlier result")
		}
		return false, nil
	}
	a.Runner.Logf("returning to %s", earlier.Worktree)
	slot, err := a.Project.Pool().LeaseAt(ctx, earlier.Worktree)
	a.Runner.Slot = slot
	if slot == nil && err == nil && earlier.Session != "" {
		a.Runner.Warn("the conversation could not be resumed, as its folder is not free; " +
			"the delegate started a new one from the earlier result")
	}
	if slot != nil && earlier.Session != "" && !a.Runner.CanResume(a.Adapter, earlier.Session) {
		a.Runner.Warn("the conversation could not be resumed, as the task no longer has its files; " +
			"the delegate started a new one from the earlier result")
		return false, err
	}
	return slot != nil, err
}
