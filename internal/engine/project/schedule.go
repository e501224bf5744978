package project

import (
	"fmt"
	"slices"

	"glider/internal/data/store"
	"glider/queue"
)

// Schedule reads the tasks that decide what may start, along with any that are given.
// It also returns the errors of task files that cannot be read.
func (p *Project) Schedule(also ...*queue.Task) (schedule queue.Schedule, damaged []error, err error) {
	indexes := []store.Index{store.Active}
	if p.Config.WaitForReview || p.Config.MaxReady > 0 {
		indexes = append(indexes, store.Ready, store.Staged)
	}
	listing, err := p.Store.List(indexes...)
	if err != nil {
		return schedule, nil, err
	}
	schedule = p.withDependencies(append(listing.Tasks, also...))
	pauses := p.Pauses(schedule.Tasks)
	pauses.divert(schedule.Tasks)
	schedule.Withheld = p.withholder(pauses)
	return schedule, listing.Damaged, nil
}

func (p *Project) withDependencies(tasks []*queue.Task) queue.Schedule {
	schedule := p.Config.Schedule()
	for _, task := range tasks {
		schedule.Tasks[task.ID] = task
	}
	for pending := slices.Clone(tasks); len(pending) > 0; pending = pending[1:] {
		for _, id := range pending[0].After {
			if schedule.Tasks[id] != nil {
				continue
			}
			// One that cannot be read stays out, and so counts as broken.
			dependency, err := p.Store.Get(id)
			if err != nil {
				continue
			}
			schedule.Tasks[id] = dependency
			if dependency.State == queue.Done {
				pending = append(pending, dependency)
			}
		}
	}
	return schedule
}

// BrokenDependency says why the task can no longer build on one that it comes after, or returns "".
func (p *Project) BrokenDependency(task *queue.Task) string {
	return whyBroken(p.withDependencies([]*queue.Task{task}), task)
}

func whyBroken(schedule queue.Schedule, task *queue.Task) string {
	id := schedule.BrokenDependency(task)
	switch dependency := schedule.Tasks[id]; {
	case id == "":
		return ""
	case dependency == nil:
		return fmt.Sprintf("it comes after %s, which is no longer in the queue", id)
	case dependency.State.InProgress() || dependency.State.AwaitsMerge() || dependency.State == queue.Merged:
		return fmt.Sprintf("it was built on a result of %s that has since changed", id)
	default:
		return fmt.Sprintf("it comes after %s, whose state is %s", id, dependency.State)
	}
}

// FirstBroken follows the task's broken dependencies back to the one that has to be fixed first.
// That is the task itself if a fresh attempt at it could start.
func (p *Project) FirstBroken(task *queue.Task) *queue.Task {
	for seen := map[queue.ID]bool{}; !seen[task.ID]; {
		seen[task.ID] = true
		fresh := &queue.Task{Request: task.Request}
		schedule := p.withDependencies([]*queue.Task{fresh})
		if id := schedule.BrokenDependency(fresh); id != "" && schedule.Tasks[id] != nil {
			task = schedule.Tasks[id]
		}
	}
	return task
}
