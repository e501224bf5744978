package worktree

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
)

// leftover is a commit or a stash that a reviewer made in the worktree, and that HEAD does not build on.
type leftover struct {
	commit queue.Commit
	// base is the commit that its work is a change to.
	base    queue.Commit
	isStash bool
	// untracked is the commit that holds a stash's untracked files, or "".
	untracked queue.Commit
	// isDropped is true if the reviewer gave it up, as by a reset or a rebase, and did not just look elsewhere.
	isDropped bool
}

// history is what a reviewer has done with git in the worktree.
type history struct {
	moves []git.HeadMove
	// made has the parents of each commit that was made there.
	made map[queue.Commit][]queue.Commit
	// stashes are those that were made on the result, or on a commit of made.
	stashes []git.Logged
}

func (r *Review) history(ctx context.Context) (history, error) {
	moves, err := r.pool.repo.CheckoutAt(r.GitDir, r.Root).Moves(ctx)
	if err != nil {
		return history{}, err
	}
	var created []queue.Commit
	for _, move := range moves {
		if move.Creates() {
			created = append(created, move.To)
		}
	}
	commits, err := r.pool.repo.LogOnly(ctx, created)
	if err != nil {
		return history{}, err
	}
	h := history{moves: moves, made: map[queue.Commit][]queue.Commit{}}
	for _, commit := range commits {
		h.made[commit.Commit] = commit.Parents
	}
	stashes, err := r.pool.repo.Stashes(ctx)
	if err != nil {
		return history{}, err
	}
	if len(stashes) == 0 {
		return h, nil
	}
	shown, err := r.shown(ctx)
	h.stashes = slices.DeleteFunc(stashes, func(stash git.Logged) bool {
		return len(stash.Parents) == 0 || (stash.Parents[0] != shown && !h.isOwn(stash.Parents[0]))
	})
	return h, err
}

func (h history) isOwn(commit queue.Commit) bool {
	_, isOwn := h.made[commit]
	return isOwn
}

// all returns every commit and stash that was made there.
func (h history) all() []queue.Commit {
	all := slices.Sorted(maps.Keys(h.made))
	for _, stash := range h.stashes {
		all = append(all, stash.Commit)
	}
	return all
}

// lineage returns the commit and its first parents for as long as they are the reviewer's, and the one below those.
func (h history) lineage(commit queue.Commit) (own []queue.Commit, base queue.Commit) {
	for h.isOwn(commit) {
		own = append(own, commit)
		if len(h.made[commit]) == 0 {
			return own, ""
		}
		commit = h.made[commit][0]
	}
	return own, commit
}

func (h history) leftover(commit queue.Commit, isDropped bool) leftover {
	_, base := h.lineage(commit)
	return leftover{commit: commit, base: base, isDropped: isDropped}
}

// left returns the stashes, and the reviewer's commits that HEAD went away from and has not come back to.
// An amend replaces its commit, and so leaves none.
func (h history) left() []leftover {
	var left []leftover
	var head queue.Commit
	for _, move := range h.moves {
		if h.isOwn(head) && !move.Creates() {
			left = append(left, h.leftover(head, !move.IsCheckout()))
		}
		head = move.To
		regained, _ := h.lineage(head)
		left = slices.DeleteFunc(left, func(l leftover) bool { return slices.Contains(regained, l.commit) })
	}
	for _, stash := range h.stashes {
		l := leftover{commit: stash.Commit, base: stash.Parents[0], isStash: true}
		if len(stash.Parents) > 2 {
			l.untracked = stash.Parents[2]
		}
		left = append(left, l)
	}
	return left
}

// leftovers returns the reviewer's work in git that files lacks, and that has not been set aside.
func (i *inspection) leftovers(ctx context.Context, files queue.Commit) ([]leftover, error) {
	h, err := i.history(ctx)
	if err != nil {
		return nil, err
	}
	left, err := i.leftOffTheResult(ctx, h)
	if err != nil {
		return nil, err
	}
	var lacking []leftover
	for _, l := range left {
		if slices.Contains(i.SetAside, l.commit) {
			continue
		}
		isIn, err := i.isIn(ctx, l, files)
		if err != nil {
			return nil, err
		}
		if !isIn {
			lacking = append(lacking, l)
		}
	}
	return lacking, nil
}

// leftOffTheResult is history.left, knowing where HEAD is now. While that is off the result the reviewer is only
// looking: a commit of theirs there is no edit either, and none counts as given up.
func (i *inspection) leftOffTheResult(ctx context.Context, h history) ([]leftover, error) {
	left := h.left()
	if len(h.made) == 0 {
		return left, nil
	}
	head, err := i.own.Head(ctx)
	if err != nil {
		return nil, err
	}
	shown, err := i.shown(ctx)
	if err != nil {
		return nil, err
	}
	isOnResult, err := i.isOnResult(ctx, head, shown)
	if err != nil {
		return nil, err
	}
	if isOnResult {
		return i.notTakenUp(ctx, h, left, head)
	}
	for n := range left {
		left[n].isDropped = false
	}
	if h.isOwn(head) {
		left = append(left, h.leftover(head, false))
	}
	return left, nil
}

// notTakenUp leaves out the work that a commit under head has merged or copied, whatever was made of it since.
func (i *inspection) notTakenUp(
	ctx context.Context, h history, left []leftover, head queue.Commit,
) ([]leftover, error) {
	own, _ := h.lineage(head)
	var rest []leftover
	for _, l := range left {
		isTakenUp, err := i.isTakenUp(ctx, l, own)
		if err != nil {
			return nil, err
		}
		if !isTakenUp {
			rest = append(rest, l)
		}
	}
	return rest, nil
}

// isTakenUp takes the reviewer's commits from HEAD down.
func (i *inspection) isTakenUp(ctx context.Context, l leftover, own []queue.Commit) (bool, error) {
	if len(own) == 0 {
		return false, nil
	}
	isMerged, err := i.pool.repo.IsAncestor(ctx, l.commit, own[0])
	if err != nil {
		return false, err
	}
	if isMerged {
		return true, nil
	}
	for _, commit := range own {
		isIn, err := i.isIn(ctx, l, commit)
		if err != nil {
			return false, err
		}
		if isIn {
			return true, nil
		}
	}
	return false, nil
}

// isIn reports whether files has all of a leftover's change, as after a cherry-pick.
func (i *inspection) isIn(ctx context.Context, l leftover, files queue.Commit) (bool, error) {
	repo := i.pool.repo
	if l.base == "" {
		return false, nil
	}
	applied, conflicts, err := repo.ApplyWithMarkers(ctx, l.base, l.commit, files)
	if err != nil {
		return false, err
	}
	lacked, err := repo.Changes(ctx, files, applied)
	if err != nil {
		return false, err
	}
	if conflicts != nil || len(lacked) > 0 {
		return false, nil
	}
	if l.untracked == "" {
		return true, nil
	}
	differences, err := repo.Changes(ctx, files, l.untracked)
	isLacked := func(change git.Change) bool { return change.After != git.Entry{} }
	return !slices.ContainsFunc(differences, isLacked), err
}

// describe names a leftover as its author would know it.
func (i *inspection) describe(ctx context.Context, l leftover) (string, error) {
	if l.isStash {
		return fmt.Sprintf("your stash %.12s", l.commit), nil
	}
	name := fmt.Sprintf("your commit %.12s", l.commit)
	branches, err := i.pool.repo.BranchesWith(ctx, l.commit)
	if len(branches) > 0 {
		name += " on " + text.List(branches)
	}
	return name, err
}

// mustHaveLeftNothing fails if the reviewer has committed or stashed work that would not land.
// edits is the commit of their edits, or "".
func (i *inspection) mustHaveLeftNothing(ctx context.Context, edits queue.Commit) error {
	left, err := i.leftovers(ctx, cmp.Or(edits, i.Holds))
	if err != nil {
		return err
	}
	n := slices.IndexFunc(left, func(l leftover) bool { return !l.isDropped })
	if n < 0 {
		return nil
	}
	name, err := i.describe(ctx, left[n])
	if err != nil {
		return err
	}
	refusal := fault.New(fault.Conflict, "the review worktree %s has left behind %s", i.Root, name)
	if left[n].isStash {
		return &UnclearError{edits, refusal.Next(
			"run `git stash pop` there to land it, or `git stash drop` if you are done with it; "+
				"to set it aside under a ref, run `%s`", i.resetCommand())}
	}
	return &UnclearError{edits, refusal.Next(
		"to land it, run `git checkout %.12s` there, or cherry-pick it onto the result; "+
			"to set it aside under a ref, run `%s`", left[n].commit, i.resetCommand())}
}

// Kept is a piece of a reviewer's work that is under a ref.
type Kept struct {
	// Name is what the reviewer knows it as, such as "your stash 3f9c2a71d0be".
	Name   string
	Commit queue.Commit
}

// KeepLeftovers puts under refs what the reviewer has committed, stashed or only staged, and the files lack.
// edits is the commit of their edits, or "".
func (r *Review) KeepLeftovers(ctx context.Context, edits queue.Commit, keep Keep) ([]Kept, error) {
	var kept []Kept
	err := r.inspect(ctx, func(i *inspection) error {
		left, err := i.leftovers(ctx, cmp.Or(edits, r.Holds))
		if err != nil {
			return err
		}
		for _, l := range left {
			name, err := i.describe(ctx, l)
			if err != nil {
				return err
			}
			kept = append(kept, Kept{name, l.commit})
		}
		staged, err := i.stagedOnly(ctx)
		if staged != "" {
			kept = append(kept, Kept{"what you staged and then changed again", staged})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, piece := range kept {
		if err := keep(r.Task, piece.Commit); err != nil {
			return nil, err
		}
	}
	return kept, nil
}

// setHistoryAside has later looks pass over all that the reviewer has committed or stashed so far.
func (r *Review) setHistoryAside(ctx context.Context) error {
	h, err := r.history(ctx)
	if err != nil {
		return err
	}
	r.SetAside = slices.Compact(slices.Sorted(slices.Values(append(r.SetAside, h.all()...))))
	return nil
}
