package seen

import (
	"slices"
	"strings"
	"testing"

	"glider/queue"
	"glider/verify"
)

func ready(results ...queue.CheckResult) *queue.Task {
	task := &queue.Task{State: queue.Ready}
	task.Changed, task.CheckResults = []verify.Path{"a.go"}, results
	return task
}

func TestEachFactHasItsNote(t *testing.T) {
	evidence := queue.Evidence{
		CheckResults: []queue.CheckResult{{Tests: 700, Skipped: 60}, {Skipped: 9}},
		Observed: queue.Observed{
			Unchecked:    []verify.Path{"a", "b", "c", "d", "e\n\x1b[2J", "f", "g"},
			Untested:     []queue.Lines{{Path: "a.go", Lines: []int{3, 4, 5, 9}}},
			NewlyCovered: []queue.Lines{{Path: "b.go", Lines: []int{1, 3, 5, 7, 9, 11, 13, 15, 17, 18}}},
			NotRun:       []queue.NotRun{{Path: "a_test.go", Test: "TestA", Why: "is skipped"}, {Path: "e2e.go", Why: "has a tag"}},
			NewTests:     queue.FailWithout,
			Suppressions: []queue.Suppression{{Path: "a.go", Line: 4, Text: "// nolint"}},
		},
	}
	var got []string
	for _, note := range Notes(evidence) {
		got = append(got, note.String())
	}
	want := []string{
		"69 tests skipped",
		`7 changed files that no check covers: a; b; c; d; e\n\x1b[2J; and 2 more`,
		"4 changed lines that no test ran: a.go:3-5, 9",
		"2 new tests that did not run: a_test.go: TestA is skipped; e2e.go has a tag",
		"1 new suppression: a.go:4 // nolint",
		"the new tests fail without the change",
		"10 lines newly covered: b.go:1, 3, 5, 7, 9, 11, 13, 15 and 2 more lines",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	if gaps := Gaps(evidence); !strings.HasSuffix(gaps, "did not run, 1 new suppression") {
		t.Errorf("the gaps are %q", gaps)
	}
	if notes := Notes(queue.Evidence{Observed: queue.Observed{Measured: true}}); len(notes) > 0 {
		t.Errorf("with nothing to say, it says %v", notes)
	}
}

func TestTestsCountsTheSkippedOnes(t *testing.T) {
	for want, result := range map[string]queue.CheckResult{
		"": {}, "1 test": {Tests: 1}, "700 tests, 69 skipped": {Tests: 700, Skipped: 69}, "0 tests, 2 skipped": {Skipped: 2},
	} {
		if got := Tests(result); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyATaskWhoseChecksRanHasPassed(t *testing.T) {
	bare, waived, needless := ready(), ready(queue.CheckResult{ExitCode: 1}), ready(queue.CheckResult{Skipped: 1})
	bare.Unchecked = bare.Changed
	waived.State, waived.Landing = queue.Staged, &queue.Landing{ChecksSkipped: "in a hurry"}
	needless.NewTests = queue.PassWithout
	for want, task := range map[string]*queue.Task{
		"1 check passed":          ready(queue.CheckResult{}),
		"no checks ran":           bare,
		"the checks were skipped": waived,
		"1 check passed; 1 test skipped, the new tests also pass without the change": needless,
	} {
		if got := Checks(task, ""); got != want || IsUnproven(task) == strings.Contains(want, "passed") {
			t.Errorf("got %q, unproven %t; want %q", got, IsUnproven(task), want)
		}
	}
	failed := ready(queue.CheckResult{ExitCode: 1, Skipped: 1})
	failed.State = queue.Failed
	const want = "awaiting a merge: 2 with no check run, 1 with skipped tests, 1 with new tests that do not need the change"
	if got := Tally([]*queue.Task{bare, failed, needless, waived}); got != want {
		t.Errorf("the tally is %q", got)
	}
}
