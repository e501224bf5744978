package worker

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/lib/lock"
	"glider/queue"
)

// ID identifies a cluster worker for as long as it keeps its folder. Each of its leases starts with it.
type ID string

// Holder returns the worker that a lease was given to.
func Holder(lease queue.Lease) ID {
	id, _, _ := strings.Cut(string(lease), "-")
	return ID(id)
}

// ResumesOn returns the cluster worker on which the task's conversation can go on, or "".
func ResumesOn(task *queue.Task) ID {
	if task.FollowUp == nil || task.FollowUp.Session == "" {
		return ""
	}
	return Holder(task.FollowUp.Lease)
}

// Bid is a machine's request for a task.
type Bid struct {
	Machine string
	Lease   queue.Lease
	Accepts func(*queue.Task) bool
}

// Claimer is a worker that runs nothing itself: it claims tasks for other machines. It is for one goroutine.
type Claimer struct {
	w     *worker
	leave func()
	// toRejudge is the tasks that, at the last look, had only their verifiers left to run and could start.
	toRejudge []queue.ID
}

// NewClaimer fails if the queue has one already.
func NewClaimer(p *project.Project, observer Observer) (*Claimer, error) {
	if err := canRunHere(p); err != nil {
		return nil, err
	}
	// Other commands take this lock for a glance.
	glance, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	held, err := lock.WaitContext(glance, p.Store.LockFile(store.Cluster))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.New(fault.Usage, "another `glider cluster serve` is running on this queue").
			Next("stop that one first")
	}
	if err != nil {
		return nil, err
	}
	leave, err := announce(p, store.Working, store.Serving)
	if err != nil {
		held.Release()
		return nil, err
	}
	own := *p
	own.WorkingSince = time.Now()
	w := &worker{Options: Options{Observer: observer}, p: &own, noticed: map[string]bool{}, bid: &Bid{}}
	return &Claimer{w: w, leave: func() { leave(); held.Release() }}, nil
}

// Close gives the queue up.
func (c *Claimer) Close() { c.leave() }

// Startable returns the queued tasks that nothing holds up and that can run elsewhere, in line.
func (c *Claimer) Startable(ctx context.Context) ([]*queue.Task, error) {
	held, err := lock.Wait(c.w.p.Store.LockFile(store.Scheduling))
	if err != nil {
		return nil, err
	}
	defer held.Release()
	schedule, _, err := c.w.look(ctx)
	var startable []*queue.Task
	c.toRejudge = nil
	for id, blockers := range schedule.AllBlockers() {
		if len(blockers) == 0 && project.IsRejudging(schedule.Tasks[id]) {
			c.toRejudge = append(c.toRejudge, id)
		}
		if task := schedule.Tasks[id]; len(blockers) == 0 && c.mayGoOut(task) {
			startable = append(startable, task)
		}
	}
	slices.SortFunc(startable, queue.CompareTurn)
	return startable, err
}

// mayGoOut is false for a task that is tied to this machine, and for one whose result could not be verified on it.
func (c *Claimer) mayGoOut(task *queue.Task) bool {
	return !tasks.StaysHere(task) && c.w.admits(gate.MayVerifyHere(c.w.p, task.Request))
}

// ToRejudge returns the tasks whose verifier was free again at the last call of Startable. They run on this machine.
func (c *Claimer) ToRejudge() []queue.ID { return c.toRejudge }

// Project returns the project as it was at the last look at the queue.
func (c *Claimer) Project() *project.Project { return c.w.p }

// Claim gives the bidder the first task in line that it accepts, or returns nil.
func (c *Claimer) Claim(ctx context.Context, bid Bid) (*store.Owned, error) {
	accepts := bid.Accepts
	bid.Accepts = func(task *queue.Task) bool { return c.mayGoOut(task) && accepts(task) }
	c.w.bid = &bid
	owned, _, err := c.w.claim(ctx)
	return owned, err
}
