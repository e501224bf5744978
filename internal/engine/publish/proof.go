package publish

import (
	"context"
	"errors"
	"slices"

	"glider/internal/data/history"
	"glider/internal/data/store"
	"glider/internal/engine/merge"
	"glider/internal/engine/project"
	"glider/internal/engine/tasks"
	"glider/queue"
)

// proof is commits that have passed the gate, and that no ref holds.
type proof struct {
	top queue.Commit
	// passed has the tasks that top holds, with their new evidence.
	passed []*queue.Task
	// refused says why it lacks each of the others. A ruling of the gate is a *merge.Refusal.
	refused map[queue.ID]error
}

// stack proves the tasks as a merge would. It saves only what their verifiers cost.
func (q *request) stack(ctx context.Context, all []*queue.Task, proposal merge.Proposal) (proof, error) {
	if len(all) == 0 {
		return proof{top: proposal.Onto}, nil
	}
	p, err := q.configured(ctx)
	if err != nil {
		return proof{}, err
	}
	proposal.Branch = q.Branch
	proposal.Progress = q.s.Progress
	proposal.Signoff = q.Signoff
	stacked, err := merge.Propose(ctx, p, all, proposal)
	made := proof{top: stacked.Top, refused: map[queue.ID]error{}}
	for i, ruling := range stacked.Rulings {
		err = errors.Join(err, q.charge(ruling.Task.ID, ruling.Task.Spending[len(all[i].Spending):]))
		if ruling.Err != nil {
			made.refused[ruling.Task.ID] = ruling.Err
		} else {
			made.passed = append(made.passed, ruling.Task)
		}
	}
	if err != nil {
		return proof{}, err
	}
	return made, nil
}

// configured reads the config of the request's base: the branch here, or else the remote's.
// A request that is stacked on another has that of its tasks' target, as its base holds a delegate's work.
func (q *request) configured(ctx context.Context) (*project.Project, error) {
	if q.s.find(func(r *record) bool { return r.Branch == q.Base }) != nil {
		return q.p.On(ctx, q.target)
	}
	tip, err := q.p.Repo.Tip(ctx, q.Base)
	if err != nil {
		return nil, err
	}
	if tip != "" {
		return q.p.On(ctx, q.Base)
	}
	p, err := q.p.On(ctx, q.target)
	if err != nil {
		return nil, err
	}
	return p.At(ctx, q.baseTip, q.baseName())
}

func (q *request) charge(id queue.ID, spends []queue.Spend) error {
	if len(spends) == 0 {
		return nil
	}
	_, err := tasks.Change(q.p, id, func(task *store.Owned) error {
		task.Spending = slices.Concat(task.Spending, spends)
		for _, spend := range spends {
			task.Usage = task.Usage.Plus(spend.Usage)
		}
		_ = history.Record(q.p.Store, task.Task) // it can always be built again
		return task.Save()
	})
	return err
}
