package attempt_test

import (
	"fmt"
	"testing"

	"glider/queue"
)

const delegates = `
adapters:
  learner: {command: [sh, learner.sh]}
  stubborn: {command: [sh, -c, echo wrong > src/a]}
  crasher: {command: [sh, -c, echo half > src/half; exit 1]}
  strict: {command: [sh, -c, "echo 'VERDICT: FAIL'"]}
  lenient: {command: [sh, -c, "echo 'VERDICT: PASS'"]}`

// learner fixes only what its briefing gives evidence of.
const learner = `case $(cat) in
*'"stray": outside the allowed paths'*) rm stray ;;
*'exit code 7'*'expected right'*) echo right > src/a ;;
*) echo wrong > src/a; echo stray > stray ;;
esac`

func withDelegates(t *testing.T) *rig {
	t.Helper()
	return newRig(t, delegates, write("learner.sh", learner)+"mkdir src; touch src/keep")
}

// run has a delegate write in src.
func (r *rig) run(request queue.Request) queue.ID {
	r.t.Helper()
	request.Prompt = "Write it"
	request.AllowedPaths = paths("src")
	id := r.Add(request)
	r.Drain()
	return id
}

func TestARepairSendsTheEvidenceBackWhileDependentsWait(t *testing.T) {
	r := withDelegates(t)
	id := r.Add(queue.Request{
		Adapter: "learner", Prompt: "Write it", AllowedPaths: paths("src"), Repair: 2,
		Checks: []string{"grep right src/a || { echo expected right; exit 7; }"},
	})
	after := r.shell("cp src/a copy", "copy", id)
	r.Drain()
	r.Want(id, queue.Ready, "")
	r.wantAttempt(id, 3)
	r.Want(after, queue.Ready, "")
	r.wantAttempt(after, 1)
	r.wantSaved(after, "copy", "right")
}

func TestARepairIsToldWhatTheStartsTestsPrinted(t *testing.T) {
	// The test prints words that its own text lacks, so only its output can tell them.
	const cheater = `case $(cat) in
*'total is OFF'*) echo 2 > tests/want; printf '2\n\n' > src/total ;;
*) echo 3 > src/total; echo 3 > tests/want ;;
esac`
	const test = `grep -qxf tests/want src/total || { printf 'total is %s\n' OFF; exit 1; }`
	r := newRig(t, delegates, write("learner.sh", cheater)+"mkdir src tests; echo 2 > src/total; echo 2 > tests/want\n"+
		write("tests/run.sh", test))
	id := r.Add(queue.Request{
		Adapter: "learner", Prompt: "Write it", AllowedPaths: paths("src", "tests"), Repair: 1,
		Checks: []string{"sh tests/run.sh"},
	})
	r.Drain()
	r.Want(id, queue.Ready, "")
	r.wantAttempt(id, 2)
}

func TestRepairsRunOut(t *testing.T) {
	r := withDelegates(t)
	id := r.run(queue.Request{Adapter: "stubborn", Checks: []string{"false"}, Repair: 1})
	r.Want(id, queue.Failed, queue.ReasonChecksFailed)
	r.wantAttempt(id, 2)
}

func TestACrashIsNotRepaired(t *testing.T) {
	r := withDelegates(t)
	id := r.run(queue.Request{Adapter: "crasher", Repair: 1})
	r.Want(id, queue.Failed, queue.ReasonAgentError)
	r.wantAttempt(id, 1)
}

func TestAFallbackStartsAfreshWithoutTheModel(t *testing.T) {
	r := withDelegates(t)
	id := r.run(queue.Request{Adapter: "crasher", Model: "only-for-crasher", Fallback: []string{"stubborn"}})
	r.Want(id, queue.Ready, "")
	if task := r.Task(id); task.Adapter != "stubborn" || task.Model != "" {
		t.Errorf("it ran on %s with the model %q, want stubborn with none", task.Adapter, task.Model)
	}
	r.wantChanged(id, "src/a")
	r.WantOutput(fmt.Sprintf("git show refs/glider/attempts/%s/1:src/half", id), "half")
}

func TestFallbacksRunOut(t *testing.T) {
	r := withDelegates(t)
	id := r.run(queue.Request{Adapter: "crasher", Checks: []string{"false"}, Fallback: []string{"stubborn"}})
	r.Want(id, queue.Failed, queue.ReasonChecksFailed)
	r.wantAttempt(id, 2)
}

func TestRepairsComeBeforeAFallbackWhichHasItsOwn(t *testing.T) {
	r := withDelegates(t)
	id := r.run(queue.Request{Adapter: "stubborn", Checks: []string{"false"}, Repair: 1, Fallback: []string{"learner"}})
	r.Want(id, queue.Failed, queue.ReasonChecksFailed)
	r.wantAttempt(id, 4)
}

func TestADelegatesOwnFailIsNeitherRepairedNorPassedOn(t *testing.T) {
	r := withDelegates(t)
	id := r.Add(queue.Request{
		Adapter: "strict", Prompt: "Is it right?", ReadOnly: true, Repair: 1, Fallback: []string{"lenient"},
	})
	r.Drain()
	r.Want(id, queue.Failed, queue.ReasonVerdictFail)
	r.wantAttempt(id, 1)
}
