package merge

import (
	"fmt"

	"glider/internal/engine/continuity"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// mustHaveNoLandedRival lets only one candidate of a best-of run land.
func mustHaveNoLandedRival(p *project.Project, task *queue.Task) error {
	for _, id := range task.Group {
		rival, err := p.Store.Get(id)
		if err != nil {
			continue
		}
		hasLanded := rival.State == queue.Merged || rival.State == queue.Staged
		if id != task.ID && hasLanded {
			return fault.New(fault.Refused, "task %s is one of a best-of run, of which %s is already %s",
				task.ID, id, rival.State).
				Next("%s", advice.Do(advice.Show, id))
		}
	}
	return nil
}

// InRequest returns the task, or the candidate of its best-of run, that waits on a pull request, or nil.
func InRequest(p *project.Project, task *queue.Task) *queue.Task {
	if task.PullRequest != nil && !task.State.Closed() {
		return task
	}
	for _, id := range task.Group {
		if rival, err := p.Store.Get(id); err == nil && rival.PullRequest != nil && !rival.State.Closed() {
			return rival
		}
	}
	return nil
}

// rejectRivals closes the other candidates of a merged task's best-of run, and returns them.
// The worker of one that is running does so itself, and one that is missed here can no longer land.
func rejectRivals(p *project.Project, winner *queue.Task) (rejected []queue.ID) {
	for _, id := range winner.Group {
		if id == winner.ID || winner.State != queue.Merged {
			continue
		}
		if rival, err := p.Store.Get(id); err != nil || rival.State.InProgress() {
			continue
		}
		rival, _ := p.Store.Own(id)
		if rival == nil {
			continue
		}
		// One that is closed or orphaned cannot be.
		if rival.Apply(lifecycle.Event{
			Kind: lifecycle.Reject, Detail: fmt.Sprintf("%s was merged in its place", winner.ID),
		}) == nil {
			rejected = append(rejected, id)
			continuity.Amend(p, rival.Task)
		}
		rival.Release()
	}
	if len(rejected) > 0 {
		_, _ = p.ParkDependents() // a worker or a merge would find them too
	}
	return rejected
}
