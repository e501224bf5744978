package git

import (
	"slices"

	"glider/verify"
)

// Among returns the changes at those paths.
func Among(changes []Change, paths []verify.Path) []Change { return filter(changes, paths, true) }

// Besides returns the changes at any other path.
func Besides(changes []Change, paths []verify.Path) []Change { return filter(changes, paths, false) }

func filter(changes []Change, paths []verify.Path, keepListed bool) []Change {
	isListed := map[verify.Path]bool{}
	for _, path := range paths {
		isListed[path] = true
	}
	isUnwanted := func(change Change) bool { return isListed[change.Path] != keepListed }
	return slices.DeleteFunc(slices.Clone(changes), isUnwanted)
}
