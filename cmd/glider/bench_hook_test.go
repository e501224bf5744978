package main

import (
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkPreCommitHook compares the installed hook with `git diff --cached --name-only`, on 5,000 files
// and with 1,000 finished tasks. Each is an open violation, the kind that the hook has to look for.
func BenchmarkPreCommitHook(b *testing.B) {
	w := newWorkbench(b, 5000)
	w.sh(`
		git switch -q --orphan small && git commit -q --allow-empty -m Small
		for n in $(seq 1000); do glider queue add --adapter shell --allow in-$n "echo $n > out-$n"; done
		glider work --drain
		test "$(glider queue list --state violation | wc -l)" -eq 1001
		git switch -q main && sleep 1.1 && git update-index --really-refresh
		glider hooks install
		echo edit >> ` + benchFile(0) + ` && git add -A`)
	hook := filepath.Join(w.repo, ".git", "hooks", "pre-commit")
	compare(b, 201,
		func() time.Duration { return timed(func() { w.run(hook) }) },
		func() time.Duration { return timed(func() { w.run("git", "diff", "--cached", "--name-only") }) })
}
