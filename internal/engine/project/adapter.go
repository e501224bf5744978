package project

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"glider/agents"
	"glider/internal/data/config"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
)

// Adapter returns the adapter for a name of the form NAME or NAME:TEMPLATE.
func (p *Project) Adapter(name string) (adapter.Adapter, error) {
	template, err := p.template(name)
	if err != nil {
		return nil, err
	}
	return template.Adapter(), nil
}

// Format returns the way in which the adapter reports. An unknown one's is text.
func (p *Project) Format(name string) adapter.Format {
	found, err := p.Adapter(name)
	if err != nil {
		return adapter.FormatText
	}
	return found.Format()
}

// IsInteractive reports whether the adapter opens in a terminal, and so returns no answer.
func (p *Project) IsInteractive(name string) bool {
	template, _ := p.template(name)
	return template.Interactive
}

// IsHosted reports whether the adapter may send the work to a hosted model. An unknown one may.
func (p *Project) IsHosted(name string) bool {
	template, err := p.template(name)
	isBuiltInLocal := template.Command == nil && (template.Base == "ollama" || template.Base == "shell")
	return err != nil || !isBuiltInLocal && !p.Config.Adapters[template.Base].Local
}

// CheckModel fails if the adapter cannot run with that model, or with none for "".
func (p *Project) CheckModel(name, model string) error {
	template, _ := p.template(name) // an unknown name is Adapter's to report
	if err := template.CheckModel(model); err != nil {
		return fault.New(fault.Usage, "%w", err)
	}
	return nil
}

func (p *Project) template(name string) (adapter.Template, error) {
	base, chosen, hasTemplate := strings.Cut(name, ":")
	if names := adapter.Names(p.Config.AdapterCommands()); !slices.Contains(names, base) {
		return adapter.Template{}, fault.New(fault.Usage, "unknown adapter %q%s", base, text.DidYouMean(base, names)).
			Next("use one of %s, or add it under `adapters` in %s", strings.Join(names, ", "), config.File)
	}
	settings := p.Config.Adapters[base]
	if !hasTemplate {
		chosen = cmp.Or(settings.Default, adapter.DefaultTemplate(base))
	}
	if names := settings.TemplateNames(); !slices.Contains(names, chosen) {
		nearest, _ := text.Nearest(chosen, names)
		return adapter.Template{}, fault.New(fault.Usage, "adapter %s has no template %q; did you mean %q?",
			base, chosen, base+":"+nearest).
			Next("use one of %s, or add it under `adapters.%s.templates` in %s", strings.Join(names, ", "), base, config.File)
	}
	own := settings.Templates[chosen]
	isInteractive, isACP := own.Interactive || chosen == adapter.Interactive, own.Command == nil && settings.ACP != nil
	if isACP && isInteractive {
		return adapter.Template{}, fault.New(fault.Usage, "adapter %s speaks ACP, which opens no terminal", base).
			Next("give `adapters.%s.templates.%s` a `command` in %s, or use %s", base, chosen, config.File,
				advice.Adapter.As(base+":"+adapter.Headless))
	}
	if own.Command == nil {
		own.Command = settings.OwnCommand()
	}
	return adapter.Template{
		Base: base, Command: own.Command, ACP: isACP, Args: slices.Concat(settings.Args, own.Args),
		Model: cmp.Or(own.Model, settings.Model), Interactive: isInteractive,
	}, nil
}

// AdapterWords returns the command and the arguments that the config gives an adapter.
func (p *Project) AdapterWords(name string) []string {
	template, _ := p.template(name) // an unknown name is Adapter's to report
	return slices.Concat(template.Command, template.Args)
}

func (p *Project) findProgram(name string) (string, error) {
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
		return "", fault.New(fault.NoResult, "%s is not installed, or not on PATH", found.Program()).
			Next("install it, or choose another adapter with %s", advice.Adapter)
	}
	return path, nil
}

// AdapterName returns the first of the choices that names an adapter, or else the config's default.
// It stays config.AutoAdapter only when Glider has to choose and finds nothing installed.
func (p *Project) AdapterName(model string, choices ...string) string {
	for _, choice := range append(choices, p.Config.DefaultAdapter) {
		choice = strings.TrimSpace(choice)
		if _, configured := p.Config.Adapters[adapter.Base(choice)]; !configured {
			choice = strings.ToLower(choice)
		}
		if choice != "" && choice != config.AutoAdapter {
			return choice
		}
	}
	headless := slices.DeleteFunc(slices.Clone(adapter.Hosted), p.IsInteractive)
	for _, name := range headless {
		if (agents.Agent{Model: model}).ModelFor(name) != "" {
			return name
		}
	}
	var lastResort string
	for _, name := range append(headless, "agy:"+adapter.Headless) {
		if _, err := p.Program(name); err != nil {
			continue
		}
		if caveat := p.Caveat(name); caveat == nil || !caveat.Fatal {
			return name
		}
		lastResort = cmp.Or(lastResort, name)
	}
	return cmp.Or(lastResort, config.AutoAdapter)
}

// Caveat returns what in the user's own set-up of the adapter's CLI would surprise them in a task, or nil.
func (p *Project) Caveat(name string) *adapter.Caveat {
	template, _ := p.template(name) // an unknown name is Adapter's to report
	return template.Caveat(p.Getenv)
}

// Getenv returns a variable as the config leaves it for a delegate.
func (p *Project) Getenv(name string) string {
	switch value, isConfigured := p.Config.Env[name]; {
	case !isConfigured:
		return os.Getenv(name)
	case value == nil:
		return ""
	default:
		return os.ExpandEnv(*value)
	}
}

// CheckInstalled fails unless the adapter can run here.
func (p *Project) CheckInstalled(name string) error {
	if name == config.AutoAdapter {
		return fault.New(fault.NoResult, "no agent CLI is installed").
			Next("install one of %s, or use %s", text.List(adapter.Hosted), advice.Adapter.As("shell"))
	}
	_, err := p.Program(name)
	return err
}
