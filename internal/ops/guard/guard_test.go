package guard

import (
	"fmt"
	"strings"
	"testing"

	"glider/internal/data/trailer"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/lib/fault"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

var check = testrepo.Check

// withTasks returns a repository in which each task's result has a tag of the task's name.
func withTasks(t *testing.T) (*project.Project, *testrepo.Repo) {
	t.Helper()
	r := testrepo.New(t, "mkdir src; echo 0 > src/a; echo 0 > outside")
	p, err := project.Open(t.Context(), r.Dir)
	check(t, err)
	start := r.Head()
	for id, c := range map[queue.ID]struct {
		state  queue.State
		script string
	}{
		"good":    {queue.Ready, "echo good > src/a"},
		"red":     {queue.Failed, "echo red > src/a"},
		"stray":   {queue.Violation, "echo stray > outside; : > empty"},
		"unknown": {"", "echo unknown > src/a"},
	} {
		task := &queue.Task{ID: id, State: c.state}
		task.Adapter, task.AllowedPaths = "shell", []verify.Pattern{"src"}
		task.Attempt = queue.Attempt{Number: 1, Start: start}
		task.Proven = c.state == queue.Ready
		task.Result = r.Aside(c.script, trailer.SnapshotMessage(task, ""))
		r.Sh("git tag $1 $2", string(id), string(task.Result))
		_, err := gate.JudgeResult(t.Context(), p.Repo, p.Config.ScopeOf(task.Request), task, nil)
		check(t, err)
		if c.state != "" {
			check(t, p.Store.Create(task))
		}
	}
	return p, r
}

func expect(t *testing.T, what string, refusals []Refusal, err error, complaint string) {
	t.Helper()
	check(t, err)
	err = Error(refusals)
	if (fault.CodeOf(err) == fault.Refused) != (complaint != "") || !strings.Contains(fmt.Sprint(err), complaint) {
		t.Errorf("%s: got %v, want %q", what, err, complaint)
	}
}

func TestCommit(t *testing.T) {
	_, r := withTasks(t)
	for script, complaint := range map[string]string{
		"echo mine > outside; git add outside": "",
		"git merge --no-ff --no-commit good":   "",
		"git merge --no-ff --no-commit red":    "did not pass the gate",
		"git merge --squash stray":             "out of scope",
		"git cherry-pick --no-commit good":     "",
		"git merge --squash unknown":           "no record",
		"git checkout stray -- outside":        "exact copies",
		"git checkout stray -- empty":          "",
	} {
		r.Sh("git reset -q --hard; " + script)
		g, err := Open(t.Context(), r.Dir, "", false)
		check(t, err)
		refusals, err := g.Commit(t.Context(), nil)
		expect(t, script, refusals, err, complaint)
	}
}

func TestPush(t *testing.T) {
	p, r := withTasks(t)
	earlier := r.Aside("echo earlier > src/a", "Snapshot of task good, attempt 0\n\nGlider-Task: good")
	g, err := Open(t.Context(), p.Dir, "", false)
	check(t, err)
	for tip, complaint := range map[queue.Commit]string{
		"good":  "",
		"red":   "did not pass the gate",
		earlier: "a later snapshot",
		r.Aside("git checkout -q red; echo 1 > b", "On top"): "did not pass the gate",
		r.Aside("echo stray > outside", "A copy"):            "exact copies",
	} {
		refusals, err := g.Push(t.Context(), tip, r.Head())
		expect(t, string(tip), refusals, err, complaint)
	}
}

func TestVerifyRange(t *testing.T) {
	p, _ := withTasks(t)
	for _, c := range []struct {
		span    string
		allowed []verify.Pattern
		passes  bool
	}{
		{"main..good", nil, true},
		{"main..good", []verify.Pattern{"docs"}, false},
		// Only what the right side adds is judged.
		{"stray..good", []verify.Pattern{"src"}, true},
		// Wide terms do not lift the scope that a commit records.
		{"main..stray", []verify.Pattern{"."}, false},
	} {
		verdict, err := VerifyRange(t.Context(), p, c.span, Terms{queue.Request{AllowedPaths: c.allowed}, true})
		if err != nil || verdict.Passed != c.passes {
			t.Errorf("%s within %v: got %+v, %v", c.span, c.allowed, verdict, err)
		}
	}
}
