package checks

import (
	"context"
	"slices"

	"glider/internal/engine/runner"
	"glider/internal/rules/testdiff"
	"glider/queue"
)

// withoutChange runs the change's tests on the start's code, and says what the new ones do there.
// It is "" if it adds none, or if that cannot be told.
func (h *hearing) withoutChange(ctx context.Context) (queue.WithoutChange, error) {
	tests := slices.DeleteFunc(h.judged(), func(i int) bool { return !h.isTest(i) })
	old := h.oldCode(h.split)
	if !h.split.HasCode || len(tests) == 0 || !h.addsTests(tests) {
		return "", nil
	}
	// Tests that stand inside new code have no place on the start.
	if old.isEmpty() {
		return queue.DoNotBuildWithout, nil
	}
	commit, err := old.commit(ctx, "The start, with the tests of a change")
	if err != nil {
		return "", err
	}
	h.r.Logf("running this change's tests on the start's code, to see whether the new ones fail without it")
	executions, err := h.executeOther(ctx, h.r, commit, h.checks[:slices.Max(tests)+1])
	if runner.IsSetupFailure(err) {
		return queue.DoNotBuildWithout, nil
	}
	if err != nil {
		return "", err
	}
	var seen []queue.WithoutChange
	for _, i := range tests {
		seen = append(seen, newTestsIn(executions[i], h.results[i], h.starts[i]))
	}
	for _, outcome := range []queue.WithoutChange{queue.FailWithout, queue.DoNotBuildWithout, queue.PassWithout} {
		if slices.Contains(seen, outcome) {
			return outcome, nil
		}
	}
	return "", nil
}

// addsTests goes by the source where that is read, and else by the numbers of those checks.
func (h *hearing) addsTests(checks []int) bool {
	runsMore := func(i int) bool { return h.starts[i] != nil && h.results[i].Tests > h.starts[i].Tests }
	return testdiff.AddsTests(h.trees.change()) || len(h.split.Tests) > 0 && slices.ContainsFunc(checks, runsMore)
}

// newTestsIn says what the new tests did in one check's run on the start's code.
func newTestsIn(done, result execution, start *execution) queue.WithoutChange {
	if start == nil {
		return ""
	}
	// A check whose number of tests is the start's may have run none of them. The start's build files may leave them out.
	ranThem := result.Tests == 0 || result.Tests != start.Tests && done.Tests >= result.Tests
	known := start.Run.NamedTests()
	failed := broken(start, done)
	isNew := func(name string) bool { return !slices.Contains(known, name) }
	switch {
	case slices.ContainsFunc(failed, isNew):
		return queue.FailWithout
	case done.ExitCode != 0 && testdiff.DidNotBuild(done.Output):
		return queue.DoNotBuildWithout
	case done.ExitCode == 0, len(failed) > 0 && done.Tests == result.Tests:
		if ranThem {
			return queue.PassWithout
		}
	case start.ExitCode == 0, done.Run.Failed() > start.Run.Failed():
		return queue.FailWithout
	}
	return ""
}
