package attempt_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"glider/internal/engine/attempt"
	"glider/internal/engine/merge"
	"glider/internal/engine/project"
	"glider/internal/engine/tasks"
	"glider/internal/engine/worker"
	"glider/internal/lib/fault"
	"glider/internal/ops/doctor"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

// TestMain is a worker when its only argument is "work", so that a test has one to kill.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "work" {
		testproject.Main(m)
		return
	}
	p, err := project.Open(context.Background(), ".")
	if err != nil {
		log.Fatal(err)
	}
	if err := worker.Run(context.Background(), p, worker.Options{Drain: true, Observer: silent{}}); err != nil {
		log.Fatal(err)
	}
}

type silent struct{}

func (silent) Started(queue.Task, string) {}
func (silent) Finished(*queue.Task)       {}
func (silent) Notice(string)              {}

// rig is a project, and the commands that a user has for it.
type rig struct {
	*testproject.Project

	t *testing.T
}

// newRig commits a config, and what the script writes.
func newRig(t *testing.T, config, script string) *rig {
	t.Helper()
	return &rig{testproject.New(t, "mkdir .glider\n"+write(".glider/config.yaml", config)+script), t}
}

// write is a script that writes a file.
func write(path, content string) string {
	return "cat > " + path + " <<'END'\n" + content + "\nEND\n"
}

func paths(all ...verify.Pattern) []verify.Pattern { return all }

// shell queues a script that may change one path.
func (r *rig) shell(script string, allowed verify.Pattern, after ...queue.ID) queue.ID {
	r.t.Helper()
	return r.Add(queue.Request{Prompt: script, AllowedPaths: paths(allowed), After: after})
}

// reply only queues the follow-up.
func (r *rig) reply(id queue.ID, message string) {
	r.t.Helper()
	_, err := tasks.Reply(r.Open(), id, message)
	testrepo.Check(r.t, err)
}

// followUp replies, and runs whatever can start then.
func (r *rig) followUp(id queue.ID, message string) {
	r.t.Helper()
	r.reply(id, message)
	r.Drain()
}

func (r *rig) retry(id queue.ID) error {
	_, err := tasks.Retry(r.t.Context(), r.Open(), id, "")
	return err
}

func (r *rig) cancel(id queue.ID) error {
	_, err := attempt.Cancel(r.t.Context(), r.Open(), id)
	return err
}

func (r *rig) reap(id queue.ID) error {
	_, err := attempt.Reap(r.t.Context(), r.Open(), id)
	return err
}

// land merges the tasks together, and ends the test unless all of them land.
func (r *rig) land(ids ...queue.ID) {
	r.t.Helper()
	merge.All(r.t.Context(), r.Open(), ids, merge.Options{}, func(outcome merge.Outcome) {
		if outcome.Err != nil {
			r.t.Errorf("merging %s: %v", outcome.ID, outcome.Err)
		}
	})
	for _, id := range ids {
		r.Want(id, queue.Merged, "")
	}
}

// killWorker starts a worker, and kills it once its delegates have reached those pauses.
func (r *rig) killWorker(pauses ...string) {
	r.t.Helper()
	self, err := os.Executable()
	testrepo.Check(r.t, err)
	cmd := exec.CommandContext(r.t.Context(), self, "work")
	cmd.Dir = r.Dir
	testrepo.Check(r.t, cmd.Start())
	for _, name := range pauses {
		r.AwaitPause(name)
	}
	testrepo.Check(r.t, cmd.Process.Kill())
	_ = cmd.Wait() // it reports the kill
}

// pid reads the process id that a script wrote to ~/open/NAME.pid.
func (r *rig) pid(name string) int {
	r.t.Helper()
	pid, err := strconv.Atoi(r.Sh(`cat ~/open/"$1".pid`, name))
	testrepo.Check(r.t, err)
	return pid
}

// isRunning does not count a zombie, which a container without an init keeps for ever.
func (r *rig) isRunning(name string) bool {
	r.t.Helper()
	const script = `if kill -0 "$1" && ! grep -qs ') Z ' /proc/"$1"/stat; then echo running; fi`
	return r.Sh(script, strconv.Itoa(r.pid(name))) == "running"
}

// wantSaved checks a file under the task's ref.
func (r *rig) wantSaved(id queue.ID, path, want string) {
	r.t.Helper()
	r.WantOutput(fmt.Sprintf("git show refs/glider/tasks/%s:%s", id, path), want)
}

func (r *rig) wantAttempt(id queue.ID, want int) {
	r.t.Helper()
	if got := r.Task(id).Number; got != want {
		r.t.Errorf("task %s is at attempt %d, want %d", id, got, want)
	}
}

// wantChanged takes the paths with a space between them.
func (r *rig) wantChanged(id queue.ID, want string) {
	r.t.Helper()
	if got := fmt.Sprint(r.Task(id).Changed); got != "["+want+"]" {
		r.t.Errorf("task %s changed %s, want [%s]", id, got, want)
	}
}

// wantError checks an error's exit code, and a pattern in its text and its next step.
func (r *rig) wantError(err error, code fault.Code, pattern string) {
	r.t.Helper()
	if got := fault.CodeOf(err); got != code {
		r.t.Fatalf("the exit code is %d (%v), want %d", got, err, code)
	}
	r.wantMatch(err.Error()+"\n"+fault.NextStep(err), pattern)
}

func (r *rig) wantMatch(got, pattern string) {
	r.t.Helper()
	if !regexp.MustCompile("(?s)" + pattern).MatchString(got) {
		r.t.Errorf("%q does not match %#q", got, pattern)
	}
}

// wantSound fails the test if `glider doctor` would fail.
func (r *rig) wantSound() {
	r.t.Helper()
	if findings := doctor.Examine(r.t.Context(), r.Dir); doctor.HasProblem(findings) {
		r.t.Errorf("doctor finds a problem: %+v", findings)
	}
}
