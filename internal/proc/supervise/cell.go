// Package supervise runs a command under a process of its own, which logs it, times it out and ends
// every descendant. The supervisor can outlive Glider's worker, so a crash there loses no output.
package supervise

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"time"

	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
	"glider/internal/proc/adapter"
	"glider/internal/proc/login"
	"glider/internal/proc/proxy"
	"glider/internal/proc/sandbox"
	"glider/internal/rules/hosts"
	"glider/internal/rules/secrets"
)

// Job is a command to run.
type Job struct {
	Argv, Env []string
	// Service, if set, is run in the place of Argv.
	Service *Service
	Dir     string
	Stdin   string
	Format  adapter.Format
	// Terminal is the path of a pseudo-terminal to run on, in the place of Stdin and the log.
	Terminal string
	// Log is the file that readable output is appended to.
	Log string
	// Raw, if set, is a file that gets stdout and stderr as they were written, in their order, up to MaxRaw.
	Raw     string
	Timeout time.Duration
	// Sandbox is nil to run unconfined.
	Sandbox *sandbox.Policy
	// Proxy says where the sandbox's doors lead.
	Proxy proxy.Rules
	// Hooks is a folder whose programs are made runnable again, if the sandbox cannot keep their modes.
	Hooks string
	// Secrets, if set, are masked in the log and the outcome, but not in Raw.
	Secrets *secrets.Finder
	// Outlives keeps the command running if its caller dies, and saves the outcome for whoever comes to collect it.
	Outlives bool
	// Logins are kept in step with the user's own files while the command runs.
	Logins []login.Copy
}

// Ending is how a command came to stop.
type Ending string

// The endings.
const (
	Exited   Ending = "exited"
	TimedOut Ending = "timed_out"
	// Stopped is a command that was told to stop, or that lost its supervisor.
	Stopped Ending = "stopped"
)

// Outcome is what the supervisor saw.
type Outcome struct {
	Ending   Ending         `json:"ending"`
	ExitCode int            `json:"exit_code"`
	Report   adapter.Report `json:"report"`
	// Tail is the end of the log, safe to print.
	Tail string `json:"tail"`
	// Refused is what the proxy turned down, but for AlsoRefused, which a CLI seems to have asked for in passing.
	Refused     []hosts.Destination `json:"refused,omitempty"`
	AlsoRefused []hosts.Destination `json:"also_refused,omitempty"`
	// Restored is the hooks that were switched off while the command ran.
	Restored []string `json:"restored,omitempty"`
	// LeftRunning is true if the command exited before its descendants had.
	LeftRunning bool `json:"left_running,omitempty"`
}

// Cell is a folder that tracks one tree of processes at a time. Those processes cannot write to it.
type Cell struct{ Dir string }

// The supervisor and the command each inherit a share of this lock, so it is free only when they are gone.
func (c Cell) lockFile() string    { return filepath.Join(c.Dir, "processes.lock") }
func (c Cell) stopFile() string    { return filepath.Join(c.Dir, "stop") }
func (c Cell) markFile() string    { return filepath.Join(c.Dir, "mark") }
func (c Cell) outcomeFile() string { return filepath.Join(c.Dir, "outcome.json") }

// Every descendant inherits this variable, which finds those that close the lock and lose their supervisor.
const markVariable = "GLIDER_RUN"

// ErrSurvivors is a process tree that could not be ended.
var ErrSurvivors = errors.New("a process that the task seems to have started is still running, and could not be " +
	"ended; find it with `lsof -d cwd`, and end it")

// Alive reports whether any process of the cell's last job may still run.
func (c Cell) Alive() bool {
	mark, err := os.ReadFile(c.markFile())
	return err == nil && (lock.Shared(c.lockFile()) || len(marked(string(mark))) > 0)
}

// Stop ends the cell's processes, which another Glider process may have started, and confirms that they are gone.
func (c Cell) Stop() error { return c.stopWithin(stopGrace) }

func (c Cell) stopWithin(grace time.Duration) error {
	mark, err := os.ReadFile(c.markFile())
	if err != nil {
		return nil //nolint:nilerr // the mark is written before anything starts
	}
	// The supervisor, if it lives, gives the command its grace. If the disk is full, the kills below still work.
	_ = os.WriteFile(c.stopFile(), nil, 0o600)
	for start := time.Now(); c.Alive(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > grace+killPatience {
			return ErrSurvivors
		}
		if time.Since(start) > grace || !lock.Held(c.supervisorLock()) {
			grace = min(grace, stopGrace+time.Since(start))
			killMarked(string(mark))
			killHeirs(c.lockFile())
		}
	}
	return os.RemoveAll(c.markFile())
}

func (c Cell) supervisorLock() string { return filepath.Join(c.Dir, "supervisor.lock") }

// Forget drops the saved outcome, so that it cannot pass for that of the next job.
func (c Cell) Forget() error { return durable.Remove(c.outcomeFile()) }

// Saved returns the outcome of a job that outlives its caller. One that saved none was stopped.
func (c Cell) Saved() Outcome {
	if outcome, _ := durable.ReadJSON[Outcome](c.outcomeFile()); outcome != nil {
		return *outcome
	}
	return Outcome{Ending: Stopped}
}

func killMarked(mark string) {
	killIf(marked(mark), func(pid int) bool { return hasMark(pid, mark) })
}

func killIf(pids []int, still func(pid int) bool) {
	for _, pid := range pids {
		// On Linux the handle pins the process, so the second look rules out a reused id.
		if process, err := os.FindProcess(pid); err == nil {
			if still(pid) {
				_ = process.Kill()
			}
			_ = process.Release()
		}
	}
}

// isMarked looks for the mark among NUL-ended variables. A mark that a crash cut short matches nothing.
func isMarked(environment []byte, mark string) bool {
	return len(mark) > len(markVariable+"=") && bytes.Contains(environment, []byte(mark+"\x00"))
}
