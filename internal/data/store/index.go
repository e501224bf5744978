package store

import (
	"errors"
	"path/filepath"
	"slices"

	"glider/internal/lib/durable"
	"glider/internal/rules/holds"
	"glider/queue"
)

// Index lists the tasks in a group of states, so that its tasks are found without reading all the finished ones.
// It is a folder of empty files. One is made before its task enters the group and removed after
// it has left, so after a crash the index can only list too much.
type Index string

// The indexes.
const (
	Active Index = "active"
	Ready  Index = "ready"
	Staged Index = "staged"
	// Parked has the tasks that go on by themselves if a dependency or their branch is fixed.
	Parked Index = "parked"
)

var indexes = []Index{Active, Ready, Staged, Parked}

func indexOf(task *queue.Task) Index {
	switch state := task.State; {
	case state == queue.Queued || state.HoldsPaths():
		return Active
	case state == queue.Ready:
		return Ready
	case state == queue.Staged:
		return Staged
	case state == queue.NeedsAttention && task.Reason == queue.ReasonDependency,
		state == queue.Failed && task.Reason == queue.ReasonChecksFailed && len(task.After) > 0,
		holds.IsStopped(task) && holds.IsBlameless(task):
		return Parked
	}
	return ""
}

func (s *Store) marker(index Index, id queue.ID) string {
	return filepath.Join(s.Dir, "index", string(index), string(id))
}

// List reads the tasks in those indexes. The tasks are shared, and must not be changed.
func (s *Store) List(wanted ...Index) (Listing, error) {
	var ids []queue.ID
	for _, index := range wanted {
		markers, err := names(s.marker(index, ""))
		if err != nil {
			return Listing{}, err
		}
		for _, marker := range markers {
			ids = append(ids, queue.ID(marker))
		}
	}
	ids, err := s.withoutUnfinished(ids)
	if err != nil {
		return Listing{}, err
	}
	slices.Sort(ids)
	listing := s.list(slices.Compact(ids), s.readCached)
	listing.Tasks = slices.DeleteFunc(listing.Tasks, func(task *queue.Task) bool {
		return !slices.Contains(wanted, indexOf(task))
	})
	return listing, nil
}

// IsIndexed reports whether the task can be found in its index.
func (s *Store) IsIndexed(task *queue.Task) bool {
	index := indexOf(task)
	// A task that format 1 parked has no entry until the queue is next written to.
	return index == "" || index == Parked || durable.Exists(s.marker(index, task.ID))
}

func (s *Store) addToIndex(task *queue.Task) error {
	if indexOf(task) == "" {
		return nil
	}
	return durable.Touch(s.marker(indexOf(task), task.ID))
}

func (s *Store) pruneIndexes(task *queue.Task) (err error) {
	for _, index := range indexes {
		if index != indexOf(task) {
			err = errors.Join(err, durable.Remove(s.marker(index, task.ID)))
		}
	}
	return err
}

// Reindex puts the task in its index and takes it out of the others.
func (o *Owned) Reindex() error {
	return errors.Join(o.store.addToIndex(o.Task), o.store.indexStrays(o.Task), o.store.pruneIndexes(o.Task))
}
