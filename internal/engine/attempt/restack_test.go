package attempt_test

import (
	"fmt"
	"testing"

	"glider/internal/testkit/testrepo"
	"glider/queue"
)

// wantPatch checks the change that a review of the task shows.
func (r *rig) wantPatch(id queue.ID, pattern string) {
	r.t.Helper()
	task := r.Task(id)
	r.wantMatch(r.Sh(fmt.Sprintf("git diff %s %s", task.Start, task.Result)), pattern)
}

func TestAFixRestacksAChainAndRunsNoDelegateAgain(t *testing.T) {
	r := newRig(t, "", "")
	a := r.shell("echo a > a", "a")
	b := r.Add(queue.Request{
		Prompt: "echo b >> ~/open/runs; echo b > b", AllowedPaths: paths("b"), After: []queue.ID{a},
		Checks: []string{"grep -qv bad a"},
	})
	c := r.shell("echo c >> ~/open/runs; echo c > c", "c", b)
	r.Drain()

	r.reply(a, "echo better > a")
	r.Want(c, queue.Queued, "")
	r.Drain()
	r.Want(b, queue.Ready, "")
	r.Want(c, queue.Ready, "")
	r.wantSaved(c, "a", "better")
	r.wantChanged(c, "c")
	r.wantPatch(c, `^diff --git a/c b/c\n.*\+c$`)

	// A check that fails on the new start holds the rest, until the next fix.
	r.followUp(a, "echo bad > a")
	r.Want(b, queue.Failed, queue.ReasonChecksFailed)
	r.Want(c, queue.NeedsAttention, queue.ReasonDependency)
	r.followUp(a, "echo good > a")
	r.Want(b, queue.Ready, "")
	r.Want(c, queue.Ready, "")
	r.WantOutput("cat ~/open/runs", "b\nc")

	r.land(a, b, c)
	r.WantOutput("cat a c", "good\nc")
	r.wantSound()
}

func TestARestackThatConflictsKeepsItsResultForAReply(t *testing.T) {
	r := newRig(t, "", "")
	first := r.shell("echo one > a", "a")
	second := r.shell("echo two > a", "a", first)
	r.Drain()
	r.followUp(first, "echo three > a")
	r.Want(second, queue.NeedsAttention, queue.ReasonConflict)
	r.wantPatch(second, `\n\+two$`)

	r.followUp(second, `grep -q "<<<" a && echo four > a`)
	r.land(first, second)
	r.WantOutput("cat a", "four")
	r.wantSound()
}

func TestARetryFreesTasksThatNeverRanAndMayNameThem(t *testing.T) {
	r := newRig(t, "", "")
	a := r.shell("test -e ~/open/fixed && touch a", "a")
	b := r.shell("touch b", "b", a)
	c := r.shell("touch c", "c", b)
	r.Drain()
	r.Want(c, queue.NeedsAttention, queue.ReasonDependency)

	r.Sh("touch ~/open/fixed")
	testrepo.Check(t, r.retry(a))
	testrepo.Check(t, r.retry(b))
	r.Drain()
	r.Want(c, queue.Ready, "")
	r.wantSound()
}

func TestATaskStartsOnceItsDependenciesFitTogether(t *testing.T) {
	r := newRig(t, "", "")
	one := r.shell("echo one > a", "a")
	two := r.shell("echo two > a", "a")
	both := r.shell("touch both", "both", one, two)
	r.Drain()
	r.Want(both, queue.NeedsAttention, queue.ReasonDependency)
	r.followUp(two, "echo one > a")
	r.Want(both, queue.Ready, "")
}

func TestAChangeThatMovedIntoTheTaskBeforeHoldsNothingUp(t *testing.T) {
	r := newRig(t, "", "")
	a := r.Add(queue.Request{Prompt: "touch a", AllowedPaths: paths("a", "b")})
	b := r.shell("touch b", "b", a)
	c := r.shell("touch c", "c", b)
	r.Drain()
	r.followUp(a, "touch b")
	r.Want(b, queue.Done, "")
	r.land(a, c)
	r.WantOutput("ls", "a\nb\nc")
}
