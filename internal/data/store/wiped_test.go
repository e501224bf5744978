package store

import (
	"fmt"
	"os"
	"testing"
	"time"

	"glider/internal/lib/durable"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

func reopen(t *testing.T, s *Store) *Store {
	t.Helper()
	opened, err := Open(s.repo.Fresh())
	check(t, err)
	return opened
}

func queued(id queue.ID) *queue.Task {
	return &queue.Task{ID: id, State: queue.Queued, QueuedAt: time.Now().UTC(), Attempt: queue.Attempt{Number: 1}}
}

func expectActive(t *testing.T, s *Store, want int) {
	t.Helper()
	if active, err := s.List(Active); err != nil || len(active.Tasks) != want {
		t.Fatalf("got %d active tasks, %v; want %d", len(active.Tasks), err, want)
	}
}

// queueWithInputs queues the task "one" by itself, and two that share a context file as a batch.
func queueWithInputs(t *testing.T, s *Store) {
	t.Helper()
	check(t, s.Init())
	check(t, durable.Write(s.BasePack("one"), []byte("pack ")))
	check(t, s.MarkDelegated("one"))
	check(t, s.Create(queued("one")))
	check(t, s.PostReply("one", "reply "))
	together, err := s.Together(t.Context())
	check(t, err)
	defer together.Release()
	notes := &Attachment{Content: []byte("notes ")}
	var all []NewTask
	for _, id := range []queue.ID{"two", "three"} {
		attachments := map[string]*Attachment{s.ContextFile(id, 0, ".notes"): notes}
		all = append(all, NewTask{Task: queued(id), Attachments: attachments})
	}
	check(t, together.Create(all))
}

const readInputs = "git status --porcelain; cd .glider/queue/tasks; cat one/delegated one/base.pack one/replies/* t*/context/*"

func TestQueuedTasksOutliveAWipe(t *testing.T) {
	for _, wipe := range []string{"git clean -qxdf", "git clean -qxdff", "git clean -qXdf", "git stash -q --all", "rm -r .glider"} {
		t.Run(wipe, func(t *testing.T) {
			s, r := newStore(t)
			queueWithInputs(t, s)
			for range 2 {
				r.Sh(wipe + "; test ! -e .glider/queue")
				expectActive(t, reopen(t, s), 3)
				if got := r.Sh(readInputs); got != "pack reply notes notes" {
					t.Errorf("got %q, want a clean status and the inputs", got)
				}
			}
		})
	}
}

func TestTasksQueuedWithoutTheGitDirOutliveGitClean(t *testing.T) {
	for _, config := range []string{":", "echo > .glider/config.yaml; git add .; git commit -qm Config"} {
		s, r := newStore(t)
		// Permissions would not stop root.
		r.Sh("mkdir .glider .git/glider; ln -s nowhere .git/glider/spare; " + config)
		queueWithInputs(t, s)
		for _, wipe := range []string{"git clean -qxdf", "git stash -q --all"} {
			if got := r.Sh(wipe + "; test ! -e .glider/queue/tasks; git add -A; git status --porcelain"); got != "" {
				t.Errorf("after %s, git sees %q", wipe, got)
			}
			expectActive(t, reopen(t, s), 3)
			if got := r.Sh(readInputs); got != "pack reply notes notes" {
				t.Errorf("got %q, want a clean status and the inputs", got)
			}
		}
	}
}

func TestAWipeBringsBackEachTaskAsItLastWas(t *testing.T) {
	s, r := newStore(t, "running", "ended", "again", "stale")
	claim(t, s, "running").Release()
	for _, id := range []queue.ID{"ended", "again", "stale"} {
		before, err := os.ReadFile(s.File(id))
		check(t, err)
		owned := claim(t, s, id)
		owned.StartedAt = time.Now()
		check(t, owned.Apply(lifecycle.Event{Kind: lifecycle.Finish, To: queue.Failed}))
		if id == "again" {
			check(t, owned.Requeue(nil))
		}
		// A power cut can bring back a spare that was removed.
		if id == "stale" {
			check(t, durable.Write(s.spareOf(s.SpareFolder(), s.File(id)), before))
		}
	}
	r.Sh("git clean -qxdf")
	s = reopen(t, s)
	for id, want := range map[queue.ID]queue.State{
		"running": queue.Orphaned, "ended": queue.Failed, "again": queue.Queued, "stale": queue.Failed,
	} {
		expectState(t, s, id, want)
	}
	again, err := s.Get("again")
	check(t, err)
	if earlier := s.Archived(again); len(earlier) != 1 || earlier[0].State != queue.Failed {
		t.Errorf("its earlier attempts are %+v", earlier)
	}
}

func TestAWipeDoesNotQueueAnUnfinishedBatch(t *testing.T) {
	s, r := newStore(t, "whole", "half")
	check(t, durable.Write(s.unfinishedFile(), []byte("half\nunwritten\n")))
	s.spare(s.unfinishedFile())
	for range 2 {
		r.Sh("git clean -qxdf")
		s = reopen(t, s)
		expectActive(t, s, 1)
		check(t, s.ClearUnfinished())
	}
	if durable.Exists(s.File("half")) || durable.Exists(s.unfinishedFile()) {
		t.Error("the withdrawn batch came back")
	}
}

func TestAnUpgradeSparesTheTasksThatGitDoesNotTrack(t *testing.T) {
	s, r := newStore(t, "own", "cloned")
	check(t, os.RemoveAll(s.SpareFolder()))
	check(t, os.WriteFile(s.formatFile(), fmt.Append(nil, queue.FormatVersion-1), 0o666))
	r.Sh("git add -f .glider/queue/tasks/cloned.md")
	check(t, s.Init())
	r.Sh("git rm -qf .glider/queue/tasks/cloned.md; git clean -qxdf")
	s = reopen(t, s)
	expectActive(t, s, 1)
	expectState(t, s, "own", queue.Queued)
}

func TestAKeptCommitIsPackedOnlyWhileAGCRuns(t *testing.T) {
	s, r := newStore(t, "a")
	check(t, s.KeepCommit("a", r.Aside("echo calm > file", "Calm")))
	r.Sh(`test -z "$(ls .git/objects/pack)"; : > .git/gc.pid`)
	check(t, s.KeepCommit("a", r.Aside("echo edit > file", "Edit")))
	check(t, s.KeepSnapshot("a", 1, r.Aside("echo work > file", "Work")))
	packed := r.Sh(`for index in .git/objects/pack/*.idx; do git show-index < $index; done | wc -l`)
	if packed != "6" {
		t.Errorf("%s objects are packed, want the commit, the tree and the file of both", packed)
	}
}
