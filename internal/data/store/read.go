package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/lock"
	"glider/internal/lib/text"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// ErrNoTask is a task id that the queue does not have.
var ErrNoTask = errors.New("no task")

// Get reads a task. One whose worker has died is returned as orphaned, whatever its file still says.
func (s *Store) Get(id queue.ID) (*queue.Task, error) { return s.get(id, s.read) }

func (s *Store) get(id queue.ID, read func(queue.ID) (*queue.Task, error)) (*queue.Task, error) {
	task, err := read(id)
	if err != nil || !isWorkedOn(task) || s.IsOwned(id) {
		return task, err
	}
	// The worker may have finished between the read and the look at its lock.
	again, err := s.read(id)
	if err == nil && again.State == task.State && again.Number == task.Number {
		err = lifecycle.Advance(again, orphaning(again))
	}
	return again, err
}

func isWorkedOn(task *queue.Task) bool {
	return task.State == queue.Running || task.State == queue.Checking
}

func orphaning(task *queue.Task) lifecycle.Event {
	if task.Lease != "" {
		return lifecycle.Event{
			Kind:   lifecycle.Lose,
			Detail: "`glider cluster serve` has stopped, and collects it from " + task.Machine + " when it runs again",
		}
	}
	return lifecycle.Event{Kind: lifecycle.Lose, Detail: "its worker is gone, and the delegate may still be running"}
}

// IsOwned reports whether a live process is working on the task.
func (s *Store) IsOwned(id queue.ID) bool { return lock.Held(s.ownerLock(id)) }

func (s *Store) read(id queue.ID) (*queue.Task, error) {
	content, err := os.ReadFile(s.File(id))
	if !id.Valid() || errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.Usage, "%w %q", ErrNoTask, id).Next("%s", advice.ListTasks.Do())
	}
	if err != nil {
		return nil, err
	}
	task, err := queue.Decode(content)
	if err == nil && task.ID != id {
		err = fmt.Errorf("its id is %s", task.ID)
	}
	if err == nil {
		err = lifecycle.Validate(task)
	}
	if err != nil {
		return nil, fault.New(fault.Other, "%s cannot be read: %w", s.File(id), err).
			Next("fix that file, or move it out of the queue")
	}
	return task, nil
}

// IDs returns the id of every task, in no order.
func (s *Store) IDs() ([]queue.ID, error) {
	files, err := names(filepath.Join(s.Dir, "tasks"))
	var ids []queue.ID
	for _, file := range files {
		if id, isTask := strings.CutSuffix(file, ".md"); isTask && !strings.HasPrefix(id, ".") {
			ids = append(ids, queue.ID(id))
		}
	}
	if err != nil {
		return nil, err
	}
	return s.withoutUnfinished(ids)
}

// Resolve returns the one task whose id is or contains part.
func (s *Store) Resolve(part string) (queue.ID, error) {
	wanted := queue.ID(strings.ToLower(strings.TrimSpace(part)))
	if wanted == "" {
		return "", fault.New(fault.Usage, "the task id is empty").Next("%s", advice.ListTasks.Do())
	}
	if _, err := os.Stat(s.File(wanted)); err == nil && wanted.Valid() {
		return wanted, nil
	}
	ids, err := s.IDs()
	if err != nil {
		return "", err
	}
	matches := slices.DeleteFunc(slices.Clone(ids), func(id queue.ID) bool {
		return !strings.Contains(string(id), string(wanted))
	})
	switch slices.Sort(matches); len(matches) {
	case 0:
		return "", fault.New(fault.Usage, "%w %q%s", ErrNoTask, part, text.DidYouMean(part, ids)).
			Next("%s", advice.ListTasks.Do())
	case 1:
		return matches[0], nil
	}
	return "", fault.New(fault.Usage, "%q is part of several ids: %s", part, text.List(matches)).
		Next("type more of the id")
}

// Find is Resolve and Get.
func (s *Store) Find(part string) (*queue.Task, error) {
	id, err := s.Resolve(part)
	if err != nil {
		return nil, err
	}
	return s.Get(id)
}

// Listing is the tasks that could be read, oldest first, and the errors of those that could not.
type Listing struct {
	Tasks   []*queue.Task
	Damaged []error
}

// All reads every task.
func (s *Store) All() (Listing, error) {
	ids, err := s.IDs()
	return s.list(ids, s.read), err
}

// AllShared is All for a caller that reads again and again. The tasks are shared, and must not be changed.
func (s *Store) AllShared() (Listing, error) {
	ids, err := s.IDs()
	return s.list(ids, s.readCached), err
}

func (s *Store) list(ids []queue.ID, read func(queue.ID) (*queue.Task, error)) Listing {
	listing := Listing{Tasks: []*queue.Task{}}
	for _, id := range ids {
		if task, err := s.get(id, read); err == nil {
			listing.Tasks = append(listing.Tasks, task)
		} else if !errors.Is(err, ErrNoTask) {
			listing.Damaged = append(listing.Damaged, err)
		}
	}
	slices.SortFunc(listing.Tasks, func(a, b *queue.Task) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	return listing
}

// taskCache spares a worker from parsing every waiting task each time it looks for one to start,
// and a watched board from parsing every finished one.
type taskCache struct {
	mutex   sync.Mutex
	entries map[queue.ID]cachedTask
}

type cachedTask struct {
	file fs.FileInfo
	task *queue.Task
}

func (s *Store) readCached(id queue.ID) (*queue.Task, error) {
	s.cache.mutex.Lock()
	defer s.cache.mutex.Unlock()
	file, err := os.Stat(s.File(id))
	cached, found := s.cache.entries[id]
	if err == nil && found && os.SameFile(file, cached.file) && file.ModTime().Equal(cached.file.ModTime()) &&
		file.Size() == cached.file.Size() {
		return cached.task, nil
	}
	delete(s.cache.entries, id)
	task, readErr := s.read(id)
	if err == nil && readErr == nil && (task.State == queue.Queued || task.State == queue.Done || task.State.Closed()) {
		if s.cache.entries == nil {
			s.cache.entries = map[queue.ID]cachedTask{}
		}
		s.cache.entries[id] = cachedTask{file, task}
	}
	return task, readErr
}
