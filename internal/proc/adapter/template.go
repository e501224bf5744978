package adapter

import (
	"cmp"
	"strings"
)

// The templates that every adapter has.
const (
	Headless    = "headless"
	Interactive = "interactive"
)

// Base returns the adapter in a name of the form NAME or NAME:TEMPLATE.
func Base(name string) string {
	base, _, _ := strings.Cut(name, ":")
	return base
}

// IsShell reports whether an adapter runs its prompt as a script.
func IsShell(name string) bool { return Base(name) == "shell" }

// DefaultTemplate is what a bare name stands for, unless the config says otherwise.
func DefaultTemplate(base string) string {
	if base == "agy" {
		return Interactive
	}
	return Headless
}

// Template is one way to start an adapter.
type Template struct {
	// Base is the adapter's name. It is a built-in one, unless there is a Command.
	Base string
	// Command takes the place of the built-in command line.
	Command []string
	// ACP says that Command speaks the Agent Client Protocol.
	ACP bool
	// Args are added to the command line.
	Args []string
	// Model is for the runs that name none.
	Model       string
	Interactive bool
}

// Adapter returns the adapter that starts its program in this way.
func (t Template) Adapter() Adapter {
	if t.ACP {
		return templated{acpAgent{name: t.Base, argv: t.Command}, t}
	}
	if t.Command != nil {
		return templated{custom{name: t.Base, argv: t.Command}, t}
	}
	return templated{builtIn[t.Base], t}
}

// CheckModel fails if a run that names this model, or none, could not start.
func (t Template) CheckModel(model string) error {
	if t.Base != "ollama" || t.Command != nil {
		return nil
	}
	return checkLocalModel(cmp.Or(model, t.Model))
}

type templated struct {
	Adapter

	template Template
}

func (t templated) Command(run Run) (Command, error) {
	run.Model, run.args, run.interactive = cmp.Or(run.Model, t.template.Model), t.template.Args, t.template.Interactive
	return t.Adapter.Command(run)
}
