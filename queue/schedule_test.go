package queue_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"glider/internal/testkit/seeded"
	"glider/queue"
	"glider/verify"
)

func anyTask(*queue.Task) bool { return true }

func scheduleOf(tasks ...*queue.Task) queue.Schedule {
	schedule := queue.Schedule{Tasks: map[queue.ID]*queue.Task{}}
	for i, task := range tasks {
		task.QueuedAt = time.Unix(int64(i), 0)
		schedule.Tasks[task.ID] = task
	}
	return schedule
}

func task(id queue.ID, state queue.State, path verify.Pattern, after ...queue.ID) *queue.Task {
	return &queue.Task{ID: id, State: state, Request: queue.Request{AllowedPaths: []verify.Pattern{path}, After: after}}
}

func drawTasks(t *rapid.T) []*queue.Task {
	var tasks []*queue.Task
	for i := range rapid.IntRange(1, 12).Draw(t, "count") {
		path := rapid.SampledFrom([]verify.Pattern{".", "a", "a/b", "ab", "c"}).Draw(t, "path")
		drawn := task(queue.ID(fmt.Sprint("t", i)), queue.Queued, path)
		drawn.Priority = rapid.SampledFrom([]queue.Priority{queue.Critical, queue.High, queue.Normal, queue.Low}).Draw(t, "priority")
		drawn.Exclusive = rapid.IntRange(0, 5).Draw(t, "exclusive") == 3
		drawn.ReadOnly = rapid.IntRange(0, 5).Draw(t, "readonly") == 3
		if i > 0 && rapid.Bool().Draw(t, "dependent") {
			drawn.After = []queue.ID{rapid.SampledFrom(tasks).Draw(t, "after").ID}
		}
		tasks = append(tasks, drawn)
	}
	return tasks
}

func TestEveryBatchFinishesWithoutAClash(t *testing.T) {
	clashes := map[verify.Pattern][]verify.Pattern{
		".": {".", "a", "a/b", "ab", "c"}, "a": {".", "a", "a/b"}, "a/b": {".", "a", "a/b"}, "ab": {".", "ab"}, "c": {".", "c"},
	}
	seeded.Check(t, 500, func(t *rapid.T) {
		tasks := drawTasks(t)
		schedule := scheduleOf(tasks...)
		var running []*queue.Task
		for finished := 0; finished < len(tasks); {
			next := schedule.Next(anyTask)
			if next == nil && len(running) == 0 {
				t.Fatal("the queue stalled")
			}
			if next == nil || len(running) > 0 && rapid.Bool().Draw(t, "finish") {
				i := rapid.IntRange(0, len(running)-1).Draw(t, "which")
				running[i].State = queue.Ready
				running = slices.Delete(running, i, i+1)
				finished++
				continue
			}
			if len(next.After) > 0 && schedule.Tasks[next.After[0]].State != queue.Ready {
				t.Fatalf("%s started before its dependency", next.ID)
			}
			for _, other := range running {
				bothWrite := !next.ReadOnly && !other.ReadOnly
				if next.Exclusive || other.Exclusive || bothWrite && slices.Contains(clashes[next.AllowedPaths[0]], other.AllowedPaths[0]) {
					t.Fatalf("%s started beside %s", next.ID, other.ID)
				}
			}
			next.State = queue.Running
			running = append(running, next)
		}
	})
}

func TestOneJobRunsByPriorityThenAge(t *testing.T) {
	seeded.Check(t, 200, func(t *rapid.T) {
		tasks := drawTasks(t)
		schedule := scheduleOf(tasks...)
		for _, task := range tasks {
			task.After = nil
		}
		for _, priority := range []queue.Priority{queue.Critical, queue.High, queue.Normal, queue.Low} {
			for _, want := range tasks {
				if want.Priority != priority {
					continue
				}
				if got := schedule.Next(anyTask); got != want {
					t.Fatalf("started %v, want %s", got, want.ID)
				}
				want.State = queue.Ready
			}
		}
	})
}

func TestExclusiveTaskHoldsTheLineOnlyForRunningTasks(t *testing.T) {
	first, exclusive, later := task("first", queue.Running, "a"), task("alone", queue.Queued, "b"), task("later", queue.Queued, "c")
	exclusive.Exclusive = true
	schedule := scheduleOf(first, exclusive, later)
	if next := schedule.Next(anyTask); next != nil {
		t.Errorf("%s overtook an exclusive task", next.ID)
	}
	first.State = queue.Orphaned
	if next := schedule.Next(anyTask); next != later {
		t.Errorf("an orphan stalled the whole queue: next is %v", next)
	}
}

func TestReviewLimits(t *testing.T) {
	overlapping, chained, fresh := task("c", queue.Queued, "a"), task("d", queue.Queued, "d", "b"), task("e", queue.Queued, "e")
	schedule := scheduleOf(task("a", queue.Ready, "a"), task("b", queue.Ready, "b", "a"), overlapping, chained, fresh)
	for _, test := range []struct {
		wait     bool
		maxReady int
		free     []*queue.Task
	}{
		{false, 0, []*queue.Task{overlapping, chained, fresh}},
		{true, 0, []*queue.Task{fresh}},
		{false, 1, []*queue.Task{chained}},
		{false, 2, []*queue.Task{overlapping, chained, fresh}},
	} {
		schedule.WaitForReview, schedule.MaxReady = test.wait, test.maxReady
		for _, queued := range []*queue.Task{overlapping, chained, fresh} {
			if free := len(schedule.Blockers(queued)) == 0; free != slices.Contains(test.free, queued) {
				t.Errorf("wait_for_review %v, max_ready %d: %s free = %v", test.wait, test.maxReady, queued.ID, free)
			}
		}
	}
}

func TestBrokenDependency(t *testing.T) {
	broken := []queue.State{queue.Violation, queue.Failed, queue.Undone, queue.Rejected, queue.Cancelled, queue.Abandoned}
	dependency, dependent := task("a", queue.Ready, "a"), task("b", queue.Queued, "b", "a")
	schedule := scheduleOf(dependency, dependent)
	for _, dependency.State = range queue.States() {
		if got := schedule.BrokenDependency(dependent) == "a"; got != slices.Contains(broken, dependency.State) {
			t.Errorf("a dependency that is %s: broken = %v", dependency.State, got)
		}
	}
	dependency.State, dependency.Result = queue.Ready, "new"
	dependent.BuiltOn = map[queue.ID]queue.Commit{"a": "old"}
	if schedule.BrokenDependency(dependent) != "a" {
		t.Error("a changed result went unnoticed")
	}
}

func TestATaskInAPullRequestIsHeldUpByLess(t *testing.T) {
	dependency, published := task("a", queue.Failed, "a"), task("b", queue.Queued, "b")
	published.PullRequest = &queue.PullRequest{State: queue.RequestOpen}
	schedule := scheduleOf(dependency, published, task("c", queue.Ready, "c"))
	schedule.MaxReady = 1
	if blockers := schedule.Blockers(published); len(blockers) > 0 {
		t.Errorf("its round waits for %v", blockers)
	}
	published.After = []queue.ID{"a"}
	for _, dependency.State = range queue.States() {
		isGone := dependency.State.Closed() && dependency.State != queue.Merged
		if got := schedule.BrokenDependency(published) == "a"; got != isGone {
			t.Errorf("a dependency that is %s: broken = %v", dependency.State, got)
		}
	}
}
