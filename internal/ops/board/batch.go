package board

import (
	"cmp"
	"slices"

	"glider/internal/engine/tasks"
	"glider/internal/lib/text"
	"glider/internal/rules/holds"
	"glider/internal/rules/seen"
	"glider/queue"
)

// Batch sums up the tasks of one batch, but for those that a plan has replaced.
type Batch struct {
	Name  string `json:"name"`
	Total int    `json:"total"`
	// Ended counts the tasks that are no longer queued, running or checking.
	Ended int `json:"ended"`
	// States has those that need the person first.
	States []StateCount `json:"states"`
	// InReview counts the ready tasks that wait for their reviewers, and ToMerge those that have no open request.
	InReview int `json:"in_review"`
	ToMerge  int `json:"-"`
	// Unseen counts the tasks that await a merge by what their checks did not see, in words.
	Unseen string `json:"unseen"`
	// Failures has the commonest cause first.
	Failures []Failure `json:"failures"`
	Cost     Cost      `json:"cost"`
}

// StateCount is how many tasks are in a state.
type StateCount struct {
	State queue.State `json:"state"`
	Count int         `json:"count"`
}

// Failure is the tasks of a batch that stopped for one cause.
type Failure struct {
	// Cause is their reason, or their state if it has none.
	Cause string `json:"cause"`
	// Example is the first task's detail.
	Example string     `json:"example"`
	Tasks   []queue.ID `json:"tasks"`
}

// Sum takes the tasks of one batch.
func Sum(members []*queue.Task) Batch {
	batch := Batch{Name: members[0].Batch, States: []StateCount{}, Failures: []Failure{}}
	counts := map[queue.State]int{}
	for _, task := range members {
		batch.Cost = batch.Cost.plus(costOf(task))
	}
	current := tasks.WithoutReplaced(members)
	batch.Unseen = seen.Tally(current)
	for _, task := range current {
		batch.Total++
		counts[task.State]++
		if !task.State.InProgress() {
			batch.Ended++
		}
		if IsInReview(task) {
			batch.InReview++
		}
		if task.State == queue.Ready && task.PullRequest == nil {
			batch.ToMerge++
		}
		if slices.Contains(needingPerson, task.State) && !task.State.AwaitsMerge() {
			batch.addFailure(task)
		}
	}
	for _, state := range stateOrder {
		if counts[state] > 0 {
			batch.States = append(batch.States, StateCount{state, counts[state]})
		}
	}
	slices.SortStableFunc(batch.Failures, func(a, b Failure) int { return len(b.Tasks) - len(a.Tasks) })
	return batch
}

func (b *Batch) addFailure(task *queue.Task) {
	cause := cmp.Or(string(task.Reason), string(task.State))
	// No retry fixes these.
	if holds.IsBlameless(task) {
		cause = "fails_on_base"
	}
	i := slices.IndexFunc(b.Failures, func(failure Failure) bool { return failure.Cause == cause })
	if i < 0 {
		i, b.Failures = len(b.Failures), append(b.Failures, Failure{Cause: cause, Example: text.Headline(task.Detail, 150)})
	}
	b.Failures[i].Tasks = append(b.Failures[i].Tasks, task.ID)
}

// Count returns how many of its tasks are in a state.
func (b Batch) Count(state queue.State) int {
	if i := slices.IndexFunc(b.States, func(one StateCount) bool { return one.State == state }); i >= 0 {
		return b.States[i].Count
	}
	return 0
}

// IsFinished reports whether all of its tasks are done or closed.
func (b Batch) IsFinished() bool {
	return !slices.ContainsFunc(b.States, func(one StateCount) bool { return !isFinished(one.State) })
}

// batchesOf sums up, whole, each batch that one of the chosen tasks is in. The latest comes first.
func batchesOf(all, chosen []*queue.Task, everyFinished bool) []Batch {
	members, names := map[string][]*queue.Task{}, tasks.Batches(chosen)
	for _, task := range all {
		members[task.Batch] = append(members[task.Batch], task)
	}
	slices.SortStableFunc(names, func(a, b string) int { return members[b][0].CreatedAt.Compare(members[a][0].CreatedAt) })
	batches, finished := []Batch{}, 0
	for _, name := range names {
		batch := Sum(members[name])
		if batch.IsFinished() {
			finished++
		}
		if everyFinished || !batch.IsFinished() || finished <= latestShown {
			batches = append(batches, batch)
		}
	}
	return batches
}
