package holds

import (
	"fmt"
	"slices"

	"glider/internal/lib/text"
	"glider/queue"
)

// CheckFailure describes the first check that the change broke, or else one that fails without it too.
// It is "" if all passed.
func CheckFailure(results []queue.CheckResult) (failure string) {
	for _, result := range results {
		if result.Passed() || FailsAsItsStart(result) && failure != "" {
			continue
		}
		failure = fmt.Sprintf("the check `%s` %s", text.Headline(result.Command, 80), DescribeCheck(result))
		if !FailsAsItsStart(result) {
			break
		}
	}
	return failure
}

// FailsAsItsStart reports whether a check fails on the start too, and no test fails only with the change.
func FailsAsItsStart(result queue.CheckResult) bool {
	return result.FailsOnBase && result.Problem == ""
}

// DescribeCheck puts a result into words that follow its command.
func DescribeCheck(result queue.CheckResult) string {
	switch {
	case result.Problem != "":
		return text.Inline(result.Problem)
	case result.FailsOnBase && result.Lacked != "":
		return fmt.Sprintf("failed with exit code %d, and %s", result.ExitCode, text.Inline(result.Lacked))
	case result.FailsOnBase:
		return fmt.Sprintf("failed with exit code %d, and already fails on the start, without this change", result.ExitCode)
	case len(result.AllowedFailures) > 0:
		return "passed, with the failures that it allows: " + text.List(result.AllowedFailures)
	case result.ExitCode != 0:
		return fmt.Sprintf("failed with exit code %d", result.ExitCode)
	case result.Flaky:
		return "is flaky: it passed only after it had failed"
	}
	return "passed"
}

// ToFix returns the failed checks that are the task's to fix: those that it broke,
// and those that it names as its own.
func ToFix(task *queue.Task) []queue.CheckResult {
	return slices.DeleteFunc(slices.Clone(task.CheckResults), func(result queue.CheckResult) bool {
		isOwn := result.Command == task.MustFailFirst || slices.Contains(task.Checks, result.Command)
		isAnothers := FailsAsItsStart(result) && !isOwn
		return result.Passed() || isAnothers
	})
}

// IsBlameless reports whether the task was stopped only by checks that fail as on its start, and are not its own.
func IsBlameless(task *queue.Task) bool {
	return task.Reason == queue.ReasonChecksFailed && CheckFailure(task.CheckResults) != "" && len(ToFix(task)) == 0
}
