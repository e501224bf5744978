package tasks

import (
	"fmt"
	"slices"

	"github.com/kballard/go-shellquote"

	"glider/internal/data/store"
	"glider/internal/engine/checks"
	"glider/internal/engine/project"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/rules/lifecycle"
	"glider/queue"
	"glider/verify"
)

const (
	serveCommand  = "glider cluster serve --nats URL"
	statusCommand = "glider cluster status --nats URL"
)

// NextSteps returns the commands that move a task on, the likeliest first.
func NextSteps(task *queue.Task) []string {
	on := func(commands ...string) []string {
		for i, command := range commands {
			commands[i] = "glider " + fmt.Sprintf(command, task.ID)
		}
		return commands
	}
	switch task.State {
	case queue.Queued:
		if len(task.Labels) > 0 {
			return []string{serveCommand}
		}
		return []string{"glider work --drain"}
	case queue.Running, queue.Checking:
		return on("queue logs -f %s", "queue wait %s")
	case queue.Ready:
		if task.PullRequest != nil {
			return []string{"glider pr sync --watch"}
		}
		if task.Target == "" {
			return on("review %s", "merge %s --branch NEW")
		}
		return on("review %s", "merge %s")
	case queue.Staged:
		return []string{"git commit"}
	case queue.Orphaned:
		if task.Lease != "" && task.Result == "" {
			return append([]string{statusCommand, serveCommand}, on("queue reap %s", "queue cancel %s")...)
		}
		return on("queue reap %s", "queue cancel %s")
	case queue.Violation:
		return violationSteps(task, on)
	case queue.Failed, queue.NeedsAttention:
		if task.Reason == queue.ReasonDependency {
			return on("queue why %s", "reject %s")
		}
		if task.Reason == queue.ReasonConflict {
			return on("queue retry %s", "queue reply %s 'Resolve the conflicts'", "reject %s")
		}
		if task.Reason == queue.ReasonWeakenedTests {
			return on("review %s", "queue reply %s 'Put the tests back'", "queue allow %s --change-tests", "reject %s")
		}
		if task.Reason == queue.ReasonSecret {
			return on("review %s", "queue reply %s 'Take the secret out'", "queue allow %s --secret", "reject %s")
		}
		if checks.IsBlameless(task) {
			return append([]string{"glider check"}, on("review %s", "queue retry %s", "merge %s --skip-checks --reason TEXT")...)
		}
		if task.Reason == queue.ReasonQuestion {
			return on("queue reply %s ANSWER", "reject %s")
		}
		if task.Reason == queue.ReasonToolDenied {
			return append([]string{grantCommand(task)}, on("queue reply %s TEXT", "verify %s")...)
		}
		if task.Reason == queue.ReasonSetup {
			return on("queue retry %s", "queue logs %s", "reject %s")
		}
		if adapter.StopsAccount(task.Reason) && len(task.Verdicts) > 0 {
			return on("verify %s", "queue retry %s", "reject %s")
		}
		if adapter.StopsAccount(task.Reason) {
			return on("queue retry %s", "queue logs %s", "reject %s")
		}
		if task.Reason == queue.ReasonBudget {
			return append([]string{"glider budget"}, on("verify %s", "queue retry %s", "reject %s")...)
		}
		if len(task.Changed) == 0 {
			return on("queue logs %s", "queue retry %s", "reject %s")
		}
		return on("review %s", "queue reply %s TEXT", "queue retry %s", "reject %s")
	case queue.Merged:
		return []string{fmt.Sprintf("git show %.12s", task.Landing.Commit)}
	case queue.Done:
		return on("review %s")
	case queue.Undone, queue.Rejected, queue.Cancelled, queue.Abandoned:
		if lifecycle.MayRestore(task) {
			return append([]string{"glider queue list"}, on("queue restore %s")...)
		}
	}
	return []string{"glider queue list"}
}

// NextStepsIn is NextSteps for a queue that may be served to a cluster, which needs no worker started.
func NextStepsIn(p *project.Project, task *queue.Task) []string {
	if task.State == queue.Queued && !StaysHere(task) && HasCluster(p) {
		return []string{"glider queue wait " + string(task.ID)}
	}
	return NextSteps(task)
}

// Remedy says what gets a pause's tasks going. A new worker tries a mended account at once.
func Remedy(p *project.Project, pause store.Pause) string {
	if pause.IsLimit() {
		return "glider work --drain --wait-for-limits"
	}
	if first, err := p.Store.Get(pause.Task); err == nil && first.Reason == pause.Reason {
		return fmt.Sprintf("%s, then %s and glider work --drain", pause.Mend(), NextSteps(first)[0])
	}
	return pause.Mend() + ", then glider work --drain"
}

func violationSteps(task *queue.Task, on func(...string) []string) []string {
	steps := on("review %s")
	if len(task.Violations) < len(task.Changed) && !task.ReadOnly {
		steps = append(steps, on("merge %s --in-scope-only")...)
	}
	const mostSpelt = 3
	allow := []string{"glider", "queue", "allow", string(task.ID)}
	for _, path := range task.Violations {
		// This also refuses a name with * or ?, which as a grant would be a glob.
		_, err := verify.ParsePath(string(path))
		cause := task.ViolationCauses[path]
		if err != nil || len(task.Violations) > mostSpelt || cause != verify.OutsideScope && cause != verify.ProtectedPath {
			return append(steps, on("queue retry %s", "reject %s")...)
		}
		allow = append(allow, "--path", string(path))
	}
	return append(append(steps, shellquote.Join(allow...)), on("reject %s")...)
}

// StepsAfterReview is NextSteps for someone who has just read the review.
func StepsAfterReview(task *queue.Task) []string {
	steps := slices.DeleteFunc(NextSteps(task), func(step string) bool { return step == "glider review "+string(task.ID) })
	if task.State == queue.Ready {
		return append(steps, "glider reject "+string(task.ID))
	}
	if len(steps) == 0 {
		return []string{"glider queue list"}
	}
	return steps
}

// grantCommand returns the command that grants the tools that a task was denied.
func grantCommand(task *queue.Task) string {
	command := []string{"glider", "queue", "allow", string(task.ID)}
	for _, tool := range task.DeniedTools {
		command = append(command, "--tool", text.Inline(tool))
	}
	return shellquote.Join(command...)
}
