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
		if result.Passed() || result.FailsOnBase && failure != "" {
			continue
		}
		failure = fmt.Sprintf("the check `%s` %s", text.Headline(result.Command, 80), DescribeCheck(result))
		if !result.FailsOnBase {
			break
		}
	}
	return failure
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
		isAnothers := result.FailsOnBase && !isOwn
		return result.Passed() || isAnothers
	})
}

// HasNothingToFix reports whether the task was stopped only by checks that fail on its start too, and are not its own.
func HasNothingToFix(task *queue.Task) bool {
	return task.Reason == queue.ReasonChecksFailed && CheckFailure(task.CheckResults) != "" && len(ToFix(task)) == 0
}

// IsBlameless is HasNothingToFix for a task that is not known to break more of their tests.
func IsBlameless(task *queue.Task) bool {
	return HasNothingToFix(task) &&
		!slices.ContainsFunc(task.CheckResults, func(result queue.CheckResult) bool { return result.Problem != "" })
}
