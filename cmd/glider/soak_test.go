//go:build soak && linux

package main

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"glider/queue"
)

var (
	soakTasks = flag.Int("soak.tasks", 1000, "how many tasks the soak runs; a fifth as many processes are killed")
	soakSeed  = flag.Uint64("soak.seed", 1, "the seed that picks whom to kill, and when")
)

// TestSoak runs and merges many tasks while the workers and the merges are killed at random.
func TestSoak(t *testing.T) {
	const workers, tasksPerKill, folders = 4, 5, 50
	m, random, started := newMachine(t), rand.New(rand.NewPCG(*soakSeed, 0)), time.Now()
	m.sh(userAtWork)
	uncommitted := m.sh("git status --porcelain")
	for n := range *soakTasks {
		folder := fmt.Sprintf("out/%d", n%folders)
		args := []string{"queue", "add", "--adapter", "shell", "--allow", folder,
			fmt.Sprintf("echo $GLIDER_TASK >> ~/.cache/runs; mkdir -p %[1]s; echo %[2]d > %[1]s/$GLIDER_TASK", folder, n)}
		if n%10 == 0 {
			args = append(args, "--check", "test -s "+folder+"/$GLIDER_TASK")
		}
		m.glider(args...)
	}

	var victims []*victim
	for range workers {
		victims = append(victims, newVictim(m, "work", "--jobs", "1"))
	}
	victims = append(victims, newVictim(m, "merge", "--all"))
	kills, retries := map[string]int{}, 0
	for killed := 0; killed < *soakTasks/tasksPerKill; {
		// The kills keep just ahead of the work, so that they are spread over all of it and none hits an idle queue.
		due := func() bool { return len(m.runs()) >= killed*tasksPerKill*95/100 }
		if !eventually(func() bool { revive(victims); return due() }) {
			t.Fatalf("the queue has stalled after %d runs", len(m.runs()))
		}
		time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
		if chosen := victims[random.IntN(len(victims))]; chosen.kill() {
			killed++
			kills[chosen.args[0]]++
		}
		revive(victims)
		retries += recoverOrphans(m)
	}
	for unmerged := *soakTasks; unmerged > 0; {
		if last := unmerged; !eventually(func() bool {
			revive(victims)
			retries += recoverOrphans(m)
			unmerged = len(slices.DeleteFunc(m.tasks(), func(task queue.Task) bool { return task.State == queue.Merged }))
			return unmerged < last
		}) {
			t.Fatalf("the queue has stalled:\n%s", m.sh("glider queue list | grep -v merged"))
		}
	}
	for _, v := range victims {
		v.stop()
	}

	var ids []string
	reaped := 0
	for _, task := range m.tasks() {
		ids = append(ids, string(task.ID))
		if slices.ContainsFunc(task.Events, func(event queue.Event) bool { return strings.Contains(event.Text, "worker died") }) {
			reaped++
		}
	}
	m.expect("the number of tasks", fmt.Sprint(len(ids)), fmt.Sprint(*soakTasks))
	for what, got := range map[string][]string{
		"the runs":          m.runs(),
		"the commits":       strings.Fields(m.sh("git log --format='%(trailers:key=Glider-Task,valueonly)'")),
		"the landed files":  strings.Fields(m.sh("git ls-tree -r --name-only HEAD out | cut -d/ -f3")),
		"the files on disk": strings.Fields(m.sh("find out -type f | cut -d/ -f3")),
	} {
		m.expect(what, fmt.Sprint(slices.Sorted(slices.Values(got))), fmt.Sprint(slices.Sorted(slices.Values(ids))))
	}
	m.expect("the user's work", m.sh("git status --porcelain"), uncommitted)
	if !eventually(func() bool { return len(processesOf(m)) == 0 }) {
		t.Fatalf("stray processes: %v", processesOf(m))
	}
	m.sh("git fsck --strict --no-dangling; glider doctor; glider gc; glider doctor")
	m.expect("the worktrees after gc", m.sh("git worktree list | wc -l"), "1")
	t.Logf("%d tasks, each run once and merged once; %d workers; %d kills of workers and %d of merges; %d tasks reaped, %d retried as their delegate had not started; %s",
		len(ids), workers, kills["work"], kills["merge"], reaped, retries, time.Since(started).Round(time.Second))
}

// This limit is tested here because reaching it takes so long.
func TestSoakTooManyFiles(t *testing.T) {
	m := newMachine(t)
	m.sh(userAtWork + "; glider queue add --adapter shell --allow . 'seq 100001 | xargs touch'; glider work --drain")
	if task := m.onlyTask(); task.State != queue.Failed || !strings.Contains(task.Detail, "limit of 100000 files") {
		t.Fatalf("the task is %s: %s", task.State, task.Detail)
	}
}

// recoverOrphans reaps, and retries the attempts that were interrupted with nothing written. It returns how many those were.
func recoverOrphans(m *machine) int {
	// A delegate that still runs makes reap fail, and is collected the next time.
	_ = m.command("glider", "queue", "reap").Run()
	retried := 0
	for _, task := range m.tasks() {
		if task.Reason == queue.ReasonInterrupted && len(task.Changed) == 0 {
			m.glider("queue", "retry", string(task.ID))
			retried++
		} else if task.Reason != "" || task.State == queue.Violation {
			m.t.Fatalf("task %s is %s, %s: %s", task.ID, task.State, task.Reason, task.Detail)
		}
	}
	return retried
}

// victim is a glider command that is started again whenever it has ended.
type victim struct {
	m      *machine
	args   []string
	cmd    *exec.Cmd
	output bytes.Buffer
	ended  chan struct{}
}

func newVictim(m *machine, args ...string) *victim {
	v := &victim{m: m, args: args}
	v.start()
	m.t.Cleanup(v.stop)
	return v
}

func (v *victim) start() {
	v.output.Reset()
	v.cmd, v.ended = v.m.command("glider", v.args...), make(chan struct{})
	v.cmd.Stdout, v.cmd.Stderr = &v.output, &v.output
	if err := v.cmd.Start(); err != nil {
		v.m.t.Fatal(err)
	}
	go func() {
		_ = v.cmd.Wait() // revive looks at how it ended
		close(v.ended)
	}()
}

// kill reports whether the process was still running.
func (v *victim) kill() bool {
	_ = v.cmd.Process.Kill()
	<-v.ended
	return !v.cmd.ProcessState.Exited()
}

func (v *victim) stop() {
	_ = v.cmd.Process.Signal(syscall.SIGTERM)
	<-v.ended
}

func revive(victims []*victim) {
	for _, v := range victims {
		select {
		case <-v.ended:
			if v.cmd.ProcessState.ExitCode() > 0 {
				v.m.t.Fatalf("glider %s failed by itself:\n%s", v.args, &v.output)
			}
			v.start()
		default:
		}
	}
}

// processesOf returns the processes that have the machine's home.
func processesOf(m *machine) []string {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	return slices.DeleteFunc(files, func(file string) bool {
		environment, _ := os.ReadFile(file)
		return !bytes.Contains(environment, []byte("HOME="+filepath.Join(m.dir, "home")+"\x00"))
	})
}
