package worker_test

import (
	"testing"

	"glider/internal/engine/worker"
	"glider/internal/testkit/testproject"
	"glider/queue"
)

func TestMain(m *testing.M) { testproject.Main(m) }

func TestADrainRunsAQueuedTaskToItsVerdict(t *testing.T) {
	p := testproject.New(t, "mkdir .glider; echo 'checks: [test -e a]' > .glider/config.yaml")
	p.Want(p.Run("touch a", "a"), queue.Ready, "")
	p.Want(p.Run("touch b", "b"), queue.Failed, queue.ReasonChecksFailed)
}

func TestAWorkerRunsAsManyTasksAtOnceAsTheConfigSays(t *testing.T) {
	p := testproject.New(t, "mkdir .glider; echo 'jobs: 2' > .glider/config.yaml")
	first := shell(p, testproject.Pause("first")+"; touch a", "a")
	second := shell(p, testproject.Pause("second")+"; touch b", "b")
	third := shell(p, testproject.Pause("third")+"; touch c", "c")
	wait, _ := p.Work(worker.Options{Drain: true})
	p.AwaitPause("first")
	p.AwaitPause("second")
	p.Want(third, queue.Queued, "")

	p.Resume("first")
	p.AwaitPause("third")
	p.Want(first, queue.Ready, "")
	p.Want(second, queue.Running, "")

	p.Resume("second")
	p.Resume("third")
	wait()
	p.Want(second, queue.Ready, "")
	p.Want(third, queue.Ready, "")
}

func TestAStoppedWorkerStartsNothingMore(t *testing.T) {
	p := testproject.New(t, "")
	running := shell(p, testproject.Pause("running"), "a")
	next := shell(p, "touch b", "b")
	_, interrupt := p.Work(worker.Options{Jobs: 1})
	p.AwaitPause("running")
	interrupt()
	p.Want(running, queue.NeedsAttention, queue.ReasonInterrupted)
	p.Want(next, queue.Queued, "")
}
