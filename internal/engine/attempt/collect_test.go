package attempt_test

import (
	"testing"
	"time"

	"glider/internal/engine/worker"
	"glider/internal/testkit/testproject"
	"glider/queue"
)

// Each run has the fault of its row, and those of the rows below it too.
func TestTheFirstEndingThatAppliesDecides(t *testing.T) {
	const (
		change   = "echo work > a; "
		question = change + "echo 'QUESTION: Which?'; "
		stray    = question + "echo stray > stray; "
	)
	r := newRig(t, "checks: ['! test -e a']", "")
	for _, ending := range []struct {
		script string
		state  queue.State
		reason queue.Reason
	}{
		{stray + "exit 1", queue.Failed, queue.ReasonAgentError},
		{stray, queue.Violation, ""},
		{question, queue.NeedsAttention, queue.ReasonQuestion},
		{change, queue.Failed, queue.ReasonChecksFailed},
	} {
		id := r.Run(ending.script, "a")
		r.Want(id, ending.state, ending.reason)
		r.wantSaved(id, "a", "work")
		task := r.Task(id)
		if ran := len(task.CheckResults) > 0; ran != (ending.reason == queue.ReasonChecksFailed) {
			t.Errorf("%s: the checks ran: %t", ending.script, ran)
		}
	}
}

func TestATimeoutComesBeforeTheOtherEndings(t *testing.T) {
	r := newRig(t, "", "")
	id := r.Add(queue.Request{
		Prompt:       "echo stray > stray; echo 'QUESTION: Which?'; trap 'exit 1' TERM; " + testproject.Pause("slow"),
		AllowedPaths: paths("a"),
		Timeout:      queue.Duration(500 * time.Millisecond),
	})
	r.Drain()
	r.Want(id, queue.Failed, queue.ReasonTimedOut)
}

func TestAQuestionComesBeforeNoChange(t *testing.T) {
	r := newRig(t, "", "")
	r.Want(r.Run("echo 'QUESTION: Which?'", "a"), queue.NeedsAttention, queue.ReasonQuestion)
	r.Want(r.Run("echo Done", "a"), queue.Failed, queue.ReasonNoChange)
}

func TestAnInterruptedRunIsSavedAndNotRunAgain(t *testing.T) {
	r := newRig(t, "adapters: {slow: {command: [sh, slow.sh]}, spare: {command: [touch, a]}}",
		write("slow.sh", "echo half > a; echo stray > stray; "+testproject.Pause("slow")))
	id := r.Add(queue.Request{
		Adapter: "slow", Prompt: "Write it", AllowedPaths: paths("a"), Repair: 1, Fallback: []string{"spare"},
	})
	_, interrupt := r.Work(worker.Options{Drain: true})
	r.AwaitPause("slow")
	interrupt()
	r.Want(id, queue.NeedsAttention, queue.ReasonInterrupted)
	r.wantAttempt(id, 1)
	r.wantSaved(id, "a", "half")
}

func TestAResultIsWholeWhateverTheDelegateCommits(t *testing.T) {
	r := newRig(t, "", "mkdir a b c; for folder in a b c; do echo old > $folder/old; done")
	all := r.shell("echo new > a/old; echo new > a/added; git add -A; git commit -qm Mine; "+
		"git status --porcelain; echo clean", "a")
	none := r.shell("echo new > b/old; echo new > b/added", "b")
	some := r.shell("git switch -qc mine && echo 1 > c/old && git commit -qam Mine && "+
		"echo new > c/old && echo new > c/added && git stash -qu && git stash pop -q", "c")
	r.Drain()
	r.wantMatch(r.Task(all).Answer, "^clean$")
	r.wantChanged(all, "a/added a/old")
	r.wantChanged(none, "b/added b/old")
	r.wantChanged(some, "c/added c/old")

	r.land(all, none, some)
	r.WantOutput("cat a/old a/added b/old b/added c/old c/added | grep -cx new", "6")
	r.WantOutput("git log --all --format=%s | sed -n '/Mine$/p'", "")
	r.WantOutput("git branch --format='%(refname:short)'", "main")
}
