//go:build soak && linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/queue"
)

// audit compares what git and the disk hold with what the seed says was written.
func (s *soak) audit(user *soakUser) {
	if !eventually(func() bool { return len(processesOf(s.machine)) == 0 }) {
		s.fault("stray processes", "%v", processesOf(s.machine))
	}
	if s.prunesBegun.Load() > 0 {
		s.repairIfAdvised()
	}
	// A task that did not land is a fault already, and its missing file would only say so again.
	landed := map[string][]byte{}
	for _, task := range s.all {
		s.refresh(task)
		if task.seen.State == queue.Merged {
			landed[task.path] = task.landing()
		}
	}
	if len(landed) != *soakTasks {
		s.fault("tasks missing", "%d of %d have landed", len(landed), *soakTasks)
	}
	s.auditRuns()
	s.auditHistory(user)
	s.auditClone(landed, user)
	s.auditFolder("the user's checkout", s.inRepo("."), "out", landed)
	user.checkUncommitted()
	s.expectSilence("git status --porcelain -- . ':!mine'")
	s.expectSilence("git fsck --strict --no-dangling")
	s.outputOf("glider doctor")
	s.auditGC()
	s.outputOf("glider doctor; git gc --quiet")
	s.expectSilence("git worktree list | sed 1d")
}

// auditGC has no limit but the test's own, as gc reads every file of every review worktree.
func (s *soak) auditGC() {
	output, err := s.command("glider", "gc", "--json").Output()
	var report struct{ Kept []struct{ Path, What string } }
	if err := errors.Join(err, json.Unmarshal(output, &report)); err != nil {
		s.fault("audit", "glider gc: %v", err)
	}
	for _, kept := range report.Kept {
		s.fault("audit", "glider gc keeps %s: %s", kept.Path, kept.What)
	}
}

func (s *soak) repairIfAdvised() {
	output, err := s.try("glider", "doctor")
	if err != nil && strings.Contains(output, "doctor --fix") {
		s.note("repairs that doctor advised at the end", "%s", output)
		s.repair()
	}
}

func (s *soak) auditRuns() {
	runs := map[string]int{}
	for _, id := range s.runs() {
		runs[id]++
	}
	for _, task := range s.all {
		if count := runs[task.id]; count > 1+task.reruns || count == 0 && task.seen.State == queue.Merged {
			s.fault("wrong number of runs", "%d runs and %d retries: %s", count, task.reruns, task.describe())
		}
	}
}

// auditHistory wants one commit for each task and each of the user's commits, which changes their files and no others.
func (s *soak) auditHistory(user *soakUser) {
	want := maps.Clone(user.commits)
	for _, task := range s.all {
		if task.seen.State == queue.Merged {
			want[task.id] = task.path
		}
	}
	log := s.outputOf("git log --min-parents=1 --raw --no-abbrev --no-renames " +
		"--format='%x00%s%x01%(trailers:key=Glider-Task,valueonly)%x01' main")
	for _, commit := range strings.Split(log, "\x00")[1:] {
		fields := strings.Split(commit, "\x01")
		name, task := fields[0], strings.TrimSpace(fields[1])
		if task != "" {
			name = task
		}
		var changes []string
		for line := range strings.Lines(strings.TrimSpace(fields[2])) {
			raw := strings.Fields(line)
			change := raw[5]
			if task == "" {
				change = raw[3] + " " + change
			}
			changes = append(changes, change)
		}
		if got := strings.Join(changes, "\n"); got != want[name] || got == "" {
			s.fault("wrong or repeated commit", "%s changes\n%s\nwant\n%s", name, got, want[name])
		}
		delete(want, name)
		s.count("commits compared")
	}
	for name := range want {
		s.fault("lost commit", "%s is not on the branch", name)
	}
}

// auditClone reads a fresh checkout, to which only the objects and the LFS store contribute.
func (s *soak) auditClone(landed map[string][]byte, user *soakUser) {
	s.outputOf(`git clone -q --no-local --no-checkout --template= . ../clone; store=$PWD/.git/lfs; cd ../clone
		git config lfs.storage "$store"; ` + s.configureLFS() + "; git checkout -qf main")
	clone := filepath.Join(s.dir, "clone")
	s.auditFolder("a fresh checkout", clone, "out", landed)
	s.auditFolder("a fresh checkout", clone, "mine", user.head)
	// The right bytes would also come back from files that had been stored without their filter or rule.
	s.expectSilence(`git grep -L '^oid sha256:' main -- '*.lfs' || test $? = 1`)
	s.expectSilence(`git grep -l "$(printf '\r')" main -- '*.crlf' || test $? = 1`)
}

func (s *soak) auditFolder(where, root, folder string, want map[string][]byte) {
	for _, difference := range folderDifferences(root, folder, want) {
		s.fault("wrong bytes in "+where, "%s", difference)
	}
	s.add("files compared in "+where, len(want))
}

func (s *soak) outputOf(script string) string {
	output, err := s.try("sh", "-ec", script)
	if err != nil {
		s.fault("audit", "%s: %v\n%.3000s", script, err, output)
		return ""
	}
	return output
}

func (s *soak) expectSilence(script string) {
	output := s.outputOf(script)
	if output != "" {
		s.fault("audit", "%s prints:\n%.3000s", script, output)
	}
}

// processesOf returns the processes that have the machine's home, or a task's private one on it.
func processesOf(m *machine) []string {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	return slices.DeleteFunc(files, func(file string) bool {
		environment, _ := os.ReadFile(file)
		return !bytes.Contains(environment, []byte("HOME="+m.dir+"/"))
	})
}
