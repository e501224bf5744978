package store

import (
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"
)

// Every write of a task rings this file. Watching the tasks themselves would cost macOS a descriptor for each.
func (s *Store) bellFile() string { return filepath.Join(s.Dir, "index", "bell") }

// ring fails nothing: the task is saved, and a worker that misses it finds it with the next.
func (s *Store) ring() { _ = os.WriteFile(s.bellFile(), []byte{'\n'}, 0o666) }

// Watcher tells a waiting worker that the queue may have changed.
type Watcher struct {
	// Changed holds one signal for any number of changes.
	Changed <-chan struct{}

	store   *Store
	watcher *fsnotify.Watcher
}

// Watch starts a watcher, which sees nothing until it is armed.
func (s *Store) Watch() (*Watcher, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	changed := make(chan struct{}, 1)
	go func() {
		for open := true; open; {
			// An error is an overflow, which also means that something changed.
			select {
			case _, open = <-watcher.Events:
			case _, open = <-watcher.Errors:
			}
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	}()
	return &Watcher{Changed: changed, store: s, watcher: watcher}, nil
}

// Arm is called before each look at the queue, whose folders may have been deleted since the last.
func (w *Watcher) Arm() error {
	if err := w.store.Init(); err != nil {
		return err
	}
	for _, folder := range []string{filepath.Dir(w.store.bellFile()), w.store.DropFolder()} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		} else if err := w.watcher.Add(folder); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the watch.
func (w *Watcher) Close() { _ = w.watcher.Close() }
