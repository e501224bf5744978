package worker

import (
	"context"
	"fmt"
	"slices"

	"glider/internal/git"
	"glider/internal/text"
	"glider/queue"
	"glider/verify"
)

// restore sets the attempt's start, and returns the commit whose files the delegate finds:
// the start itself, or for a follow-up the start with the earlier result on top.
func (a *attempt) restore() (files queue.Commit, err error) {
	earlier := a.FollowUp
	if earlier != nil && !earlier.Rebase {
		a.Start, a.BuiltOn = earlier.Start, earlier.BuiltOn
		return earlier.Result, nil
	}
	if a.Start, err = startingCommit(a.p, a.Task); err != nil || earlier == nil {
		return a.Start, err
	}
	files, earlier.Conflicts, err = a.p.Repo.ApplyWithMarkers(earlier.Start, earlier.Result, a.Start)
	return files, err
}

// returnToFolder leases the slot in which the conversation began, since the CLIs resume there, and reports whether it could.
func (a *attempt) returnToFolder(ctx context.Context) (bool, error) {
	earlier := a.FollowUp
	if earlier == nil || earlier.Worktree == "" {
		return false, nil
	}
	a.r.Logf("returning to %s", earlier.Worktree)
	slot, err := a.p.Pool().LeaseAt(ctx, earlier.Worktree)
	if a.r.Slot = slot; slot == nil && err == nil && earlier.Session != "" {
		a.r.Warn("the conversation could not be resumed, as its folder is not free; the delegate started a new one from the earlier result")
	}
	return slot != nil, err
}

var conflictMarker = text.Pattern(`(?m)^<{7} [0-9a-f]{40,}`)

// unresolved says which conflicts a follow-up on a new base has left in its result, or returns "".
func (a *attempt) unresolved(changes []git.Change) (string, error) {
	const largest = 64 << 20
	var marked []verify.Path
	for _, change := range changes {
		if a.FollowUp == nil || !slices.Contains(a.FollowUp.Conflicts, change.Path) || change.After.Kind() != verify.File {
			continue
		}
		content, err := a.p.Repo.ReadBlob(change.After.Hash, largest)
		if err != nil {
			return "", err
		} else if conflictMarker().MatchString(content) {
			marked = append(marked, change.Path)
		}
	}
	if len(marked) == 0 {
		return "", nil
	}
	return fmt.Sprintf("conflict markers are left in %s", text.List(marked)), nil
}
