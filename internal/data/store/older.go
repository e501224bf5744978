package store

import (
	"cmp"
	"os"
	"slices"
	"time"

	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
	"glider/queue"
)

// taskIn returns the task in a file, or nil if that cannot be read.
func taskIn(file string) *queue.Task {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil
	}
	task, err := queue.Decode(content)
	if err != nil {
		return nil
	}
	return task
}

// compareAge orders two versions of a task, the earlier first. It is 0 if nothing in them tells which that is.
func compareAge(a, b *queue.Task) int {
	// Each way back among these states is noted as an event.
	onward := []queue.State{queue.Staged, queue.Cancelled, queue.Rejected, queue.Abandoned, queue.Merged, queue.Undone}
	return cmp.Or(
		a.QueuedAt.Compare(b.QueuedAt),
		cmp.Compare(a.Number, b.Number),
		lastNoted(a).Compare(lastNoted(b)),
		a.FinishedAt.Compare(b.FinishedAt),
		a.StartedAt.Compare(b.StartedAt),
		cmp.Compare(slices.Index(onward, a.State), slices.Index(onward, b.State)),
	)
}

func lastNoted(task *queue.Task) time.Time {
	if len(task.Events) == 0 {
		return time.Time{}
	}
	return task.Events[len(task.Events)-1].At
}

// replaceOlder writes a task that was kept, which may be nil, over its file if that has an earlier version.
func (s *Store) replaceOlder(kept *queue.Task) error {
	isFileOlder := func() bool {
		present := taskIn(s.File(kept.ID))
		return present != nil && compareAge(present, kept) < 0
	}
	if kept == nil || !isFileOlder() {
		return nil
	}
	// A process that has the task writes it anyway.
	held, err := lock.Try(s.ownerLock(kept.ID))
	if held == nil {
		return err
	}
	defer held.Discard()
	if !isFileOlder() {
		return nil
	}
	content, err := queue.Encode(kept)
	if err != nil {
		return err
	}
	if err := s.addToIndex(kept); err != nil {
		return err
	}
	if err := durable.Write(s.File(kept.ID), content); err != nil {
		return err
	}
	return s.pruneIndexes(kept)
}
