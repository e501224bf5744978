package tasks

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"glider/internal/data/budget"
	"glider/internal/data/config"
	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/lib/lock"
	"glider/internal/lib/text"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// Hold is one thing that a queued task waits for.
type Hold struct {
	Obstacle queue.Obstacle `json:"obstacle"`
	Task     queue.ID       `json:"task"`
	State    queue.State    `json:"state"`
	Text     string         `json:"text"`
	// Next is the command that frees the waiting task.
	Next string `json:"next"`
	// Until is when a usage limit ends, or is tried again.
	Until time.Time `json:"until,omitzero"`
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
func Why(ctx context.Context, p *project.Project, task *queue.Task) (Explanation, error) {
	all, err := WhyAll(ctx, p, []*queue.Task{task})
	if err != nil {
		return Explanation{}, err
	}
	return all[0], nil
}

// explainer holds what explanations have in common, each read at most once.
type explainer struct {
	p                     *project.Project
	schedule              queue.Schedule
	blockers              map[queue.ID][]queue.Blocker
	pauses                project.Pauses
	accounts              func(*queue.Task) ([]budget.Account, error)
	tracked               func() (store.Tracked, error)
	hasWorker, hasCluster bool
}

// WhyAll explains each of the tasks, from one reading of the schedule.
func WhyAll(ctx context.Context, p *project.Project, all []*queue.Task) (explanations []Explanation, err error) {
	e := explainer{p: p, accounts: p.Accounts()}
	e.tracked = sync.OnceValues(func() (store.Tracked, error) { return p.Store.Tracked(ctx) })
	if slices.ContainsFunc(all, func(task *queue.Task) bool { return task.State == queue.Queued }) {
		if e.schedule, _, err = p.Schedule(all...); err != nil {
			return nil, err
		}
		e.pauses = p.Pauses(e.schedule.Tasks)
		e.blockers, e.hasWorker, e.hasCluster = e.schedule.AllBlockers(), HasWorker(p), HasCluster(p)
	}
	for _, task := range all {
		why, err := e.explain(ctx, task)
		if err != nil {
			return nil, err
		}
		explanations = append(explanations, why)
	}
	return explanations, nil
}

func (e explainer) explain(ctx context.Context, task *queue.Task) (Explanation, error) {
	p := e.p
	why := Explanation{
		ID: task.ID, State: task.State, Reason: task.Reason, Detail: task.Detail, Holds: []Hold{}, Next: NextSteps(task),
	}
	if task.Reason == queue.ReasonDependency {
		why.Next = dependencySteps(task, p.FirstBroken(task))
	}
	if task.Reason == queue.ReasonSetup && task.Target != "" {
		if _, tip, err := p.Repo.Follow(ctx, task.Target, task.CreatedAt); err == nil && tip == "" {
			why.Next = []string{
				fmt.Sprintf("glider queue retry %s --target BRANCH", task.ID), "glider reject " + string(task.ID),
			}
		}
	}
	if task.State != queue.Queued {
		return why, nil
	}
	for _, blocker := range e.blockers[task.ID] {
		hold := explainBlocker(blocker, e.schedule.Tasks[blocker.Task])
		if blocker.Task == "" {
			hold = e.explainWithholding(task, blocker.Obstacle)
		}
		if len(why.Holds) == 0 {
			why.Next = []string{hold.Next}
		}
		why.Holds = append(why.Holds, hold)
	}
	why.Stuck = e.isStuck(task, map[queue.ID]bool{})
	if len(why.Holds) > 0 {
		return why, nil
	}
	why.Detail = "nothing holds it up; it starts when a worker has a free job"
	if project.IsRestack(task) && (!e.hasCluster || !project.IsRejudging(task)) {
		why.Detail, why.Next = "it waits for a worker here: "+whyCopiesStay(task), []string{"glider work --drain"}
	} else if task.Interactive {
		why.Detail = "it is interactive, so it waits for a worker that runs on a terminal or inside tmux"
	} else if e.hasCluster && StaysHere(task) {
		why.Detail = "it waits for a worker here: " + whyCopiesStay(task)
	} else if e.hasCluster && task.FollowUp != nil && task.FollowUp.Session != "" && task.FollowUp.Lease != "" {
		why.Detail, why.Next = "it starts when the worker that holds its conversation has a free job, or is gone",
			[]string{statusCommand}
	} else if e.hasCluster {
		why.Detail, why.Next = "nothing holds it up; it starts when a worker that has "+
			text.List(append([]string{task.Adapter}, labelWords(task)...))+" has a free job", []string{statusCommand}
	} else if len(task.Labels) > 0 {
		why.Detail = "it waits for a cluster worker that has " + text.List(labelWords(task)) +
			", and this queue is served to no cluster"
	} else if !e.hasWorker {
		why.Detail = "nothing holds it up, but no worker is running"
	}
	if tracked, err := e.tracked(); err != nil || tracked.Has(p.Store.File(task.ID)) {
		why.Detail, why.Stuck, why.Next = "git tracks its file, so it is never run", true,
			[]string{"glider queue cancel " + string(task.ID)}
		return why, err
	}
	return why, nil
}

func labelWords(task *queue.Task) (words []string) {
	for _, label := range task.Labels {
		words = append(words, "the label "+string(label))
	}
	return words
}

func dependencySteps(task, firstBroken *queue.Task) []string {
	reject := "glider reject " + string(task.ID)
	switch {
	case firstBroken.ID == task.ID:
		return []string{"glider queue retry " + string(task.ID), reject}
	case lifecycle.MayRestore(firstBroken):
		return []string{"glider queue restore " + string(firstBroken.ID), reject}
	case firstBroken.State.Closed():
		return []string{reject}
	}
	return []string{"glider queue why " + string(firstBroken.ID), reject}
}

// HasWorker reports whether any worker is running on the queue.
func HasWorker(p *project.Project) bool { return lock.Shared(p.Store.LockFile(store.Working)) }

// HasCluster reports whether `cluster serve` is running on the queue.
func HasCluster(p *project.Project) bool { return lock.Held(p.Store.LockFile(store.Cluster)) }

func (e explainer) isStuck(task *queue.Task, seen map[queue.ID]bool) bool {
	if seen[task.ID] {
		return false
	}
	seen[task.ID] = true
	return len(task.Labels) > 0 && !e.hasCluster && !project.IsRestack(task) ||
		slices.ContainsFunc(e.blockers[task.ID], func(blocker queue.Blocker) bool {
			other := e.schedule.Tasks[blocker.Task]
			return other == nil || !other.State.InProgress() || other.State == queue.Queued && e.isStuck(other, seen)
		})
}

func (e explainer) explainWithholding(task *queue.Task, obstacle queue.Obstacle) Hold {
	hold := Hold{Obstacle: obstacle, Text: "its budget cannot be read", Next: "glider budget"}
	if obstacle == queue.WaitsForAdapter {
		return e.explainPause(task)
	}
	accounts, _ := e.accounts(task)
	for _, account := range accounts {
		if account.IsSpent() {
			hold.Text, hold.Next = account.Standing(), fmt.Sprintf("raise `budget` in %s; see glider budget", config.File)
		}
	}
	return hold
}

func (e explainer) explainPause(task *queue.Task) Hold {
	hold := Hold{Obstacle: queue.WaitsForAdapter, Text: "its adapter's pause has just ended", Next: "glider work --drain"}
	pause := e.pauses.Of(task)
	if pause == nil {
		return hold
	}
	hold.Task, hold.Text, hold.Next = pause.Task, pause.Standing(), Remedy(e.p, *pause)
	if pause.IsLimit() {
		hold.Until = pause.Until
	}
	return hold
}

func explainBlocker(blocker queue.Blocker, other *queue.Task) Hold {
	hold := Hold{Obstacle: blocker.Obstacle, Task: blocker.Task}
	if other == nil {
		hold.Text, hold.Next = fmt.Sprintf("it comes after %s, which is no longer in the queue", blocker.Task),
			"glider doctor"
		return hold
	}
	hold.State = other.State
	hold.Text = fmt.Sprintf(map[queue.Obstacle]string{
		queue.WaitsForDependency: "it comes after %s (%s)",
		queue.WaitsForPaths:      "its paths overlap those of %s (%s)",
		queue.WaitsForExclusive:  "it cannot run beside %s (%s), as one of them is exclusive",
		queue.WaitsForTerminal:   "one interactive task runs at a time, and %s (%s) has the terminal",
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
