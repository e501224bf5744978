package git

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
)

// Incomplete returns those of the refs that lead to an object which the repository lacks,
// beyond what its branches hold.
func (r *Repo) Incomplete(ctx context.Context, refs map[Ref]Hash) ([]Ref, error) {
	names := slices.Sorted(maps.Keys(refs))
	if len(names) == 0 {
		return nil, nil
	}
	var tips strings.Builder
	for _, name := range names {
		tips.WriteString(string(refs[name]) + "\n")
	}
	// This is git's own test of what it has fetched.
	// It says only whether all is well, so the refs are halved until one is left.
	err := r.git.withInput(tips.String()).run(ctx, "rev-list", "--objects", "--quiet", "--missing=allow-promisor",
		"--stdin", "--not", "--branches")
	if _, ran := errors.AsType[*Error](err); !ran {
		return nil, err
	}
	if len(names) == 1 {
		// With a broken branch every ref would look broken, and that is not Glider's to fix.
		return names, r.git.run(ctx, "rev-list", "--quiet", "--max-count=1", "--branches")
	}
	var lost []Ref
	for half := range slices.Chunk(names, (len(names)+1)/2) {
		part := map[Ref]Hash{}
		for _, name := range half {
			part[name] = refs[name]
		}
		found, err := r.Incomplete(ctx, part)
		if err != nil {
			return nil, err
		}
		lost = append(lost, found...)
	}
	return lost, nil
}
