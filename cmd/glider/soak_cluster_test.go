//go:build soak

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"glider/queue"
)

// TestSoakCluster kills workers, the server and the primary at random while tasks run. Each has to run once and land once.
func TestSoakCluster(t *testing.T) {
	const total = 400
	c, random := newCluster(t, "checks: ['true']", ":"), rand.New(rand.NewPCG(1, 2))
	var workers []*clusterWorker
	for n := range 3 {
		workers = append(workers, c.addWorker(fmt.Sprint("w", n), ":", "--jobs", "2"))
	}
	for n := range total {
		c.add(fmt.Sprintf(`echo "$GLIDER_TASK" >> ~/open/runs; sleep 0.%d; echo x >> out%d`, n%5, n), "--allow", fmt.Sprint("out", n))
	}
	kills, retried := map[string]int{}, 0
	for start, ready := time.Now(), 0; ready < total; time.Sleep(time.Duration(random.IntN(1500)) * time.Millisecond) {
		if time.Since(start) > 15*time.Minute {
			t.Fatalf("only %d tasks are ready:\n%s", ready, c.glider("board"))
		}
		switch victim := random.IntN(len(workers) + 2); victim {
		case len(workers):
			kills["server"]++
			c.hub.end(os.Kill)
			if random.IntN(3) == 0 {
				c.hub.dir = t.TempDir()
			}
			c.hub.start()
		case len(workers) + 1:
			kills["primary"]++
			c.serve.end(os.Kill)
			c.startServing()
		default:
			kills["worker"]++
			workers[victim].end(os.Kill)
			workers[victim].start()
		}
		ready = 0
		for _, task := range c.tasks() {
			switch {
			case task.State == queue.Ready:
				ready++
			case task.Reason == queue.ReasonInterrupted && len(task.Changed) == 0:
				// Its worker died on the brink of starting it. Had it run, the count below would show that.
				retried++
				c.glider("queue", "retry", string(task.ID))
			case !task.State.InProgress() && task.State != queue.Orphaned:
				t.Fatalf("task %s is %s: %s %s", task.ID, task.State, task.Reason, task.Detail)
			}
		}
	}
	c.glider("merge", "--all")
	var runs []string
	for _, w := range workers {
		runs = append(runs, w.runs()...)
		w.awaitKept(0)
	}
	slices.Sort(runs)
	c.expect("the runs, and the tasks that ran", fmt.Sprint(len(runs), len(slices.Compact(runs))), fmt.Sprint(total, total))
	c.expect("the lines that landed", c.sh("git fsck --no-dangling --strict; cat out* | wc -l"), strconv.Itoa(total))
	t.Logf("kills: %v; retried because their delegate had not started: %d", kills, retried)
}
