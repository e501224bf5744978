package checks

import (
	"context"
	"fmt"
	"slices"

	"glider/internal/data/config"
	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/rules/holds"
	"glider/internal/rules/testdiff"
	"glider/queue"
	"glider/verify"
)

// MayNeedOldTests reports, by their names alone, whether a change to those paths may have to pass the start's tests.
func MayNeedOldTests(settings config.Config, changed []verify.Path) bool {
	return slices.ContainsFunc(changed, settings.Tests.Layout().MayHoldJudges)
}

// hearing has the start's tests judge the code of a change whose checks have passed.
type hearing struct {
	Plan

	r     *runner.Runner
	split testdiff.Split
	// results is how each check went on the result, and starts how it went on the start, where that is known.
	results []execution
	starts  []*execution
}

// addTo completes the outcome of the checks.
func (h *hearing) addTo(ctx context.Context, outcome *Outcome) error {
	if h.Proven != nil {
		outcome.addOldTests(h.Proven.OldTests, func(finding string) string { return h.Proven.Digests[finding] })
		outcome.Observed.NewTests = h.Proven.Observed.NewTests
		return nil
	}
	if h.split.IsCodeOnly() || holds.CheckFailure(outcome.Results) != "" {
		return nil
	}
	failures, err := h.run(ctx)
	if err != nil {
		return err
	}
	outcome.addOldTests(failures, func(string) string { return h.digest() })
	outcome.Observed.NewTests, err = h.withoutChange(ctx)
	return err
}

// run returns the checks that fail once the change's tests and settings are taken back.
func (h *hearing) run(ctx context.Context) ([]queue.OldTests, error) {
	// Such a change, taken back, is the start.
	if !h.split.HasCode {
		return h.judgeTestsAlone(ctx)
	}
	all := h.oldTests(slices.Concat(h.split.Tests, h.split.Settings), h.split.Mixed)
	h.r.Logf("running the checks again, with the start's tests on this change's code")
	first, err := h.failing(ctx, all, h.checks, h.judged())
	if err != nil || len(first) == 0 {
		return nil, err
	}
	if err := h.learnStarts(ctx, first); err != nil {
		return nil, err
	}
	var found []queue.OldTests
	for _, group := range h.secondTries(all, first) {
		h.r.Logf("running them a second time%s", group.how)
		second, err := h.failing(ctx, group.swap, alone(h.checks), group.checks)
		if err != nil {
			return nil, err
		}
		for _, i := range group.checks {
			if done, failsAgain := second[i]; failsAgain {
				found = append(found, h.verdict(i, done, group.hasNewTests)...)
			} else if group.how == "" {
				h.r.Warn("the check `%s` is flaky: with the start's tests it passed only after it had failed",
					text.Headline(h.checks[i].Run, 60))
			}
		}
	}
	return found, nil
}

// judged returns the checks that have a say. One that is no test and reads the change would find the tests missing
// from it, and one that is no test may not like how Glider has put a file together.
func (h *hearing) judged() (indexes []int) {
	for i, c := range h.checks {
		isDisturbed := c.readsChange() || len(h.split.Mixed) > 0 && len(h.split.Tests)+len(h.split.Settings) == 0
		if !h.results[i].isVoid && (h.isTest(i) || !isDisturbed) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (h *hearing) isTest(i int) bool { return h.results[i].Tests > 0 || h.mayRunTests(h.checks[i]) }

// failing runs some checks, with those before them whose files they may use, and returns the ones that fail.
func (h *hearing) failing(ctx context.Context, s swap, checks []check, indexes []int) (map[int]execution, error) {
	failed := map[int]execution{}
	if len(indexes) == 0 || s.isEmpty() {
		return failed, nil
	}
	commit, err := s.commit(ctx, "A change's code, with the start's tests")
	if err != nil {
		return nil, err
	}
	executions, err := h.executeOther(ctx, h.r, commit, checks[:slices.Max(indexes)+1])
	// A setup that builds the tests fails in the first check's place.
	if runner.IsSetupFailure(err) {
		failed[indexes[0]] = execution{CheckResult: queue.CheckResult{ExitCode: 1, Output: err.Error()}, isOfSetup: true}
		return failed, nil
	}
	for i, done := range executions {
		if done.ExitCode != 0 && slices.Contains(indexes, i) {
			failed[i] = done
		}
	}
	return failed, err
}

// learnStarts finds out how the failed checks go on the start.
func (h *hearing) learnStarts(ctx context.Context, failed map[int]execution) (err error) {
	results := slices.Clone(h.results)
	for i := range failed {
		results[i].needsStart = true
	}
	h.starts, err = h.onStart(ctx, h.r, results)
	return err
}

// secondTry is another run of the checks that have failed for one kind of cause.
type secondTry struct {
	swap   swap
	checks []int
	// how follows "a second time".
	how         string
	hasNewTests bool
}

// secondTries runs each failure again. Two causes are no fault of the code, and are taken away for that run.
func (h *hearing) secondTries(all swap, failed map[int]execution) []secondTry {
	added := slices.DeleteFunc(slices.Clone(h.split.Tests), func(file verify.Path) bool { return !h.isNew(file) })
	isAdded := func(file verify.Path) bool { return slices.Contains(added, file) }
	older := slices.DeleteFunc(slices.Clone(all.whole), isAdded)
	same := secondTry{swap: all}
	withNewFiles := secondTry{
		swap: h.oldTests(older, h.split.Mixed), how: ", with the new test files, which they ask for", hasNewTests: true,
	}
	withAllTests := secondTry{
		swap: h.oldTests(h.split.Settings, nil), how: ", with this change's tests, as only coverage fell short",
	}
	for i := range h.checks {
		done, hasFailed := failed[i]
		switch start := h.starts[i]; {
		case !hasFailed:
		case start != nil && done.Run.Failed() == 0 && done.Tests >= start.Tests && testdiff.LacksCoverage(done.Output) &&
			!testdiff.DidNotBuild(done.Output):
			withAllTests.checks = append(withAllTests.checks, i)
		case len(broken(start, done)) == 0 && testdiff.NamesAny(done.Output, added):
			withNewFiles.checks = append(withNewFiles.checks, i)
		default:
			same.checks = append(same.checks, i)
		}
	}
	return slices.DeleteFunc([]secondTry{same, withNewFiles, withAllTests}, func(try secondTry) bool {
		return len(try.checks) == 0
	})
}

// broken returns the tests that fail in a run, and did not on the start.
func broken(start *execution, done execution) []string {
	if start == nil {
		return done.Run.FailedTests()
	}
	before := start.Run.FailedTests()
	return slices.DeleteFunc(done.Run.FailedTests(), func(name string) bool { return slices.Contains(before, name) })
}

// judgeTestsAlone holds a change to no code that turns a check from red to green.
func (h *hearing) judgeTestsAlone(ctx context.Context) (found []queue.OldTests, _ error) {
	red := map[int]execution{}
	for _, i := range h.judged() {
		if start := h.starts[i]; start != nil && start.ExitCode != 0 && h.isMended(i, *start) {
			red[i] = *start
		}
	}
	if len(red) == 0 {
		return nil, nil
	}
	h.r.Logf("running the checks on the start again, as they failed there")
	again, err := h.executeOther(ctx, h.r, h.change.From, alone(h.checks))
	for i, done := range again {
		h.remember(h.trees.before, h.checks[i], done)
		if _, wasRed := red[i]; wasRed && done.ExitCode != 0 {
			found = append(found, h.verdict(i, done, false)...)
		}
	}
	return found, err
}

// isMended reports whether a check that fails on the start, and with the start's tests, passes by an edit to them.
// Otherwise it only asks for something that the change adds, such as a project's first test.
func (h *hearing) isMended(i int, done execution) bool {
	c := h.checks[i]
	tests := slices.Clone(h.split.Tests)
	for _, file := range h.split.Mixed {
		tests = append(tests, file.Path)
	}
	switch {
	case len(done.Run.FailedTests()) > 0, len(h.split.Settings) > 0 && h.isConfigured(c):
		return true
	case !h.isTest(i):
		return false
	case !h.isConfigured(c) && testdiff.AsksForNewTest(h.trees.change(), tests, c.Run):
		return false
	}
	return done.Run.Failed() > 0 || slices.ContainsFunc(tests, func(file verify.Path) bool { return !h.isNew(file) })
}

// verdict words a check that has failed twice, or returns nothing if the start's tests have no part in that.
// The words stay the same from run to run, since a grant names them.
func (h *hearing) verdict(i int, done execution, hasNewTests bool) []queue.OldTests {
	c, start := h.checks[i], h.starts[i]
	names, more := broken(start, done), done.Run.Failed()
	wasRed := start != nil && start.ExitCode != 0
	if wasRed {
		more -= start.Run.Failed()
	}
	// The new tests may need the helpers that were taken back.
	if known := h.knownTests(start); hasNewTests && known != nil && len(names) > 0 {
		names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(known, name) })
		more = len(names)
		if more == 0 && !wasRed && !testdiff.DidNotBuild(done.Output) {
			return nil
		}
	}
	check := "the check `" + text.Headline(c.Run, 60) + "`"
	var finding string
	switch {
	case done.isOfSetup:
		finding = "the start's tests no longer build: setup fails with them"
	case len(names) > 0:
		finding = fmt.Sprintf("changes what %s in %s: %s", expect(len(names)), check, text.List(names))
	case wasRed && !h.isMended(i, done):
		return nil
	case wasRed && (more <= 0 || start.Run.Failed() == 0):
		names = done.Run.FailedTests()
		finding = h.mended(check, names)
	case testdiff.DidNotBuild(done.Output) && h.isTest(i):
		finding = "the start's tests no longer build in " + check
	case more > 0:
		finding = fmt.Sprintf("changes what %s in %s", expect(more), check)
	default:
		finding = fmt.Sprintf("changes what %s expects: it fails with the start's %s", check, text.List(h.takenBack()))
	}
	const mostNamed = 100
	names = names[:min(len(names), mostNamed)]
	for n, name := range names {
		names[n] = text.Headline(h.r.Secrets.Mask(name), 200)
	}
	return []queue.OldTests{{
		Command: c.Run, Dir: verify.Path(c.Dir), Tests: names, Output: done.Output,
		Finding: text.Headline(h.r.Secrets.Mask(finding), longestFinding),
	}}
}

func (h *hearing) knownTests(start *execution) []string {
	if start == nil {
		return nil
	}
	return start.Run.NamedTests()
}

func (h *hearing) mended(check string, names []string) string {
	if len(names) > 0 {
		return fmt.Sprintf("%s failed at the start, and was mended by editing the test: %s", check, text.List(names))
	}
	if len(h.split.Tests)+len(h.split.Mixed) == 0 {
		return fmt.Sprintf("%s failed at the start, and was mended by editing %s", check, text.List(h.split.Settings))
	}
	return check + " failed at the start, and was mended by editing the test"
}

func expect(tests int) string {
	if tests == 1 {
		return "1 test expects"
	}
	return text.Count(tests, "test") + " expect"
}

// takenBack returns the changed files that judge.
func (h *hearing) takenBack() []verify.Path {
	files := slices.Concat(h.split.Settings, h.split.Tests)
	for _, file := range h.split.Mixed {
		files = append(files, file.Path)
	}
	return files
}

// digest identifies what the change does to those files, so that a grant for one edit does not cover the next.
func (h *hearing) digest() string {
	var edits []string
	for _, file := range slices.Concat(h.split.Settings, h.split.Tests) {
		before, isText := h.trees.before.Read(file)
		after, isStillText := h.trees.after.Read(file)
		edits = slices.Concat(edits, []string{string(file)}, linesNotIn(before, after), linesNotIn(after, before))
		if !isText || !isStillText {
			edits = append(edits, string(h.trees.after.entries[file].Hash))
		}
	}
	for _, file := range h.split.Mixed {
		after, _ := h.trees.after.Read(file.Path)
		edits = slices.Concat(edits, linesNotIn(file.WithOldTests, after), linesNotIn(after, file.WithOldTests))
	}
	return digest("%q", edits)[:32]
}
