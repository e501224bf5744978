package report

import (
	"errors"
	"strings"
	"testing"

	"glider/internal/engine/gate"
	"glider/internal/engine/merge"
	"glider/internal/engine/review"
	"glider/internal/ops/board"
	"glider/internal/ops/ci"
	"glider/internal/ops/guard"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

func printed(print func(Printer)) string {
	var out strings.Builder
	print(Printer{Writer: &out})
	return out.String()
}

// viewsOf prints a ready task in each way that the terminal has.
func viewsOf(evidence queue.Evidence) map[string]string {
	task := &queue.Task{ID: "k7fq", State: queue.Ready, Landing: &queue.Landing{}}
	task.Result, task.Evidence, task.Changed = "1234", evidence, []verify.Path{"a.go"}
	verdict := guard.Verdict{Passed: true, Changed: task.Changed, CheckResults: task.CheckResults, Observed: task.Observed}
	landed := merge.Result{Task: task, Rechecked: len(task.CheckResults) > 0}
	return map[string]string{
		"outcome": printed(func(p Printer) { p.Outcome(task) }),
		"task":    printed(func(p Printer) { p.Task(task) }),
		"landed":  printed(func(p Printer) { p.Landed(landed) }),
		"verdict": printed(func(p Printer) { p.Verdict(verdict) }),
		"staged":  printed(func(p Printer) { p.Verdict(guard.Verdict{Tasks: []queue.ID{"k7fq"}, Staged: []*queue.Task{task}}) }),
		"batch":   printed(func(p Printer) { p.Batch(board.Sum([]*queue.Task{task})) }),
	}
}

func TestATaskWithNoCheckNeverLooksLikeAPass(t *testing.T) {
	for name, view := range viewsOf(queue.Evidence{}) {
		saysSo := strings.Contains(view, "no check") || strings.Contains(view, "none ran")
		if !saysSo || strings.Contains(view, "✓") || strings.Contains(view, "pass") {
			t.Errorf("%s:\n%s", name, view)
		}
	}
}

func TestEveryViewSaysWhatWasNotSeen(t *testing.T) {
	views := viewsOf(queue.Evidence{
		CheckResults: []queue.CheckResult{{Command: "pytest", Tests: 700, Skipped: 69}},
		OldTests:     []queue.OldTests{{Command: "pytest", Tests: []string{"test_total"}, Output: "got 3"}},
		Observed:     queue.Observed{Untested: []queue.Lines{{Path: "a.go", Lines: []int{3, 4}}}},
	})
	const gaps = "; 69 tests skipped, 2 changed lines that no test ran\n"
	const listed = "✓ pytest (700 tests, 69 skipped)\n  ! 69 tests skipped\n  ! 2 changed lines that no test ran\n      a.go:3-4\n"
	for name, want := range map[string]string{
		"outcome": gaps, "landed": gaps, "staged": gaps, "verdict": listed,
		"task":  listed + "\nThe start's tests, on this code\n  ✗ pytest: test_total\n  │ got 3\n",
		"batch": "1 with skipped tests, 1 with untested lines",
	} {
		if !strings.Contains(views[name], want) {
			t.Errorf("%s lacks %q:\n%s", name, want, views[name])
		}
	}
}

func TestTheDiffMarksUntestedLines(t *testing.T) {
	line := func(content string, isUntested bool) review.Line {
		return review.Line{Sign: '+', Spans: []review.Span{{Text: content}}, Untested: isUntested}
	}
	files := []review.File{
		{Change: git.Change{Path: "a"}, Untested: 1, Hunks: []review.Hunk{{line("run", false), line("dead", true)}}},
		{Change: git.Change{Path: "b"}, Hunks: []review.Hunk{{line("plain", false)}}},
	}
	got := printed(func(p Printer) { p.Diff(files, nil, nil) })
	if !strings.Contains(got, "\n  +run\n! +dead\n") || !strings.HasSuffix(got, "\n+plain\n") {
		t.Error(got)
	}
}

func TestEveryFormOfACIRunSaysWhatItDidNotSee(t *testing.T) {
	suppressions := []queue.Suppression{{Path: "a.py", Line: 3, Text: "# noqa"}}
	run := ci.Report{Passed: true}
	run.Commits = append(run.Commits, gate.CommitVerdict{Standing: gate.InScope, Suppressions: suppressions})
	junit, err := JUnit(run)
	var summary strings.Builder
	if err := errors.Join(err, Summary(&summary, run)); err != nil {
		t.Fatal(err)
	}
	for _, form := range []string{printed(func(p Printer) { p.CI(run) }), Comment(run), summary.String(), string(junit)} {
		if !strings.Contains(form, "no checks ran") || !strings.Contains(form, "1 new suppression: a.py:3") {
			t.Error(form)
		}
	}
}
