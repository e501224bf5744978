package merge

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/git"
	"glider/verify"
)

// switchFiles carries the landing into an index and its files. git refuses, before it touches anything,
// a file that was saved again with the same content, until the index knows of it.
func switchFiles(checkout git.Checkout, planned *landing) error {
	if err := checkout.Switch(planned.From, planned.To); !git.IsRefusal(err) {
		return err
	} else if err := checkout.Refresh(); err != nil {
		return err
	}
	return explainRefusal(checkout.Switch(planned.From, planned.To))
}

// onlyWrites reports whether writing the changed files is all that a switch would do, which spares git reading every folder.
func onlyWrites(repo *git.Repo, changes []git.Change) bool {
	settings, err := repo.Settings()
	return err == nil && !settings.IsTrue("core.sparsecheckout") && !slices.ContainsFunc(changes, func(change git.Change) bool {
		return change.After.Kind() == verify.Absent || change.After.Kind() == verify.Submodule || change.Before.Kind() == verify.Submodule ||
			path.Base(string(change.Path)) == ".gitattributes"
	})
}

// glance describes the files at the changes' paths, so that a second glance shows whether the user has saved one since.
func glance(root string, changes []git.Change) string {
	var seen strings.Builder
	for _, change := range changes {
		if info, err := os.Lstat(filepath.Join(root, string(change.Path))); err != nil {
			fmt.Fprintln(&seen, err)
		} else {
			fmt.Fprintln(&seen, info.Mode(), info.Size(), info.ModTime())
		}
	}
	return seen.String()
}
