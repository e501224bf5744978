package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"glider/internal/data/events"
	"glider/internal/lib/advice"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/lock"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// NewID returns an id that no task has. It has no vowels and no look-alike characters, and starts with a letter.
func (s *Store) NewID() queue.ID {
	const letters, digits = "bcdfghjkmnpqrstvwxz", "23456789"
	id := make([]byte, 8)
	rand.Read(id)
	for i, alphabet := 0, letters; i < len(id); i, alphabet = i+1, letters+digits {
		id[i] = alphabet[int(id[i])%len(alphabet)]
	}
	if durable.Exists(s.File(queue.ID(id))) {
		return s.NewID()
	}
	return queue.ID(id)
}

// Create queues a new task. It takes no lock, and needs to write only inside the queue's folder.
func (s *Store) Create(task *queue.Task) error {
	// Announced any later, it could follow the event of a worker that has claimed it.
	err := s.write(task, events.Of(task, ""))
	if err != nil {
		_ = errors.Join(os.Remove(s.File(task.ID)), os.Remove(s.marker(Active, task.ID)), os.RemoveAll(s.Folder(task.ID)))
	}
	return err
}

func (s *Store) write(task *queue.Task, first ...events.Event) error {
	content, err := queue.Encode(task)
	if err != nil {
		return err
	}
	if err := s.Init(); err != nil {
		return err
	}
	defer s.signalChange()
	if err := errors.Join(s.addToIndex(task), s.indexStrays(task)); err != nil {
		return err
	}
	s.announce(first...)
	if err := durable.Write(s.File(task.ID), content); err != nil {
		return err
	}
	s.updateSpares(task)
	return nil
}

// Owned is a task that this process alone may change, until it is released.
type Owned struct {
	*queue.Task

	store *Store
	lock  *lock.Lock
	saved queue.State
	// isReopened lets Save write an open state over a closed one.
	isReopened bool
}

func (s *Store) ownerLock(id queue.ID) string {
	return filepath.Join(s.Private, "locks", "tasks", string(id))
}

// TryOwn takes the task, or returns nil if another process has it.
func (s *Store) TryOwn(id queue.ID) (*Owned, error) {
	held, err := lock.Try(s.ownerLock(id))
	if held == nil {
		return nil, err
	}
	task, err := s.read(id)
	if err != nil {
		held.Discard()
		return nil, err
	}
	owned := &Owned{Task: task, store: s, lock: held, saved: task.State}
	if isWorkedOn(task) {
		if err := owned.Apply(orphaning(task)); err != nil {
			held.Discard()
			return nil, err
		}
	}
	return owned, nil
}

// ErrBusy is a task that another process has.
var ErrBusy = errors.New("is in use by another glider command")

// Own takes the task, and waits a little for a command that is about to let go of it.
func (s *Store) Own(id queue.ID) (*Owned, error) {
	const patience = 5 * time.Second
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if owned, err := s.TryOwn(id); owned != nil || err != nil {
			return owned, err
		}
		if task, err := s.Get(id); err == nil && isWorkedOn(task) && time.Since(start) > patience/10 {
			return nil, fault.New(fault.NoResult, "task %s %w: it is %s", id, ErrBusy, task.State).
				Next("wait for it with %s, or stop it with %s", advice.On(advice.Wait, id), advice.On(advice.Cancel, id))
		}
		if time.Since(start) > patience {
			return nil, fault.New(fault.NoResult, "task %s %w", id, ErrBusy).Next("try again when that command has ended")
		}
	}
}

// Release lets other processes take the task.
func (o *Owned) Release() { o.lock.Discard() }

// Apply moves the task on by an event, and saves it. After an error its state is as it was.
func (o *Owned) Apply(e lifecycle.Event) error {
	before := *o.Task
	if err := lifecycle.Advance(o.Task, e); err != nil {
		return err
	}
	err := o.Save()
	if err != nil {
		lifecycle.Restore(o.Task, before)
	}
	return err
}

// Note puts a decision on the task's record, for the next Save.
func (o *Owned) Note(format string, args ...any) {
	o.Events = append(o.Events, queue.Event{At: time.Now().UTC(), Text: fmt.Sprintf(format, args...)})
}

// Reopen opens a cancelled or rejected task in memory, for the gate to judge before the next Save.
func (o *Owned) Reopen() error {
	err := lifecycle.Advance(o.Task, lifecycle.Event{Kind: lifecycle.Reopen})
	o.isReopened = err == nil
	return err
}

// Save writes the task.
func (o *Owned) Save() error {
	isUndo := o.saved == queue.Merged && o.State == queue.Undone
	if o.saved.Closed() && o.State != o.saved && !isUndo && !o.isReopened {
		return fmt.Errorf("task %s is %s, and cannot become %s", o.ID, o.saved, o.State)
	}
	if indexOf(o.Task) != Active {
		if err := o.store.record(o.Task); err != nil {
			return fmt.Errorf("save task %s: %w", o.ID, err)
		}
	}
	if err := o.markUnread(); err != nil {
		return fmt.Errorf("save task %s: %w", o.ID, err)
	}
	if err := o.store.write(o.Task); err != nil {
		return fmt.Errorf("save task %s: %w", o.ID, err)
	}
	from := o.saved
	o.saved = o.State
	o.isReopened = false
	// The task is saved, and an index that lists too much does no harm.
	_ = o.store.pruneIndexes(o.Task)
	if from != o.State {
		o.store.announceChange(o.Task, from)
	}
	return nil
}

// Archive files the current attempt away, if it has begun, and makes room for the next in memory.
func (o *Owned) Archive() error {
	if o.StartedAt.IsZero() {
		return nil
	}
	content, err := queue.Encode(o.Task)
	if err := errors.Join(err, o.store.indexStrays(o.Task)); err != nil {
		return err
	}
	if err := durable.Write(o.store.archiveFile(o.ID, o.Number), content); err != nil {
		return err
	}
	o.Attempt = queue.Attempt{Number: o.Number + 1}
	return nil
}

// Requeue queues the next attempt, which starts afresh unless it is a follow-up.
func (o *Owned) Requeue(followUp *queue.FollowUp) error {
	if err := o.Archive(); err != nil {
		return err
	}
	o.FollowUp, o.QueuedAt = followUp, time.Now().UTC()
	return o.Apply(lifecycle.Event{Kind: lifecycle.Requeue})
}

// Await is Requeue for an attempt that has to wait for a paused quota.
func (o *Owned) Await(quota queue.Quota, followUp *queue.FollowUp, keepsPlace bool) error {
	if err := o.Archive(); err != nil {
		return err
	}
	o.FollowUp, o.Awaits = followUp, &quota
	if !keepsPlace {
		o.QueuedAt = time.Now().UTC()
	}
	return o.Apply(lifecycle.Event{Kind: lifecycle.Requeue})
}

func (s *Store) cancelFile(id queue.ID) string { return filepath.Join(s.Private, "cancel", string(id)) }

// AskToCancel asks the task's worker to stop it, until the returned lock is released or this process ends.
func (s *Store) AskToCancel(id queue.ID) (*lock.Lock, error) { return lock.Wait(s.cancelFile(id)) }

// CancelAsked reports whether someone is waiting for the task to stop.
func (s *Store) CancelAsked(id queue.ID) bool { return lock.Held(s.cancelFile(id)) }
