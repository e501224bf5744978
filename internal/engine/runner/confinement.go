package runner

import (
	"glider/internal/data/config"
	"glider/internal/lib/fault"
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
