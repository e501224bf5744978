package review

import (
	"cmp"
	"context"
	"slices"

	"glider/internal/proc/git"
	"glider/internal/rules/toolchain"
	"glider/verify"
)

// Files returns the changed files without their hunks, the generated ones last.
func (pending *Pending) Files(ctx context.Context, repo *git.Repo) ([]File, error) {
	if pending.Result == "" {
		return nil, nil
	}
	changes, err := repo.ChangesWithRenames(ctx, pending.Start, pending.Result)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	// By the result's own attributes, a delegate could fold away whatever it liked.
	marked, err := repo.Switch(ctx, cmp.Or(pending.Trusted, pending.Start), "linguist-generated", names(changes...))
	if err != nil {
		return nil, err
	}
	isHandwritten := func(path verify.Path) bool {
		if isGenerated, isMarked := marked[path]; isMarked {
			return !isGenerated
		}
		return !toolchain.IsLockfile(path)
	}
	untested := map[verify.Path][]int{}
	for _, file := range pending.Untested {
		untested[file.Path] = file.Lines
	}
	var written, generated []File
	for _, change := range changes {
		file := File{Change: change, untested: untested[change.Path]}
		file.Generated = !slices.ContainsFunc(names(change), isHandwritten)
		if file.Generated {
			generated = append(generated, file)
		} else {
			written = append(written, file)
		}
	}
	return append(written, generated...), nil
}

// names returns the paths of the changes, and both of a rename.
func names(changes ...git.Change) []verify.Path {
	paths := git.Paths(changes)
	for _, change := range changes {
		if change.From != "" {
			paths = append(paths, change.From)
		}
	}
	return paths
}
