package remote

import (
	"context"
	"errors"
	"fmt"

	"glider/internal/data/store"
	"glider/internal/engine/attempt"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/worktree"
	"glider/queue"
	"glider/verify"
)

// filterHere returns a cluster worker's snapshot as this machine would have stored it,
// and whether a filter had a part in that.
// A snapshot that cannot be made so is kept under a ref and is no result, so that nothing can land it.
func filterHere(
	ctx context.Context, a *attempt.Attempt, snapshot queue.Commit,
) (stored queue.Commit, isFiltered bool, err error) {
	found, err := sentFiles(ctx, a)
	if err != nil {
		return "", false, err
	}
	adopted, err := worktree.Adopt(ctx, a.Project.Repo, found, snapshot)
	if err == nil && len(adopted.Unseen)+len(adopted.Altered) == 0 {
		return adopted.Commit, len(adopted.Cleaned) > 0, nil
	}
	if keepErr := a.Project.Store.KeepCommit(a.ID, snapshot); keepErr != nil {
		return "", false, errors.Join(err, keepErr)
	}
	kept := fmt.Sprintf("what %s wrote is kept as %s", a.Machine, store.KeptRef(a.ID, snapshot))
	if err != nil {
		return "", false, fault.New(fault.NoResult, "git's filters could not store its work here: %w; %s", err, kept).
			Next("fix the filter, then %s", advice.Do(advice.Retry, a.ID))
	}
	if len(adopted.Unseen) > 0 {
		return "", false, keepHere(a, adopted.Unseen, kept)
	}
	a.Runner.Warn("%s: %s; %s", attempt.OmissionWords[worktree.Altered], text.List(adopted.Altered), kept)
	return adopted.Commit, true, nil
}

// keepHere keeps the task's next attempts from the cluster, and says why this one has no result.
func keepHere(a *attempt.Attempt, unseen []verify.Path, kept string) error {
	refusal := fault.New(fault.NoResult,
		"it works on %s, of which a cluster worker has only the stored form, such as an LFS pointer; %s",
		text.List(unseen), kept)
	if len(a.Labels) > 0 {
		return refusal.Next("queue it again without a label, and run it here with `glider work --drain`")
	}
	a.Filtered = unseen
	return refusal.Next("%s and `glider work --drain`, which runs it here", advice.Do(advice.Retry, a.ID))
}

// sentFiles returns a commit with the files that restore gave to the attempt.
func sentFiles(ctx context.Context, a *attempt.Attempt) (queue.Commit, error) {
	earlier := a.FollowUp
	switch {
	case earlier == nil:
		return a.Start, nil
	case !earlier.Rebase:
		return earlier.Result, nil
	}
	files, _, err := a.Project.Repo.ApplyWithMarkers(ctx, earlier.Start, earlier.Result, a.Start)
	return files, err
}
