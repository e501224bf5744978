package merge_test

import (
	"strings"
	"testing"

	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/queue"
	"glider/verify"
)

const pythonTests = `printf 'def test_a():\n    assert 1 == 1\n    assert 2 == 2\n    assert 3 == 3\n\ndef test_b():\n    assert 4 == 4\n' > src/test_x.py
printf 'true one\ntrue two\ntrue three\n' > src/lint.sh`

func (r *rig) acceptTests(id queue.ID) error {
	_, err := tasks.Allow(r.t.Context(), r.Open(), id, tasks.Grant{ChangeTests: true})
	return err
}

func without(words, file string) string {
	return "grep -v '" + words + "' " + file + " > new; mv new " + file
}

func TestAGrantCoversWhatWasSeenAndNoMore(t *testing.T) {
	const dropTestB = "head -n 4 src/test_x.py > new; mv new src/test_x.py"
	for name, c := range map[string]struct {
		first, then string
		isHeld      bool
	}{
		"other work":              {dropTestB, "touch src/other", false},
		"a new test in that file": {dropTestB, `printf '\ndef test_new():\n    assert len("x")\n' >> src/test_x.py`, false},
		"another test":            {dropTestB, "rm src/test_x.py", true},
		"one more assertion":      {without("2 == 2", "src/test_x.py"), without("3 == 3", "src/test_x.py"), true},
		"more of the script":      {without("one", "src/lint.sh"), without("three", "src/lint.sh"), true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "checks: [sh src/lint.sh]", pythonTests)
			id := r.add(c.first)
			r.Drain()
			r.Want(id, queue.NeedsAttention, queue.ReasonWeakenedTests)
			r.wantNoError(r.acceptTests(id))
			r.Want(id, queue.Ready, "")
			seen := r.Task(id)
			if grant := seen.AcceptedTests[0]; grant.Finding != seen.WeakenedTests[0] || grant.Result != seen.Result {
				t.Errorf("the grant is %+v", grant)
			}
			_, err := tasks.Reply(r.Open(), id, c.then)
			r.wantNoError(err)
			r.Drain()
			if task := r.Task(id); (task.Reason == queue.ReasonWeakenedTests) != c.isHeld {
				t.Errorf("it is %s (%s), want it held: %t", task.State, task.Detail, c.isHeld)
			}
		})
	}
}

func TestNothingIsAcceptedUnseen(t *testing.T) {
	r := newRig(t, "checks: [sh src/lint.sh]", pythonTests)
	id := r.add("rm src/test_x.py")
	r.wantError(r.acceptTests(id), fault.Usage, "shows no weakened tests")
	r.Drain()
	_, err := tasks.Allow(t.Context(), r.Open(), id, tasks.Grant{ChangeTests: true, Expect: r.Head()})
	r.wantError(err, fault.Refused, "has changed since you saw it")
	r.Want(id, queue.NeedsAttention, queue.ReasonWeakenedTests)
}

func TestAWaiverAndAGrantEachLiftOnlyTheirOwnHold(t *testing.T) {
	r := newRig(t, "checks: ['test ! -e src/bad']", pythonTests)
	id, waiver := r.add("rm src/test_x.py; touch src/bad"), merge.Options{SkipChecks: true, Waiver: "only lint"}
	r.Drain()
	r.wantError(r.Merge(id, waiver), fault.Refused, "weakens the tests")
	r.wantNoError(r.acceptTests(id))
	r.wantError(r.Merge(id, merge.Options{}), fault.Refused, "not ready")
	r.wantNoError(r.Merge(id, waiver))
	message := r.Sh("git log -1 --format=%B")
	if !strings.Contains(message, "Glider-Tests-Changed: accepted") || !strings.Contains(message, "Glider-Checks-Skipped: only lint") {
		t.Errorf("the commit does not record both:\n%s", message)
	}
}

func TestAWaiverStillReadsTheDiffOnTheBranch(t *testing.T) {
	r := newRig(t, "", pythonTests)
	id := r.ready("echo true > src/lint.sh")
	r.Commit("echo 'checks: [sh src/lint.sh]' > .glider/config.yaml", "Lint")
	r.wantError(r.Merge(id, merge.Options{SkipChecks: true, Waiver: "hurry"}), fault.Refused, "weakens the tests")
}

func TestAPathThatAnotherBranchProtectsCanBeAllowed(t *testing.T) {
	r := newRig(t, "", "")
	id := r.ready("touch src/a")
	r.Sh("git switch -qc release; echo 'protected: [src/a]' > .glider/config.yaml; git commit -qam Freeze; git switch -q main")
	r.wantError(r.Merge(id, merge.Options{Into: "release"}), fault.Refused, "protected")
	r.Want(id, queue.Violation, "")
	_, err := tasks.Allow(t.Context(), r.Open(), id, tasks.Grant{Paths: []verify.Pattern{"src/a"}})
	r.wantNoError(err)
	r.wantNoError(r.Merge(id, merge.Options{Into: "release"}))
}

func TestDroppingAViolationAnswersNoQuestion(t *testing.T) {
	r := newRig(t, "", "")
	id := r.add("touch src/a outside; echo 'QUESTION: which?'")
	r.Drain()
	r.wantError(r.Merge(id, merge.Options{InScopeOnly: true}), fault.Refused, "not ready")
}
