package checks

import (
	"slices"

	"glider/internal/lib/text"
	"glider/internal/rules/holds"
	"glider/queue"
)

// Summary says what a task's checks have proven, and who ran them if Glider did not.
func Summary(task *queue.Task) string {
	if len(task.CheckResults) == 0 {
		return "no checks ran"
	}
	summary := text.Count(len(task.CheckResults), "check") + " passed"
	if machine := ReportedBy(task); machine != "" {
		summary += " on " + machine
	}
	if len(task.WeakenedTests) > 0 {
		summary += ", with weakened tests accepted"
	}
	return summary
}

// ReportedBy names the cluster worker on whose word the task's check results rest. It is "" if they ran here.
func ReportedBy(task *queue.Task) string {
	if !task.ChecksReported && (task.Proven || task.State != queue.Ready) {
		return ""
	}
	return text.Inline(task.Machine)
}

// ToMend returns the failed checks that are the task's to mend: those that it broke,
// and those that it names as its own.
func ToMend(task *queue.Task) []queue.CheckResult {
	return slices.DeleteFunc(slices.Clone(task.CheckResults), func(result queue.CheckResult) bool {
		return result.Passed() || result.FailsOnBase && !slices.Contains(ownCommands(task.Request), result.Command)
	})
}

// HasNothingToMend reports whether the task was stopped only by checks that fail on its start too, and are not its own.
func HasNothingToMend(task *queue.Task) bool {
	return task.Reason == queue.ReasonChecksFailed && holds.CheckFailure(task.CheckResults) != "" && len(ToMend(task)) == 0
}

// IsBlameless is HasNothingToMend for a task that is not known to break more of their tests.
func IsBlameless(task *queue.Task) bool {
	return HasNothingToMend(task) &&
		!slices.ContainsFunc(task.CheckResults, func(result queue.CheckResult) bool { return result.Problem != "" })
}
