package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/proc/git"
	"glider/queue"
)

// restorer brings back what a deleted queue, or an old copy of it, lacks, from its records and its spares.
type restorer struct {
	store   *Store
	linker  durable.Linker
	bulk    *durable.Bulk
	records map[git.Ref]git.Hash
	// spared has the spare of each task's file.
	spared map[queue.ID]string
}

// restore brings back a queue that has been deleted.
// The format file comes last, so a restore that is cut short runs again.
func (s *Store) restore() error {
	hadFiles, err := s.bringBack()
	if err != nil || !hadFiles {
		return err
	}
	return s.layOut()
}

// bringBack puts back the files that the queue lacks, or has in an older form. It reports whether any are kept at all.
func (s *Store) bringBack() (hadFiles bool, err error) {
	records, err := s.repo.Refs(context.Background(), recordPrefix)
	if err != nil {
		return false, err
	}
	spared, err := s.sparedTasks()
	if err != nil {
		return false, err
	}
	drops, err := s.sparedDrops()
	if err != nil {
		return false, err
	}
	if len(records) == 0 && len(spared) == 0 && len(drops) == 0 {
		return false, nil
	}
	r := &restorer{store: s, bulk: durable.NewBulk(s.Dir), records: records, spared: spared}
	if err := r.all(drops); err != nil {
		return false, err
	}
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return false, err
	}
	return true, r.bulk.Sync()
}

func (r *restorer) all(drops []string) error {
	s := r.store
	for _, folder := range s.spareFolders() {
		if err := r.inputs(folder); err != nil {
			return fmt.Errorf("restore the queue from %s: %w", folder, err)
		}
	}
	for ref, blob := range r.records {
		id := queue.ID(path.Base(string(ref)))
		if err := r.recorded(id, blob); err != nil {
			return fmt.Errorf("restore task %s from %s: %w", id, ref, err)
		}
	}
	for id, spare := range r.spared {
		if err := r.active(id, spare); err != nil {
			return fmt.Errorf("restore task %s from %s: %w", id, spare, err)
		}
	}
	for _, drop := range drops {
		if err := r.putBack(s.spareOf(s.SpareFolder(), drop), drop); err != nil {
			return fmt.Errorf("restore %s: %w", drop, err)
		}
	}
	return nil
}

// sparedTasks returns the spare of each task's file that has one.
func (s *Store) sparedTasks() (map[queue.ID]string, error) {
	spared := map[queue.ID]string{}
	// The one in the git dir is the later.
	for _, folder := range slices.Backward(s.spareFolders()) {
		files, err := names(s.spareOf(folder, s.Folder("")))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			name, isTask := strings.CutSuffix(file, ".md")
			if id := queue.ID(name); isTask && id.Valid() {
				spared[id] = s.spareOf(folder, s.File(id))
			}
		}
	}
	return spared, nil
}

// inputs brings back, ahead of the tasks, their inputs, their logs and the list of an unfinished batch.
func (r *restorer) inputs(folder string) error {
	s := r.store
	entries, err := names(s.spareOf(folder, s.Folder("")))
	if err != nil {
		return err
	}
	spares := []string{s.spareOf(folder, s.unfinishedFile())}
	for _, name := range entries {
		if id := queue.ID(name); r.spared[id] != "" || r.records[RecordRef(id)] != "" {
			spares = append(spares, sparedIn(s.spareOf(folder, s.Folder(id)))...)
		}
	}
	for _, spare := range spares {
		file := s.Dir + strings.TrimPrefix(spare, folder)
		if isLog(file) {
			file = placeForLog(spare, file)
		}
		if err := r.putBack(spare, file); err != nil {
			return err
		}
	}
	return nil
}

// putBack passes over a spare that is gone, as when its task has just ended.
func (r *restorer) putBack(spare, file string) error {
	if !durable.Exists(spare) {
		return nil
	}
	err := r.linker.Add(spare, file)
	if errors.Is(err, fs.ErrNotExist) && !durable.Exists(spare) {
		return nil
	}
	if err != nil {
		return err
	}
	return r.bulk.Include(file)
}

// recorded brings a task back from its record, unless it has been queued again since.
func (r *restorer) recorded(id queue.ID, blob git.Hash) error {
	const largestRecord = 1 << 28
	s := r.store
	if !id.Valid() {
		return nil
	}
	content, err := s.repo.ReadBlob(context.Background(), blob, largestRecord)
	// The doctor reports a record that git has lost, which is no reason to stop every command.
	if _, ran := errors.AsType[*git.Error](err); ran {
		return nil
	}
	if err != nil {
		return err
	}
	task, err := queue.Decode([]byte(content))
	if err != nil {
		// It is restored all the same, and reported like any damaged file.
		return durable.Create(s.File(id), []byte(content))
	}
	_ = s.indexStrays(task) // a task whose snapshot is gone is still restored
	if spared := taskIn(r.spared[id]); spared != nil && compareAge(spared, task) > 0 {
		return nil
	}
	if durable.Exists(s.File(id)) {
		return s.replaceOlder(task)
	}
	if err := s.addToIndex(task); err != nil {
		return err
	}
	return durable.Create(s.File(id), []byte(content))
}

// active brings back a task that is queued or under way.
func (r *restorer) active(id queue.ID, spare string) error {
	s := r.store
	if durable.Exists(s.File(id)) {
		return s.replaceOlder(taskIn(spare))
	}
	if err := r.bulk.Write(s.marker(Active, id), nil); err != nil {
		return err
	}
	return r.putBack(spare, s.File(id))
}
