package remote

import (
	"slices"

	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

const mostItems, longestLine, longestOutput = 100, 2000, 16 << 10

// bound keeps a machine's word within what a run here could have given.
func (r *Return) bound() {
	r.Trouble = text.Headline(r.Trouble, longestLine)
	r.NestedRepositories = firstOf(r.NestedRepositories)
	for _, lines := range []*[]string{&r.Warnings, &r.WeakenedTests, &r.Environment} {
		*lines = boundLines(*lines)
	}
	for i, check := range r.Checks {
		r.Checks[i].Output = boundOutput(check.Output)
		r.Checks[i].Problem = text.Headline(check.Problem, longestLine)
	}
	r.OldTests = firstOf(r.OldTests)
	for i, old := range r.OldTests {
		r.OldTests[i] = queue.OldTests{
			Command: text.Headline(old.Command, longestLine), Dir: boundPath(old.Dir),
			Finding: text.Headline(old.Finding, longestLine), Tests: boundLines(old.Tests), Output: boundOutput(old.Output),
		}
	}
	r.Observed = boundObserved(r.Observed)
	if r.Outcome != nil {
		r.Outcome.Report = r.Outcome.Report.Bounded()
	}
}

// boundObserved leaves out what the diff shows, which is worked out here.
func boundObserved(told queue.Observed) queue.Observed {
	observed := queue.Observed{
		Measured: told.Measured, Untested: boundFiles(told.Untested), NewlyCovered: boundFiles(told.NewlyCovered),
	}
	known := []queue.WithoutChange{queue.FailWithout, queue.DoNotBuildWithout, queue.PassWithout}
	if slices.Contains(known, told.NewTests) {
		observed.NewTests = told.NewTests
	}
	for _, test := range firstOf(told.NotRun) {
		observed.NotRun = append(observed.NotRun, queue.NotRun{
			Path: boundPath(test.Path), Test: text.Headline(test.Test, longestLine), Why: text.Headline(test.Why, longestLine),
		})
	}
	return observed
}

func boundFiles(told []queue.Lines) (files []queue.Lines) {
	left := 10_000
	for _, file := range told {
		lines := file.Lines[:min(len(file.Lines), left)]
		if len(lines) > 0 {
			files = append(files, queue.Lines{Path: boundPath(file.Path), Lines: slices.Sorted(slices.Values(lines))})
		}
		left -= len(lines)
	}
	return files
}

func boundLines(lines []string) []string {
	lines = firstOf(lines)
	for i, line := range lines {
		lines[i] = text.Headline(line, longestLine)
	}
	return lines
}

func boundOutput(output string) string { return text.Clip(text.Plain(output), longestOutput) }

func boundPath(path verify.Path) verify.Path {
	return verify.Path(text.Clip(string(path), longestLine))
}

func firstOf[T any](items []T) []T { return items[:min(len(items), mostItems)] }
