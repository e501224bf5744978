package git

import (
	"context"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/queue"
)

// HeadMove is one line of HEAD's reflog.
type HeadMove struct {
	To queue.Commit
	// how is git's own note, such as "commit (amend): Fix it".
	how string
}

var (
	committing   = text.Pattern(`^(commit|cherry-pick|revert|am|merge|pull|rebase)\b`)
	onlyArriving = text.Pattern(`^[^:]*\((start|finish|abort|reset)\):|(?i)^(merge|pull|rebase)[^:]*: fast-forward$`)
)

// Creates reports whether the move made the commit that it went to.
func (m HeadMove) Creates() bool {
	return committing().MatchString(m.how) && !onlyArriving().MatchString(m.how)
}

// IsCheckout reports whether the move was a `git checkout` or a `git switch`.
func (m HeadMove) IsCheckout() bool { return strings.HasPrefix(m.how, "checkout: ") }

// Moves returns the known moves of the checkout's HEAD, oldest first. A branch that has no commit has none.
func (c Checkout) Moves(ctx context.Context) ([]HeadMove, error) {
	head, err := c.Head(ctx)
	if head == "" {
		return nil, err
	}
	out, err := c.git.output(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--")
	var moves []HeadMove
	for line := range strings.Lines(out) {
		to, how, _ := strings.Cut(strings.TrimSpace(line), " ")
		moves = append(moves, HeadMove{queue.Commit(to), how})
	}
	slices.Reverse(moves)
	return moves, err
}

// Stashes returns the stashes of all the repository's checkouts.
// The first parent of each is the commit that it was made on, and a third holds its untracked files.
func (r *Repo) Stashes(ctx context.Context) ([]Logged, error) {
	const ref = "refs/stash"
	newest, err := r.Resolve(ctx, ref)
	if newest == "" {
		return nil, err
	}
	out, err := r.git.output(ctx, "rev-list", "--walk-reflogs", ref, "--")
	if err != nil {
		return nil, err
	}
	var stashes []queue.Commit
	for hash := range strings.FieldsSeq(out) {
		stashes = append(stashes, queue.Commit(hash))
	}
	return r.LogOnly(ctx, stashes)
}

// BranchesWith returns the branches that have the commit.
func (r *Repo) BranchesWith(ctx context.Context, commit queue.Commit) ([]queue.Branch, error) {
	out, err := r.git.output(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--contains", string(commit),
		"refs/heads")
	var branches []queue.Branch
	for name := range strings.FieldsSeq(out) {
		branches = append(branches, queue.Branch(name))
	}
	return branches, err
}
