package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"glider/internal/data/config"
	"glider/internal/lib/durable"
	"glider/internal/proc/adapter"
	"glider/internal/proc/sandbox"
	"glider/internal/proc/supervise"
	"glider/queue"
)

// proofLife is short because a version manager's shim stays the same when the CLI behind it is upgraded.
const proofLife = 24 * time.Hour

// proveLogin makes sure that the sandbox does not hide the CLI's login, once for each version of the CLI.
// If it does, or if the task is stopped meanwhile, instead has an ending, and takes the place of the run.
// A CLI that has no login outside either may still have a key or a gateway.
func (r *Runner) proveLogin(ctx context.Context, name, program string, env []string) (
	instead supervise.Outcome, err error,
) {
	base, use := adapter.Base(name), r.useOf(name)
	query, isKnown := adapter.LoginQueryOf(base)
	if !r.Confined || !isKnown || !adapter.IsOwnProgram(base, program) || use.Local || !use.HasBeenUsed() {
		return instead, nil
	}
	info, err := os.Stat(program)
	if err != nil {
		return instead, err
	}
	proof := fmt.Sprintln(sandbox.Resolved(program), info.Size(), info.ModTime().UnixNano(), use.LoginPlaces())
	if r.hasProof(base, proof) {
		return instead, nil
	}
	r.Logf("asking %s whether it sees its login inside the sandbox", base)
	question := Question{Argv: append([]string{program}, query.Args...), Env: env, SaysYes: query.SaysYes}
	answer, err := r.Ask(ctx, name, question)
	switch {
	case errors.Is(err, ErrInterrupted):
		return supervise.Outcome{Ending: supervise.Stopped}, nil
	case err != nil:
		return instead, err
	case answer.YesOutside:
		detail := fmt.Sprintf("%s sees its login only outside the sandbox; %s", base, answer.LoginRemedy(base))
		return supervise.Outcome{
			Ending: supervise.Exited, ExitCode: 1, Report: adapter.Report{Failure: queue.ReasonAuth, Detail: detail},
		}, nil
	}
	_ = durable.Write(r.proofFile(base), []byte(proof)) // without it, the next task asks again
	return instead, nil
}

// LoginRemedy says how to show a CLI the login that it sees only outside the sandbox.
func (a Answer) LoginRemedy(base string) string {
	if a.Lacked != "" {
		return "it " + a.Lacked
	}
	return fmt.Sprintf("add the folder of its login to `adapters.%s.writable` in %s, or your keyring's socket to "+
		"`sandbox.connect`, or give it a key", base, config.File)
}

func (r *Runner) proofFile(base string) string {
	return filepath.Join(r.Project.Store.Private, "seen", base)
}

func (r *Runner) hasProof(base, proof string) bool {
	info, err := os.Stat(r.proofFile(base))
	saved, _ := os.ReadFile(r.proofFile(base))
	return err == nil && time.Since(info.ModTime()) < proofLife && string(saved) == proof
}
