// Package board gives the queue at a glance: what needs the person, what runs, and what waits for what.
package board

import (
	"cmp"
	"context"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"glider/internal/engine/project"
	"glider/internal/engine/tasks"
	"glider/queue"
)

// Board is the queue at one moment. Its lists are never nil.
type Board struct {
	// Groups has one entry for each state that some task is in, those that need the person first.
	Groups []Group `json:"groups"`
	// Agents has one entry for each agent, the one with the most pressing task first.
	Agents []Agent `json:"agents"`
	// Batches has one entry for each batch that some task is in, the latest first.
	Batches []Batch `json:"batches"`
	// Cost covers every task that passes the filter, shown or not.
	Cost      Cost `json:"cost"`
	HasWorker bool `json:"has_worker"`
	// Warnings names the task files that cannot be read, and counts the waiting tasks that Since hides.
	Warnings []string `json:"warnings"`
}

// Group is the tasks in one state.
type Group struct {
	State       queue.State `json:"state"`
	NeedsPerson bool        `json:"needs_person"`
	// Total also counts the finished tasks that Cards leaves out.
	Total int    `json:"total"`
	Cards []Card `json:"tasks"`
	// InReview counts those of Total that wait for their reviewers, and not for the person.
	InReview int `json:"in_review"`
	// Folded counts the tasks that Cards leaves to their batch's line.
	Folded int `json:"-"`
}

// Agent sums up the tasks of one agent, or of one adapter for tasks that have no agent.
type Agent struct {
	Name   string              `json:"name"`
	States map[queue.State]int `json:"states"`
	Cost   Cost                `json:"cost"`
}

// Filter chooses the tasks. The zero Filter takes all that are unfinished, and the latest of the rest.
type Filter struct {
	// States, if set, shows all tasks in those states and no others.
	States []queue.State
	// Agent is the name of an agent or an adapter.
	Agent string
	// All shows every finished task.
	All bool
	// Batch, if set, shows all tasks of that batch and no others.
	Batch string
	// Since, if set, shows all tasks that are in progress or have changed in that time, and what they spent in it.
	Since time.Duration
	// Fold leaves out the cards of tasks that are in a batch, unless the filter asks for states, a batch or all.
	Fold bool
}

// latestShown is how many done tasks, and how many closed ones, a board shows unless it is asked for more.
const latestShown = 3

var (
	needingPerson = []queue.State{
		queue.Orphaned, queue.NeedsAttention, queue.Ready, queue.Staged, queue.Violation, queue.Failed,
	}
	stateOrder = slices.Concat(needingPerson, []queue.State{
		queue.Running, queue.Checking, queue.Queued, queue.Done, queue.Merged, queue.Undone, queue.Rejected,
		queue.Cancelled, queue.Abandoned,
	})
)

// Read returns the board. It changes nothing, and takes none of git's locks.
func Read(ctx context.Context, p *project.Project, filter Filter) (Board, error) {
	listing, err := p.Store.AllShared()
	if err != nil {
		return Board{}, err
	}
	chosen, err := filter.apply(p, slices.Clone(listing.Tasks))
	if err != nil {
		return Board{}, err
	}
	chosen, warnings := since(p, chosen, filter.Since)
	sortByUrgency(p, chosen)
	shown := chosen
	isOverview := !filter.All && len(filter.States) == 0 && filter.Batch == ""
	isFolded := func(task *queue.Task) bool { return isOverview && filter.Fold && task.Batch != "" }
	if isOverview {
		shown = slices.DeleteFunc(slices.Clone(chosen), isFolded)
	}
	if isOverview && filter.Since == 0 {
		shown = withoutOlderFinished(shown)
	}
	cards, err := cardsOf(ctx, p, shown, time.Now())
	if err != nil {
		return Board{}, err
	}
	b := Board{Groups: []Group{}, Agents: []Agent{}, Warnings: warnings, HasWorker: tasks.HasWorker(p)}
	b.Batches = batchesOf(listing.Tasks, chosen, !isOverview || filter.Since > 0)
	for _, task := range chosen {
		b.count(task)
		if isFolded(task) {
			b.group(task.State).Folded++
		}
	}
	for _, card := range cards {
		group := b.group(card.State)
		group.Cards = append(group.Cards, card)
	}
	for _, damage := range listing.Damaged {
		b.Warnings = append(b.Warnings, damage.Error())
	}
	slices.Sort(b.Warnings)
	return b, nil
}

func (f Filter) apply(p *project.Project, all []*queue.Task) (chosen []*queue.Task, err error) {
	if f.Batch != "" {
		if all, err = tasks.OfBatch(all, f.Batch); err != nil {
			return nil, err
		}
	}
	chosen = all
	if strings.TrimSpace(f.Agent) != "" {
		chosen, err = tasks.OfAgent(p, all, f.Agent)
	}
	return slices.DeleteFunc(chosen, func(task *queue.Task) bool {
		return len(f.States) > 0 && !slices.Contains(f.States, task.State)
	}), err
}

func isFinished(state queue.State) bool { return state == queue.Done || state.Closed() }

// sortByUrgency puts queued tasks as they stand in line, finished ones latest first, and the rest oldest first.
func sortByUrgency(p *project.Project, all []*queue.Task) {
	// A task does not record when it was closed, but that is the last write to its file.
	finished := map[queue.ID]time.Time{}
	for _, task := range all {
		if file, err := os.Stat(p.Store.File(task.ID)); err == nil && isFinished(task.State) {
			finished[task.ID] = file.ModTime()
		}
	}
	slices.SortStableFunc(all, func(a, b *queue.Task) int {
		if a.State == queue.Queued && b.State == queue.Queued {
			return queue.CompareTurn(a, b)
		}
		if a.State == b.State || a.State.Closed() && b.State.Closed() {
			return finished[b.ID].Compare(finished[a.ID])
		}
		return cmp.Compare(slices.Index(stateOrder, a.State), slices.Index(stateOrder, b.State))
	})
}

func withoutOlderFinished(all []*queue.Task) []*queue.Task {
	var open, done, closed []*queue.Task
	for _, task := range all {
		switch {
		case task.State.Closed():
			closed = append(closed, task)
		case task.State == queue.Done:
			done = append(done, task)
		default:
			open = append(open, task)
		}
	}
	return slices.Concat(open, done[:min(len(done), latestShown)], closed[:min(len(closed), latestShown)])
}

func (b *Board) count(task *queue.Task) {
	name, cost := agentOf(task), costOf(task)
	i := slices.IndexFunc(b.Agents, func(agent Agent) bool { return agent.Name == name })
	if i < 0 {
		i, b.Agents = len(b.Agents), append(b.Agents, Agent{Name: name, States: map[queue.State]int{}})
	}
	b.Agents[i].States[task.State]++
	b.Agents[i].Cost, b.Cost = b.Agents[i].Cost.plus(cost), b.Cost.plus(cost)
	group := b.group(task.State)
	group.Total++
	if IsInReview(task) {
		group.InReview++
	}
	group.NeedsPerson = slices.Contains(needingPerson, task.State) && group.InReview < group.Total
}

// group returns the state's group, which it adds if need be.
func (b *Board) group(state queue.State) *Group {
	i := slices.IndexFunc(b.Groups, func(group Group) bool { return group.State == state })
	if i < 0 {
		i, b.Groups = len(b.Groups), append(b.Groups, Group{State: state, Cards: []Card{}})
	}
	return &b.Groups[i]
}

// Count returns how many tasks are in any of those states.
func (b Board) Count(states ...queue.State) (count int) {
	for _, group := range b.Groups {
		if slices.Contains(states, group.State) {
			count += group.Total
		}
	}
	return count
}

// NeedingPerson returns how many tasks wait for a decision.
func (b Board) NeedingPerson() int { return b.Count(needingPerson...) - b.InReview() }

// InReview returns how many tasks wait for the reviewers of their pull requests.
func (b Board) InReview() (count int) {
	for _, group := range b.Groups {
		count += group.InReview
	}
	return count
}

// SameAs reports whether two boards differ in nothing but their tasks' ages.
func (b Board) SameAs(other Board) bool { return reflect.DeepEqual(b.ageless(), other.ageless()) }

func (b Board) ageless() Board {
	b.Groups = slices.Clone(b.Groups)
	for i := range b.Groups {
		cards := slices.Clone(b.Groups[i].Cards)
		for j := range cards {
			cards[j].AgeSeconds = 0
		}
		b.Groups[i].Cards = cards
	}
	return b
}
