package checks

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"time"

	"glider/internal/data/store"
	"glider/internal/engine/runner"
	"glider/internal/lib/lock"
	"glider/internal/lib/text"
)

// turn is one run of the checks among all those of a repository.
// Runs may share a database or a port, so only the failure of one that had no other beside it counts.
type turn struct {
	// door is kept by a run that lets no other start.
	door, share *lock.Lock
	// newest is a file that names the last run to start, and name is this one's, if no other was running then.
	newest, name string
}

// takeTurn waits for any run that has to be alone, and if this is one, for all others.
func takeTurn(ctx context.Context, r *runner.Runner, isAlone bool) (*turn, error) {
	queue := r.Project.Store
	running := queue.LockFile(store.Checking)
	door, err := lock.WaitContext(ctx, queue.LockFile(store.StartingChecks))
	if err != nil {
		return nil, err
	}
	t := &turn{door: door, newest: filepath.Join(queue.Private, "newest-checks"), name: rand.Text()}
	if isAlone && lock.Shared(running) {
		r.Logf("waiting for the other checks to end")
	}
	for isAlone && lock.Shared(running) && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	err = os.WriteFile(t.newest, []byte(t.name), 0o666)
	if lock.Shared(running) {
		t.name = ""
	}
	if err == nil {
		t.share, err = lock.Share(running)
	}
	if err != nil || !isAlone {
		door.Release()
	}
	return t, err
}

// InTurn counts what run does as a run of the checks, for a command that may use what they do.
// It reports whether another went on beside it.
func InTurn(ctx context.Context, r *runner.Runner, isAlone bool, run func() error) (hadCompany bool, _ error) {
	turn, err := takeTurn(ctx, r, isAlone)
	if err != nil {
		return false, err
	}
	defer turn.end()
	err = run()
	return turn.hasHadCompany(), err
}

// hasHadCompany reports whether another run has overlapped this one so far.
func (t *turn) hasHadCompany() bool {
	newest, _ := os.ReadFile(t.newest) // if it is gone, nothing is known
	return t.name == "" || string(newest) != t.name
}

func (t *turn) end() {
	t.share.Release()
	t.door.Release()
}

// alone returns the checks for a run that has no other beside it.
func alone(checks []check) []check {
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].isAlone = true
	}
	return checks
}

// confirmed runs the checks, and again by themselves if one fails beside others.
func confirmed(r *runner.Runner, checks []check, run func([]check) ([]execution, error)) ([]execution, error) {
	warnings := slices.Clone(r.Warnings)
	first, err := run(checks)
	isInDoubt := func(done execution) bool { return done.ExitCode != 0 && done.hadCompany }
	if err != nil || !slices.ContainsFunc(first, isInDoubt) {
		return first, err
	}
	r.Warnings = warnings
	r.Logf("running the checks again with no others beside them, in case that was the cause")
	second, err := run(alone(checks))
	for i, done := range second {
		if first[i].ExitCode != 0 && done.ExitCode == 0 {
			second[i].markFlaky(first[i].CheckResult)
			r.Warn("the check `%s` failed beside other checks and passed alone; if they share a database, "+
				"give each its own with `services`", text.Headline(done.Command, 60))
		}
	}
	return second, err
}
