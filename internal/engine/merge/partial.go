package merge

import (
	"context"
	"path"
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/verify"
)

// dropViolations takes out of the result, in memory, what breaks the scope and the other half of any move among that.
func (t *passenger) dropViolations(ctx context.Context) error {
	task := t.owned.Task
	judgement, err := gate.JudgeResult(ctx, t.p.Repo, t.p.Config.ScopeOf(task.Request), task, nil)
	if err != nil {
		return err
	}
	if len(judgement.Violations) == 0 {
		return nil
	}
	dropped := map[verify.Path]bool{}
	for _, change := range judgement.Changes {
		dropped[change.Path] = slices.ContainsFunc(task.Violations, func(violation verify.Path) bool {
			isInNested := task.ViolationCauses[violation] == verify.NestedRepository && violation.Contains(change.Path)
			return violation == change.Path || isInNested
		})
	}
	moves, err := t.moves(ctx, judgement.Changes)
	if err != nil {
		return err
	}
	halves := addOtherHalves(dropped, moves)
	kept := slices.DeleteFunc(judgement.Changes, func(change git.Change) bool { return dropped[change.Path] })
	switch {
	case len(kept) == 0 && len(halves) > 0:
		return fault.New(fault.Refused, "all that task %s has in scope is one half of a move: %s",
			task.ID, text.List(halves)).
			Next("allow the other half with %s, or close it with %s",
				advice.On(advice.Allow, task.ID, advice.Paths.As("PATH")), advice.On(advice.Reject, task.ID))
	case len(kept) == 0:
		return fault.New(fault.Refused, "no part of task %s is in scope", task.ID).
			Next("close it with %s", advice.On(advice.Reject, task.ID))
	}
	return t.keepOnly(ctx, kept, slices.Concat(task.Violations, halves))
}

// keepOnly makes some of the result's changes the result, in memory, and puts the rest under a ref.
func (t *passenger) keepOnly(ctx context.Context, kept []git.Change, dropped []verify.Path) error {
	whole := t.owned.Result
	trimmed, err := t.p.Repo.Edit(ctx, t.owned.Start, kept, "A part of the changes")
	if err != nil {
		return err
	}
	t.result.Dropped = dropped
	why, err := whyUnreadable(ctx, t.p.Repo, whole, trimmed, kept)
	if err != nil {
		return err
	}
	if why != "" {
		return t.partialRefusal(fault.Refused, why)
	}
	if err := gate.ReplaceResult(ctx, t.p, t.owned, trimmed); err != nil {
		return err
	}
	rest, err := t.p.Repo.Reparent(ctx, whole, t.owned.Result, "The rest of task "+string(t.owned.ID))
	if err != nil {
		return err
	}
	t.result.Rest = store.KeptRef(t.owned.ID, rest)
	t.owned.Note("dropped its changes to %s, which are kept as %s", text.List(dropped), t.result.Rest)
	return t.p.Store.KeepCommit(t.owned.ID, rest)
}

// move is two paths of which one may have taken the other's content.
type move struct{ from, to verify.Path }

// addOtherHalves adds to a set every path that a chain of moves ties to one in it, and returns those.
func addOtherHalves(set map[verify.Path]bool, moves []move) (halves []verify.Path) {
	for before := -1; before < len(halves); {
		before = len(halves)
		for _, move := range moves {
			if set[move.from] == set[move.to] {
				continue
			}
			half := move.from
			if set[half] {
				half = move.to
			}
			set[half] = true
			halves = append(halves, half)
		}
	}
	slices.Sort(halves)
	return halves
}

// moves errs towards finding one: a file that stays where it was is less harm than one that is nowhere.
func (t *passenger) moves(ctx context.Context, changes []git.Change) ([]move, error) {
	// With the edited files gone from the start, git also finds a move onto a file that was there.
	var edited []git.Change
	for _, change := range changes {
		if change.Before.Kind() != verify.Absent && change.After.Kind() != verify.Absent {
			edited = append(edited, git.Change{Path: change.Path})
		}
	}
	start, err := t.p.Repo.Edit(ctx, t.owned.Start, edited, "The start, without the edited files")
	if err != nil {
		return nil, err
	}
	renames, err := t.p.Repo.LikelyRenames(ctx, start, t.owned.Result)
	if err != nil {
		return nil, err
	}
	var moves []move
	for _, rename := range renames {
		moves = append(moves, move{rename.From, rename.Path})
	}
	return slices.Concat(moves, plainMoves(changes, moves), t.movesWithStubs(ctx, changes)), nil
}

// movesWithStubs returns the files whose content turns up whole in a new one,
// while most of it is gone from where it was.
func (t *passenger) movesWithStubs(ctx context.Context, changes []git.Change) (moves []move) {
	const largest = 64 << 20
	added := map[git.Hash][]verify.Path{}
	for _, change := range changes {
		if change.Before.Kind() == verify.Absent {
			added[change.After.Hash] = append(added[change.After.Hash], change.Path)
		}
	}
	for _, change := range changes {
		if change.Before.Kind() != verify.File || change.After.Kind() != verify.File || added[change.Before.Hash] == nil {
			continue
		}
		before, beforeErr := t.p.Repo.ReadBlob(ctx, change.Before.Hash, largest)
		after, afterErr := t.p.Repo.ReadBlob(ctx, change.After.Hash, largest)
		if beforeErr == nil && afterErr == nil && 2*len(after) >= len(before) {
			continue
		}
		for _, target := range added[change.Before.Hash] {
			moves = append(moves, move{change.Path, target})
		}
	}
	return moves
}

// plainMoves returns those that git's one-to-one pairing by likeness misses: a deleted file whose name turns up
// in another folder, and the very content of a file that was deleted, or that another was moved onto.
func plainMoves(changes []git.Change, known []move) (moves []move) {
	isSource := map[verify.Path]bool{}
	isTarget := map[verify.Path]bool{}
	for _, move := range known {
		isSource[move.from] = true
		isTarget[move.to] = true
	}
	byName := map[string][]verify.Path{}
	byContent := map[git.Hash][]verify.Path{}
	for _, change := range changes {
		byContent[change.After.Hash] = append(byContent[change.After.Hash], change.Path)
		if name := path.Base(string(change.Path)); change.Before.Kind() == verify.Absent && !isTarget[change.Path] {
			byName[name] = append(byName[name], change.Path)
		}
	}
	for _, change := range changes {
		isDeleted := change.After.Kind() == verify.Absent
		var targets []verify.Path
		if isDeleted && !isSource[change.Path] {
			targets = byName[path.Base(string(change.Path))]
		}
		losesContent := isDeleted || isTarget[change.Path]
		if change.Before.Kind() != verify.Absent && losesContent {
			targets = slices.Concat(targets, byContent[change.Before.Hash])
		}
		for _, target := range targets {
			moves = append(moves, move{change.Path, target})
		}
	}
	return moves
}
