package project

import (
	"os/exec"
	"path/filepath"
	"strings"

	"glider/agents"
	"glider/internal/adapter"
	"glider/internal/config"
	"glider/internal/fault"
	"glider/internal/text"
)

// Adapter returns the adapter with that name.
func (p *Project) Adapter(name string) (adapter.Adapter, error) {
	configured := p.Config.AdapterCommands()
	if found, ok := adapter.Lookup(name, configured); ok {
		return found, nil
	}
	names := adapter.Names(configured)
	return nil, fault.New(fault.Usage, "unknown adapter %q%s", name, text.DidYouMean(name, names)).
		Next("use one of %s, or add it under `adapters` in %s", text.List(names), config.File)
}

// Program returns where an adapter's program is installed. A relative path is taken from the
// user's checkout, so that the program is never the copy that a delegate can edit.
func (p *Project) Program(name string) (string, error) {
	found, err := p.Adapter(name)
	if err != nil {
		return "", err
	}
	program := found.Program()
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(p.Root, program)
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fault.New(fault.NoResult, "%s is not installed, or not on PATH", found.Program()).Next("install it, or choose another adapter with --adapter")
	}
	return path, nil
}

// AdapterName returns the first of the choices that names an adapter, or else the config's default.
// It stays config.AutoAdapter only when Glider has to choose and finds nothing installed.
func (p *Project) AdapterName(model string, choices ...string) string {
	for _, choice := range append(choices, p.Config.DefaultAdapter) {
		choice = strings.TrimSpace(choice)
		if _, configured := p.Config.Adapters[choice]; !configured {
			choice = strings.ToLower(choice)
		}
		if choice != "" && choice != config.AutoAdapter {
			return choice
		}
	}
	for _, name := range adapter.Hosted {
		if (agents.Agent{Model: model}).ModelFor(name) != "" {
			return name
		}
	}
	for _, name := range adapter.Hosted {
		if _, err := p.Program(name); err == nil {
			return name
		}
	}
	return config.AutoAdapter
}

// CheckInstalled fails unless the adapter can run here.
func (p *Project) CheckInstalled(name string) error {
	if name == config.AutoAdapter {
		return fault.New(fault.NoResult, "no agent CLI is installed").Next("install one of %s, or use --adapter shell", text.List(adapter.Hosted))
	}
	_, err := p.Program(name)
	return err
}
