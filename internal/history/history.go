// Package history indexes finished tasks in bbolt. The task files are the truth: a missing or damaged index is built again from them.
package history

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"go.etcd.io/bbolt"

	"glider/internal/lock"
	"glider/internal/store"
	"glider/queue"
)

var passes = []byte("passes")

// File is the index of a queue.
func File(s *store.Store) string { return filepath.Join(s.Dir, "history.db") }

// Record indexes a finished task.
func Record(s *store.Store, task *queue.Task) error {
	if task.Passed == "" {
		return nil
	}
	return update(s, func(bucket *bbolt.Bucket) error { return put(bucket, task) })
}

// Passed returns a task whose checks passed with that key, or nil.
func Passed(s *store.Store, key string) (*queue.Task, error) {
	var id queue.ID
	err := update(s, func(bucket *bbolt.Bucket) error {
		id = queue.ID(bucket.Get([]byte(key)))
		return nil
	})
	if err != nil || id == "" {
		return nil, err
	}
	// The index only says where to look.
	if task, err := s.Get(id); err == nil && task.Passed == key {
		return task, nil
	}
	return nil, nil
}

func put(bucket *bbolt.Bucket, task *queue.Task) error {
	if task.Passed == "" {
		return nil
	}
	return bucket.Put([]byte(task.Passed), []byte(task.ID))
}

// update takes its own lock first, because bbolt polls for its lock in steps of 50 ms.
func update(s *store.Store, use func(*bbolt.Bucket) error) error {
	held, err := lock.Wait(s.LockFile(store.History))
	if err != nil {
		return err
	}
	defer held.Release()
	if tryUpdate(s, use) == nil {
		return nil
	}
	if err := os.RemoveAll(File(s)); err != nil {
		return err
	}
	return tryUpdate(s, use)
}

func tryUpdate(s *store.Store, use func(*bbolt.Bucket) error) (err error) {
	// bbolt meets a damaged page with a panic or a memory fault.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if damage := recover(); damage != nil {
			err = fmt.Errorf("%s is damaged: %v", File(s), damage)
		}
	}()
	db, err := bbolt.Open(File(s), 0o666, nil)
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		if tx.Bucket(passes) == nil {
			if err := rebuild(s, tx); err != nil {
				return err
			}
		}
		return use(tx.Bucket(passes))
	})
	return errors.Join(err, db.Close())
}

func rebuild(s *store.Store, tx *bbolt.Tx) error {
	bucket, err := tx.CreateBucket(passes)
	if err != nil {
		return err
	}
	listing, err := s.All()
	for _, task := range listing.Tasks {
		err = errors.Join(err, put(bucket, task))
	}
	return err
}
