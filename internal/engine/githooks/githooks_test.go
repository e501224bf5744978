package githooks_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"glider/internal/engine/githooks"
	"glider/internal/engine/merge"
	"glider/internal/engine/runner"
	"glider/internal/lib/fault"
	"glider/internal/rules/holds"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

func TestMain(m *testing.M) { testproject.Main(m) }

// put returns a script that writes an executable one.
func put(path, script string) string {
	return fmt.Sprintf("mkdir -p %[1]s; cat > %[2]s <<'END'\n#!/bin/sh\n%[3]s\nEND\nchmod +x %[2]s\n",
		filepath.Dir(path), path, script)
}

const (
	refusesMarker = `! git diff --cached -- src | grep '^+.*MARKER'`
	wantsPrefix   = `head -n 1 "$1" | grep -q '^fix: ' || { echo Start with fix; exit 1; }`
	source        = "mkdir src; echo a > src/a\n"
)

// runWithRepair gives a script to a delegate that may be sent back once.
func runWithRepair(p *testproject.Project, script string) queue.ID {
	p.Commit(put("act", script+"\necho Done")+
		"mkdir -p .glider; echo 'adapters: {actor: {command: [sh, act]}}' > .glider/config.yaml", "Add a delegate")
	id := p.Add(queue.Request{Prompt: "Act", Adapter: "actor", Repair: 1, AllowedPaths: []verify.Pattern{"src", "tools"}})
	p.Drain()
	return id
}

func wantIn(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Fatalf("got %q, want it to have %q", fmt.Sprint(got), want)
	}
}

func newRunner(t *testing.T, p *testproject.Project) *runner.Runner {
	t.Helper()
	r, err := runner.New(t.Context(), p.Open(), "test", filepath.Join(t.TempDir(), "log"))
	testrepo.Check(t, err)
	t.Cleanup(r.Close)
	return r
}

func find(t *testing.T, p *testproject.Project) *githooks.Hooks {
	t.Helper()
	hooks, err := githooks.Find(t.Context(), newRunner(t, p), p.Head())
	testrepo.Check(t, err)
	return hooks
}

func judge(t *testing.T, p *testproject.Project, change string) queue.CheckResult {
	t.Helper()
	result, err := find(t, p).Judge(t.Context(), p.Aside(change, "Change"), "main")
	testrepo.Check(t, err)
	return result
}

func TestAChangeCannotSwitchItsHookOff(t *testing.T) {
	const husky = "git config core.hooksPath .husky/_; mkdir -p .husky/_; echo '*' > .husky/_/.gitignore\n" +
		`echo 'sh -e .husky/${0##*/}' > .husky/_/h` + "\n"
	for name, test := range map[string]struct{ hooks, evasion string }{
		"tracked folder": {put("hooks/pre-commit", refusesMarker) + "git config core.hooksPath hooks", "rm -r hooks; ln -s src hooks"},
		"linked": {
			put("tools/hook", refusesMarker) + "mkdir .git/hooks; ln -s ../../tools/hook .git/hooks/pre-commit",
			"echo true > tools/hook",
		},
		"script of a script": {
			put(".git/hooks/pre-commit", `"$(git rev-parse --show-toplevel)/tools/all.sh"`) +
				put("tools/all.sh", "sh tools/one.sh") + put("tools/one.sh", refusesMarker),
			"echo true > tools/one.sh",
		},
		"outer folder": {
			put("../outer/pre-commit", ".git/hooks/pre-commit") + put(".git/hooks/pre-commit", refusesMarker) +
				`git config --global core.hooksPath "${PWD%/*}/outer"`,
			"true",
		},
		"husky": {
			husky + put(".husky/_/pre-commit", `. "${0%/*}/h"`) + put(".husky/pre-commit", refusesMarker),
			"git rm -q .husky/pre-commit",
		},
		"behind Glider's": {
			put(".git/hooks/pre-commit", githooks.Signature+"\nexit 0") + put(".git/hooks/pre-commit.before-glider", refusesMarker),
			"true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := testproject.New(t, source+test.hooks)
			result := judge(t, p, "echo MARKER > src/a; "+test.evasion)
			if result.Passed() || result.FailsOnBase {
				t.Fatalf("the change was not refused: %+v", result)
			}
			wantIn(t, result.Output, "+MARKER")
		})
	}
}

func TestHooksInGitsConfig(t *testing.T) {
	p := testproject.New(t, source+`git config hook.scan.command "$(cat <<'END'
sh -c "`+refusesMarker+`"
END
)"; git config hook.scan.event pre-commit; git config --add hook.scan.event post-commit`)
	if exec.Command("git", "-C", p.Dir, "hook", "list", "pre-commit").Run() != nil {
		if find(t, p).Has(githooks.PreCommit) {
			t.Fatal("a hook was found that this git does not run")
		}
		return
	}
	wantIn(t, judge(t, p, "echo MARKER > src/a").Output, "+MARKER")
	p.Sh(`git config hook.push.command 'cat; false'; git config hook.push.event pre-push; git config hook.scan.enabled false`)
	hooks := find(t, p)
	if hooks.Has(githooks.PreCommit) {
		t.Fatal("a hook was found that is switched off")
	}
	wantIn(t, hooks.Admit(t.Context(), githooks.Push{Remote: "o", URL: "u", Branch: "b", To: p.Head()}), "refs/heads/b")
}

func TestWhatDoesNothingIsNoHook(t *testing.T) {
	p := testproject.New(t, source)
	p.Sh(put(".git/hooks/pre-commit", githooks.Signature+"\nexit 1") +
		put(".git/hooks/pre-push", `command -v git-lfs >/dev/null 2>&1 || { echo >&2 no; exit 2; }`+"\n"+`git lfs pre-push "$@"`) +
		put(".git/hooks/prepare-commit-msg", `glider hooks run prepare-commit-msg -- "$@"`) +
		"echo false > .git/hooks/commit-msg")
	wantNone := func() {
		t.Helper()
		if find(t, p).Has(githooks.PreCommit, githooks.PrePush, githooks.PrepareMessage, githooks.CommitMessage) {
			t.Fatal("a hook was found")
		}
	}
	wantNone()
	p.Commit("rm .git/hooks/prepare*; chmod +x .git/hooks/commit-msg; mkdir -p .glider; echo 'commit: {hooks: false}' > .glider/config.yaml", "Off")
	wantNone()
}

func TestAHookIsClosedIn(t *testing.T) {
	p := testproject.New(t, source+"git config hooks.mine yes; git config other.token hidden")
	p.Sh(put(".git/hooks/pre-commit", "touch "+p.Dir+"/escaped; git config --get-regexp 'mine|token'; git branch; false"))
	output := judge(t, p, "echo b > src/a").Output
	wantIn(t, output, "hooks.mine yes\n* main")
	if _, err := os.Stat(p.Dir + "/escaped"); err == nil && newRunner(t, p).Confined || strings.Contains(output, "hidden") {
		t.Fatalf("the hook reached what is the user's: %s", output)
	}
}

func TestARewriteFailsTheChangeThatCausesIt(t *testing.T) {
	p := testproject.New(t, source+"echo 1 > stamp\n"+put(".git/hooks/pre-commit",
		`echo 2 > stamp; sed s/ugly/neat/ src/a > .git/a; cp .git/a src/a; git add stamp src`))
	result := judge(t, p, "echo ugly > src/a")
	wantIn(t, result.Problem, "rewrote src/a, so")
	wantIn(t, result.Output, "+neat")
	testrepo.Check(t, p.Merge(p.Run("echo fine > src/a", "src"), merge.Options{}))
	p.WantOutput("git show HEAD:stamp HEAD:src/a", "1\nfine")
}

func TestARepairAnswersPreCommit(t *testing.T) {
	p := testproject.New(t, source+put(".git/hooks/pre-commit", "echo ran >> ~/open/runs; "+refusesMarker))
	id := runWithRepair(p, "if grep -q MARKER src/a; then echo b; else echo MARKER; fi > ~/a; cp ~/a src/a")
	p.Want(id, queue.Ready, "")
	wantIn(t, p.Task(id).FollowUp.Evidence, "$ git hook run pre-commit")
	p.Sh("rm ~/open/runs")
	testrepo.Check(t, p.Merge(id, merge.Options{}))
	p.WantOutput("ls ~/open", "")
}

func TestAHookHasTheServices(t *testing.T) {
	p := testproject.New(t, source+put(".git/hooks/pre-commit", "rm ~/open/up")+
		"mkdir .glider; echo 'services: [{run: touch ~/open/up; sleep 60, ready: test -e ~/open/up}]' > .glider/config.yaml")
	if result := judge(t, p, "echo b > src/a"); !result.Passed() {
		t.Fatalf("the hook failed: %s", result.Output)
	}
}

func TestAMissingToolIsNotTheTasksFault(t *testing.T) {
	p := testproject.New(t, source+put(".git/hooks/pre-commit", "git diff --cached --quiet || no-such-linter"))
	id := p.Run("echo b > src/a", "src")
	p.Want(id, queue.Failed, queue.ReasonChecksFailed)
	wantIn(t, p.Task(id).Detail, "found no no-such-linter")
	if !holds.IsBlameless(p.Task(id)) {
		t.Fatal("the task is blamed")
	}
	testrepo.Check(t, p.Merge(id, merge.Options{SkipChecks: true, Waiver: "no linter here"}))
}

func TestAChangeThatCallsNoProgramIsBlamed(t *testing.T) {
	p := testproject.New(t, source+put(".git/hooks/pre-commit", "for f in $(git diff --cached --name-only); do sh $f; done"))
	if result := judge(t, p, "echo ehco > src/b"); result.Passed() || result.FailsOnBase {
		t.Fatalf("the change is not blamed: %+v", result)
	}
}

func TestAGuardedBranchTakesNoCommit(t *testing.T) {
	p := testproject.New(t, source+put(".git/hooks/pre-commit", `test "$(git branch --show-current)" != main`))
	id := p.Run("echo b > src/a", "src")
	wantIn(t, p.Task(id).Warnings, "refuses every commit on main")
	wantIn(t, fault.NextStep(p.Merge(id, merge.Options{})), "--branch")
	p.Want(id, queue.Ready, "")
	testrepo.Check(t, p.Merge(id, merge.Options{NewBranch: "feature"}))
}

func TestARefusedMessageCostsNoWork(t *testing.T) {
	p := testproject.New(t, source+put("tools/lint", wantsPrefix)+put(".git/hooks/commit-msg", `tools/lint "$1"`)+
		put(".git/hooks/prepare-commit-msg", `echo "Seen: $2 $(git diff --cached --name-only src)" >> "$1"`))
	id := runWithRepair(p, "echo b > src/a; echo true > tools/lint")
	wantIn(t, p.Task(id).FollowUp.Evidence, "Start with fix")
	wantIn(t, p.Task(id).Warnings, "--message")
	err := p.Merge(id, merge.Options{})
	wantIn(t, err, "commit-msg hook refused the message: Start with fix")
	wantIn(t, fault.NextStep(err), "--message")
	p.Want(id, queue.Ready, "")
	testrepo.Check(t, p.Merge(id, merge.Options{Message: "fix: b"}))
	if warnings := fmt.Sprint(p.Task(id).Warnings); strings.Contains(warnings, "refused") {
		t.Fatalf("the refusal is still shown: %s", warnings)
	}
	p.WantOutput("git log -1 --format='%s%n%(trailers:key=Seen,key=Glider-Task)'",
		"fix: b\nGlider-Task: "+string(id)+"\nSeen: message src/a")

	p.Commit(put("tools/lint", wantsPrefix), "Strict again")
	id = p.Run("echo c > src/a", "src")
	testrepo.Check(t, p.Merge(id, merge.Options{Message: "fix: c"}))
	_, _, err = merge.Undo(t.Context(), p.Open(), id, merge.Options{})
	wantIn(t, fault.NextStep(err), "undo "+string(id)+" --message")
	_, _, err = merge.Undo(t.Context(), p.Open(), id, merge.Options{Message: "fix: back to b"})
	testrepo.Check(t, err)
	p.WantOutput("git log -1 --format='%s %(trailers:key=Glider-Undo,valueonly)'", "fix: back to b "+string(id))
}

func TestARepairReplacesARefusedMessage(t *testing.T) {
	p := testproject.New(t, source+put(".git/hooks/commit-msg", wantsPrefix))
	id := runWithRepair(p, `grep -q b src/a && printf '<commit-message>\nfix: b\n</commit-message>\n'; echo b > src/a`)
	if warnings := fmt.Sprint(p.Task(id).Warnings); strings.Contains(warnings, "refused") {
		t.Fatalf("the refusal is still shown: %s", warnings)
	}
	testrepo.Check(t, p.Merge(id, merge.Options{}))
	p.WantOutput("git log -1 --format=%s", "fix: b")
}

func TestPrePushHasGitsArgumentsAndInput(t *testing.T) {
	p := testproject.New(t, source+put("hooks/pre-push", `echo "$@"; cat - src/a; false`)+"git config core.hooksPath hooks")
	pushed := p.Aside("echo pushed > src/a; echo true > hooks/pre-push", "Change")
	push := githooks.Push{Remote: "origin", URL: "https://me:token@example.com/r", Branch: "glider/t", To: pushed}
	wantIn(t, find(t, p).Admit(t.Context(), push), fmt.Sprintf(
		"origin https://example.com/r refs/heads/glider/t %s refs/heads/glider/t %040d pushed", pushed, 0))
}

func TestTryTellsWhatWouldStopEveryTask(t *testing.T) {
	p := testproject.New(t, source+put(".git/hooks/pre-commit", "no-such-linter")+
		put(".git/hooks/commit-msg", `! grep Glider "$1"`)+put(".git/hooks/pre-push", "false"))
	r := newRunner(t, p)
	results, err := githooks.Try(t.Context(), r, func(string) {})
	testrepo.Check(t, err)
	wantIn(t, results, "found no no-such-linter")
	wantIn(t, results, "not with Glider's trailers")
	wantIn(t, r.Warnings, "pre-push hook refused the push")
}
