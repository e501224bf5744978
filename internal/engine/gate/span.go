package gate

import (
	"cmp"
	"context"
	"strings"

	"glider/internal/lib/fault"
	"glider/internal/proc/git"
	"glider/queue"
)

// Span is the commits that To has and Base has not. From is where the two part.
type Span struct{ Base, From, To queue.Commit }

// ResolveSpan resolves two revisions, and names the fetch that is needed if history is missing.
func ResolveSpan(ctx context.Context, repo *git.Repo, base, tip string) (span Span, err error) {
	fetch := "fetch it with `git fetch origin '+refs/heads/*:refs/remotes/origin/*'`, and name it as origin/BRANCH"
	if repo.IsShallow() {
		fetch = "this clone is shallow: run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, " +
			"or check out with full history (fetch-depth: 0)"
	}
	for _, end := range []struct {
		written string
		commit  *queue.Commit
	}{{base, &span.Base}, {tip, &span.To}} {
		*end.commit, err = repo.Resolve(ctx, end.written)
		isCommit := err == nil && *end.commit != ""
		if !isCommit {
			return span, fault.New(fault.Usage, "%q is not a commit in this clone", end.written).Next("%s", fetch)
		}
	}
	if span.From, err = repo.MergeBase(ctx, span.Base, span.To); err != nil {
		return span, err
	}
	if span.From == "" {
		return span, fault.New(fault.Usage, "%s and %s have no history in common here", base, tip).Next("%s", fetch)
	}
	return span, nil
}

// ParseSpan is ResolveSpan for A..B or A...B. A side that is left out is HEAD.
func ParseSpan(ctx context.Context, repo *git.Repo, written string) (Span, error) {
	base, tip, isRange := strings.Cut(strings.TrimSpace(written), "..")
	if !isRange {
		return Span{}, fault.New(fault.Usage, "%q is not a range", written).Next("write it as %s..HEAD", written)
	}
	return ResolveSpan(ctx, repo, cmp.Or(base, "HEAD"), cmp.Or(strings.TrimPrefix(tip, "."), "HEAD"))
}
