package project

import (
	"slices"

	"glider/internal/data/store"
	"glider/queue"
)

// IsHeldUp reports whether the task cannot go on until one that it comes after is fixed.
func IsHeldUp(task *queue.Task) bool {
	return task.State == queue.NeedsAttention && task.Reason == queue.ReasonDependency
}

// ParkBehind is ParkDependents after a change to some tasks. It returns only what those now hold up.
func (p *Project) ParkBehind(ids ...queue.ID) ([]*queue.Task, error) {
	parked, err := p.ParkDependents()
	return p.behind(parked, ids...), err
}

// HeldUpBy returns all that the task holds up.
func (p *Project) HeldUpBy(id queue.ID) ([]*queue.Task, error) {
	listing, err := p.Store.List(store.Parked)
	return p.behind(listing.Tasks, id), err
}

func (p *Project) behind(all []*queue.Task, ids ...queue.ID) []*queue.Task {
	leadsThere := map[queue.ID]bool{}
	for _, id := range ids {
		leadsThere[id] = true
	}
	var leads func(queue.ID) bool
	// What a task holds up passes that on, and so does one that changed nothing.
	leads = func(earlier queue.ID) bool {
		if _, isKnown := leadsThere[earlier]; !isKnown {
			leadsThere[earlier] = false // hand-written files can make a circle
			task, err := p.Store.Get(earlier)
			leadsThere[earlier] = err == nil && (IsHeldUp(task) || task.State == queue.Done) &&
				slices.ContainsFunc(task.After, leads)
		}
		return leadsThere[earlier]
	}
	return slices.DeleteFunc(all, func(task *queue.Task) bool {
		return !IsHeldUp(task) || !slices.ContainsFunc(task.After, func(earlier queue.ID) bool {
			afterOne := *task
			afterOne.After = []queue.ID{earlier}
			return leads(earlier) && p.BrokenDependency(&afterOne) != ""
		})
	})
}
