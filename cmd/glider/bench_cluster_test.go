package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// drainOn times 200 one-second tasks on that many workers of one job, from the start of the primary to the last result.
// Each worker has a home of its own, and starts with no code.
func drainOn(b *testing.B, workers int) (took, primaryCPU time.Duration) {
	b.Helper()
	const tasks = 200
	w, server := newWorkbench(b, 200), startHub(b, "-js")
	defer server.end(os.Interrupt)
	w.multiply(w.addShell("own-file", "sleep 1; echo x > own-file"), tasks-1)
	for n := range workers {
		home := filepath.Join(w.dir, fmt.Sprint("worker", n))
		w.check(os.Mkdir(home, 0o777))
		cmd := w.command("glider", "cluster", "work", "--nats", server.url(), "--jobs", "1")
		cmd.Dir, cmd.Env = home, append(append([]string{}, w.env...), "HOME="+home)
		worker := startProcess(b, cmd)
		defer worker.end(os.Interrupt)
		worker.awaitOutput(b, "is waiting for tasks")
	}
	var primary *process
	took = timed(func() {
		primary = startProcess(b, w.command("glider", "cluster", "serve", "--nats", server.url()))
		for ready := 0; ready < tasks; ready++ {
			await(b, "another task was ready", func() bool { return strings.Count(primary.output(), " ready: ") > ready })
		}
	})
	primary.end(os.Interrupt)
	w.sh(fmt.Sprintf(`test "$(glider queue list --state ready | wc -l)" -eq %d`, tasks+1))
	return took, (primary.cmd.ProcessState.UserTime() + primary.cmd.ProcessState.SystemTime()) / tasks
}

// BenchmarkCluster reports the share of linear speed-up on 4 and 8 workers, and the primary's processor time for a task, git's included.
func BenchmarkCluster(b *testing.B) {
	alone, _ := drainOn(b, 1)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(alone.Seconds(), "s-on-1")
	for _, workers := range []int{4, 8} {
		took, primaryCPU := drainOn(b, workers)
		b.ReportMetric(took.Seconds(), fmt.Sprint("s-on-", workers))
		b.ReportMetric(100*alone.Seconds()/took.Seconds()/float64(workers), fmt.Sprint("percent-of-linear-on-", workers))
		b.ReportMetric(primaryCPU.Seconds()*1000, fmt.Sprint("primary-cpu-ms-on-", workers))
	}
}
