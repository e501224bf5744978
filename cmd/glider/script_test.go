package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"glider/internal/proc/sandbox"
	"glider/internal/testkit/testrepo"
)

// TestScripts runs the user stories in testdata/script. Besides testscript's own commands they have:
//
//	repo [DIR]                commit the files under DIR (default: repo) as a new repository, and cd into it
//	task VAR ARGS...          glider queue add --adapter shell ARGS..., with the id kept in $VAR
//	capture VAR               keep the last command's stdout, trimmed, in $VAR
//	exits CODE PROGRAM ARGS   like exec, for one exact exit code
//	refused PATTERN ARGS...   assert that glider ARGS... exits 2, says PATTERN on stderr, and leaves the queue as it was
//	state ID STATE [REASON]   assert a task's state
//	field ID PATH JSON        assert a value in `queue show --json`, such as check_results.0.exit_code
//	covers FILE               assert that the JSON on stdout has all that FILE has, and perhaps more keys
//	await PROGRAM ARGS        run a program again and again until it succeeds
//	await-state ID STATE      the same for a task's state
//
// A shell task that starts with $HOLD waits until the script creates $HOME/open/go. The condition [sandbox] holds where this machine has one,
// and [userns] where it gives user namespaces.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scriptParams("testdata/script", "ssh-keygen", "bash"))
}

// shortStories are those that -short runs: a newcomer's path, and the gate's refusals.
var shortStories = []string{"first_run", "main_job", "checks_decide", "scope_violations", "merge_commit"}

// hold also ends when the test's folder is gone, so that a failed test leaves no process behind.
const hold = `echo holding; until [ -e "$HOME/open/go" ] || [ ! -e "$HOME/.gitconfig" ]; do sleep 0.05; done;`

func scriptParams(dir string, extraPrograms ...string) testscript.Params {
	return testscript.Params{
		Dir: dir, RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			if !slices.Contains(shortStories, strings.TrimPrefix(filepath.Base(env.WorkDir), "script-")) {
				testrepo.SkipIfShort(env.T())
			}
			variables, err := isolate(env.WorkDir, extraPrograms...)
			env.Vars = append(env.Vars, variables...)
			env.Setenv("HOLD", hold)
			return err
		},
		Condition: func(name string) (bool, error) {
			if name == "userns" {
				return exec.Command("unshare", "-rm", "true").Run() == nil, nil
			}
			if name != "sandbox" {
				return false, errors.New("unknown condition " + name)
			}
			_, err := sandbox.Available()
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"repo": positive(cmdRepo), "task": positive(cmdTask), "capture": positive(cmdCapture), "exits": positive(cmdExits),
			"refused": positive(cmdRefused), "covers": positive(cmdCovers),
			"state": positive(cmdState), "field": positive(cmdField), "await": positive(cmdAwait), "await-state": positive(cmdAwaitState),
		},
	}
}

func positive(command func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		command(ts, args)
	}
}

func cmdRepo(ts *testscript.TestScript, args []string) {
	dir := append(args, "repo")[0]
	ts.Check(ts.Exec("sh", "-c", `mkdir -p "$0" && cd "$0" && git init -q && git add -A && git commit -qm Start --allow-empty`, dir))
	ts.Check(ts.Chdir(dir))
}

func cmdTask(ts *testscript.TestScript, args []string) {
	ts.Check(ts.Exec("glider", append([]string{"queue", "add", "--adapter", "shell"}, args[1:]...)...))
	cmdCapture(ts, args)
}

func cmdCapture(ts *testscript.TestScript, args []string) {
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

func cmdExits(ts *testscript.TestScript, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func cmdRefused(ts *testscript.TestScript, args []string) {
	queueFiles := func() []string {
		files, err := filepath.Glob(filepath.Join(ts.Getenv("WORK"), "*", ".glider", "queue", "tasks", "*"))
		ts.Check(err)
		return files
	}
	before := queueFiles()
	cmdExits(ts, append([]string{"2", "glider"}, args[1:]...))
	if !regexp.MustCompile("(?s)"+args[0]).MatchString(ts.ReadFile("stderr")) || ts.ReadFile("stdout") != "" {
		ts.Fatalf("want %#q on stderr, and nothing on stdout", args[0])
	} else if !slices.Equal(before, queueFiles()) {
		ts.Fatalf("it changed the queue")
	}
}

// showTask returns a task's JSON, and keeps it out of the story's log.
func showTask(ts *testscript.TestScript, id string) json.RawMessage {
	ts.Check(ts.Exec("sh", "-c", `exec glider queue show --json "$0" > "$TMPDIR/task.json"`, id))
	return json.RawMessage(ts.ReadFile(ts.Getenv("TMPDIR") + "/task.json"))
}

// valueAt returns the JSON of one value in another.
func valueAt(ts *testscript.TestScript, value json.RawMessage, path string) string {
	for key := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var array []json.RawMessage
		if i, err := strconv.Atoi(key); err == nil && json.Unmarshal(value, &array) == nil && i < len(array) {
			value = array[i]
		} else if json.Unmarshal(value, &object) == nil && object[key] != nil {
			value = object[key]
		} else {
			ts.Fatalf("no %s in %s", key, value)
		}
	}
	compact, err := json.Marshal(value)
	ts.Check(err)
	return string(compact)
}

func wantField(ts *testscript.TestScript, task json.RawMessage, path, want string) {
	if got := valueAt(ts, task, path); got != want && got != strconv.Quote(want) {
		ts.Fatalf("%s is %s, want %s (%s)", path, got, want, valueAt(ts, task, "detail"))
	}
}

func cmdField(ts *testscript.TestScript, args []string) {
	wantField(ts, showTask(ts, args[0]), args[1], args[2])
}

func cmdState(ts *testscript.TestScript, args []string) {
	task := showTask(ts, args[0])
	wantField(ts, task, "state", args[1])
	wantField(ts, task, "reason", append(args, "")[2])
}

func cmdCovers(ts *testscript.TestScript, args []string) {
	var compare func(path string, got, want json.RawMessage)
	compare = func(path string, got, want json.RawMessage) {
		var gotObject, wantObject map[string]json.RawMessage
		var gotArray, wantArray []json.RawMessage
		gotValue, _ := json.Marshal(got)
		wantValue, _ := json.Marshal(want)
		switch {
		case bytes.Equal(gotValue, wantValue) && got != nil:
		case json.Unmarshal(got, &gotObject) == nil && json.Unmarshal(want, &wantObject) == nil && len(wantObject) > 0:
			for key := range wantObject {
				compare(path+"."+key, gotObject[key], wantObject[key])
			}
		case json.Unmarshal(got, &gotArray) == nil && json.Unmarshal(want, &wantArray) == nil && len(wantArray) > 0 && len(gotArray) == len(wantArray):
			for i := range wantArray {
				compare(path+"."+strconv.Itoa(i), gotArray[i], wantArray[i])
			}
		default:
			ts.Fatalf("%s is %s, want %s", path, got, want)
		}
	}
	compare("stdout", json.RawMessage(ts.ReadFile("stdout")), json.RawMessage(ts.ReadFile(args[0])))
}

// eventually waits for a condition. Its limit is there to end a hung test, and measures nothing.
func eventually(holds func() bool) bool {
	for start := time.Now(); time.Since(start) < 2*time.Minute; time.Sleep(25 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

func cmdAwait(ts *testscript.TestScript, args []string) {
	if !eventually(func() bool { return ts.Exec(args[0], args[1:]...) == nil }) {
		ts.Fatalf("it never succeeded")
	}
}

func cmdAwaitState(ts *testscript.TestScript, args []string) {
	state := func() string { return valueAt(ts, showTask(ts, args[0]), "state") }
	if !eventually(func() bool { return state() == strconv.Quote(args[1]) }) {
		ts.Fatalf("the state is still %s", state())
	}
}
