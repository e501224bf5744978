package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/data/events"
	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
	"glider/queue"
)

// Tasks that are queued together are named in this file before the first is written, and no listing has them
// while it is there. Removing it queues them all in one step.
func (s *Store) unfinishedFile() string { return filepath.Join(s.Dir, "unfinished") }

// Its lock is in the queue's folder, which is all that `queue add` may write to.
func (s *Store) unfinishedLock() string { return s.unfinishedFile() + ".lock" }

func (s *Store) unfinished() (map[queue.ID]bool, error) {
	written, err := os.ReadFile(s.unfinishedFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	ids := map[queue.ID]bool{}
	for id := range strings.FieldsSeq(string(written)) {
		if queue.ID(id).Valid() {
			ids[queue.ID(id)] = true
		}
	}
	return ids, err
}

// withoutUnfinished takes ids that were listed before the call. Each that is left is then whole, or gone.
func (s *Store) withoutUnfinished(ids []queue.ID) ([]queue.ID, error) {
	hidden, err := s.unfinished()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(ids, func(id queue.ID) bool { return hidden[id] }), nil
}

// NewTask is a task to be queued, with the files of its folder by their paths.
type NewTask struct {
	Task        *queue.Task
	Attachments map[string]*Attachment
	Delegated   bool
}

// Attachment is a file that any number of new tasks may have. It takes up space once.
type Attachment struct {
	Content []byte

	writtenTo string
}

// Together is the right to queue several tasks in one step, which one process has at a time.
type Together struct {
	store *Store
	lock  *lock.Lock
}

// Together waits for that right, and clears away what an earlier holder left unfinished.
func (s *Store) Together(ctx context.Context) (*Together, error) {
	if err := s.Init(); err != nil {
		return nil, err
	}
	held, err := lock.WaitContext(ctx, s.unfinishedLock())
	if err != nil {
		return nil, err
	}
	if err := s.withdraw(); err != nil {
		held.Discard()
		return nil, err
	}
	return &Together{store: s, lock: held}, nil
}

// Release gives the right up.
func (t *Together) Release() { t.lock.Discard() }

// Create queues all of the tasks, or after an error none.
func (t *Together) Create(all []NewTask) error {
	s := t.store
	var ids []byte
	for _, one := range all {
		ids = fmt.Appendln(ids, one.Task.ID)
	}
	err := durable.Write(s.unfinishedFile(), ids)
	if err == nil {
		err = s.writeAll(all)
	}
	if err == nil {
		err = s.spareAll(all)
	}
	if err != nil {
		_ = s.withdraw() // what is left stays hidden
		return err
	}
	queued := make([]events.Event, len(all))
	for i, one := range all {
		queued[i] = events.Of(one.Task, "")
	}
	s.announce(queued...)
	// Once the file is gone a worker may have started, so there is no way back.
	if err := durable.Remove(s.unfinishedFile()); err != nil && durable.Exists(s.unfinishedFile()) {
		_ = s.withdraw()
		return err
	}
	s.signalChange()
	return nil
}

func (s *Store) writeAll(all []NewTask) error {
	bulk := durable.NewBulk(s.Dir)
	for _, one := range all {
		if err := s.writeNew(bulk, one); err != nil {
			return err
		}
	}
	return bulk.Sync()
}

// spareAll hides the spares as the tasks are hidden, until all of them are there.
func (s *Store) spareAll(all []NewTask) error {
	files := []string{s.unfinishedFile()}
	for _, one := range all {
		files = slices.AppendSeq(files, maps.Keys(one.Attachments))
		if one.Delegated {
			files = append(files, s.delegatedFile(one.Task.ID))
		}
		files = append(files, s.File(one.Task.ID))
	}
	s.spare(files...)
	return s.dropSpares(s.unfinishedFile())
}

func (s *Store) writeNew(bulk *durable.Bulk, one NewTask) error {
	content, err := queue.Encode(one.Task)
	if err != nil {
		return err
	}
	for path, attachment := range one.Attachments {
		// Not every file system has links.
		if attachment.writtenTo != "" && bulk.Link(attachment.writtenTo, path) == nil {
			continue
		}
		if err := bulk.Write(path, attachment.Content); err != nil {
			return err
		}
		attachment.writtenTo = path
	}
	if one.Delegated {
		if err := bulk.Write(s.delegatedFile(one.Task.ID), nil); err != nil {
			return err
		}
	}
	if err := bulk.Write(s.marker(Active, one.Task.ID), nil); err != nil {
		return err
	}
	return bulk.Write(s.File(one.Task.ID), content)
}

// withdraw removes the unfinished tasks, and only then the file that hides them.
func (s *Store) withdraw() error {
	ids, err := s.unfinished()
	if err != nil || ids == nil {
		return err
	}
	// A crash between two of the tasks must not leave the spares of the others in sight.
	s.spare(s.unfinishedFile())
	for id := range ids {
		err = errors.Join(err, s.dropSpares(s.File(id), s.Folder(id)))
		err = errors.Join(err, os.RemoveAll(s.File(id)), os.RemoveAll(s.marker(Active, id)), os.RemoveAll(s.Folder(id)))
	}
	if folder := filepath.Join(s.Dir, "tasks"); err == nil && durable.Exists(folder) {
		err = durable.Sync(folder)
	}
	if err != nil {
		return err
	}
	if err := s.dropSpares(s.unfinishedFile()); err != nil {
		return err
	}
	return durable.Remove(s.unfinishedFile())
}

// ClearUnfinished removes the tasks of a batch whose writer has died.
func (s *Store) ClearUnfinished() error {
	if !durable.Exists(s.unfinishedFile()) {
		return nil
	}
	held, err := lock.Try(s.unfinishedLock())
	if held == nil {
		return err
	}
	defer held.Discard()
	return s.withdraw()
}
