package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

func (w *workbench) addShell(file, script string) string {
	return w.run("glider", "queue", "add", "--adapter", "shell", "--allow", file, script)
}

// multiply makes copies of a task under new ids, each with its log, its refs and its place in the index.
func (w *workbench) multiply(id string, copies int) {
	queueDir := filepath.Join(w.repo, ".glider", "queue")
	content, err := os.ReadFile(filepath.Join(queueDir, "tasks", id+".md"))
	w.check(err)
	markers, _ := filepath.Glob(filepath.Join(queueDir, "index", "*", id))
	refs := w.sh("git for-each-ref --format='update %(refname) %(objectname)' | grep " + id + " || true")
	var script strings.Builder
	for n := range copies {
		other := fmt.Sprintf("%s-%d", id, n)
		copied := strings.NewReplacer(id, other, "own-file", fmt.Sprint("own-file-", n)).Replace(string(content))
		w.check(os.WriteFile(filepath.Join(queueDir, "tasks", other+".md"), []byte(copied), 0o666))
		for _, marker := range markers {
			w.check(os.WriteFile(filepath.Join(filepath.Dir(marker), other), nil, 0o666))
		}
		if refs != "" {
			w.check(os.Mkdir(filepath.Join(queueDir, "tasks", other), 0o777))
			script.WriteString(strings.ReplaceAll(refs, id, other) + "\n")
		}
	}
	update := w.command("git", "update-ref", "--stdin")
	update.Stdin = strings.NewReader(script.String())
	w.check(update.Run())
}

// BenchmarkFinishedTasks compares a queue that has 10,000 merged tasks with one that has none.
// Picking the next task is measured as a whole `work --drain` of one task.
func BenchmarkFinishedTasks(b *testing.B) {
	full, empty := newWorkbench(b, 20), newWorkbench(b, 20)
	id := full.addShell("own-file", "echo x > own-file")
	full.sh("glider work --drain && glider merge " + id)
	full.multiply(id, 10000)
	type times struct{ add, show, pick time.Duration }
	round := func(w *workbench) (took times) {
		var id string
		took.add = timed(func() { id = w.addShell("out", "echo x > out") })
		took.show = timed(func() { w.run("glider", "queue", "show", id) })
		took.pick = timed(func() { w.run("glider", "work", "--drain") })
		w.run("glider", "reject", id)
		return took
	}
	ratios := map[string][]float64{}
	for range 31 {
		with, without := round(full), round(empty)
		ratios["add"] = append(ratios["add"], float64(with.add)/float64(without.add))
		ratios["show"] = append(ratios["show"], float64(with.show)/float64(without.show))
		ratios["pick"] = append(ratios["pick"], float64(with.pick)/float64(without.pick))
	}
	b.ReportMetric(0, "ns/op")
	for name, values := range ratios {
		b.ReportMetric(median(values), name+"-ratio")
	}
}

// BenchmarkDrain compares the time for each task in a queue of 2,000 with that in a queue of 200.
func BenchmarkDrain(b *testing.B) {
	perTask := func(tasks int) func() time.Duration {
		return func() time.Duration {
			w := newWorkbench(b, 20)
			w.multiply(w.addShell("own-file", "echo x > own-file"), tasks-1)
			took := timed(func() { w.run("glider", "work", "--drain") })
			w.sh(fmt.Sprintf(`test "$(glider queue list --state ready | wc -l)" -eq %d`, tasks+1))
			return took / time.Duration(tasks)
		}
	}
	compare(b, 1, perTask(2000), perTask(200))
}

// BenchmarkWorkerMemory reports the memory of a worker while 16 tasks stream output, alone and with its 16 supervisors.
// The total is proportional set size, which counts the shared binary once.
func BenchmarkWorkerMemory(b *testing.B) {
	if _, err := os.Stat("/proc/self/smaps_rollup"); err != nil {
		b.Skip("it reads memory from /proc")
	}
	const event = `{"type":"assistant","message":{"content":[{"type":"text","text":"One more line of what a model says."}]}}`
	b.Run("text", func(b *testing.B) { streamSixteen(b, "shell", "seq 20000") })
	b.Run("events", func(b *testing.B) { streamSixteen(b, "claude", "yes '"+event+"' | head -n 100") })
}

// streamSixteen runs the script as a shell task's, and as a stand-in for claude.
func streamSixteen(b *testing.B, adapter, burst string) {
	b.Helper()
	const jobs = 16
	w := newWorkbench(b, 5000)
	script := "echo $PPID > ~/open/$GLIDER_TASK.pid; until test -e ~/open/stop; do " + burst + "; sleep 0.05; done"
	w.check(os.WriteFile(w.program("claude"), []byte("#!/bin/sh\n"+script), 0o777))
	for n := range jobs {
		w.run("glider", "queue", "add", "--adapter", adapter, "--allow", fmt.Sprint("out", n), script)
	}
	worker := w.command("glider", "work", "--drain", "--jobs", strconv.Itoa(jobs))
	w.check(worker.Start())
	defer func() { w.sh("touch ~/open/stop"); w.check(worker.Wait()) }()
	supervisors := strings.Fields(w.sh(fmt.Sprintf(`until test "$(cat ~/open/*.pid | wc -l)" -eq %d; do sleep 0.1; done; cat ~/open/*.pid`, jobs)))
	megabytes := func(pid, kind string) float64 {
		rollup, err := os.ReadFile("/proc/" + pid + "/smaps_rollup")
		w.check(err)
		kilobytes, err := strconv.ParseFloat(string(regexp.MustCompile(kind + `: +(\d+)`).FindSubmatch(rollup)[1]), 64)
		w.check(err)
		return kilobytes / 1000
	}
	var alone, together float64
	for range 20 {
		time.Sleep(250 * time.Millisecond)
		pid := strconv.Itoa(worker.Process.Pid)
		total := megabytes(pid, "Pss")
		for _, supervisor := range supervisors {
			total += megabytes(supervisor, "Pss")
		}
		alone, together = max(alone, megabytes(pid, "Rss")), max(together, total)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(alone, "worker-MB")
	b.ReportMetric(together, "with-supervisors-MB")
}
