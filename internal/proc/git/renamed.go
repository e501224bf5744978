package git

import (
	"context"
	"strconv"
	"strings"
	"time"

	"glider/queue"
)

// Follow returns a branch's present name and its tip. The name differs if the branch is gone, and git's reflogs say
// what it was renamed to since then. The tip is "" if there is no such branch.
func (r *Repo) Follow(ctx context.Context, branch queue.Branch, since time.Time) (queue.Branch, queue.Commit, error) {
	tip, err := r.Tip(ctx, branch)
	if err != nil || tip != "" || branch == "" {
		return branch, tip, err
	}
	// A reflog goes along with its branch, so this also finds one that was renamed twice.
	out, err := r.git.output(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%gD",
		"--date=unix", "--fixed-strings",
		"--grep-reflog=Branch: renamed "+string(branchRef(branch))+" to ", "--branches", "--")
	var renamed queue.Branch
	for line := range strings.Lines(out) {
		ref, when, _ := strings.Cut(strings.TrimSuffix(line, "}\n"), "@{")
		// An earlier rename was of another branch with that name.
		if seconds, _ := strconv.ParseInt(when, 10, 64); seconds < since.Unix() {
			continue
		}
		name := queue.Branch(strings.TrimPrefix(ref, "refs/heads/"))
		// Two branches have had the name, or one was copied since.
		if renamed != "" && name != renamed {
			return branch, "", err
		}
		renamed = name
	}
	if err != nil || renamed == "" {
		return branch, "", err
	}
	tip, err = r.Tip(ctx, renamed)
	return renamed, tip, err
}
