package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// queueEach queues a task that appends to each of that many files, from the nth on.
func (w *workbench) queueEach(from, tasks int, script string) {
	var files strings.Builder
	for n := range tasks {
		fmt.Fprintln(&files, benchFile(from+n))
	}
	list := filepath.Join(w.dir, "items")
	w.check(os.WriteFile(list, []byte(files.String()), 0o666))
	w.run("glider", "queue", "add", "--adapter", "shell", "--each-line", list, "--allow", "{}", script)
}

// batch is such tasks from the queue to the branch.
func (w *workbench) batch(from, tasks int) time.Duration {
	settle()
	return timed(func() {
		w.queueEach(from, tasks, "echo edit >> {}")
		w.sh("glider work --drain; glider merge --all")
		if landed := w.sh(fmt.Sprintf("git log -%d --format=%%s | grep -c edit", tasks)); landed != strconv.Itoa(tasks) {
			w.b.Fatalf("%s of %d tasks landed", landed, tasks)
		}
	})
}

func (w *workbench) configure(config string) {
	w.check(os.MkdirAll(filepath.Join(w.repo, ".glider"), 0o777))
	w.check(os.WriteFile(filepath.Join(w.repo, ".glider", "config.yaml"), []byte(config), 0o666))
	w.sh("git add .glider/config.yaml; git commit -qm Config")
}

// BenchmarkTrainRuns counts the runs of a configured check that land 100 tasks: all good, and one bad among them.
func BenchmarkTrainRuns(b *testing.B) {
	w := newWorkbench(b, 200)
	w.configure("checks: ['echo >> ~/open/runs; ! { test -e trap && grep -q edit " + benchFile(163) + "; }']\n")
	for i, name := range []string{"good-runs", "one-bad-runs"} {
		w.queueEach(100*i, 100, "echo edit >> {}")
		w.sh("glider work --drain; : > ~/open/runs")
		if i == 1 {
			w.sh("touch trap; git add trap; git commit -qm Trap")
		}
		w.sh(fmt.Sprintf(`glider merge --all || true; test "$(git log --format=%%s | grep -c edit)" -eq %d`, 100+99*i))
		runs, _ := strconv.ParseFloat(w.sh("wc -l < ~/open/runs"), 64)
		b.ReportMetric(runs, name)
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkTrain has --one-by-one as its subject: 20 tasks, and a check that takes 5 s once they are ready.
func BenchmarkTrain(b *testing.B) {
	w := newWorkbench(b, 200)
	w.configure("checks: ['test ! -e ~/open/slow || sleep 5']\n")
	merge := func(from int, flags string) func() time.Duration {
		return func() time.Duration {
			w.queueEach(from, 20, "echo edit >> {}")
			w.sh("rm -f ~/open/slow; glider work --drain; touch ~/open/slow")
			return timed(func() { w.sh("glider merge --all " + flags) })
		}
	}
	compare(b, 1, merge(0, "--one-by-one"), merge(20, ""))
}

// BenchmarkFiftyTasks has the plain recipe as its subject. That is run 5 times, and counted 10 times over.
func BenchmarkFiftyTasks(b *testing.B) {
	for _, files := range []int{5000, 50000} {
		b.Run(strconv.Itoa(files), func(b *testing.B) {
			w, n := newWorkbench(b, files), 0
			w.batch(4000, 6)
			plain := func() (took time.Duration) {
				for range 5 {
					n++
					took += w.plainTask(benchFile(3000+n), "")
				}
				return 10 * took
			}
			compare(b, 3, plain, func() time.Duration { return w.batch(50*n, 50) })
		})
	}
}

// BenchmarkBatchSize is the time for each task in a batch of 1,000, against one of 100.
func BenchmarkBatchSize(b *testing.B) {
	perTask := func(tasks int) func() time.Duration {
		return func() time.Duration { return newWorkbench(b, 1000).batch(0, tasks) / time.Duration(tasks) }
	}
	compare(b, 1, perTask(1000), perTask(100))
}

// BenchmarkChainLength is the same for a chain of 200 against one of 20, drained and merged.
func BenchmarkChainLength(b *testing.B) {
	perTask := func(tasks int) func() time.Duration {
		return func() time.Duration {
			w := newWorkbench(b, 200)
			var after []string
			for n := range tasks {
				add := []string{"queue", "add", "--adapter", "shell", "--allow", benchFile(n), "echo edit >> " + benchFile(n)}
				after = []string{"--after", w.run("glider", append(add, after...)...)}
			}
			took := timed(func() { w.sh("glider work --drain; glider merge --all") })
			w.sh(fmt.Sprintf(`test "$(git rev-list --count main)" -eq %d`, tasks+1))
			return took / time.Duration(tasks)
		}
	}
	compare(b, 1, perTask(200), perTask(20))
}
