package config

import (
	"fmt"
	"slices"
	"strings"

	"glider/queue"
	"glider/verify"
)

// Path is a path in the repository that has passed verify.ParsePath.
type Path verify.Path

// UnmarshalText cleans and checks the path.
func (p *Path) UnmarshalText(written []byte) error {
	parsed, err := verify.ParsePath(string(written))
	*p = Path(parsed)
	return err
}

// Step is one check or setup command.
type Step struct {
	Run string `yaml:"run"`
	// Paths limits the step to changes that touch them.
	Paths   []Path         `yaml:"paths"`
	Dir     Path           `yaml:"dir" json:",omitempty"`
	Timeout queue.Duration `yaml:"timeout"`
}

// ShorthandKey lets a step be written as its command alone.
func (*Step) ShorthandKey() string { return "run" }

// StepsFor returns the steps that apply to a change of those paths.
func StepsFor(steps []Step, touched []verify.Path) []Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step Step) bool {
		return len(step.Paths) > 0 && !slices.ContainsFunc(step.Paths, func(path Path) bool {
			return slices.ContainsFunc(touched, verify.Path(path).Overlaps)
		})
	})
}

// Sandbox says how delegates, checks and setup are confined.
type Sandbox struct {
	Mode     SandboxMode `yaml:"mode"`
	Writable []string    `yaml:"writable"`
}

// ShorthandKey lets `sandbox: off` stand for the mode.
func (*Sandbox) ShorthandKey() string { return "mode" }

// SandboxMode says what to do on a machine that has a sandbox, and on one that has none.
type SandboxMode string

// The sandbox modes.
const (
	SandboxAuto     SandboxMode = "auto"
	SandboxRequired SandboxMode = "required"
	SandboxOff      SandboxMode = "off"
)

// UnmarshalText reads a mode in any letter case.
func (m *SandboxMode) UnmarshalText(written []byte) error {
	*m = SandboxMode(strings.ToLower(strings.TrimSpace(string(written))))
	if *m != SandboxAuto && *m != SandboxRequired && *m != SandboxOff {
		return fmt.Errorf("sandbox mode %q is not one of auto, required, off", written)
	}
	return nil
}
