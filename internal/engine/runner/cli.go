package runner

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/lib/durable"
	"glider/internal/proc/adapter"
	"glider/internal/proc/clistate"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/login"
)

// turn says whose state a run of a CLI works in.
type turn int

const (
	// passing is a run, such as a probe, that starts with none of a delegate's state and leaves none.
	passing turn = iota
	// judging is a verifier's. It is passing, and has none of the delegates' cache either.
	judging
	beginning
	resuming
)

func turnOf(run adapter.Run, isDelegate bool) turn {
	switch {
	case run.Verifier:
		return judging
	case !isDelegate:
		return passing
	case run.Session == "":
		return beginning
	}
	return resuming
}

func (t turn) keepsState() bool { return t == beginning || t == resuming }

// seat is all that one run of a CLI can reach.
type seat struct {
	*hermetic.Enclosure
	clistate.Layout

	// leave collects the login and tidies the CLI's state. Call it once the CLI's processes have ended.
	leave func()
}

// seatOf lays out a CLI's state, and encloses it. named is the files of its command line.
func (r *Runner) seatOf(ctx context.Context, name string, turn turn, named ...string) (s seat, err error) {
	use, state := r.useOf(name), r.Slot.PassingState()
	if turn.keepsState() {
		state = r.Slot.Conversation(r.Task, use.Name)
	}
	s.leave = func() { r.putAway(use, state, turn) }
	r.recoverLogins(use)
	if !r.Confined {
		s.Needs.Variables = use.KeptVariables()
	} else if s.Layout, err = use.Lay(state, turn == resuming); err != nil {
		return s, err
	}
	for _, folder := range r.Project.Config.Adapters[adapter.Base(name)].Writable {
		_ = os.MkdirAll(folder, 0o700) // if it cannot be made, the CLI will say so
		s.Needs.Writable = append(s.Needs.Writable, folder)
	}
	words := r.Project.AdapterWords(name)
	command := hermetic.Command{
		Role: hermetic.Delegate, Dir: r.Slot.Root, Needs: s.Needs, Trusted: slices.Concat(named, words, namedPaths(words...)),
		Network: r.networkOf(hermetic.Delegate, "", config.Step{}), Cache: hermetic.DelegateCache,
	}
	if turn == judging {
		command.Cache, command.Layers = hermetic.CheckCache, r.checkLayers()
	}
	s.Enclosure, err = r.enclose(ctx, command, "")
	return s, err
}

// putAway leaves what it cannot remove to the next run, and to `glider gc`.
func (r *Runner) putAway(use clistate.Use, state string, turn turn) {
	if !r.recoverLogins(use) || !r.Confined || r.Slot.Cell.Alive() {
		return
	}
	if !turn.keepsState() {
		_ = durable.RemoveAll(state)
		return
	}
	_ = use.Tidy(state)
}

// recoverLogins reports whether every token that a task has renewed is with the user.
func (r *Runner) recoverLogins(use clistate.Use) bool {
	if !clistate.IsKnown(use.Name) {
		return false
	}
	err := login.Recover(use.Ledger)
	if err != nil {
		r.Warn("%v", err)
	}
	return err == nil
}

// CanResume reports whether the adapter would find the task's conversation, in the slot where that began.
func (r *Runner) CanResume(name, session string) bool {
	use := r.useOf(name)
	return !r.Confined || use.CanResume(r.Slot.Conversation(r.Task, use.Name), session, r.Slot.Root)
}

func (r *Runner) useOf(name string) clistate.Use {
	use := UseOf(r.Project, name)
	// With no sandbox to stop it, a CLI that has lost its gateway would ask its maker.
	use.Private = r.Private && r.Confined
	return use
}

// UseOf returns the user's use of an adapter's CLI.
func UseOf(p *project.Project, name string) clistate.Use {
	use := clistate.Use{
		Name: adapter.Base(name), Args: p.AdapterWords(name), Local: !p.IsHosted(name), System: runtime.GOOS,
		Home: config.Home(), Variables: map[string]string{}, Ledger: config.LoginsFolder(),
	}
	// A command from the config may start a known CLI under a name of its own.
	if cli, err := p.Adapter(name); err == nil && !clistate.IsKnown(use.Name) && !adapter.IsShell(name) &&
		clistate.IsKnown(filepath.Base(cli.Program())) {
		use.Name = filepath.Base(cli.Program())
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		use.Variables[name] = p.Getenv(name)
	}
	for name := range p.Config.Env {
		use.Variables[name] = p.Getenv(name)
	}
	return use
}
