package dashboard

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"glider/agents"
	"glider/internal/data/config"
	"glider/internal/proc/adapter"
)

// catalog is who can be given a task, and through which CLIs.
type catalog struct {
	Agents   []agentEntry     `json:"agents"`
	Problems []agents.Problem `json:"problems"`
	Adapters []adapterEntry   `json:"adapters"`
}

type agentEntry struct {
	agents.Agent
	Prompt string `json:"prompt"`
}

type adapterEntry struct {
	Name string `json:"name"`
	// Program is where it is installed, or "".
	Program string `json:"program"`
	// Server is set for an adapter whose Program only drives a model that something else serves.
	Server     serverState     `json:"server,omitempty"`
	IsDefault  bool            `json:"is_default"`
	Unverified bool            `json:"unverified"`
	Templates  []templateEntry `json:"templates"`
}

// serverState is what is known of a model's server, without asking it.
type serverState string

const (
	serverInstalled serverState = "installed"
	serverElsewhere serverState = "elsewhere"
	serverMissing   serverState = "missing"
)

func ollamaState() serverState {
	switch program, isElsewhere := adapter.FindOllama(); {
	case isElsewhere:
		return serverElsewhere
	case program == "":
		return serverMissing
	}
	return serverInstalled
}

type templateEntry struct {
	Name        string `json:"name"`
	IsDefault   bool   `json:"is_default"`
	Interactive bool   `json:"interactive"`
	// Command is what the config puts in place of the built-in command line, or adds to it.
	Command string `json:"command"`
	Model   string `json:"model"`
}

func (c *call) catalog(context.Context) (catalog, error) {
	found, shown := c.Agents(), catalog{Agents: []agentEntry{}, Problems: []agents.Problem{}}
	for _, agent := range found.Agents {
		agent.Path = c.shortPath(agent.Path)
		for i, path := range agent.Shadows {
			agent.Shadows[i] = c.shortPath(path)
		}
		shown.Agents = append(shown.Agents, agentEntry{Agent: agent, Prompt: agent.Prompt})
	}
	for _, problem := range found.Problems {
		problem.Path = c.shortPath(problem.Path)
		shown.Problems = append(shown.Problems, problem)
	}
	for _, name := range c.AdapterNames() {
		shown.Adapters = append(shown.Adapters, c.adapterEntry(name))
	}
	return shown, nil
}

func (c *call) adapterEntry(name string) adapterEntry {
	settings := c.Config.Adapters[name]
	program, _ := c.Program(name) // the error is that it is not installed
	entry := adapterEntry{
		Name: name, Program: c.shortPath(program), IsDefault: adapter.Base(c.AdapterName()) == name,
		Unverified: slices.Contains(adapter.Unverified, name) && settings.OwnCommand() == nil,
	}
	if name == "ollama" && settings.OwnCommand() == nil {
		entry.Server = ollamaState()
	}
	for _, template := range settings.TemplateNames() {
		own := settings.Templates[template]
		if own.Command == nil {
			own.Command = settings.OwnCommand()
		}
		entry.Templates = append(entry.Templates, templateEntry{
			Name: template, IsDefault: template == cmp.Or(settings.Default, adapter.DefaultTemplate(name)),
			Interactive: c.IsInteractive(name + ":" + template),
			Command:     shellquote.Join(slices.Concat(own.Command, settings.Args, own.Args)...),
			Model:       cmp.Or(own.Model, settings.Model),
		})
	}
	return entry
}

func (c *call) shortPath(path string) string {
	if inside, ok := strings.CutPrefix(path, c.Root+"/"); ok {
		return inside
	}
	if inside, ok := strings.CutPrefix(path, config.Home()+"/"); ok && config.Home() != "" {
		return filepath.Join("~", inside)
	}
	return path
}
