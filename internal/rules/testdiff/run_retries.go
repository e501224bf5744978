package testdiff

import (
	"maps"
	"slices"
	"strings"

	"glider/verify"
)

// A failure and then a pass under one name is a test that was retried, or two tests that share the name.
// It counts as one pass, unless something speaks for two tests.

func (r *results) retried(suite, name string) {
	if r.Retried == nil {
		r.Retried = map[string]bool{}
	}
	r.Retried[reasonKey(suite, name)] = true
}

func (r *results) retriedTests() (ids []testID) {
	for _, key := range slices.Sorted(maps.Keys(r.Retried)) {
		suite, name, _ := strings.Cut(key, "\n")
		ids = append(ids, testID{suite, name})
	}
	return ids
}

// Flaky returns the names of the tests that failed, and passed when their runner tried them again.
func (r Run) Flaky() (names []string) {
	for _, results := range r.Runners {
		for _, id := range results.retriedTests() {
			names = append(names, id.name)
		}
	}
	slices.Sort(names)
	return names
}

// BlameRetries is for the run of a check that failed. If no other test did, those that seemed retried were not.
func (r Run) BlameRetries() {
	if r.Failed() > 0 {
		return
	}
	for _, results := range r.Runners {
		for _, id := range results.retriedTests() {
			results.add(id.suite, id.name, failed)
		}
		results.Retried = nil
	}
}

// hiddenFailures reports the tests that seem retried, where the pass may be a namesake's and the exit code forced.
func (v *comparison) hiddenFailures(before, after *results) {
	addsExit := len(after.Retried) > 0 && v.addsExit()
	for _, id := range after.retriedTests() {
		hadNamesake := before != nil && before.Suites[id.suite][id.name].ran() > after.Suites[id.suite][id.name].ran()
		if hadNamesake || addsExit || v.addsToTests(parentName(strings.TrimSuffix(id.name, "()"))) {
			v.report(ForcedPass, "", "exits 0 although test %s failed, and what passed under that name may be another", id)
		}
	}
}

// addsToTests reports whether a test file has some text more often than it did.
func (v *comparison) addsToTests(name string) bool {
	c := v.tests.change
	return slices.ContainsFunc(c.Changed, func(file verify.Path) bool {
		if !c.Layout.IsTest(file) {
			return false
		}
		before, _ := c.Before.Read(file)
		after, _ := c.After.Read(file)
		return strings.Count(after, name) > strings.Count(before, name)
	})
}
