package main

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkStartRun is the cost of comparing tests with the start. The reference's check takes as long, and names no tests.
func BenchmarkStartRun(b *testing.B) {
	const scripts = `mkdir .glider
		echo 'sleep 1; echo TAP version 13; echo 1..2000; seq 2000 | sed "s/.*/ok & - case &/"' > named.sh
		echo 'sleep 1; seq 2000' > silent.sh
		echo 'checks: [{run: sh named.sh, paths: [d00]}, {run: sh silent.sh, paths: [d01]}]' > .glider/config.yaml
		git add -A; git commit -qm Checks`
	// Where the last change to the branch was a task with this check, its result is the start, and is known.
	for name, before := range map[string]func(*workbench){
		"known": func(w *workbench) { w.gliderTask(benchFile(0)) },
		"new":   func(w *workbench) { w.sh("echo edit >> " + benchFile(2000) + "; git commit -qam Edit") },
	} {
		b.Run(name, func(b *testing.B) {
			w := newWorkbench(b, 5000)
			w.sh(scripts)
			w.gliderTask(benchFile(0))
			named := func() time.Duration {
				before(w)
				return w.gliderTask(benchFile(1))
			}
			compare(b, 7, named, func() time.Duration { return w.gliderTask(benchFile(1000)) })
		})
	}
}

// BenchmarkOldTests is the cost of having the start's tests judge each kind of task, on a start that is known.
// The reference is a task that changes only code, with a check as long that is no test.
func BenchmarkOldTests(b *testing.B) {
	const scripts = `mkdir .glider src tests other; touch src/a tests/a.t other/a
		echo 'sleep 1; echo TAP version 13; for t in tests/*; do echo "ok - $t"; done; echo 1..$(ls tests | wc -l)' > run.sh
		echo 'checks: [{run: sh run.sh, paths: [src, tests]}, {run: sleep 1, paths: [other]}]' > .glider/config.yaml
		git add -A; git commit -qm Checks`
	for name, files := range map[string]string{"code": "src/a", "tests": "tests/a.t", "both": "src/a tests/a.t"} {
		b.Run(name, func(b *testing.B) {
			w := newWorkbench(b, 1)
			w.sh(scripts)
			edits := 0
			task := func(files string) time.Duration {
				edits++
				script := fmt.Sprintf("echo '# %d' | tee -a %s", edits, files)
				id := w.run("glider", "queue", "add", "--adapter", "shell", "--allow", ".", script)
				defer w.run("glider", "reject", id)
				return timed(func() { w.run("glider", "work", "--drain") })
			}
			task(files)
			compare(b, 3, func() time.Duration { return task(files) }, func() time.Duration { return task("other/a") })
		})
	}
}
