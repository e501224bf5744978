package checks

import (
	"glider/internal/lib/text"
	"glider/internal/rules/seen"
	"glider/queue"
)

// Summary says what a task's checks have proven, who ran them if Glider did not, and what they did not see.
func Summary(task *queue.Task) string { return seen.Checks(task, ReportedBy(task)) }

// ReportedBy names the cluster worker on whose word the task's check results rest. It is "" if they ran here.
func ReportedBy(task *queue.Task) string {
	isReadyUnproven := !task.Proven && task.State == queue.Ready
	if !task.ChecksReported && !isReadyUnproven {
		return ""
	}
	return text.Inline(task.Machine)
}
