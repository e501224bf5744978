// Package store keeps the queue in files. docs/storage.md describes them.
// Nothing that writes takes a context, as saving is never interrupted.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"glider/internal/data/events"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/proc/git"
	"glider/queue"
)

// Store is the one queue that all worktrees of a repository share.
type Store struct {
	// Dir is the queue's folder.
	Dir string
	// Private is the folder for locks, spares and the landing journal, which `git clean` cannot reach.
	Private string
	// OnEvent, if set, is told of each event that this process causes.
	OnEvent func(events.Event)

	repo *git.Repo
	// mainRoot is the checkout that holds the queue, or "" in a bare repository.
	mainRoot string
	cache    taskCache
	tracked  atomic.Pointer[knownTracked]
}

// Open finds the repository's queue. It writes nothing, unless the queue has to be restored or mended.
func Open(repo *git.Repo) (*Store, error) {
	mainRoot, err := repo.MainRoot()
	if err != nil {
		return nil, err
	}
	s := &Store{Private: filepath.Join(repo.Common, "glider"), repo: repo, mainRoot: mainRoot}
	s.Dir = filepath.Join(s.Private, "queue")
	if mainRoot != "" {
		s.Dir = filepath.Join(mainRoot, ".glider", "queue")
	}
	written, err := os.ReadFile(s.formatFile())
	if errors.Is(err, fs.ErrNotExist) {
		return s, s.restore()
	}
	if err != nil {
		return nil, err
	}
	switch version, err := strconv.Atoi(strings.TrimSpace(string(written))); {
	case err != nil || version < 1:
		return nil, fault.New(fault.Other, "%s does not hold a format version", s.formatFile()).
			Next("delete that file; Glider writes it again")
	case version > queue.FormatVersion:
		return nil, fault.New(fault.Other, "the queue has format %d, and this Glider reads format %d",
			version, queue.FormatVersion).
			Next("upgrade Glider")
	}
	s.Mend()
	return s, nil
}

// MainRoot is the main worktree, or "" in a bare repository.
func (s *Store) MainRoot() string { return s.mainRoot }

func (s *Store) formatFile() string { return filepath.Join(s.Dir, "format") }

// Init makes the queue's folders, out of sight of `git status`.
func (s *Store) Init() error {
	// Formats differ only by added keys, an index and spares, so an upgrade changes no task.
	// The number keeps out a release that would drop those keys.
	if written, err := os.ReadFile(s.formatFile()); err == nil {
		if version, _ := strconv.Atoi(strings.TrimSpace(string(written))); version >= queue.FormatVersion {
			return nil
		}
		if err := s.upgrade(); err != nil {
			return err
		}
		return s.layOut()
	}
	if err := s.restore(); err != nil {
		return err
	}
	return s.layOut()
}

// upgrade makes what the tasks of an earlier format lack: the index of parked tasks, and spares.
func (s *Store) upgrade() error {
	listing, err := s.All()
	if err != nil {
		return err
	}
	tracked, trackedErr := s.Tracked(context.Background())
	for _, task := range listing.Tasks {
		if indexOf(task) == Parked {
			err = errors.Join(err, s.addToIndex(task))
		}
		// A file that git tracks is never run, and its spare would come back as one that git does not track.
		if trackedErr == nil && !tracked.Has(s.File(task.ID)) {
			s.updateSpares(task)
		}
		if task.Result != "" && task.Landing == nil {
			_ = s.KeepLargeOf(task.ID, task.Result) // git may have lost the result
		}
	}
	return err
}

func (s *Store) layOut() error {
	// The queue ignores itself too, in case the project has a .glider/.gitignore of its own.
	if err := durable.Write(filepath.Join(s.Dir, ".gitignore"), []byte("*\n")); err != nil {
		return err
	}
	if ignore := filepath.Join(s.Dir, "..", ".gitignore"); s.mainRoot != "" && !durable.Exists(ignore) {
		if err := durable.Write(ignore, []byte("# Glider's run-time state. Glider writes this file when it is missing.\n"+
			"/queue/\n/.gitignore*\n/..gitignore*\n")); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(s.DropFolder(), 0o777); err != nil {
		return err
	}
	if err := durable.Write(s.formatFile(), fmt.Appendf(nil, "%d\n", queue.FormatVersion)); err != nil {
		return err
	}
	if s.mainRoot != "" {
		_ = s.spareFormat() // the git dir may be read-only
	}
	return nil
}

// File is the task's markdown file.
func (s *Store) File(id queue.ID) string { return filepath.Join(s.Dir, "tasks", string(id)+".md") }

// Folder holds the task's logs, earlier attempts and attachments.
func (s *Store) Folder(id queue.ID) string { return filepath.Join(s.Dir, "tasks", string(id)) }

// The names in a task's folder.
const (
	contextFolder = "context"
	repliesFolder = "replies"
	basePack      = "base.pack"
	delegatedMark = "delegated"
)

// ContextFile is the copy of the task's nth context file.
func (s *Store) ContextFile(id queue.ID, n int, original string) string {
	return filepath.Join(s.Folder(id), contextFolder, fmt.Sprintf("%d-%s", n+1, filepath.Base(original)))
}

// BasePack holds the objects of uncommitted work that a task starts from.
func (s *Store) BasePack(id queue.ID) string { return filepath.Join(s.Folder(id), basePack) }

// LockFile is the lock of that name.
func (s *Store) LockFile(name LockName) string {
	return filepath.Join(s.Private, "locks", string(name))
}

// LockName says what a lock guards.
type LockName string

// The locks. Whoever needs several takes them in this order, with a task's own lock after Landing.
const (
	// Mending is held to bring a copy of the queue up to date.
	Mending LockName = "mending"
	// Publishing is held to push to a pull request, or to act on what happens there.
	Publishing LockName = "publishing"
	// Landing is held to move a branch or change a checkout.
	Landing LockName = "landing"
	// Scheduling is held to pick a task and mark it running, and to take in dropped files.
	Scheduling LockName = "scheduling"
	// Worktrees is held to add, list or remove git worktrees, which git does not guard itself.
	Worktrees LockName = "worktrees"
	// Pausing is held to pause an adapter.
	Pausing LockName = "pausing"
	// History is held while the history index is open.
	History LockName = "history"
	// StartingChecks is held to start a run of the checks, and Checking is shared by all that are running.
	StartingChecks LockName = "starting-checks"
	Checking       LockName = "checking"
	// Working is shared by all workers, and Serving by those that wait for more tasks.
	Working LockName = "working"
	Serving LockName = "serving"
	// Cluster is held by `cluster serve`.
	Cluster LockName = "cluster"
	// Background is held by the worker that `delegate` started, and Standby by the one next in line.
	Background LockName = "background"
	Standby    LockName = "standby"
)

// names lists a folder, which need not exist.
func names(folder string) ([]string, error) {
	opened, err := os.Open(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	listed, err := opened.Readdirnames(-1)
	// `git clean` may remove it while it is open.
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return listed, err
}
