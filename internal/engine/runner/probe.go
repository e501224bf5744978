package runner

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"glider/internal/lib/durable"
	"glider/internal/proc/adapter"
	"glider/internal/proc/supervise"
)

// ProbeTimeout is how long a probe may take.
const ProbeTimeout = time.Minute

// Probe runs any command where that CLI would run, with its variables and its sandbox.
func (r *Runner) Probe(ctx context.Context, name string, argv ...string) (supervise.Outcome, error) {
	s, err := r.seatOf(ctx, name, passing, argv[0])
	if err != nil {
		return supervise.Outcome{}, err
	}
	defer s.leave()
	return r.probeInside(ctx, s, supervise.Job{Argv: argv, Dir: r.Slot.Root})
}

// Question is a run of a CLI that reaches no model.
type Question struct {
	Argv []string
	// Env holds NAME=value additions to the environment.
	Env []string
	// SaysYes reads the answer of a CLI that has exited.
	SaysYes func(exitCode int, output string) bool
}

// Answer is what a CLI said to a Question inside the sandbox.
type Answer struct {
	supervise.Outcome

	// At most one of Yes and YesOutside is true. YesOutside puts the fault with the sandbox.
	Yes, YesOutside bool
	// Lacked words what the CLI was refused and the line that opens it, or is "".
	Lacked string
}

// Ask puts a question to a CLI inside the sandbox, and again outside if the answer is no.
// It asks in an empty folder, so that nothing of a task's is loaded outside, and nothing is left in its worktree.
func (r *Runner) Ask(ctx context.Context, name string, q Question) (a Answer, err error) {
	s, err := r.seatOf(ctx, name, passing, q.Argv[0])
	if err != nil {
		return a, err
	}
	defer s.leave()
	saysYes := func(outcome supervise.Outcome) bool {
		return outcome.Ending == supervise.Exited && q.SaysYes(outcome.ExitCode, outcome.Tail)
	}
	a.Outcome, err = inEmptyFolder(r.Slot.Temp(), func(dir string) (supervise.Outcome, error) {
		return r.probeInside(ctx, s, supervise.Job{Argv: q.Argv, Dir: dir, Env: append([]string{"PWD=" + dir}, q.Env...)})
	})
	a.Yes = saysYes(a.Outcome)
	if err != nil || a.Yes || !r.Confined {
		return a, err
	}
	a.Lacked = describe(s.Refusals("", a.Tail, a.Refused)...)
	outside, err := inEmptyFolder(r.Slot.Cell.Dir, func(dir string) (supervise.Outcome, error) {
		return r.probeOutside(ctx, supervise.Job{Argv: q.Argv, Dir: dir, Env: append(r.usersOwn(s), q.Env...)})
	})
	a.YesOutside = saysYes(outside)
	return a, err
}

func inEmptyFolder(parent string, run func(dir string) (supervise.Outcome, error)) (supervise.Outcome, error) {
	dir, err := os.MkdirTemp(parent, "probe")
	if err != nil {
		return supervise.Outcome{}, err
	}
	defer durable.RemoveAll(dir) //nolint:errcheck // it goes with the slot
	return run(dir)
}

// usersOwn returns the CLI's variables with the values that the user gave them, none of which leads into a worktree.
// It gets no more of them than it has inside, or it would count a forge's token as a login.
func (r *Runner) usersOwn(s seat) (variables []string) {
	for name, value := range UseOf(r.Project, "").Variables {
		isGiven := s.Get(name) != "" || slices.Contains(s.Needs.Variables, name) || strings.HasPrefix(name, "XDG_")
		if isGiven && value != "" && name != "PWD" {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}

// probeInside keeps no log, as what a CLI says of its login names the account.
func (r *Runner) probeInside(ctx context.Context, s seat, job supervise.Job) (supervise.Outcome, error) {
	defer func(log string) { r.Log = log }(r.Log)
	r.Log = os.DevNull
	job.Format, job.Timeout, job.Logins = adapter.FormatText, ProbeTimeout, s.Logins
	return unlessStopped(r.run(ctx, job, s.Enclosure))
}

func (r *Runner) probeOutside(ctx context.Context, job supervise.Job) (supervise.Outcome, error) {
	supervisor, err := r.Slot.Cell.Start()
	if err != nil {
		return supervise.Outcome{}, err
	}
	job.Format, job.Timeout, job.Log = adapter.FormatText, ProbeTimeout, os.DevNull
	return unlessStopped(supervisor.Run(ctx, job))
}

func unlessStopped(outcome supervise.Outcome, err error) (supervise.Outcome, error) {
	if err == nil && outcome.Ending == supervise.Stopped {
		err = ErrInterrupted
	}
	return outcome, err
}
