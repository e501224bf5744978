package tasks_test

import (
	"fmt"
	"strings"
	"testing"

	"glider/internal/data/store"
	"glider/internal/engine/attempt"
	"glider/internal/engine/project"
	"glider/internal/engine/tasks"
	"glider/internal/engine/worker"
	"glider/internal/lib/fault"
	"glider/internal/rules/lifecycle"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

func TestMain(m *testing.M) { testproject.Main(m) }

// story acts on a project as its user's commands do.
type story struct {
	*testproject.Project

	t *testing.T
}

func newStory(t *testing.T) story {
	t.Helper()
	return story{testproject.New(t, ""), t}
}

// writes queues a task that writes its file.
func (s story) writes(file verify.Pattern, after ...queue.ID) queue.ID {
	return s.Add(queue.Request{Prompt: "echo good > " + string(file), AllowedPaths: []verify.Pattern{file}, After: after})
}

func (s story) did(_ tasks.Changed, err error) {
	s.t.Helper()
	testrepo.Check(s.t, err)
}

func (s story) reject(id queue.ID) { s.did(tasks.Reject(s.Open(), id, "")) }

func (s story) restore(id queue.ID, number int) {
	s.t.Helper()
	s.did(tasks.Restore(s.t.Context(), s.Open(), id, number))
}

func (s story) refusesRestore(id queue.ID, next string) {
	s.t.Helper()
	before := s.Task(id)
	_, err := tasks.Restore(s.t.Context(), s.Open(), id, 0)
	if !strings.Contains(fault.NextStep(err), next) {
		s.t.Errorf("got %v, and next %q; want %q", err, fault.NextStep(err), next)
	}
	s.Want(id, before.State, before.Reason)
}

// edit stores what only a plan, a best-of run or a merge would.
func (s story) edit(id queue.ID, change func(*store.Owned) error) {
	s.did(tasks.Change(s.Open(), id, change))
}

func TestRestoreBringsBackAChainAfterACancelledReply(t *testing.T) {
	s := newStory(t)
	first := s.writes("a")
	second := s.writes("b", first)
	third := s.writes("c", second)
	s.Drain()
	unrun := s.writes("d", third)
	s.did(tasks.Reply(s.Open(), first, "echo oops > a"))
	s.did(attempt.Cancel(t.Context(), s.Open(), first))
	s.Want(third, queue.NeedsAttention, queue.ReasonDependency)
	s.Sh("git clean -qxdf; git gc -q --prune=now")

	s.restore(first, 0)
	for _, id := range []queue.ID{first, second, third} {
		s.Want(id, queue.Ready, "")
	}
	s.Want(unrun, queue.Queued, "")
	ready, err := s.Open().Store.List(store.Ready)
	if err != nil || len(ready.Tasks) != 3 {
		t.Errorf("the index has %d ready tasks, %v", len(ready.Tasks), err)
	}
	if tasks.HasUnreadReplies(s.Open(), s.Task(first)) {
		t.Error("the cancelled reply still waits")
	}
	s.did(tasks.Reply(s.Open(), first, "echo more >> a"))
	s.Drain()
	if got := s.Sh("git show $1:a $1:b $1:c $1:d", string(s.Task(unrun).Result)); got != "good\nmore\ngood\ngood\ngood" {
		t.Errorf("the chain ends in %q", got)
	}
}

func TestRestoreTakesAResultThatPassedOverWorkThatWasCancelledHalfway(t *testing.T) {
	s := newStory(t)
	id := s.writes("a")
	s.Drain()
	s.did(tasks.Reply(s.Open(), id, "echo half > a; "+testproject.Pause("reply")))
	_, interrupt := s.Work(worker.Options{})
	s.AwaitPause("reply")
	s.did(attempt.Cancel(t.Context(), s.Open(), id))
	interrupt()

	s.restore(id, 0)
	s.Want(id, queue.Ready, "")
	s.WantOutput("git show "+string(s.Task(id).Result)+":a", "good")
	s.restore(id, 2)
	s.WantOutput("git show "+string(s.Task(id).Result)+":a", "half")
}

func TestRestoreRestacksWhatWasBuiltOnAnotherResult(t *testing.T) {
	s := newStory(t)
	first := s.writes("a")
	s.Drain()
	s.did(tasks.Reply(s.Open(), first, "echo worse > a"))
	second := s.writes("b", first)
	s.Drain()

	s.reject(first)
	s.restore(first, 2)
	s.Want(second, queue.Ready, "")
	s.reject(first)
	s.restore(first, 1)
	s.Want(second, queue.Queued, "")
	s.Drain()
	s.Want(second, queue.Ready, "")
	if got := s.Sh("git show $1:a", string(s.Task(second).Result)); got != "good" {
		t.Errorf("the second task is built on %q", got)
	}
}

func TestRestoreJudgesAClosedTaskAgain(t *testing.T) {
	s := newStory(t)
	stray := s.Run("echo > a; echo > b", "a")
	failing := s.Add(queue.Request{Prompt: "echo > a", AllowedPaths: []verify.Pattern{"a"}, Checks: []string{"false"}})
	behind := s.writes("c", failing)
	s.Drain()
	for _, id := range []queue.ID{stray, failing} {
		before := s.Task(id)
		s.reject(id)
		s.restore(id, 0)
		s.Want(id, before.State, before.Reason)
	}
	s.Want(behind, queue.NeedsAttention, queue.ReasonDependency)
}

func TestARestoredTaskWaitsForItsOwnDependency(t *testing.T) {
	s := newStory(t)
	first := s.writes("a")
	second := s.writes("b", first)
	s.Drain()
	s.reject(second)
	s.reject(first)
	s.restore(second, 0)
	s.Want(second, queue.NeedsAttention, queue.ReasonDependency)
	s.restore(first, 0)
	s.Drain()
	s.Want(second, queue.Ready, "")
}

func TestRestoreRefusesWhileAnotherTaskDoesTheWork(t *testing.T) {
	for kind, relate := range map[string]func(task *queue.Task, both []queue.ID){
		"best-of": func(task *queue.Task, both []queue.ID) { task.Group = both },
		"plan":    func(task *queue.Task, _ []queue.ID) { task.Batch, task.Name = "plan", "step" },
	} {
		t.Run(kind, func(t *testing.T) {
			s := newStory(t)
			old, other := s.writes("a"), s.writes("a")
			s.Drain()
			for _, id := range []queue.ID{old, other} {
				s.edit(id, func(task *store.Owned) error {
					relate(task.Task, []queue.ID{old, other})
					return task.Save()
				})
			}
			s.reject(old)
			if kind == "plan" {
				s.refusesRestore(old, "glider reject "+string(other))
			}
			s.edit(other, func(task *store.Owned) error {
				return task.Apply(lifecycle.Event{Kind: lifecycle.Land, Landing: &queue.Landing{Branch: "main"}})
			})
			s.refusesRestore(old, "glider undo "+string(other))
			s.edit(other, func(task *store.Owned) error { return task.Apply(lifecycle.Event{Kind: lifecycle.Undo}) })
			s.refusesRestore(other, "queue a new task")
			s.restore(old, 0)
			s.Want(old, queue.Ready, "")
			if kind == "plan" {
				view, err := tasks.QueuedPlan(s.Open(), "plan")
				if err != nil || view.Tasks[0].ID != old {
					t.Errorf("the plan stands as %+v, %v", view.Tasks, err)
				}
			}
		})
	}
}

func TestOnlyAClosedTaskThatRanIsOfferedRestore(t *testing.T) {
	s := newStory(t)
	ran := s.Run("echo > a", "a")
	unrun := s.writes("b")
	s.refusesRestore(ran, "--attempt N")
	for id, isOffered := range map[queue.ID]bool{ran: true, unrun: false} {
		s.reject(id)
		_, err := tasks.Retry(t.Context(), s.Open(), id, "")
		if strings.Contains(fault.NextStep(err), "queue restore") != isOffered {
			t.Errorf("a retry gives %v, and next %q", err, fault.NextStep(err))
		}
		if steps := fmt.Sprint(tasks.NextSteps(s.Task(id))); strings.Contains(steps, "restore") != isOffered {
			t.Errorf("its next steps are %s", steps)
		}
	}
	s.refusesRestore(unrun, "queue a new task")
}

func TestRetryKnowsAResumedTaskWhateverItsNotesSay(t *testing.T) {
	s := newStory(t)
	first := s.writes("a")
	built := s.writes("b", first)
	s.Drain()
	unrun := s.writes("c", first)
	s.reject(first)
	s.restore(first, 0)
	s.did(tasks.Retry(t.Context(), s.Open(), first, ""))
	for _, id := range []queue.ID{built, unrun} {
		s.edit(id, func(task *store.Owned) error {
			task.Events = nil
			// Format 2 stores no more than the restack.
			task.Resumed = task.Resumed && id == unrun
			return task.Save()
		})
		s.did(tasks.Retry(t.Context(), s.Open(), id, ""))
		if task := s.Task(id); project.WasResumed(task) || project.IsRestack(task) {
			t.Errorf("task %s is not to run afresh: %+v", id, task.Attempt)
		}
	}
}
