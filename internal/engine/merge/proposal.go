package merge

import (
	"context"

	"glider/internal/data/store"
	"glider/internal/data/trailer"
	"glider/internal/engine/continuity"
	"glider/internal/engine/project"
	"glider/internal/lib/fault"
	"glider/internal/rules/commitmsg"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// Proposal says where tasks go that are for a pull request.
type Proposal struct {
	Onto queue.Commit
	// Before, if set, is Onto without what the one task already has there. The gate then judges its whole change.
	Before queue.Commit
	// Branch is the request's.
	Branch queue.Branch
	// Name is what messages call Onto.
	Name string
	// Words gives a commit's message above its trailers, screened and inert.
	Words    func(*queue.Task) string
	Signoff  bool
	Progress func(stage string)
}

// Propose is Stack for a pull request. The caller has made sure that Onto has all else that the tasks come after.
func Propose(ctx context.Context, p *project.Project, tasks []*queue.Task, proposal Proposal) (Stacked, error) {
	var cars []Car
	isProposed := map[queue.ID]bool{}
	for _, task := range tasks {
		car := carOf(p, task)
		car.Before = proposal.Before
		car.Message = func(task *queue.Task) string {
			return commitmsg.Proposed(proposal.Words(task), trailer.Lines(task, ""))
		}
		cars = append(cars, car)
		isProposed[task.ID] = true
	}
	site := Site{
		Onto: proposal.Onto, Name: proposal.Name, Pushed: proposal.Branch, Signoff: proposal.Signoff,
		Progress: proposal.Progress,
	}
	site.Admit = func(_ context.Context, task *queue.Task, _ queue.Commit, ahead map[queue.ID]bool) error {
		dependencies, err := Dependencies(p, task)
		for _, dependency := range dependencies {
			if isProposed[dependency.ID] && !ahead[dependency.ID] {
				return fault.New(fault.NoResult, "task %s comes after %s, which was left out", task.ID, dependency.ID).
					Next("fix that task first")
			}
		}
		return err
	}
	return Stack(ctx, p, site, cars)
}

// Adopt records that a task was merged elsewhere.
func Adopt(p *project.Project, task *store.Owned, landed queue.Landing) error {
	if err := task.Apply(lifecycle.Event{Kind: lifecycle.Land, Landing: &landed}); err != nil {
		return err
	}
	continuity.Amend(p, task.Task)
	rejectRivals(p, task.Task)
	return nil
}

// MayPropose fails for a candidate of a best-of run whose rival has landed, or has a pull request.
func MayPropose(p *project.Project, task *queue.Task) error {
	if rival := InRequest(p, task); rival != nil && rival.ID != task.ID {
		return fault.New(fault.Refused, "task %s is one of a best-of run, of which %s has a pull request", task.ID, rival.ID).
			Next("close that first, and run `glider pr sync`")
	}
	return mustHaveNoLandedRival(p, task)
}
