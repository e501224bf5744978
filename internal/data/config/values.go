package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"glider/internal/lib/text"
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

// Pattern is a path or a glob that has passed verify.ParsePattern.
type Pattern verify.Pattern

// UnmarshalText cleans and checks the pattern.
func (p *Pattern) UnmarshalText(written []byte) error {
	parsed, err := verify.ParsePattern(string(written))
	*p = Pattern(parsed)
	return err
}

// Step is one check or setup command.
type Step struct {
	Run string `yaml:"run"`
	// Paths limits the step to changes that touch them.
	Paths   []Pattern      `yaml:"paths"`
	Dir     Path           `yaml:"dir" json:",omitempty"`
	Timeout queue.Duration `yaml:"timeout"`
	// Retries is how many more times a check that fails is run.
	Retries int `yaml:"retries"`
	// AllowFailures names the tests that may fail in a check that passes.
	AllowFailures []string `yaml:"allow_failures" json:",omitempty"`
	// Report is a glob, from Dir, of the JUnit XML files that a check writes.
	Report string `yaml:"report"`
	// Coverage is a glob, from Dir, of the coverage reports that a check writes, or CoverageOff.
	Coverage string `yaml:"coverage" json:",omitempty"`
	// Sees is "" if it is to be worked out from the command.
	Sees View `yaml:"sees" json:",omitempty"`
	// Network is "" for that of the sandbox.
	Network Network `yaml:"network" json:",omitempty"`
}

// CoverageOff keeps Glider from measuring a check's Go tests.
const CoverageOff = "off"

// isSwitch finds what else someone may write to switch coverage on or off.
var isSwitch = text.Pattern(`(?i)^(on|true|yes|auto|false|no|none)$`)

// tidy takes out what makes no difference in the names of tests and reports.
func (s *Step) tidy() {
	for i, name := range s.AllowFailures {
		s.AllowFailures[i] = strings.TrimSpace(name)
	}
	s.Report = strings.TrimSpace(s.Report)
	s.Coverage = strings.TrimSpace(s.Coverage)
	if strings.EqualFold(s.Coverage, CoverageOff) {
		s.Coverage = CoverageOff
	}
}

func (s Step) isOutside(glob string) bool {
	return glob != "" && (!filepath.IsLocal(filepath.Join(string(s.Dir), glob)) || filepath.IsAbs(glob))
}

func (s Step) validate() error {
	const mostRetries = 10
	switch {
	case strings.TrimSpace(s.Run) == "":
		return errors.New("an entry of checks or setup has no command; give it `run: COMMAND`")
	case s.Retries > mostRetries:
		return fmt.Errorf("retries is %d, and must be from 0 to %d", s.Retries, mostRetries)
	case s.isOutside(s.Report):
		return fmt.Errorf("report %q is outside the repository; name it from the check's folder", s.Report)
	case s.isOutside(s.Coverage):
		return fmt.Errorf("coverage %q is outside the repository; name it from the check's folder", s.Coverage)
	case isSwitch().MatchString(s.Coverage):
		return fmt.Errorf("coverage is %q; name the report that the check writes, or write `coverage: off`", s.Coverage)
	}
	return nil
}

// View is how git shows the change to a check.
type View string

// The views.
const (
	// Committed has the change in HEAD, so that the worktree is clean.
	Committed View = "committed"
	// Staged has HEAD at the start, and the change in the index.
	Staged View = "staged"
	// Unstaged has HEAD and the index at the start, and new files marked to be added.
	Unstaged View = "unstaged"
)

// UnmarshalText reads a view in any letter case.
func (v *View) UnmarshalText(written []byte) error {
	*v = View(strings.ToLower(strings.TrimSpace(string(written))))
	if *v != Committed && *v != Staged && *v != Unstaged {
		return fmt.Errorf("sees is %q, and must be one of committed, staged, unstaged", written)
	}
	return nil
}

// Env holds variables for delegates, setup and checks. One with no value is removed.
type Env map[string]*string

// String spells the variables in one way.
func (e Env) String() string {
	encoded, _ := json.Marshal(map[string]*string(e)) // strings always encode
	return string(encoded)
}

var variableName = text.Pattern(`^[A-Za-z_][\w.-]*$`)

func (e Env) validate() error {
	for name, value := range e {
		switch {
		case !variableName().MatchString(name):
			return fmt.Errorf("env: %q is not a variable's name; write `NAME: value`", name)
		case strings.HasPrefix(name, "GLIDER_"):
			return fmt.Errorf("env: names that start with GLIDER_ are Glider's own; remove %s", name)
		case value != nil && strings.ContainsRune(*value, 0):
			return fmt.Errorf("env: the value of %s has a NUL byte; remove it", name)
		}
	}
	return nil
}

// ShorthandKey lets a step be written as its command alone.
func (*Step) ShorthandKey() string { return "run" }

// Sandbox says how delegates, checks and setup are confined.
type Sandbox struct {
	Mode     SandboxMode `yaml:"mode"`
	Writable []string    `yaml:"writable"`
	// Readable opens paths, and Hidden closes some inside what is open. A relative one is from the top of each checkout.
	Readable []string `yaml:"readable"`
	Hidden   []string `yaml:"hidden"`
	Secrets  Secrets  `yaml:"secrets"`
	// Connect opens hosts, ports of this machine and Unix sockets.
	Connect []Destination `yaml:"connect"`
	// Network is on for every command, or off for the checks, unless one says otherwise.
	Network Network `yaml:"network"`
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
