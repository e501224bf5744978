package attempt_test

import (
	"syscall"
	"testing"

	"glider/internal/engine/worker"
	"glider/internal/lib/fault"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

func TestCancelStopsTheDelegateAndKeepsItsWork(t *testing.T) {
	r := newRig(t, "", "")
	running := r.shell("echo partial > a; "+testproject.Pause("delegate"), "a")
	waiting := r.shell("echo > a", "a")
	wait, _ := r.Work(worker.Options{Drain: true})
	r.AwaitPause("delegate")

	t.Setenv("GLIDER_TASK", string(waiting))
	r.wantError(r.cancel(running), fault.Usage, "is the delegate")
	t.Setenv("GLIDER_TASK", "")
	r.Want(running, queue.Running, "")

	testrepo.Check(t, r.cancel(waiting))
	testrepo.Check(t, r.cancel(running))
	r.Want(running, queue.Cancelled, "")
	r.Want(waiting, queue.Cancelled, "")
	if r.isRunning("delegate") {
		t.Error("the delegate outlived the cancel")
	}
	wait()
	r.wantSaved(running, "a", "partial")
	r.wantError(r.retry(running), fault.Usage, "queue restore")
}

func TestCancelLeavesATaskThatHasEnded(t *testing.T) {
	r := newRig(t, "", "")
	id := r.Run("touch a", "a")
	r.wantError(r.cancel(id), fault.Usage, "has already ended")
	r.Want(id, queue.Ready, "")
}

func TestCancelStopsAnOrphanAlsoWithoutItsSupervisor(t *testing.T) {
	r := newRig(t, "", "")
	watched := r.shell("echo one > one; "+testproject.Pause("one"), "one")
	const stubborn = `echo two > two; echo $PPID > ~/open/supervisor.pid; trap "" TERM; `
	alone := r.shell(stubborn+testproject.Pause("two"), "two")
	waiting := r.shell("echo later > two", "two")
	r.killWorker("one", "two")
	testrepo.Check(t, syscall.Kill(r.pid("supervisor"), syscall.SIGKILL))
	r.Await("the supervisor ended", func() bool { return !r.isRunning("supervisor") })
	r.wantError(r.reap(alone), fault.NoResult, "still running")
	r.Drain()
	r.Want(waiting, queue.Queued, "")

	for name, id := range map[string]queue.ID{"one": watched, "two": alone} {
		testrepo.Check(t, r.cancel(id))
		if r.isRunning(name) {
			t.Errorf("the delegate %s outlived the cancel", name)
		}
		r.Want(id, queue.Cancelled, "")
		r.wantSaved(id, name, name)
	}
	r.Drain()
	r.Want(waiting, queue.Ready, "")
	r.wantSound()
}

func TestReapJudgesAnOrphanAndNeverRunsItAgain(t *testing.T) {
	r := newRig(t, "checks: ['! test -e a']\nadapters: {slow: {command: [sh, slow.sh]}, spare: {command: [touch, a]}}",
		write("slow.sh", testproject.Pause("slow")+"; echo late > a"))
	id := r.Add(queue.Request{
		Adapter: "slow", Prompt: "Write it", AllowedPaths: paths("a"), Repair: 1, Fallback: []string{"spare"},
	})
	r.killWorker("slow")
	r.Want(id, queue.Orphaned, "")

	r.Resume("slow")
	r.Await("it was reaped", func() bool { return r.reap(id) == nil })
	r.Drain()
	r.Want(id, queue.Failed, queue.ReasonChecksFailed)
	r.wantAttempt(id, 1)
	r.wantSaved(id, "a", "late")
	r.wantError(r.reap(id), fault.Usage, "not orphaned")
}
