package merge

import (
	"errors"

	"golang.org/x/sync/errgroup"

	"glider/internal/data/store"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

func (s *transaction) record(planned *landing) error {
	if planned.Cars != nil {
		return s.recordCars(planned, s.task)
	}
	return planned.record(s.task)
}

// record saves the landing in its task.
func (l *landing) record(task *store.Owned) error {
	isNoted := len(task.Events) > 0 && task.Events[len(task.Events)-1].Text == l.Note
	if l.Note != "" && !isNoted {
		task.Note("%s", l.Note)
	}
	landed := &queue.Landing{Branch: l.Branch, Commit: l.To, Change: l.To, ChecksSkipped: l.Waiver}
	switch {
	case l.Becomes == queue.Undone:
		return task.Apply(lifecycle.Event{Kind: lifecycle.Undo})
	case l.Becomes == queue.Staged:
		landed.Commit = ""
		landed.Checkout = l.Root
		landed.Head = l.Tip
		return task.Apply(lifecycle.Event{Kind: lifecycle.Stage, Landing: landed})
	case l.To == l.From:
		landed.Change = ""
	}
	// A part that was to be staged is merged at once if the branch has it.
	task.Whole = nil
	return task.Apply(lifecycle.Event{Kind: lifecycle.Land, Landing: landed})
}

// recordCars saves a train's landing in each of its tasks that does not have it yet. held may be nil.
func (l *Lander) recordCars(journal *landing, held *store.Owned) error {
	// Each record mostly waits for git and the disk.
	const atOnce = 4
	var records errgroup.Group
	records.SetLimit(atOnce)
	for _, car := range journal.Cars {
		records.Go(func() error {
			if err := l.recordCar(&car, held); !errors.Is(err, store.ErrNoTask) {
				return err
			}
			return nil
		})
	}
	return records.Wait()
}

func (l *Lander) recordCar(car *landing, held *store.Owned) (err error) {
	task := l.aboard[car.Task]
	if held != nil && held.ID == car.Task {
		task = held
	}
	if task == nil {
		if task, err = l.p.Store.Own(car.Task); err != nil {
			return err
		}
		defer task.Release()
	}
	if task.State.Closed() {
		return nil
	}
	return car.record(task)
}
