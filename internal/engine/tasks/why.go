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
	"glider/internal/lib/advice"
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
	// Next is what frees the waiting task: a step, or a phrase with steps in it.
	Next advice.Term `json:"next"`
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
	Stuck bool `json:"stuck"`
	// Next has the likeliest first. Each is a step, or a phrase with steps in it.
	Next []advice.Term `json:"next"`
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
	why := Explanation{ID: task.ID, State: task.State, Reason: task.Reason, Detail: task.Detail, Holds: []Hold{}}
	for _, step := range e.steps(ctx, task) {
		why.Next = append(why.Next, step)
	}
	if task.State != queue.Queued {
		return why, nil
	}
	for _, blocker := range e.blockers[task.ID] {
		hold := explainBlocker(blocker, e.schedule.Tasks[blocker.Task])
		if blocker.Task == "" {
			hold = e.explainWithholding(task, blocker.Obstacle)
		}
		why.Holds = append(why.Holds, hold)
	}
	why.Stuck = e.isStuck(task, map[queue.ID]bool{})
	if len(why.Holds) > 0 {
		why.Next = []advice.Term{why.Holds[0].Next}
		return why, nil
	}
	tracked, err := e.tracked()
	if err != nil {
		return why, err
	}
	detail, next := e.awaitedWorker(task)
	if tracked.Has(e.p.Store.File(task.ID)) {
		detail = "git tracks its file, so it is never run"
		next = advice.On(advice.Cancel, task.ID)
		why.Stuck = true
	}
	why.Detail = detail
	why.Next = []advice.Term{next}
	return why, nil
}

// steps is NextSteps, made exact by what only the queue or the repository shows.
func (e explainer) steps(ctx context.Context, task *queue.Task) []advice.Step {
	if project.IsHeldUp(task) {
		return dependencySteps(task, e.p.FirstBroken(task))
	}
	if task.Reason == queue.ReasonSetup && e.hasLostTarget(ctx, task) {
		return []advice.Step{advice.On(advice.Retry, task.ID, advice.Target.As("BRANCH")), advice.On(advice.Reject, task.ID)}
	}
	return NextSteps(task)
}

func (e explainer) hasLostTarget(ctx context.Context, task *queue.Task) bool {
	if task.Target == "" {
		return false
	}
	_, tip, err := e.p.Repo.Follow(ctx, task.Target, task.CreatedAt)
	return err == nil && tip == ""
}

// awaitedWorker says which worker a task needs that nothing else holds up, and the step that finds it one.
func (e explainer) awaitedWorker(task *queue.Task) (string, advice.Step) {
	usual := NextSteps(task)[0]
	clusterRejudges := e.hasCluster && project.IsRejudging(task)
	isHeldByMachine := task.FollowUp != nil && task.FollowUp.Session != "" && task.FollowUp.Lease != ""
	switch {
	case project.IsRestack(task) && !clusterRejudges:
		return "it waits for a worker here: " + whyCopiesStay(task), drain
	case task.Interactive:
		return "it is interactive, so it waits for a worker that runs on a terminal or inside tmux", usual
	case e.hasCluster && StaysHere(task):
		return "it waits for a worker here: " + whyCopiesStay(task), usual
	case e.hasCluster && isHeldByMachine:
		return "it starts when the worker that holds its conversation has a free job, or is gone", clusterStatus
	case e.hasCluster:
		needs := text.List(append([]string{task.Adapter}, labelWords(task)...))
		return "nothing holds it up; it starts when a worker that has " + needs + " has a free job", clusterStatus
	case len(task.Labels) > 0:
		needs := text.List(labelWords(task))
		return "it waits for a cluster worker that has " + needs + ", and this queue is served to no cluster", usual
	case !e.hasWorker:
		return "nothing holds it up, but no worker is running", usual
	}
	return "nothing holds it up; it starts when a worker has a free job", usual
}

func labelWords(task *queue.Task) (words []string) {
	for _, label := range task.Labels {
		words = append(words, "the label "+string(label))
	}
	return words
}

func dependencySteps(task, firstBroken *queue.Task) []advice.Step {
	switch {
	case firstBroken.ID == task.ID:
		return advice.Every(task.ID, advice.Retry, advice.Reject)
	case lifecycle.MayRestore(firstBroken):
		return []advice.Step{advice.On(advice.Restore, firstBroken.ID), advice.On(advice.Reject, task.ID)}
	case firstBroken.State.Closed():
		return advice.Every(task.ID, advice.Reject)
	}
	return []advice.Step{advice.On(advice.Why, firstBroken.ID), advice.On(advice.Reject, task.ID)}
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
	hold := Hold{Obstacle: obstacle, Text: "its budget cannot be read", Next: advice.Budget.With()}
	if obstacle == queue.WaitsForAdapter {
		return e.explainPause(task)
	}
	accounts, _ := e.accounts(task)
	for _, account := range accounts {
		if account.IsSpent() {
			hold.Text = account.Standing()
			hold.Next = advice.Sayf("raise `budget` in %s; see %s", config.File, advice.Budget)
		}
	}
	return hold
}

func (e explainer) explainPause(task *queue.Task) Hold {
	hold := Hold{Obstacle: queue.WaitsForAdapter, Text: "its adapter's pause has just ended", Next: drain}
	pause := e.pauses.Of(task)
	if pause == nil {
		return hold
	}
	hold.Task = pause.Task
	hold.Text = pause.Standing()
	hold.Next = Remedy(e.p, *pause)
	if pause.IsLimit() {
		hold.Until = pause.Until
	}
	return hold
}

func explainBlocker(blocker queue.Blocker, other *queue.Task) Hold {
	hold := Hold{Obstacle: blocker.Obstacle, Task: blocker.Task}
	if other == nil {
		hold.Text = fmt.Sprintf("it comes after %s, which is no longer in the queue", blocker.Task)
		hold.Next = advice.Doctor.With()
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
	hold.Next = wayPast(other)
	return hold
}

// wayPast says how to get a task out of the way of one that waits for it.
func wayPast(other *queue.Task) advice.Term {
	switch other.State {
	case queue.Queued:
		return advice.On(advice.Why, other.ID)
	case queue.Running, queue.Checking:
		return advice.Sayf("%s, or %s", advice.On(advice.Wait, other.ID), advice.On(advice.Cancel, other.ID))
	case queue.Ready:
		return advice.Sayf("%s, or %s", advice.On(advice.Merge, other.ID), advice.On(advice.Reject, other.ID))
	default:
		return NextSteps(other)[0]
	}
}
