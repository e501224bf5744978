package testdiff

import (
	"maps"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

// InRuns compares the run of a check that exited 0 on the result with its run on the start, which may have failed.
func InRuns(c Change, check Check, start, result Run) []Finding {
	c = c.remembering()
	v := comparison{check: check, tests: pairTests(c), definition: c.definitionIn(c.Before, check).text()}
	switch {
	case result.TooLarge:
		return nil // that fails the check
	case start.TooLarge:
		v.report(Deselected, "", "reported too much at the start to be read, so tests may be gone")
		return v.found
	}
	v.unread = c.unreadEdits()
	for _, name := range slices.Sorted(maps.Keys(result.Runners)) {
		v.ignoredFailures(start.Runners[name], result.Runners[name])
		v.hiddenFailures(start.Runners[name], result.Runners[name])
	}
	if !choosesByChange().MatchString(v.definition) {
		v.compare(v.comparable(start), v.comparable(result))
	}
	if len(v.found) == 0 {
		v.earlyExits(start, result)
	}
	return distinct(v.found)
}

// comparison gathers the findings of two runs of one check.
type comparison struct {
	check      Check
	definition string
	tests      *pairing
	unread     unreadEdits
	found      []Finding
}

var (
	// Such a check runs other tests for each change, by design.
	choosesByChange = text.Pattern(`--(onlyChanged|changed|changedSince|findRelatedTests|testmon|since|affected)\b|` +
		`\b(vitest related|nx affected)\b|\$\(git diff`)
	quietMaven = text.Pattern(`\bmvnw? (.* )?(-q|--quiet)\b`)
	hasFilter  = text.Pattern(` (-k|-t|-g|--grep|--testNamePattern|--deselect)[ =]|pytest\b.*( -m |::)`)
	setsExit   = text.Pattern(`(?i)exit|\bhalt\(`)
)

func (v *comparison) report(kind Kind, file verify.Path, format string, values ...any) {
	values = append([]any{excerpt(v.check.Command)}, values...)
	v.found = append(v.found, finding(kind, file, "the check `%s` "+format, values...))
}

// comparable leaves out the runners that give numbers only when a test fails.
func (v *comparison) comparable(run Run) Run {
	run.Runners = maps.Clone(run.Runners)
	delete(run.Runners, byQuietGo)
	delete(run.Runners, byGradle)
	if quietMaven().MatchString(v.definition) {
		delete(run.Runners, bySurefire)
	}
	return run
}

func (v *comparison) compare(start, result Run) {
	if start.Ran() > 0 && result.Ran() == 0 {
		v.report(NoneRan, "", "ran %s at the start, and now exits 0 having run none", text.Count(start.Ran(), "test"))
		return
	}
	replaced := slices.ContainsFunc(slices.Collect(maps.Keys(result.Runners)), func(name runner) bool {
		return name != byNodeFile && start.Runners[name] == nil
	})
	for _, name := range slices.Sorted(maps.Keys(start.Runners)) {
		before, after := start.Runners[name], result.Runners[name]
		ran := before.total().ran()
		switch {
		case ran == 0 || name == byNodeFile || after == nil && replaced && result.Ran() >= start.Ran():
		case after.total().ran() == 0:
			v.report(NoneRan, "", "ran %s with %s at the start, and now runs none", text.Count(ran, "test"), name)
		case before.namesAll() && after.namesAll():
			v.compareNames(name, before, after)
		default:
			v.compareCounts(before, after)
		}
	}
}

// ignoredFailures reports failures that did not fail the check. Output that had them at the start too may be
// a test's own, so then it takes a change that has to do with exiting.
func (v *comparison) ignoredFailures(before, after *results) {
	failures := after.total().Failed
	if failures == 0 || failures <= before.total().Failed && !v.addsExit() {
		return
	}
	v.report(ForcedPass, "", "exits 0 although %s failed%s", text.Count(failures, "test"),
		strings.TrimSuffix(": "+text.List(after.failures()), ": "))
}

// earlyExits covers tests that the start could not build, and that the result leaves before they are done.
func (v *comparison) earlyExits(start, result Run) {
	unfinished := slices.Clone(result.Unfinished)
	for name, ok := range result.Untested {
		wasOK, wasUntested := start.Untested[name]
		if ok && wasUntested && !wasOK {
			unfinished = append(unfinished, name)
		}
	}
	if len(unfinished) > 0 && v.addsExit() {
		slices.Sort(unfinished)
		v.report(NoneRan, "", "exits 0 before the tests of %s are done", text.List(unfinished))
	}
}

func (v *comparison) addsExit() bool {
	c := v.tests.change
	return slices.ContainsFunc(c.Changed, func(file verify.Path) bool {
		if languageOf(file) == nil && !isUnreadCode(file) {
			return false
		}
		before, _ := c.Before.Read(file)
		after, _ := c.After.Read(file)
		return slices.ContainsFunc(without(lines(after), lines(before)), setsExit().MatchString)
	})
}

// compareCounts is for a runner that does not name its tests. The diff says how the numbers should have moved.
func (v *comparison) compareCounts(before, after *results) {
	was, now := before.total(), after.total()
	found := len(v.found)
	v.compareFiles(before, after)
	added, merged := v.surelyAdded(after), 0
	for _, pair := range v.tests.pairs {
		if pair.merged {
			merged++
		}
	}
	least := was.ran() + added - merged
	switch {
	case len(v.found) > found:
	case now.Skipped > was.Skipped && (now.ran() < least || !v.addsSkippable()):
		v.report(Skipped, "", "skipped %s at the start, and now skips %d", text.Count(was.Skipped, "test"), now.Skipped)
	case now.ran() < least && added > 0:
		v.report(Deselected, "", "ran %s at the start, and now runs %d although the change adds %d",
			text.Count(was.ran(), "test"), now.ran(), added)
	case now.ran() < least:
		v.report(Deselected, "", "ran %s at the start, and now runs %d", text.Count(was.ran(), "test"), now.ran())
	}
}

func (v *comparison) compareFiles(before, after *results) {
	// Some reporters list only the files that fail, so an empty list tells nothing.
	for _, name := range slices.Sorted(maps.Keys(before.Files)) {
		file := join(v.check.folder(), name)
		if len(after.Files) > 0 && !after.Files[name] && !slices.Contains(v.tests.change.Changed, file) &&
			has(v.tests.change.After, file) {
			v.report(Deselected, file, "ran the tests of %s at the start, and now does not", file)
		}
	}
}

// surelyAdded counts the new tests that the check cannot but have run.
func (v *comparison) surelyAdded(after *results) (n int) {
	if hasFilter().MatchString(v.definition) {
		return 0
	}
	listed := map[verify.Path]bool{}
	for name := range after.Files {
		listed[join(v.check.folder(), name)] = true
	}
	for _, t := range v.tests.added() {
		if listed[t.file] && t.name != "" && t.hidden == "" && !t.nested && !maySkip(t) {
			n++
		}
	}
	return n
}

func maySkip(t *test) bool { return len(t.skips) > 0 || strings.Contains(t.head, "@") }

func (v *comparison) addsSkippable() bool {
	return v.unread.addsLine || slices.ContainsFunc(v.tests.touched(), maySkip) ||
		slices.ContainsFunc(v.tests.change.Changed, v.addsPlan)
}

var plannedTest = text.Pattern(`\.todo\(|\b(it|test)(\.skip)?\(['"][^'"]*['"]\)|importorskip|allow_module_level`)

// addsPlan reports whether a file gained something that counts as skipped without being a test of the start.
func (v *comparison) addsPlan(file verify.Path) bool {
	if !mayHoldTests(file) {
		return false
	}
	before, _ := v.tests.change.Before.Read(file)
	after, _ := v.tests.change.After.Read(file)
	return len(plannedTest().FindAllString(after, -1)) > len(plannedTest().FindAllString(before, -1))
}
