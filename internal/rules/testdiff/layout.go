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
	return !l.excepts(file) && (l.adds(file) || IsTestFile(file))
}

func (l Layout) adds(file verify.Path) bool    { return anyMatches(l.Paths, file) }
func (l Layout) excepts(file verify.Path) bool { return anyMatches(l.Except, file) }

func anyMatches(patterns []verify.Pattern, file verify.Path) bool {
	return slices.ContainsFunc(patterns, func(pattern verify.Pattern) bool { return pattern.Matches(file) })
}

// mayRead reports whether a file may have tests in a language whose source is read.
func (l Layout) mayRead(file verify.Path) bool {
	return !l.excepts(file) && (mayHoldTests(file) || l.adds(file) && languageOf(file) != nil)
}

// holdsTests is IsTest without the helpers, fixtures and snapshots, as far as a name tells them apart.
func (l Layout) holdsTests(file verify.Path) bool {
	name := string(file)
	switch {
	case !l.IsTest(file), supportFile().MatchString(name), foreignFolder().MatchString(name):
		return false
	case testName().MatchString(name) && isCode(file):
		return true
	case !IsTestFile(file):
		return !helperName().MatchString(name)
	}
	return languageOf(file) == nil && isCode(file) && !helperName().MatchString(name)
}
