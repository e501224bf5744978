package merge

import (
	"path"
	"path/filepath"
	"slices"

	"glider/internal/durable"
	"glider/internal/git"
	"glider/verify"
)

// switchFiles carries the landing into an index and its files. git refuses, before it touches anything,
// a file that was saved again with the same content, until the index knows of it.
func switchFiles(checkout git.Checkout, planned *landing, mayPatch bool) error {
	if mayPatch {
		if err := checkout.Patch(planned.changes); !git.IsRefusal(err) {
			return err
		}
	}
	if err := checkout.Switch(planned.From, planned.To); !git.IsRefusal(err) {
		return err
	} else if err := checkout.Refresh(); err != nil {
		return err
	}
	return explainRefusal(checkout.Switch(planned.From, planned.To))
}

// onlyWrites reports whether writing regular files is all that a switch would do.
func onlyWrites(repo *git.Repo, changes []git.Change) bool {
	settings, err := repo.Settings()
	return err == nil && !settings.IsTrue("core.sparsecheckout") && !slices.ContainsFunc(changes, func(change git.Change) bool {
		// Where a new file goes, there may be empty folders to remove.
		isFree := change.Before.Kind() == verify.Absent && !durable.Exists(filepath.Join(repo.Root, string(change.Path)))
		wasOther := change.Before.Kind() != verify.File && !isFree
		return wasOther || change.After.Kind() != verify.File || path.Base(string(change.Path)) == ".gitattributes"
	})
}
