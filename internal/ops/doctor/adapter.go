package doctor

import (
	"slices"
	"time"

	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
)

// isUnverified is false for a command in the config that has taken the adapter's name.
func isUnverified(p *project.Project, name string) bool {
	return slices.Contains(adapter.Unverified, name) && p.Config.Adapters[name].OwnCommand() == nil
}

func adapterLabel(p *project.Project, name string) string {
	if isUnverified(p, name) {
		return name + " (unverified)"
	}
	return name
}

func pauses(p *project.Project) (findings []Finding) {
	for _, pause := range p.Store.Pauses() {
		standing := pause.Standing() + ": " + text.Inline(pause.Detail)
		if !pause.IsLimit() {
			findings = append(findings, Finding{Warning, "adapter", standing, tasks.Remedy(p, pause).In(advice.Typed)})
		} else if time.Now().Before(pause.Until) {
			findings = append(findings, Finding{
				Warning, "adapter", "the queue " + standing,
				"run " + tasks.Remedy(p, pause).String() + "; or, to try at once, `glider queue retry ID` on a task that waits",
			})
		}
	}
	return findings
}

// leftOpen names what the sandbox cannot keep from a CLI's tasks.
func leftOpen(p *project.Project, name string) []Finding {
	confined, _ := runner.Confinement(p.Config) // confinement says why there is none
	open := runner.UseOf(p, name).LeftOpen()
	if !confined || open == "" {
		return nil
	}
	return []Finding{{OK, "sandbox", "left open, so that it works: a task of " + name + " can " + open, ""}}
}

func installedAdapter(p *project.Project, name, path string) Finding {
	switch caveat := p.Caveat(name); {
	case caveat != nil:
		return Finding{Warning, "adapter", name + ": " + path + "; " + caveat.Text, caveat.Fix}
	case isUnverified(p, name):
		return Finding{
			Warning, "adapter", adapterLabel(p, name) + ": " + path +
				"; this adapter is built from documentation, and was never run against the real CLI",
			"try it with `glider delegate --sync --read-only --adapter " + name + ":headless \"Describe this repository\"`",
		}
	case name == "ollama" && p.Config.Adapters[name].OwnCommand() == nil:
		return Finding{OK, "adapter", "ollama: through " + path + ", once Ollama serves a model", ""}
	}
	return Finding{OK, "adapter", name + ": " + path, ""}
}
