package merge

import (
	"context"
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/engine/tasks"
	"glider/queue"
)

// Ready returns the ready tasks in the order in which they can land. Of a best-of run it returns the best.
// It leaves out those that are for a pull request's reviewers to merge.
func Ready(ctx context.Context, p *project.Project) ([]queue.ID, error) {
	listing, err := p.Store.List(store.Ready)
	var ids []queue.ID
	for _, task := range listing.Tasks {
		if tasks.Best(ctx, p, task).ID == task.ID && InRequest(p, task) == nil {
			ids = append(ids, task.ID)
		}
	}
	return InOrder(p, ids), err
}

// InOrder returns ids without repeats, each after those of them that it comes after.
func InOrder(p *project.Project, ids []queue.ID) []queue.ID {
	if len(ids) < 2 {
		return ids
	}
	var ordered []queue.ID
	seen := map[queue.ID]bool{}
	var visit func(queue.ID)
	visit = func(id queue.ID) {
		if seen[id] {
			return
		}
		seen[id] = true
		// A task that cannot be read keeps its place, and its merge gives the error.
		if task, err := p.Store.Get(id); err == nil {
			for _, dependency := range task.After {
				visit(dependency)
			}
		}
		if slices.Contains(ids, id) {
			ordered = append(ordered, id)
		}
	}
	for _, id := range ids {
		visit(id)
	}
	return ordered
}
