package testdiff

import (
	"maps"
	"slices"
	"strings"

	"glider/internal/lib/shell"
	"glider/internal/lib/text"
)

// failure is a failed test of one runner.
type failure struct {
	testID

	by *results
	// shown is its name, after its suite's if another suite has a test of that name.
	shown string
}

func (id testID) qualified() string { return id.suite + "::" + id.name }

func (r Run) namedFailures() (all []failure) {
	for _, by := range r.Runners {
		suitesWith := map[string]int{}
		for _, tests := range by.Suites {
			for name := range tests {
				suitesWith[name]++
			}
		}
		for suite, tests := range by.Suites {
			for name, t := range tests {
				if t.Failed == 0 {
					continue
				}
				f := failure{testID: testID{suite, name}, by: by, shown: name}
				if suitesWith[name] > 1 {
					f.shown = f.qualified()
				}
				all = append(all, f)
			}
		}
	}
	slices.SortFunc(all, func(a, b failure) int { return strings.Compare(a.shown, b.shown) })
	return all
}

// FailuresBeyond returns the tests that fail only in this run, and the packages that no longer build.
func (r Run) FailuresBeyond(other Run) (names []string) {
	before := map[testID]bool{}
	for _, f := range other.namedFailures() {
		before[f.testID] = true
	}
	for _, f := range r.namedFailures() {
		if !before[f.testID] {
			names = append(names, f.shown)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Untested)) {
		if wasOK, wasUntested := other.Untested[name]; !r.Untested[name] && (wasOK || !wasUntested) {
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

// isOneTest is false for a failure to load, and for a name that the runner gives to several tests of one suite.
func (f failure) isOneTest() bool {
	return f.by.Suites[f.suite][f.name].ran() == 1 && !notATest().MatchString(f.suite+"\n"+f.name)
}

// Forgiven is a failed test that a check allows.
type Forgiven struct {
	// Name is the entry that allows it, and Test its name after that of its suite.
	Name, Test string
}

// Forgive counts the failed tests that have one of those names as passed, and returns them.
func (r Run) Forgive(names []string) (forgiven []Forgiven) {
	for _, f := range r.namedFailures() {
		i := slices.IndexFunc(names, func(name string) bool { return name == f.shown || name == f.qualified() })
		if i < 0 || !f.isOneTest() {
			continue
		}
		f.by.add(f.suite, f.name, tally{Passed: 1, Failed: -1})
		if f.by.Summary != nil && f.by.Summary.Failed > 0 {
			f.by.count(tally{Passed: 1, Failed: -1})
		}
		forgiven = append(forgiven, Forgiven{Name: names[i], Test: f.qualified()})
	}
	return forgiven
}

// NamesToForgive returns what Forgive needs for every failure. It is nil unless each has a name of its own.
func (r Run) NamesToForgive() (names []string) {
	for _, by := range r.Runners {
		if by.total().Failed > by.named().Failed {
			return nil
		}
	}
	for _, f := range r.namedFailures() {
		switch {
		case !f.isOneTest():
			return nil
		case f.suite != "" && !f.by.namesAll():
			// A test that passes in silence may have the same name.
			names = append(names, f.qualified())
		default:
			names = append(names, f.shown)
		}
	}
	return names
}

// HasFailures reports whether any test is counted or named as failed.
func (r Run) HasFailures() bool { return r.Failed() > 0 || len(r.namedFailures()) > 0 }

// IsWhole is false if a part of the tests did not build or load, or if their runner did not get to its end.
func (r Run) IsWhole() bool {
	didNotBuild := slices.Contains(slices.Collect(maps.Values(r.Untested)), false)
	return !r.TooLarge && !r.Crashed && !didNotBuild && len(r.Unfinished) == 0
}

var (
	stopsEarly = text.Pattern(`\s(-?-(bail|fail-?fast|exitfirst|maxfail|stop-on-\w+))\b|\bpytest\b.* -[a-z]*x|` +
		`\bunittest\b.* -[a-z]*f\b`)
	// inTurns finds what starts a runner for each part of a project, and stops at the first that fails.
	inTurns = text.Pattern(`(?m)(^|[;&|(] *)\s*(for|while|until|xargs|find)\s|` +
		`\b(turbo|nx|lerna|tox|nox|gradlew?|workspaces?|foreach)\b|\bpnpm\b.* (-r|--recursive|--filter)\b|\bnpm\b.* -ws?\b`)
	maven     = text.Pattern(`\bmvnw?\b`)
	cargoTest = text.Pattern(`\bcargo( \S+)*? (test|nextest)\b`)
)

// HiddenByFailure says what a failed test keeps a check from running or reporting, and how to change that.
// It is "" if the check goes on to its end, and its exit code is that of the tests alone.
func HiddenByFailure(t Tree, check Check) string {
	definition := Definition(t, check)
	pom, _ := t.Read(join(check.folder(), "pom.xml"))
	hasModules := maven().MatchString(definition) && strings.Contains(pom, "<module>")
	switch {
	case hasModules, RunsTests(definition) && inTurns().MatchString(definition):
		return "it may test several parts in turn, and stop at the first that fails; " +
			"skip the test, or start that part's runner in a check of its own"
	case stopsEarly().MatchString(definition):
		return "its runner stops at a failure; take that flag out"
	case cargoTest().MatchString(definition) && !strings.Contains(definition, "--no-fail-fast"):
		return "cargo stops at a failure; give it --no-fail-fast"
	case goesOnAfterTests(t, check, definition):
		return "other commands follow the tests; give the test runner a check of its own"
	}
	return ""
}

func goesOnAfterTests(t Tree, check Check, definition string) bool {
	// Of a runner that is not known, only a lone command is sure to be the last.
	if !RunsTests(definition) {
		own, err := shell.Read(check.Command)
		return err != nil || len(own.Commands) != 1
	}
	for _, source := range strings.Split(definition, "\n\n") {
		script, _ := shell.Read(source) // a part that does not parse is read with the whole, below
		for _, written := range allButLast(script.Commands) {
			if RunsTests(Definition(t, Check{Command: strings.Join(written.Words, " "), Dir: check.Dir})) {
				return true
			}
		}
	}
	whole, err := shell.Read(definition)
	whole.Commands = allButLast(whole.Commands)
	return err != nil || runsTests(whole, 0)
}

func allButLast[T any](all []T) []T { return all[:max(len(all)-1, 0)] }
