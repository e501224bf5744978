package tasks

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"glider/internal/engine/project"
	"glider/internal/engine/review"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/proc/adapter"
	"glider/queue"
)

// Those that block other work come first.
var awaitingPrimary = []queue.State{
	queue.Orphaned, queue.NeedsAttention, queue.Ready, queue.Staged, queue.Violation, queue.Failed, queue.Done,
}

// Inbox returns the tasks that await the primary, the most pressing first, and last the unread answers.
// Given an agent or an adapter, it returns only that one's, and after them those still in line for it.
func Inbox(ctx context.Context, p *project.Project, agent string) ([]*queue.Task, error) {
	listing, err := p.Store.All()
	if err != nil {
		return nil, err
	}
	all, states := listing.Tasks, awaitingPrimary
	if strings.TrimSpace(agent) != "" {
		if all, err = OfAgent(p, all, agent); err != nil {
			return nil, err
		}
		states = append(slices.Clone(states), queue.Queued)
	}
	all = slices.DeleteFunc(all, func(task *queue.Task) bool {
		return !slices.Contains(states, task.State) || task.State == queue.Done && !p.Store.IsUnread(task)
	})
	slices.SortStableFunc(all, func(a, b *queue.Task) int {
		return cmp.Compare(slices.Index(states, a.State), slices.Index(states, b.State))
	})
	FillRanks(ctx, p, all...)
	return all, nil
}

// OfAgent narrows all, in place, to the tasks of an agent or an adapter. It fails for a name that nothing has.
func OfAgent(p *project.Project, all []*queue.Task, agent string) ([]*queue.Task, error) {
	agent = strings.TrimSpace(agent)
	found, findErr := p.Agents().Find(agent)
	name := cmp.Or(found.Name, agent)
	all = slices.DeleteFunc(all, func(task *queue.Task) bool {
		return !strings.EqualFold(task.Agent, name) && !strings.EqualFold(task.Adapter, name) &&
			!strings.EqualFold(adapter.Base(task.Adapter), name)
	})
	if _, adapterErr := p.Adapter(agent); len(all) == 0 && findErr != nil && adapterErr != nil {
		return nil, fault.New(fault.Usage, "%w", findErr).Next("%s", advice.ListAgents.Do())
	}
	return all, nil
}

// Candidate is one task of a best-of run.
type Candidate struct {
	*queue.Task
	// Lines is how many lines its result adds and removes.
	Lines int
}

// Candidates returns the tasks of a best-of run. Those that passed come first, the best first, with their Rank.
func Candidates(ctx context.Context, p *project.Project, group []queue.ID) []Candidate {
	var passed, rest []Candidate
	for _, id := range group {
		task, err := p.Store.Get(id)
		if err != nil {
			continue
		}
		candidate := Candidate{Task: task}
		if task.Result != "" {
			files, _ := review.Diff(ctx, p.Repo, task.Start, task.Result) // one that cannot be read cannot be merged either
			for _, file := range files {
				candidate.Lines += max(1, file.Added+file.Removed)
			}
		}
		if ExitCode(task) == fault.OK {
			passed = append(passed, candidate)
		} else {
			rest = append(rest, candidate)
		}
	}
	sortBestFirst(passed)
	for i := range passed {
		passed[i].Rank = i + 1
	}
	return append(passed, rest...)
}

// FillRanks sets the Rank of those tasks that are candidates of a best-of run which is not yet decided.
func FillRanks(ctx context.Context, p *project.Project, all ...*queue.Task) {
	ranks := map[queue.ID]int{}
	for _, task := range all {
		if _, known := ranks[task.ID]; !known && !task.State.Closed() {
			for _, candidate := range Candidates(ctx, p, task.Group) {
				ranks[candidate.ID] = candidate.Rank
			}
		}
		task.Rank = ranks[task.ID]
	}
}

// Best returns the best candidate of the task's best-of run, or the task itself if it has none or none has passed.
func Best(ctx context.Context, p *project.Project, task *queue.Task) *queue.Task {
	if candidates := Candidates(ctx, p, task.Group); len(candidates) > 0 && candidates[0].Rank == 1 {
		return candidates[0].Task
	}
	return task
}
