package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/terminal"
	"glider/internal/proc/adapter"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/supervise"
	"glider/queue"
)

// HasTerminal reports whether this process can open an interactive CLI: it is inside tmux, or on a terminal.
func HasTerminal() bool { return terminal.Available() }

// interruptedCode is how a CLI exits when the user quits it with Ctrl-C.
const interruptedCode = 128 + int(syscall.SIGINT)

// answering returns the adapter for a run. A verifier's is headless, since its verdict is in its answer.
func (r *Runner) answering(name string, run adapter.Run) string {
	if run.Verifier && r.Project.IsInteractive(name) {
		return adapter.Base(name) + ":" + adapter.Headless
	}
	return name
}

// runAgent is run, with a terminal for a CLI that the user works in. That one's outcome has no answer.
func (r *Runner) runAgent(
	ctx context.Context, name string, job supervise.Job, enclosure *hermetic.Enclosure,
) (supervise.Outcome, error) {
	if !r.Project.IsInteractive(name) {
		return r.run(ctx, job, enclosure)
	}
	session, err := terminal.Open("glider "+string(r.Task), r.Slot.Cell.Dir)
	if err != nil {
		return supervise.Outcome{}, fault.New(fault.NoResult, "%s is interactive, and %w", name, err).
			Next("run `glider work` on a terminal or inside tmux, or use %s",
				advice.Adapter.As(adapter.Base(name)+":"+adapter.Headless))
	}
	r.Logf("it is open in %s; quit it to hand in the work", session.Place())
	// This process relays the terminal, so the CLI cannot outlive it.
	job.Terminal, job.Env, job.Format, job.Outlives = session.Device(), slices.Concat(job.Env, session.Env()),
		adapter.FormatText, false
	outcome, err := r.run(ctx, job, enclosure)
	lastLine := session.Close()
	// A CLI whose window is closed may exit in any way, and gemini aborts.
	userQuit := outcome.ExitCode == 0 || outcome.ExitCode == interruptedCode || session.HungUp()
	outcome.Report = (adapter.Report{})
	if outcome.Ending == supervise.Exited && !userQuit {
		outcome.Tail, outcome.Report.Failure = lastLine, queue.ReasonAgentError
		outcome.Report.Detail = strings.TrimSuffix(fmt.Sprintf("exited with code %d: %s", outcome.ExitCode, lastLine), ": ")
		r.Logf("%s", outcome.Report.Detail)
	}
	return outcome, err
}
