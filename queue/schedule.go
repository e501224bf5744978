package queue

import (
	"cmp"
	"slices"

	"glider/verify"
)

// Schedule decides which queued tasks may start.
type Schedule struct {
	// Tasks holds every task that is queued, holds paths or awaits its merge, and the tasks that those come after.
	Tasks map[ID]*Task
	// WaitForReview makes a task that awaits its merge hold its paths and its dependents.
	WaitForReview bool
	// MaxReady is how many results may await review before nothing new starts. Zero is no limit.
	MaxReady int
	// Withheld, if set, returns what keeps a task back besides other tasks, or "".
	Withheld func(*Task) Obstacle
	// Shared lists the paths that any number of tasks may hold at once.
	Shared []verify.Pattern
}

// Obstacle is the kind of thing that a queued task waits for.
type Obstacle string

// The obstacles.
const (
	WaitsForDependency Obstacle = "dependency"
	WaitsForPaths      Obstacle = "paths"
	WaitsForExclusive  Obstacle = "exclusive"
	WaitsForReview     Obstacle = "max_ready"
	WaitsForTerminal   Obstacle = "terminal"
	WaitsForAdapter    Obstacle = "adapter_paused"
	WaitsForBudget     Obstacle = "budget"
)

// Blocker is one thing that keeps a queued task from starting.
type Blocker struct {
	Obstacle Obstacle
	// Task is "" if the obstacle is not another task.
	Task ID
}

// Next returns the first task in line that may start and that wanted accepts, or nil.
func (s Schedule) Next(wanted func(*Task) bool) *Task {
	line := s.line()
	for _, task := range line.queued {
		if wanted(task) && len(line.blockers(task)) == 0 {
			return task
		}
	}
	return nil
}

// Blockers returns all that keeps a queued task from starting.
func (s Schedule) Blockers(task *Task) []Blocker { return s.line().blockers(task) }

// AllBlockers returns the blockers of every queued task. It sorts the line only once.
func (s Schedule) AllBlockers() map[ID][]Blocker {
	line, all := s.line(), map[ID][]Blocker{}
	for _, task := range line.queued {
		all[task.ID] = line.blockers(task)
	}
	return all
}

// BrokenDependency returns a task that this one comes after and can no longer build on, or "".
// A task that is in a pull request builds on what has been pushed, so a new attempt of the other does not count.
func (s Schedule) BrokenDependency(task *Task) ID {
	for _, id := range s.dependencies(task) {
		dependency := s.Tasks[id]
		if dependency == nil {
			return id
		}
		builtOn, built := task.BuiltOn[id]
		switch state := dependency.State; {
		case state.Closed() && state != Merged:
			return id
		case task.PullRequest != nil:
		case built && builtOn != dependency.Result, state == Failed, state == Violation,
			dependency.Reason == ReasonDependency:
			return id
		}
	}
	return ""
}

// dependencies looks through a task that changed nothing, such as a review, to the results behind it.
func (s Schedule) dependencies(task *Task) []ID {
	ids := slices.Clip(task.After)
	for i := 0; i < len(ids); i++ {
		if dependency := s.Tasks[ids[i]]; dependency != nil && dependency.State == Done {
			for _, id := range dependency.After {
				if s.Tasks[id] != nil && !slices.Contains(ids, id) {
					ids = append(ids, id)
				}
			}
		}
	}
	return ids
}

// line is a schedule sorted once, for many questions.
type line struct {
	Schedule
	queued, holding, unreviewed []*Task
	// exclusive is the first exclusive task that waits only for running tasks. Later tasks let it through.
	exclusive *Task
}

func (s Schedule) line() *line {
	l := &line{Schedule: s}
	for _, task := range s.Tasks {
		switch {
		case task.State == Queued:
			l.queued = append(l.queued, task)
		case task.State.HoldsPaths():
			l.holding = append(l.holding, task)
		case task.State.AwaitsMerge():
			l.unreviewed = append(l.unreviewed, task)
		}
	}
	for _, tasks := range [][]*Task{l.queued, l.holding, l.unreviewed} {
		slices.SortFunc(tasks, CompareTurn)
	}
	for _, task := range l.queued {
		if task.Exclusive && !slices.ContainsFunc(l.blockers(task), l.outlastsRunningTasks) {
			l.exclusive = task
			break
		}
	}
	return l
}

func (l *line) outlastsRunningTasks(blocker Blocker) bool {
	other := l.Tasks[blocker.Task]
	return blocker.Obstacle == WaitsForDependency || other == nil || other.State != Running && other.State != Checking
}

// CompareTurn orders tasks as they stand in line.
func CompareTurn(a, b *Task) int {
	rank := func(t *Task) int { return slices.Index(priorities, cmp.Or(t.Priority, Normal)) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), a.QueuedAt.Compare(b.QueuedAt), cmp.Compare(a.ID, b.ID))
}

func (l *line) blockers(task *Task) []Blocker {
	var blockers []Blocker
	for _, id := range l.dependencies(task) {
		if !l.delivered(l.Tasks[id]) {
			blockers = append(blockers, Blocker{WaitsForDependency, id})
		}
	}
	for _, other := range l.holding {
		if task.Exclusive || other.Exclusive {
			blockers = append(blockers, Blocker{WaitsForExclusive, other.ID})
		} else if l.overlap(task, other) {
			blockers = append(blockers, Blocker{WaitsForPaths, other.ID})
		} else if task.Interactive && other.Interactive && other.State != Checking {
			blockers = append(blockers, Blocker{WaitsForTerminal, other.ID})
		}
	}
	if l.Withheld != nil {
		if obstacle := l.Withheld(task); obstacle != "" {
			blockers = append(blockers, Blocker{Obstacle: obstacle})
		}
	}
	if l.exclusive != nil && CompareTurn(l.exclusive, task) < 0 {
		blockers = append(blockers, Blocker{WaitsForExclusive, l.exclusive.ID})
	}
	return append(blockers, l.reviewBlockers(task)...)
}

func (l *line) delivered(dependency *Task) bool {
	return dependency != nil &&
		(dependency.State == Merged || dependency.State == Done || dependency.State.AwaitsMerge() && !l.WaitForReview)
}

func (l *line) reviewBlockers(task *Task) []Blocker {
	if !l.WaitForReview && l.MaxReady == 0 {
		return nil
	}
	var blockers, chains []Blocker
	for _, other := range l.unreviewed {
		if l.WaitForReview && l.overlap(task, other) {
			blockers = append(blockers, Blocker{WaitsForPaths, other.ID})
		}
		isCounted := func(chain Blocker) bool { return slices.Contains(other.Group, chain.Task) }
		if !l.extendsChain(other) && !slices.ContainsFunc(chains, isCounted) {
			chains = append(chains, Blocker{WaitsForReview, other.ID})
		}
	}
	// A pull request's reviewers may be waiting for this very turn.
	if l.MaxReady > 0 && len(chains) >= l.MaxReady && !l.extendsChain(task) && task.PullRequest == nil {
		blockers = append(blockers, chains...)
	}
	return blockers
}

func (l *line) extendsChain(task *Task) bool {
	awaitsMerge := func(id ID) bool { return l.Tasks[id] != nil && l.Tasks[id].State.AwaitsMerge() }
	return slices.ContainsFunc(task.After, awaitsMerge) ||
		task.State == Queued && slices.ContainsFunc(task.Group, awaitsMerge)
}

func (s Schedule) overlap(a, b *Task) bool {
	isLock := func(path verify.Pattern) bool {
		return !slices.ContainsFunc(s.Shared, func(shared verify.Pattern) bool {
			return shared.Covers(path)
		})
	}
	return !a.ReadOnly && !b.ReadOnly && !slices.Contains(a.Group, b.ID) &&
		slices.ContainsFunc(a.AllowedPaths, func(path verify.Pattern) bool {
			return slices.ContainsFunc(b.AllowedPaths, func(other verify.Pattern) bool {
				return path.MayOverlap(other) && isLock(path) && isLock(other)
			})
		})
}
