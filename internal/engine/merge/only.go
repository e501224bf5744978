package merge

import (
	"context"
	"slices"

	"glider/internal/engine/review"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/verify"
)

// dropUnnamed takes out of the result, in memory, all that Only does not name.
// It lands nothing that was not named, so it refuses one half of a move.
func (t *passenger) dropUnnamed(ctx context.Context) error {
	changes, err := t.p.Repo.Changes(ctx, t.owned.Start, t.owned.Result)
	if err != nil {
		return err
	}
	named, err := review.Named(t.owned.ID, git.Paths(changes), t.options.Only)
	if err != nil {
		return err
	}
	if len(named) == len(changes) {
		return nil
	}
	moves, err := t.moves(ctx, changes)
	if err != nil {
		return err
	}
	kept := slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool { return !named[change.Path] })
	rest := git.Paths(slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool { return named[change.Path] }))
	if halves := addOtherHalves(named, append(moves, displacements(changes)...)); len(halves) > 0 {
		return fault.New(fault.Usage, "that is one half of a move in task %s, whose other half is %s",
			t.owned.ID, text.List(halves)).
			Next("name both halves in %s, or neither", advice.Only)
	}
	return t.keepOnly(ctx, kept, rest)
}

// displacements ties each file that became a folder, or the other way round, to what took its place.
func displacements(changes []git.Change) (moves []move) {
	isChanged := map[verify.Path]bool{}
	for _, change := range changes {
		isChanged[change.Path] = true
	}
	for _, change := range changes {
		for i := range len(change.Path) {
			if change.Path[i] == '/' && isChanged[change.Path[:i]] {
				moves = append(moves, move{change.Path[:i], change.Path})
			}
		}
	}
	return moves
}
