package attempt

import (
	"context"
	"slices"

	"glider/internal/engine/combine"
	"glider/internal/engine/gate"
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
