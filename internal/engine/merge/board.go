package merge

import (
	"cmp"
	"context"
	"slices"

	"glider/internal/data/config"
	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/queue"
	"glider/verify"
)

// longestTrain bounds the task locks that one process holds open.
const longestTrain = 1000

// board takes the first task, and those of the others that can land with it.
// here is the project in which the command was typed.
func (m *merging) board(ctx context.Context, here *project.Project, owned *store.Owned, others []queue.ID) error {
	first := newPassenger(owned, m.options, m.home)
	m.passengers = []*passenger{first}
	if err := first.mustBeAdmissible(); err != nil {
		return err
	}
	queuedFor := owned.Target
	if err := m.chooseBranch(ctx, here, owned.Task); err != nil {
		return err
	}
	first.p = m.p
	if err := first.makeDraft(ctx, m.home); err != nil {
		return err
	}
	// The journal holds one draft, and only for a task that lands by itself.
	if first.draft == nil && len(others) > 0 {
		m.boardOthers(ctx, queuedFor, others)
	}
	return nil
}

// chooseBranch settles where the tasks land, and reads that branch's config.
func (m *merging) chooseBranch(ctx context.Context, here *project.Project, task *queue.Task) (err error) {
	if task.Target, _, err = m.home.Repo.Follow(ctx, task.Target, task.CreatedAt); err != nil {
		return err
	}
	m.configured = cmp.Or(m.options.Into, task.Target)
	if m.configured == "" && m.options.Stage {
		if m.configured, err = here.Repo.CurrentBranch(ctx); err != nil {
			return err
		}
	}
	m.branch = cmp.Or(m.options.NewBranch, m.configured)
	if m.branch == "" {
		return fault.New(fault.Usage, "task %s was queued from a detached HEAD, so it has no branch to land on; add %s or %s",
			task.ID, advice.Into.As("BRANCH"), advice.NewBranch.As("NEW"))
	}
	if m.options.NewBranch != "" && !m.home.Repo.IsBranchName(ctx, m.branch) {
		return fault.New(fault.Usage, "%q cannot be the name of a branch", m.branch).About(advice.NewBranch).
			Next("choose another name")
	}
	m.p = m.home
	if m.configured != task.Target {
		m.p, err = m.home.On(ctx, m.configured)
	}
	return err
}

// seat is what a train does with a task behind its first.
type seat int

const (
	// rides is a task that lands with the train.
	rides seat = iota
	// passedOver is one that would not land on this branch by itself either.
	passedOver
	// waits is one that needs a landing of its own. Those behind it wait too, so that tasks land in the order given.
	waits
)

func (m *merging) boardOthers(ctx context.Context, queuedFor queue.Branch, ids []queue.ID) {
	first := m.passengers[0].owned
	dirty := m.lander.uncommitted(ctx, m.branch)
	if touches(first.Task, dirty) {
		return
	}
	for _, id := range ids {
		// The tasks behind one that changes the config are held to the config that it lands.
		if slices.Contains(m.passengers[len(m.passengers)-1].owned.Changed, config.File) {
			return
		}
		// A task shows as ready a moment before its worker lets go of it.
		owned, _ := m.home.Store.Own(id) // its own merge gives the error
		if owned == nil {
			return
		}
		next := newPassenger(owned, m.options, m.p)
		switch m.seatOf(ctx, next, queuedFor, dirty) {
		case rides:
			owned.Target = first.Target
			m.lander.aboard[id] = owned
			m.passengers = append(m.passengers, next)
		case passedOver:
			owned.Release()
		case waits:
			owned.Release()
			return
		}
	}
}

func (m *merging) seatOf(ctx context.Context, next *passenger, queuedFor queue.Branch, dirty []verify.Path) seat {
	task := next.owned.Task
	if next.mustBeAdmissible() != nil {
		return passedOver
	}
	if task.Target != queuedFor {
		return m.seatForOtherTarget(ctx, task)
	}
	hasRivalAboard := slices.ContainsFunc(task.Group, func(id queue.ID) bool { return m.lander.aboard[id] != nil })
	if task.State != queue.Ready || task.Workspace != m.passengers[0].owned.Workspace || hasRivalAboard {
		return waits
	}
	// Its own merge gives any error.
	edits, err := gate.FindEdits(ctx, m.p, task)
	if err != nil {
		return waits
	}
	if edits != nil {
		return waits
	}
	if touches(task, dirty) {
		return passedOver
	}
	return rides
}

func (m *merging) seatForOtherTarget(ctx context.Context, task *queue.Task) seat {
	target, _, err := m.p.Repo.Follow(ctx, task.Target, task.CreatedAt)
	if err != nil {
		return waits
	}
	if cmp.Or(m.options.NewBranch, m.options.Into, target) == m.branch {
		return waits
	}
	return passedOver
}

func touches(task *queue.Task, paths []verify.Path) bool {
	isTouched := func(path verify.Path) bool { return slices.ContainsFunc(task.Changed, path.Overlaps) }
	return slices.ContainsFunc(paths, isTouched)
}

// uncommitted only keeps a task that the user's work is in the way of from stopping the others.
// The landing looks again.
func (l *Lander) uncommitted(ctx context.Context, branch queue.Branch) []verify.Path {
	checkout, _ := l.locate(ctx, branch)
	if checkout == nil {
		return nil
	}
	dirty, _ := checkout.Checkout().Uncommitted(ctx)
	return dirty
}

// release lets go of every task but the first, which is withLander's.
func (m *merging) release() {
	for i, t := range m.passengers {
		if i > 0 {
			t.owned.Release()
		}
	}
}
