package merge

import (
	"context"
	"slices"

	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// mustHaveContent fails if a file could not be checked out, as when its LFS object is gone.
// It is for a branch that has no checkout to show that.
func mustHaveContent(ctx context.Context, repo *git.Repo, planned *landing) error {
	var written []verify.Path
	for _, change := range planned.Changes {
		if planned.Becomes == queue.Merged && change.After.Kind() == verify.File {
			written = append(written, change.Path)
		}
	}
	if err := repo.TryFilters(ctx, planned.To, written); err != nil {
		return fault.New(fault.NoResult, "the files of task %s cannot be checked out, so nothing was changed: %w",
			planned.Task, err).
			Next("fix that filter, or run the task again with %s", advice.On(advice.Retry, planned.Task))
	}
	return nil
}

// whyUnreadable says which of the written files would not come out of another commit as they went into the result.
// It is "" if all would.
func whyUnreadable(
	ctx context.Context, repo *git.Repo, result, other queue.Commit, changes []git.Change,
) (string, error) {
	written := slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool {
		return change.After.Kind() != verify.File
	})
	files, err := repo.StoredDifferently(ctx, result, other, git.Paths(written))
	if len(files) == 0 {
		return "", err
	}
	return "the rule in .gitattributes by which git stored " + text.List(files) +
		" would not hold, so other bytes would land", err
}

// switchFiles carries the landing into an index and its files. git refuses, before it touches anything,
// a file that was saved again with the same content, until the index knows of it.
func switchFiles(ctx context.Context, checkout git.Checkout, planned *landing) error {
	if err := checkout.Switch(ctx, planned.From, planned.To); !git.IsRefusal(err) {
		return err
	}
	if err := checkout.Refresh(ctx); err != nil {
		return err
	}
	return explainRefusal(checkout.Switch(ctx, planned.From, planned.To))
}
