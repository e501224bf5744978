package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/durable"
	"glider/queue"
)

const logSuffix = ".log"

// Log is the log of one attempt.
func (s *Store) Log(id queue.ID, attempt int) string {
	return filepath.Join(s.Folder(id), fmt.Sprint(attempt, logSuffix))
}

// Logs returns all the logs that the task has.
func (s *Store) Logs(id queue.ID) []string {
	logs := slices.DeleteFunc(sparedIn(s.Folder(id)), func(file string) bool { return !isLog(file) })
	slices.Sort(logs)
	return logs
}

// isLog tells a log from a context file that is named like one.
func isLog(file string) bool {
	return filepath.Ext(file) == logSuffix && filepath.Base(filepath.Dir(file)) != contextFolder
}

// RemoveLog removes one of those, with its spare.
func (s *Store) RemoveLog(log string) error {
	if err := s.dropSpares(log); err != nil {
		return err
	}
	return durable.Remove(log)
}

// beginLog makes the log of an attempt that starts, so that it has its spare before anything is written.
func (s *Store) beginLog(task *queue.Task) error {
	if err := os.MkdirAll(s.Folder(task.ID), 0o777); err != nil {
		return err
	}
	log, err := os.OpenFile(s.Log(task.ID, task.Number), os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return log.Close()
}

// placeForLog returns the name under which a log's spare comes back.
// That is its own, unless another log has that name, as when the attempt has written on since the queue was deleted.
func placeForLog(spare, log string) string {
	kept, keptErr := os.Lstat(spare)
	present, presentErr := os.Lstat(log)
	if keptErr != nil || presentErr != nil || os.SameFile(kept, present) {
		return log
	}
	if kept.Size() == 0 || kept.Size() == present.Size() {
		return log
	}
	until := kept.ModTime().UTC().Format("20060102-150405")
	return strings.TrimSuffix(log, logSuffix) + ".until-" + until + logSuffix
}
