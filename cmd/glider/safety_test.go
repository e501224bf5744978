package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestSafety runs the stories of containment, recovery and the merge queue. Besides the commands of TestScripts they have:
//
//	paused NAME     wait until a delegate or a check has run `pause NAME`
//	resume NAME     let that pause end
//	gone NAME       assert that its process has ended
//	await-gone NAME wait for that
//	kill-pid FILE   kill -9 a process that the story started, and whose id it wrote to FILE
//	clean           assert that `git status` shows nothing
//
// Delegates can write to ~/open, so that is where they leave signs.
func TestSafety(t *testing.T) {
	t.Parallel()
	testscript.Run(t, safetyParams("testdata/safety", "go", "npm", "node"))
}

// TestRepositoryKinds takes each kind of repository through `life-cycle`.
func TestRepositoryKinds(t *testing.T) {
	t.Parallel()
	params := safetyParams("testdata/repositories", "git-lfs", "git-upload-pack")
	hasReftable, others := exec.Command("git", "init", "--ref-format=reftable", t.TempDir()).Run() == nil, params.Condition
	params.Condition = func(name string) (bool, error) {
		if name == "reftable" {
			return hasReftable, nil
		}
		if name == "configured-hooks" {
			return exec.Command("git", "-c", "hook.a.event=pre-push", "-c", "hook.a.command=true",
				"hook", "list", "pre-push").Run() == nil, nil
		}
		return others(name)
	}
	testscript.Run(t, params)
}

// A pause also ends with its test, so that a failure leaves no process behind.
const pauseProgram = `#!/bin/sh
echo $$ > "$HOME/open/$1.tmp" && mv "$HOME/open/$1.tmp" "$HOME/open/$1.pid"
while test -e "$HOME/.gitconfig" && ! test -e "$HOME/open/$1.resume"; do sleep 0.05; done
`

// lifeCycleProgram needs a checkout in which src/a.txt is tracked.
const lifeCycleProgram = `#!/bin/sh -ex
add() { glider queue add --adapter shell "$@"; }
first=$(add 'git status --porcelain > "$TMPDIR/status"; ! test -s "$TMPDIR/status" && git log -1 && echo first > src/a.txt &&
	git stash && git stash pop && git commit -am Mine' --allow src/a.txt --check 'grep -q first src/a.txt')
second=$(add 'echo second > src/b.txt' --allow src/b.txt --check 'grep -q second src/b.txt')
stray=$(add 'echo stray > stray.txt' --allow src/c.txt)
glider work --drain --jobs 1
glider queue wait "$first" "$second"
glider queue show --json "$stray" | grep -q '"state": *"violation"'
glider review "$first" | grep -q '^+first'
grep -q first "$(glider review "$first" --worktree)/src/a.txt"
git commit -q --allow-empty -m Meanwhile
glider merge "$first"
glider merge "$second" --stage
git commit -qm Second
test "$(git diff --name-only HEAD~2 | xargs)" = 'src/a.txt src/b.txt'
grep -q first src/a.txt
glider undo "$second"
test ! -e src/b.txt
glider gc
test -z "$(git status --porcelain)"
git fsck --no-dangling
glider doctor
`

func safetyParams(dir string, extraPrograms ...string) testscript.Params {
	params := scriptParams(dir, extraPrograms...)
	isolated := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := isolated(env); err != nil {
			return err
		}
		streams, err := filepath.Abs("../../internal/proc/adapter/testdata")
		if err != nil {
			return err
		}
		env.Setenv("STREAMS", streams)
		return installHelpers(env.WorkDir)
	}
	for name, command := range map[string]func(*testscript.TestScript, []string){
		"paused": cmdPaused, "resume": cmdResume, "await-gone": cmdAwaitGone, "kill-pid": cmdKillPID, "clean": cmdClean,
	} {
		params.Cmds[name] = positive(command)
	}
	params.Cmds["gone"] = cmdGone
	return params
}

// installHelpers writes through a child process: a file that this one had open while another test forked could not be run.
func installHelpers(dir string) error {
	const script = `printf %s "$0" > bin/pause && printf %s "$1" > bin/life-cycle && chmod +x bin/pause bin/life-cycle`
	cmd := exec.Command("sh", "-c", script, pauseProgram, lifeCycleProgram)
	cmd.Dir = dir
	return cmd.Run()
}

func pauseFile(ts *testscript.TestScript, name string) string {
	return filepath.Join(ts.Getenv("HOME"), "open", name+".pid")
}

func readPID(ts *testscript.TestScript, file string) int {
	pid, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(file)))
	ts.Check(err)
	return pid
}

// isRunning does not count a zombie, which a container without an init keeps for ever.
func isRunning(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func cmdPaused(ts *testscript.TestScript, args []string) {
	if !eventually(func() bool { _, err := os.Stat(pauseFile(ts, args[0])); return err == nil }) {
		ts.Fatalf("nothing paused as %s", args[0])
	}
}

func cmdResume(ts *testscript.TestScript, args []string) {
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("HOME"), "open", args[0]+".resume"), nil, 0o666))
}

func cmdGone(ts *testscript.TestScript, negated bool, args []string) {
	if running := isRunning(readPID(ts, pauseFile(ts, args[0]))); running != negated {
		ts.Fatalf("%s is running: %t", args[0], running)
	}
}

func cmdAwaitGone(ts *testscript.TestScript, args []string) {
	if pid := readPID(ts, pauseFile(ts, args[0])); !eventually(func() bool { return !isRunning(pid) }) {
		ts.Fatalf("%s is still running", args[0])
	}
}

func cmdKillPID(ts *testscript.TestScript, args []string) {
	pid := readPID(ts, args[0])
	if err := syscall.Kill(pid, syscall.SIGKILL); !errors.Is(err, syscall.ESRCH) {
		ts.Check(err)
	}
	if !eventually(func() bool { return !isRunning(pid) }) {
		ts.Fatalf("process %d is still running", pid)
	}
}

func cmdClean(ts *testscript.TestScript, _ []string) {
	ts.Check(ts.Exec("git", "status", "--porcelain"))
	if status := ts.ReadFile("stdout"); status != "" {
		ts.Fatalf("the checkout is not clean:\n%s", status)
	}
}
