package tasks

import (
	"fmt"
	"slices"

	"github.com/kballard/go-shellquote"

	"glider/internal/lock"
	"glider/internal/project"
	"glider/internal/store"
	"glider/queue"
	"glider/verify"
)

// Hold is one thing that a queued task waits for.
type Hold struct {
	Obstacle queue.Obstacle `json:"obstacle"`
	Task     queue.ID       `json:"task"`
	State    queue.State    `json:"state"`
	Text     string         `json:"text"`
	// Next is the command that frees the waiting task.
	Next string `json:"next"`
}

// Explanation says why a task is where it is.
type Explanation struct {
	ID     queue.ID     `json:"id"`
	State  queue.State  `json:"state"`
	Reason queue.Reason `json:"reason"`
	Detail string       `json:"detail"`
	Holds  []Hold       `json:"blocked_by"`
	// Stuck is true when the task waits for something that no worker will do.
	Stuck bool     `json:"stuck"`
	Next  []string `json:"next"`
}

// Why explains a task.
func Why(p *project.Project, task *queue.Task) (Explanation, error) {
	why := Explanation{ID: task.ID, State: task.State, Reason: task.Reason, Detail: task.Detail, Holds: []Hold{}, Next: NextSteps(task)}
	if task.Reason == queue.ReasonDependency {
		why.Next = dependencySteps(task, p.FirstBroken(task))
	}
	if task.State != queue.Queued {
		return why, nil
	}
	schedule, _, err := p.Schedule(task)
	if err != nil {
		return why, err
	}
	for _, blocker := range schedule.Blockers(task) {
		hold := explainBlocker(blocker, schedule.Tasks[blocker.Task])
		if len(why.Holds) == 0 {
			why.Next = []string{hold.Next}
		}
		why.Holds = append(why.Holds, hold)
	}
	why.Stuck = isStuck(schedule, task, map[queue.ID]bool{})
	if len(why.Holds) > 0 {
		return why, nil
	}
	if why.Detail = "nothing holds it up; it starts when a worker has a free job"; !HasWorker(p) {
		why.Detail = "nothing holds it up, but no worker is running"
	}
	if tracked, err := p.Store.Tracked(); err != nil || tracked.Has(p.Store.File(task.ID)) {
		why.Detail, why.Stuck, why.Next = "git tracks its file, so it is never run", true, []string{"glider queue cancel " + string(task.ID)}
		return why, err
	}
	return why, nil
}

func dependencySteps(task, firstBroken *queue.Task) []string {
	reject := "glider reject " + string(task.ID)
	switch {
	case firstBroken.ID == task.ID:
		return []string{"glider queue retry " + string(task.ID), reject}
	case firstBroken.State.Closed():
		return []string{reject}
	}
	return []string{"glider queue why " + string(firstBroken.ID), reject}
}

// HasWorker reports whether any worker is running on the queue.
func HasWorker(p *project.Project) bool { return lock.Shared(p.Store.LockFile(store.Working)) }

func isStuck(schedule queue.Schedule, task *queue.Task, seen map[queue.ID]bool) bool {
	if seen[task.ID] {
		return false
	}
	seen[task.ID] = true
	return slices.ContainsFunc(schedule.Blockers(task), func(blocker queue.Blocker) bool {
		other := schedule.Tasks[blocker.Task]
		return other == nil || !other.State.InProgress() || other.State == queue.Queued && isStuck(schedule, other, seen)
	})
}

func explainBlocker(blocker queue.Blocker, other *queue.Task) Hold {
	hold := Hold{Obstacle: blocker.Obstacle, Task: blocker.Task}
	if other == nil {
		hold.Text, hold.Next = fmt.Sprintf("it comes after %s, which is no longer in the queue", blocker.Task), "glider doctor"
		return hold
	}
	hold.State = other.State
	hold.Text = fmt.Sprintf(map[queue.Obstacle]string{
		queue.WaitsForDependency: "it comes after %s (%s)",
		queue.WaitsForPaths:      "its paths overlap those of %s (%s)",
		queue.WaitsForExclusive:  "it cannot run beside %s (%s), as one of them is exclusive",
		queue.WaitsForReview:     "max_ready is reached, and %s (%s) awaits review",
	}[blocker.Obstacle], other.ID, other.State)
	switch next := NextSteps(other); {
	case other.State == queue.Queued:
		hold.Next = "glider queue why " + string(other.ID)
	case other.State.HoldsPaths() && other.State != queue.Orphaned:
		hold.Next = fmt.Sprintf("glider queue wait %[1]s, or glider queue cancel %[1]s", other.ID)
	case other.State == queue.Ready:
		hold.Next = fmt.Sprintf("glider merge %[1]s, or glider reject %[1]s", other.ID)
	default:
		hold.Next = next[0]
	}
	return hold
}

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
		return []string{"glider work --drain"}
	case queue.Running, queue.Checking:
		return on("queue logs -f %s", "queue wait %s")
	case queue.Ready:
		if task.Target == "" {
			return on("review %s", "merge %s --branch NEW")
		}
		return on("review %s", "merge %s")
	case queue.Staged:
		return []string{"git commit"}
	case queue.Orphaned:
		return on("queue reap %s", "queue cancel %s")
	case queue.Violation:
		return violationSteps(task, on)
	case queue.Failed, queue.NeedsAttention:
		if task.Reason == queue.ReasonDependency {
			return on("queue why %s", "reject %s")
		} else if task.Reason == queue.ReasonConflict {
			return on("queue retry %s", "reject %s")
		} else if task.Reason == queue.ReasonSetup {
			return on("queue retry %s", "queue logs %s", "reject %s")
		} else if len(task.Changed) == 0 {
			return on("queue logs %s", "queue retry %s", "reject %s")
		}
		return on("review %s", "queue retry %s", "reject %s")
	case queue.Merged:
		return []string{fmt.Sprintf("git show %.12s", task.Landing.Commit)}
	case queue.Done:
		return on("review %s")
	case queue.Undone, queue.Rejected, queue.Cancelled, queue.Abandoned:
	}
	return []string{"glider queue list"}
}

func violationSteps(task *queue.Task, on func(...string) []string) []string {
	steps := on("review %s")
	if len(task.Violations) < len(task.Changed) && !task.ReadOnly {
		steps = append(steps, on("merge %s --in-scope-only")...)
	}
	const mostSpelt = 3
	allow := []string{"glider", "queue", "allow", string(task.ID)}
	for _, path := range task.Violations {
		_, err := verify.ParsePath(string(path))
		if cause := task.ViolationCauses[path]; err != nil || len(task.Violations) > mostSpelt || cause != verify.OutsideScope && cause != verify.ProtectedPath {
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
	} else if len(steps) == 0 {
		return []string{"glider queue list"}
	}
	return steps
}
