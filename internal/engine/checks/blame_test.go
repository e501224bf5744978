package checks_test

import (
	"fmt"
	"strings"
	"testing"

	"glider/internal/engine/attempt"
	"glider/internal/engine/checks"
	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/engine/worker"
	"glider/internal/rules/holds"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

// redShop has a test, tax, that fails.
const redShop = shop + "echo 0 > src/tax; echo 'tax 1' > tests/tax\n"

func TestAFailureBesideAnotherCheckIsNotBlamed(t *testing.T) {
	// The first two runs wait for each other, and fail. Any later one needs the database for itself.
	p := testproject.New(t, `mkdir .glider; echo 'checks: [sh run]' > .glider/config.yaml; cat > run <<'END'
echo >> ~/open/runs; test $(wc -l < ~/open/runs) -gt 2 && { mkdir ~/open/db && sleep 0.2 && rm -r ~/open/db; exit; }
until test $(wc -l < ~/open/runs) -ge 2; do sleep 0.02; done; echo database in use; exit 1
END`)
	a := p.Add(queue.Request{Prompt: "touch a", AllowedPaths: []verify.Pattern{"a"}})
	b := p.Add(queue.Request{Prompt: "touch b", AllowedPaths: []verify.Pattern{"b"}})
	p.Drain()
	for _, id := range []queue.ID{a, b} {
		p.Want(id, queue.Ready, "")
		if task := p.Task(id); !task.CheckResults[0].Flaky || !strings.Contains(fmt.Sprint(task.Warnings), "passed alone") {
			t.Errorf("the first failure is not on record: %q", task.Warnings)
		}
	}
}

func TestARememberedStartNeitherBlamesNorExcuses(t *testing.T) {
	p := testproject.New(t, shop+`echo 'checks: ["test ! -e ~/open/down && sh run"]' > .glider/config.yaml`)
	p.Want(p.Run("echo > src/a", "src/a"), queue.Ready, "")
	p.Sh("touch ~/open/down")
	if task := p.Task(p.Run("echo > src/b", "src/b")); !holds.IsBlameless(task) {
		t.Errorf("it is blamed: %s", task.Detail)
	}
	p.Sh("rm ~/open/down")
	if task := p.Task(p.Run("echo 3 > src/total", "src/total")); len(holds.ToFix(task)) != 1 {
		t.Errorf("it is excused: %s", task.Detail)
	}
}

func TestANewFailureOnARedStartIsTheTasks(t *testing.T) {
	p := testproject.New(t, redShop)
	task := p.Task(p.Run("echo 1 > src/tax; echo 3 > src/total", "src"))
	if len(holds.ToFix(task)) != 1 || !strings.HasSuffix(task.Detail, "only with this change: total") {
		t.Errorf("it is excused: %s", task.Detail)
	}
}

func TestAllowFailuresLetsThoseTestsFailAndNoOthers(t *testing.T) {
	p := testproject.New(t, redShop)
	trial, err := checks.Try(t.Context(), p.Open(), func(string) {})
	testrepo.Check(t, err)
	line := trial.Advice[len(trial.Advice)-1].Config
	if line != `checks: [{run: "sh run", allow_failures: ["tax"]}]` {
		t.Fatalf("the advice is %q", trial.Advice)
	}
	p.Sh("echo '" + line + "' > .glider/config.yaml; git commit -qam Allow")
	good := p.Run("echo > src/more", "src/more")
	p.Want(good, queue.Ready, "")
	if task := p.Task(good); task.CheckResults[0].ExitCode != 1 || !strings.Contains(checks.Summary(task), "1 failed test") {
		t.Errorf("the failure is not shown: %s", checks.Summary(task))
	}
	p.Want(p.Run("echo 3 > src/total", "src/total"), queue.Failed, queue.ReasonChecksFailed)
	p.Want(p.Run("rm tests/total", "tests"), queue.NeedsAttention, queue.ReasonWeakenedTests)
	own := p.Add(queue.Request{Prompt: "touch a", AllowedPaths: []verify.Pattern{"a"}, Checks: []string{"sh run"}})
	p.Drain()
	p.Want(own, queue.Failed, queue.ReasonChecksFailed)
	p.Sh("touch other; git add other; git commit -qm Other")
	testrepo.Check(t, p.Merge(good, merge.Options{}))
}

func TestAllowFailuresPassesNoCheckThatAFailureCutsShort(t *testing.T) {
	p := testproject.New(t, redShop+`echo '{"scripts": {"test": "pytest"}}' > package.json
		mkdir bin; echo 'sh run' > bin/pytest; cp bin/pytest bin/cargo; cp bin/pytest bin/npm; chmod +x bin/*`)
	for command, cause := range map[string]string{
		"true && pytest":              "",
		"sh run && true":              "other commands follow",
		"npm test; exit 1":            "other commands follow",
		"for p in a; do pytest; done": "in turn",
		"pytest -x":                   "stops at a failure",
		"cargo test":                  "--no-fail-fast",
	} {
		p.Sh(`echo '{env: {PATH: "$PWD/bin:$PATH"}, checks: [{run: "` + command +
			`", allow_failures: [tax]}]}' > .glider/config.yaml`)
		task := p.Task(p.Run("echo > src/more", "src/more"))
		if (task.State == queue.Ready) != (cause == "") || !strings.Contains(fmt.Sprint(task.Warnings), cause) {
			t.Errorf("%s: it is %s, with %q", command, task.State, task.Warnings)
		}
	}
}

func TestAllowFailuresDoesNotPassANamesake(t *testing.T) {
	p := testproject.New(t, `mkdir .glider; echo a.py > red
		echo 'checks: [{run: sh run, allow_failures: [test_sum]}]' > .glider/config.yaml
		echo 'echo "FAILED $(cat red)::test_sum"; echo "1 failed, 1 passed in 0.01s"; exit 1' > run`)
	p.Want(p.Run("touch other", "other"), queue.Ready, "")
	p.Want(p.Run("echo b.py > red", "red"), queue.Failed, queue.ReasonChecksFailed)
}

func TestAllowFailuresDoesNotPassAnotherExitCode(t *testing.T) {
	p := testproject.New(t, `mkdir .glider; echo 1 > code
		echo 'checks: [{run: sh run, allow_failures: [test_sum]}]' > .glider/config.yaml
		echo 'echo FAILED a.py::test_sum; echo "1 failed, 1 passed in 0.01s"; exit $(cat code)' > run`)
	p.Want(p.Run("touch other", "other"), queue.Ready, "")
	p.Want(p.Run("echo 3 > code", "code"), queue.Failed, queue.ReasonChecksFailed)
}

func TestAServiceThatFailsOnceOnTheStartHidesNoLostTest(t *testing.T) {
	// Its third start is for the run of the start, after those for the delegate and the result.
	p := testproject.New(t, `mkdir .glider; echo 2 > count
		echo '{checks: [sh run], services: [{run: sh serve, ready: sh ready}]}' > .glider/config.yaml
		echo 'echo "$(cat count) passed in 0.01s"' > run; echo 'test -e $TMPDIR/up' > ready
		echo 'echo >> ~/open/starts; test $(wc -l < ~/open/starts) -ne 3 && touch $TMPDIR/up && exec sleep 600' > serve`)
	p.Want(p.Run("echo 1 > count", "count"), queue.NeedsAttention, queue.ReasonWeakenedTests)
}

func TestADelegateMendsWhatItBrokeInSetup(t *testing.T) {
	p := testproject.New(t, `mkdir .glider; echo old > list
		echo '{setup: ["! grep broken list"], checks: [test -s list]}' > .glider/config.yaml`)
	id := p.Run("echo broken > list", "list")
	p.Want(id, queue.Failed, queue.ReasonSetup)
	_, err := tasks.Reply(p.Open(), id, "echo new > list")
	testrepo.Check(t, err)
	p.Drain()
	p.Want(id, queue.Ready, "")
}

func TestWorkThatFailedWithItsStartFollowsTheBranch(t *testing.T) {
	p := testproject.New(t, redShop)
	var ids []queue.ID
	for _, file := range []verify.Pattern{"src/a", "src/b", "src/c"} {
		ids = append(ids, p.Run("echo >> ~/open/delegates; echo > "+string(file), file))
	}
	// One task is enough to show that the branch is still red.
	p.Sh("git commit -q --allow-empty -m Nothing")
	wait, _ := p.Work(worker.Options{Drain: true, Jobs: 1})
	wait()
	if sum := p.Task(ids[0]).Number + p.Task(ids[1]).Number + p.Task(ids[2]).Number; sum != 4 {
		t.Errorf("there were %d attempts", sum)
	}
	p.Sh("echo 1 > src/tax; git commit -qam Mend")
	_, err := attempt.Verify(t.Context(), p.Open(), ids[0])
	testrepo.Check(t, err)
	p.Want(ids[0], queue.Ready, "")
	p.Want(ids[1], queue.Failed, queue.ReasonChecksFailed)
	_, interrupt := p.Work(worker.Options{})
	p.Await("all are ready", func() bool { return p.Task(ids[1]).State == queue.Ready && p.Task(ids[2]).State == queue.Ready })
	interrupt()
	p.WantOutput("wc -l < ~/open/delegates", "3")
}

func TestADelegateResolvesAConflictOnWhichSetupFails(t *testing.T) {
	p := testproject.New(t, `mkdir .glider; echo old > list
		echo '{setup: ["! grep ^=== list"], checks: [test -s list]}' > .glider/config.yaml`)
	first, second := p.Run("echo one > list", "list"), p.Run("echo two > list", "list")
	testrepo.Check(t, p.Merge(first, merge.Options{}))
	if p.Merge(second, merge.Options{}) == nil {
		t.Fatal("there is no conflict")
	}
	_, err := tasks.Reply(p.Open(), second, "grep -q ^=== list && echo both > list")
	testrepo.Check(t, err)
	p.Drain()
	p.Want(second, queue.Ready, "")
}
