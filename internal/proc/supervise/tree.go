package supervise

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"glider/internal/proc/sandbox"
)

// tree is a command and its descendants. One goroutine both signals and reaps them,
// so an id that it signals cannot have passed to another process.
type tree struct {
	leader   int
	mark     string
	deaths   chan os.Signal
	exited   bool
	exitCode int
	// onTerminal is true for an interactive CLI.
	onTerminal bool
	started    sandbox.Started
	// grace is how long the command has between SIGTERM and SIGKILL.
	grace time.Duration
	// hadStragglers is true once end has found a process to kill.
	hadStragglers bool
}

func startTree(policy *sandbox.Policy, argv []string, attributes *os.ProcAttr, mark string) (*tree, error) {
	if err := adoptOrphans(); err != nil {
		return nil, err
	}
	t := &tree{mark: mark, grace: stopGrace, deaths: make(chan os.Signal, 1)}
	signal.Notify(t.deaths, syscall.SIGCHLD)
	var started sandbox.Started
	var err error
	if policy != nil {
		started, err = policy.Start(argv, attributes)
	} else {
		started.Process, err = os.StartProcess(argv[0], argv, attributes)
	}
	if err != nil {
		return nil, err
	}
	t.leader, t.started = started.Process.Pid, started
	return t, started.Process.Release()
}

// reap collects the children that have died, and reports whether any are left.
func (t *tree) reap() (childrenLeft bool) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil || pid == 0:
			return err == nil
		case pid == t.leader && !t.exited:
			t.exited, t.exitCode = true, exitCodeOf(status)
		}
	}
}

func exitCodeOf(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// end asks the command to stop if it still runs, then kills whatever is left.
func (t *tree) end() error {
	if !t.exited {
		_ = syscall.Kill(-t.leader, syscall.SIGTERM)
		for start := time.Now(); !t.exited && time.Since(start) < t.grace; t.reap() {
			t.pause()
		}
	}
	for start := time.Now(); t.killRemaining(); t.pause() {
		t.hadStragglers = true
		if time.Since(start) > killPatience {
			return ErrSurvivors
		}
	}
	return nil
}

func (t *tree) pause() {
	select {
	case <-t.deaths:
	case <-time.After(20 * time.Millisecond):
	}
}
