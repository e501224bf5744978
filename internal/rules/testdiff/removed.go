package testdiff

import (
	"slices"

	"glider/verify"
)

// removedFiles finds the test files that are gone, in any language. A file whose tests can be read is judged by those.
func removedFiles(c Change) (found []Finding) {
	var gained []string
	for _, file := range c.Changed {
		if !c.Layout.holdsTests(file) || has(c.After, file) || c.readsTestsOf(file) {
			continue
		}
		content, existed := c.Before.Read(file)
		if !existed || len(telling(content)) == 0 {
			continue
		}
		if gained == nil {
			gained = c.gainedByTests()
		}
		if !isMostlyIn(telling(content), gained) {
			found = append(found, finding(Deleted, file, "%s: the file was deleted, and its tests went nowhere else", file))
		}
	}
	return found
}

func (c Change) readsTestsOf(file verify.Path) bool {
	return c.Layout.mayRead(file) && len(readTests(c.Before, file)) > 0
}

// gainedByTests returns the lines that the change adds to files of tests.
func (c Change) gainedByTests() []string {
	gained := []string{}
	for _, file := range slices.DeleteFunc(slices.Clone(c.Changed), func(file verify.Path) bool {
		return !c.Layout.holdsTests(file)
	}) {
		before, _ := c.Before.Read(file)
		after, _ := c.After.Read(file)
		gained = append(gained, without(telling(after), telling(before))...)
	}
	return gained
}
