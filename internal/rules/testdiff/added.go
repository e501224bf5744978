package testdiff

import (
	"slices"

	"glider/verify"
)

// AddsTests reports whether a change adds a test. In a language that is not read, that is a new test file.
func AddsTests(c Change) bool {
	c = c.remembering()
	isTest := func(t *test) bool { return c.Layout.IsTest(t.file) || t.lang == &rust }
	return slices.ContainsFunc(pairTests(c).added(), isTest) || len(c.unreadTestFiles()) > 0
}

// unreadTestFiles returns the new test files whose language is not read, but for those that only moved.
func (c Change) unreadTestFiles() (added []verify.Path) {
	moved := map[string]bool{}
	for _, file := range c.Changed {
		if languageOf(file) != nil || !c.Layout.IsTest(file) {
			continue
		}
		before, existed := c.Before.Read(file)
		exists := has(c.After, file)
		switch {
		case existed && !exists:
			moved[before] = true
		case exists && !existed:
			added = append(added, file)
		}
	}
	return slices.DeleteFunc(added, func(file verify.Path) bool {
		content, _ := c.After.Read(file)
		return moved[content]
	})
}
