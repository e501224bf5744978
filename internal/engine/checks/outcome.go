package checks

import (
	"glider/internal/lib/text"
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
	isReadyUnproven := !task.Proven && task.State == queue.Ready
	if !task.ChecksReported && !isReadyUnproven {
		return ""
	}
	return text.Inline(task.Machine)
}
