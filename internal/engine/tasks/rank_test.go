package tasks

import (
	"testing"

	"glider/queue"
	"glider/verify"
)

func TestEvidenceOutranksSize(t *testing.T) {
	type vary = func(*queue.Task)
	plain := func(*queue.Task) {}
	lines := func(numbers ...int) []queue.Lines { return []queue.Lines{{Path: "a", Lines: numbers}} }
	untested := func(numbers ...int) vary {
		return func(task *queue.Task) { task.Measured, task.Untested = true, lines(numbers...) }
	}
	newTests := func(do queue.WithoutChange) vary { return func(task *queue.Task) { task.NewTests = do } }
	for name, c := range map[string]struct{ better, worse vary }{
		"weakened":      {plain, func(task *queue.Task) { task.WeakenedTests = []string{"a skip"} }},
		"unchecked":     {plain, func(task *queue.Task) { task.Unchecked = []verify.Path{"a"} }},
		"not run":       {plain, func(task *queue.Task) { task.NotRun = []queue.NotRun{{Path: "a"}} }},
		"skipped":       {plain, func(task *queue.Task) { task.CheckResults[0].Skipped++ }},
		"suppressed":    {plain, func(task *queue.Task) { task.Suppressions = []queue.Suppression{{Path: "a"}} }},
		"flaky":         {plain, func(task *queue.Task) { task.CheckResults[0].Flaky = true }},
		"a real test":   {newTests(queue.FailWithout), newTests(queue.DoNotBuildWithout)},
		"an idle test":  {newTests(queue.DoNotBuildWithout), newTests(queue.PassWithout)},
		"untested":      {untested(1), untested(1, 2)},
		"not measured":  {untested(1), plain},
		"newly covered": {func(task *queue.Task) { task.NewlyCovered = lines(1) }, plain},
	} {
		if got := bestOf(candidate("worse", 1, c.worse), candidate("better", 100, c.better)); got != "better" {
			t.Errorf("%s: the %s one is first", name, got)
		}
	}
}

func TestRunningTheTestsCostsNoRank(t *testing.T) {
	careful := candidate("careful", 1, func(task *queue.Task) {
		task.Warnings = []string{"left out of the result, because git ignores them: test.log"}
		task.Usage.InputTokens = 9000
		task.CheckResults = append(task.CheckResults, queue.CheckResult{Command: "one more", Skipped: 5})
	})
	plain := func(*queue.Task) {}
	if got := bestOf(careful, candidate("as small", 1, plain)); got != "careful" {
		t.Errorf("%q is first", got)
	}
	if got := bestOf(candidate("larger", 2, plain), careful); got != "careful" {
		t.Errorf("%q is first", got)
	}
}

func candidate(id queue.ID, lines int, vary func(*queue.Task)) Candidate {
	task := &queue.Task{ID: id}
	task.CheckResults = []queue.CheckResult{{Command: "test", Skipped: 2}}
	vary(task)
	return Candidate{task, lines}
}

func bestOf(candidates ...Candidate) queue.ID {
	sortBestFirst(candidates)
	return candidates[0].ID
}
