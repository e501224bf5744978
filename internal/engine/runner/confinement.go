package runner

import (
	"glider/internal/data/config"
	"glider/internal/lib/fault"
	"glider/internal/proc/adapter"
	"glider/internal/proc/sandbox"
)

// Confinement reports whether commands will be sandboxed, and fails if they must be and cannot.
func Confinement(settings config.Config) (bool, error) {
	if settings.Sandbox.Mode == config.SandboxOff {
		return false, nil
	}
	_, err := sandbox.Available()
	if err != nil && settings.Sandbox.Mode == config.SandboxRequired {
		return false, fault.New(fault.NoResult, "sandbox.mode is required, and %w", err).
			Next("run on a machine that has a sandbox, or set `sandbox.mode: auto` in %s", config.File)
	}
	if settings.Sandbox.Mode != config.SandboxRequired {
		return err == nil, nil
	}
	if gap := NetworkGap(settings, true); gap != nil {
		return false, fault.New(fault.NoResult, "sandbox.mode is required, and %w", gap).
			Next("set `sandbox.mode: auto` in %s, or remove `network: off`", config.File)
	}
	return true, nil
}

// ModelsAreStandIns is set by tests, which have to pass on a machine with no sandbox.
var ModelsAreStandIns bool

// MayRunModel fails where there is no sandbox, unless the user has accepted that. A project's config cannot accept it:
// its author does not know this machine.
func MayRunModel(settings config.Config) error {
	if settings.UsersMode == config.SandboxOff || ModelsAreStandIns {
		return nil
	}
	if _, missing := sandbox.Available(); missing != nil {
		return fault.New(fault.NoResult, "no model runs without a sandbox, and %w", missing).
			Next("to give models all that you can read and write, add `sandbox: {mode: off}` to %s", config.UserFile())
	}
	return nil
}

// MayRun is MayRunModel for any adapter. A shell task's script is the user's own.
func MayRun(settings config.Config, name string) error {
	if adapter.IsShell(name) {
		return nil
	}
	return MayRunModel(settings)
}
