// Package merge lands results on branches, one at a time, and takes them back.
package merge

import (
	"context"
	"errors"
	"slices"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Result is a task that has landed.
type Result struct {
	Task *queue.Task
	// Dropped lists the paths that InScopeOnly or Only left out. Rest holds those changes, as a commit to cherry-pick.
	Dropped []verify.Path
	Rest    git.Ref
	// Rejected lists the other candidates of its best-of run.
	Rejected []queue.ID
	// Rechecked is true if the checks ran again, on the merged tree.
	Rechecked bool
	// AlreadyThere is true if the branch had the change, so that no commit was made.
	AlreadyThere bool
	// Warnings are those that the landing has added to the task's.
	Warnings []string
}

// Outcome is what became of one task. Err is nil if it has landed.
type Outcome struct {
	Result
	ID  queue.ID
	Err error
}

// These end a train in place of an outcome. Its tasks are tried again: each by itself, or as they now are.
var (
	errAlone = errors.New("it cannot go with others")
	errAgain = errors.New("a task changed while it was checked")
)

// All lands the tasks, each as one commit and after those that it comes after, and tells of each as it is decided.
// It carries on past one that cannot land, whose error means that nothing of it has changed a branch or a checkout.
// Those that can go together do so as a train, and the branch moves once.
func All(ctx context.Context, p *project.Project, ids []queue.ID, options Options, tell func(Outcome)) {
	pending := slices.Clone(InOrder(p, ids))
	isAlone := map[queue.ID]bool{}
	for len(pending) > 0 {
		some := pending[:1]
		if options.allowsTrain() && !isAlone[pending[0]] {
			some = pending[:min(len(pending), longestTrain)]
		}
		for _, outcome := range mergeSome(ctx, p, some, options) {
			isAlone[outcome.ID] = errors.Is(outcome.Err, errAlone)
			if isAlone[outcome.ID] || errors.Is(outcome.Err, errAgain) {
				continue
			}
			pending = slices.DeleteFunc(pending, func(id queue.ID) bool { return id == outcome.ID })
			if outcome.Err == nil && options.NewBranch != "" {
				options.Into = options.NewBranch
				options.NewBranch = ""
			}
			tell(outcome)
			if outcome.Err != nil && ctx.Err() != nil {
				return
			}
		}
	}
}

// mergeSome lands the first of the tasks, along with those behind it that can go with it. One task is a train of one.
func mergeSome(ctx context.Context, here *project.Project, ids []queue.ID, options Options) (outcomes []Outcome) {
	if err := options.Validate(); err != nil {
		return []Outcome{{ID: ids[0], Err: err}}
	}
	err := withLander(ctx, here, ids[0], func(l *Lander, first *store.Owned) error {
		m := &merging{lander: l, options: options, home: l.p}
		defer m.release()
		err := m.board(ctx, here, first, ids[1:])
		if err == nil {
			err = m.land(ctx)
		}
		outcomes = m.outcomes(err)
		return nil
	})
	if err != nil {
		return []Outcome{{ID: ids[0], Err: err}}
	}
	return outcomes
}
