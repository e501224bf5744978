package worktree

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/toolchain"
	"glider/queue"
	"glider/verify"
)

// dropOrphans takes them out of the recipe's copies.
func (r *Recipe) dropOrphans(ctx context.Context, repo *git.Repo) error {
	copies, orphans, err := withoutOrphans(ctx, repo, r.Commit, r.Copies)
	r.Copies = copies
	// A kept folder is not filled again while the key stays the same.
	for _, orphan := range orphans {
		if isKept(orphan, r.Keep) {
			r.SetupKey += fmt.Sprintf(" without %q", orphan)
		}
	}
	return err
}

// withoutOrphans parts the copies. An orphan is named after a source that the checkout has and the commit has not,
// as total.o is after total.c. No build replaces it, so it would stand in for that source.
func withoutOrphans(
	ctx context.Context, repo *git.Repo, commit queue.Commit, copies []verify.Path,
) (rest, orphans []verify.Path, _ error) {
	installed := toolchain.KeptFolders()
	mayBeBuilt := func(file verify.Path) bool {
		return stemOf(file) != "" && !isKept(file, installed) && !settingsFile().MatchString(string(file))
	}
	if !slices.ContainsFunc(copies, mayBeBuilt) {
		return copies, nil, nil
	}
	deleted, err := deletedStems(ctx, repo, commit)
	for _, file := range copies {
		if deleted[stemOf(file)] && mayBeBuilt(file) {
			orphans = append(orphans, file)
		} else {
			rest = append(rest, file)
		}
	}
	return rest, orphans, err
}

var settingsFile = text.Pattern(`(?i)\.(env|json|ya?ml|toml|ini|cfg|conf|properties|pem|key)$|\.local\.`)

func deletedStems(ctx context.Context, repo *git.Repo, commit queue.Commit) (map[string]bool, error) {
	head, _, err := repo.Head(ctx)
	if err != nil || head == "" || head == commit {
		return nil, err
	}
	changes, err := repo.Changes(ctx, head, commit)
	stems := map[string]bool{}
	for _, change := range changes {
		if change.After.Kind() == verify.Absent && toolchain.IsSource(change.Path) {
			stems[stemOf(change.Path)] = true
		}
	}
	return stems, err
}

// stemOf gives Total for Total.java, Total.c.o and Total$1.class.
func stemOf(file verify.Path) string {
	name := path.Base(string(file))
	if end := strings.IndexAny(name, ".$"); end >= 0 {
		return name[:end]
	}
	return name
}
