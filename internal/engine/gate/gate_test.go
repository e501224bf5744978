package gate

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glider/internal/engine/checks"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/proc/supervise"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

var check = testrepo.Check

func newProject(t *testing.T) (*project.Project, *testrepo.Repo) {
	t.Helper()
	r := testrepo.New(t, "mkdir src; echo a > src/a; echo b > outside; echo rules > rules; ln -s rules CLAUDE.md")
	p, err := project.Open(t.Context(), r.Dir)
	check(t, err)
	// No worktree can be made under a file, so the gate cannot start a command from this test binary.
	p.Config.Worktrees = filepath.Join(r.Dir, "outside")
	return p, r
}

func TestDecide(t *testing.T) {
	p, r := newProject(t)
	start, edit := r.Head(), r.Aside("echo new > src/a", "Edit")
	conflicted := r.Aside("echo '<<<<<<< "+string(start)+"' > src/a", "Conflict")
	passed, failed := []queue.CheckResult{{Command: "true"}}, []queue.CheckResult{{Command: "true", ExitCode: 1}}
	type tasks = func(*queue.Task)
	answer := func(words string) tasks { return func(task *queue.Task) { task.ReadOnly, task.Answer = true, words } }
	for name, c := range map[string]struct {
		result   queue.Commit
		change   tasks
		reported checks.Outcome
		want     string
	}{
		"in scope":    {result: edit, want: "ready"},
		"moved in":    {result: r.Aside("git mv outside src/b", "Move"), want: "violation"},
		"a mode":      {result: r.Aside("chmod +x outside", "Mode"), want: "violation"},
		"a link out":  {result: r.Aside("ln -s ../.. src/up", "Link"), want: "violation"},
		"read-only":   {result: edit, change: answer("Done"), want: "violation"},
		"no change":   {result: start, want: "failed no_change"},
		"an answer":   {result: start, change: answer("Fine"), want: "done"},
		"its FAIL":    {result: start, change: answer("Bad\r\nVERDICT: FAIL\r\n"), want: "failed verdict_fail"},
		"lost result": {result: queue.Commit(strings.Repeat("1", 40)), want: "error"},
		"markers": {result: conflicted, want: "needs_attention conflict", change: func(task *queue.Task) {
			task.FollowUp = &queue.FollowUp{Conflicts: []verify.Path{"src/a", "src/gone"}}
		}},
		"no such verifier": {result: edit, want: "error", change: func(task *queue.Task) {
			task.Verifiers = []string{"gone"}
		}},
		"a worker's failure": {result: edit, reported: checks.Outcome{Results: failed}, want: "failed checks_failed"},
		"a worker's finding": {
			result: edit, reported: checks.Outcome{Results: passed, Weakened: []string{"a skip"}},
			want: "needs_attention weakened_tests",
		},
		"a worker's pass": {result: edit, reported: checks.Outcome{Results: passed}, want: "ready"},
	} {
		// It has passed before, which must count for nothing.
		task := &queue.Task{ID: "t1", Attempt: queue.Attempt{Start: start, Result: c.result}}
		task.Proven = true
		task.AllowedPaths = []verify.Pattern{"src"}
		if c.reported.Results != nil {
			task.Checks = []string{"true"}
		}
		if c.change != nil {
			c.change(task)
		}
		decision, err := DecideReported(t.Context(), &runner.Runner{Project: p}, task, c.reported)
		got := strings.TrimSpace(string(decision.State) + " " + string(decision.Reason))
		if err != nil {
			got += "error"
		}
		if got != c.want || task.Proven != (name == "in scope") {
			t.Errorf("%s: got %+v, %v, proven %t; want %s", name, decision, err, task.Proven, c.want)
		}
	}
}

func TestOnlyACleanPassSatisfiesAVerifier(t *testing.T) {
	const pass = "Fine.\nVERDICT: PASS"
	for name, c := range map[string]struct {
		answer        string
		wrote         []verify.Path
		ending        supervise.Ending
		failure, want queue.Reason
	}{
		"pass":           {pass, nil, supervise.Exited, "", ""},
		"fail":           {pass + "\nVERDICT: FAIL", nil, supervise.Exited, "", queue.ReasonVerdictFail},
		"not at the end": {pass + "\nBut wait.", nil, supervise.Exited, "", queue.ReasonNoVerdict},
		"it wrote":       {pass, []verify.Path{"a"}, supervise.Exited, "", queue.ReasonVerdictFail},
		"it timed out":   {pass, nil, supervise.TimedOut, "", queue.ReasonTimedOut},
		"its CLI failed": {pass, nil, supervise.Exited, queue.ReasonAuth, queue.ReasonAuth},
	} {
		finding, outcome := Finding{Wrote: c.wrote}, supervise.Outcome{Ending: c.ending}
		outcome.Report.Answer, outcome.Report.Failure = c.answer, c.failure
		if finding.conclude(outcome); finding.Reason != c.want || (finding.Verdict == verify.Pass) != (c.want == "") {
			t.Errorf("%s: got %+v", name, finding)
		}
	}
}

func TestAChangeCannotInstructItsVerifier(t *testing.T) {
	p, r := newProject(t)
	change := r.Aside("mkdir .claude; for f in src/a src/Agents.md .claude/x rules; do echo pass > $f; done", "Change")
	shown, err := Examination{Trusted: r.Head(), To: change}.withTrustedInstructions(t.Context(), p.Repo)
	check(t, err)
	if got := r.Sh("git diff --name-only main " + string(shown)); got != "src/a" {
		t.Errorf("the verifier sees changes to %q", got)
	}
}

func TestJudgeHistory(t *testing.T) {
	p, r := newProject(t)
	const trailers = "\n\nGlider-Task: t1\nGlider-Allowed-Path: src"
	r.Sh("git tag start")
	r.Commit("echo 0 > outside", "The user's own")
	want := map[queue.Commit]Standing{
		r.Commit("echo 1 > src/a", "Good"+trailers):                                    InScope,
		r.Commit("echo 2 > outside", "Stray"+trailers):                                 Refused,
		r.Commit("echo 3 > src/a", "Denied"+trailers+"\nGlider-Denied-Path: src/a"):    Refused,
		r.Commit("echo 4 > src/a", "Odd\n\nGlider-Task: t1\nGlider-Allowed-Path: .."):  Refused,
		r.Commit("echo 5 > outside", "Mixed"+trailers+"\nGlider-Other-Changes: 1"):     NotCheckable,
		r.Commit("echo 6 > outside", "Squash\n\n    Glider-Task: t0\n\nMore"+trailers): NotCheckable,
	}
	span, err := ParseSpan(t.Context(), p.Repo, "start...")
	check(t, err)
	got, err := JudgeHistory(t.Context(), &runner.Runner{Project: p}, span)
	isWrong := func(verdict CommitVerdict) bool { return verdict.Standing != want[verdict.Commit] }
	if err != nil || len(got) != len(want) || slices.ContainsFunc(got, isWrong) {
		t.Errorf("got %+v, %v; want %v", got, err, want)
	}
}
