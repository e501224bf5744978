package worker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/engine/worker"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

// shell queues a script that may change one path.
func shell(p *testproject.Project, script string, allowed verify.Pattern, after ...queue.ID) queue.ID {
	return p.Add(queue.Request{Prompt: script, AllowedPaths: []verify.Pattern{allowed}, After: after})
}

func drainWith(p *testproject.Project, jobs int) {
	wait, _ := p.Work(worker.Options{Drain: true, Jobs: jobs})
	wait()
}

func land(t *testing.T, p *testproject.Project, ids ...queue.ID) {
	t.Helper()
	for _, id := range ids {
		testrepo.Check(t, p.Merge(id, merge.Options{}))
	}
}

func TestTasksStartByPriorityAndThenInTurn(t *testing.T) {
	p := testproject.New(t, "")
	for _, task := range []struct {
		name     string
		priority queue.Priority
	}{
		{"low", queue.Low}, {"first", ""}, {"high", queue.High}, {"second", queue.Normal}, {"critical", queue.Critical},
	} {
		p.Add(queue.Request{Prompt: "echo " + task.name + " >> ~/open/order", ReadOnly: true, Priority: task.priority})
	}
	drainWith(p, 1)
	p.WantOutput("cat ~/open/order", "critical\nhigh\nfirst\nsecond\nlow")
}

func TestTasksOnOneFolderAllFinishUnattendedOneAtATime(t *testing.T) {
	p := testproject.New(t, "mkdir src; touch src/keep")
	var ids []queue.ID
	for i := range 15 {
		script := fmt.Sprintf("mkdir ~/open/turn && echo %d > src/%[1]d && rm -r ~/open/turn", i)
		ids = append(ids, shell(p, script, "src"))
	}
	drainWith(p, 4)
	for _, id := range ids {
		p.Want(id, queue.Ready, "")
	}
}

func TestMaxReadyHoldsNewWorkBackAndCountsAChainOnce(t *testing.T) {
	p := testproject.New(t, "mkdir .glider; echo 'max_ready: 1' > .glider/config.yaml")
	first := shell(p, "touch a", "a")
	chained := shell(p, "touch b", "b", first)
	held := shell(p, "touch c", "c")
	drainWith(p, 1)
	p.Want(chained, queue.Ready, "")
	p.Want(held, queue.Queued, "")
	why, err := tasks.Why(t.Context(), p.Open(), p.Task(held))
	testrepo.Check(t, err)
	if !slices.ContainsFunc(why.Holds, func(hold tasks.Hold) bool { return strings.Contains(hold.Text, "max_ready") }) {
		t.Errorf("it waits for %+v, want max_ready", why.Holds)
	}

	land(t, p, first, chained)
	p.Drain()
	p.Want(held, queue.Ready, "")
}

func TestWaitForReviewHoldsBackOnlyWhatOverlapsOrComesAfter(t *testing.T) {
	p := testproject.New(t, "mkdir .glider; echo 'wait_for_review: true' > .glider/config.yaml")
	first := p.Run("echo a > a", "a")
	overlaps := shell(p, "echo more >> a", "a")
	after := shell(p, "touch b", "b", first)
	free := shell(p, "touch c", "c")
	p.Drain()
	p.Want(overlaps, queue.Queued, "")
	p.Want(after, queue.Queued, "")
	p.Want(free, queue.Ready, "")

	land(t, p, first)
	p.Drain()
	land(t, p, overlaps, after, free)
	p.WantOutput("cat a", "a\nmore")
	p.Want(after, queue.Merged, "")
}

func TestAWorkerForOneTaskAlsoRunsWhatThatWaitsFor(t *testing.T) {
	p := testproject.New(t, "")
	other := shell(p, "touch other", "other")
	first := shell(p, "touch a", "a")
	second := shell(p, "cp a b", "b", first)
	wanted := shell(p, "cp b c", "c", second)
	wait, _ := p.Work(worker.Options{Only: []queue.ID{wanted}})
	wait()
	p.Want(wanted, queue.Ready, "")
	p.Want(other, queue.Queued, "")
}

func TestAWorkerLeavesALabelledTaskToACluster(t *testing.T) {
	p := testproject.New(t, "")
	labelled := p.Add(queue.Request{Prompt: "ls", ReadOnly: true, Labels: []queue.Label{"gpu"}})
	p.Want(p.Run("touch a", "a"), queue.Ready, "")
	p.Want(labelled, queue.Queued, "")
}
