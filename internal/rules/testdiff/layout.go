package testdiff

import (
	"slices"

	"glider/verify"
)

// Layout is where a project keeps its tests. The zero Layout has the usual places.
type Layout struct {
	// Paths are tests besides those. Except are none, whatever else says so.
	Paths, Except []verify.Pattern
}

// IsTest reports whether a file is a test, or a helper, fixture or snapshot of tests.
func (l Layout) IsTest(file verify.Path) bool {
	matches := func(pattern verify.Pattern) bool { return pattern.Matches(file) }
	return !slices.ContainsFunc(l.Except, matches) && (slices.ContainsFunc(l.Paths, matches) || IsTestFile(file))
}
