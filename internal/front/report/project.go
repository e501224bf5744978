package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"glider/agents"
	"glider/internal/data/config"
	"glider/internal/lib/text"
	"glider/internal/ops/cleanup"
	"glider/internal/ops/doctor"
)

// ShortPath returns path from root if it is below it, or else from the home folder.
func ShortPath(root, path string) string {
	for _, base := range [][2]string{{root, ""}, {config.Home(), "~/"}} {
		if relative, err := filepath.Rel(base[0], path); err == nil && filepath.IsLocal(relative) {
			return text.Inline(base[1] + relative)
		}
	}
	return text.Inline(path)
}

func access(agent agents.Agent) string {
	if agent.ReadOnly {
		return "read-only"
	}
	return "writes"
}

// Agents prints one row for each agent, and one for each file that it shadows.
func (p Printer) Agents(root string, all []agents.Agent) {
	var rows [][]string
	for _, agent := range all {
		rows = append(rows, []string{
			text.Inline(agent.Name), access(agent), text.Headline(agent.Model, 24), ShortPath(root, agent.Path),
			text.Headline(agent.Description, 80),
		})
		for _, shadowed := range agent.Shadows {
			rows = append(rows, []string{"", "", p.paint(faint, "shadows"), p.paint(faint, ShortPath(root, shadowed))})
		}
	}
	p.table([]string{"NAME", "ACCESS", "MODEL", "FILE", "DESCRIPTION"}, rows)
}

// Agent prints one agent in full.
func (p Printer) Agent(root string, agent agents.Agent) {
	fmt.Fprintln(p, p.paint(bold, text.Inline(agent.Name)))
	var rows [][]string
	fact := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				rows = append(rows, []string{"  " + p.paint(faint, name), text.Inline(value)})
			}
		}
	}
	fact("description", strings.Join(strings.Fields(agent.Description), " "))
	fact("file", ShortPath(root, agent.Path))
	for _, shadowed := range agent.Shadows {
		fact("shadows", ShortPath(root, shadowed))
	}
	fact("access", access(agent))
	fact("model", agent.Model)
	fact("adapter", agent.Adapter)
	fact("allowed", text.List(agent.AllowedPaths))
	fact("check", agent.Checks...)
	if agent.IsBackground {
		fact("background", "yes")
	}
	p.table(nil, rows)
	p.heading("Prompt")
	p.block(strings.TrimSpace(agent.Prompt))
}

// Problems prints each problem in the form that editors can jump to.
func (p Printer) Problems(root string, problems []agents.Problem) {
	for _, problem := range problems {
		colour := map[agents.Severity]style{agents.Error: red, agents.Warning: yellow}[problem.Severity]
		fmt.Fprintf(p, "%s:%d: %s: %s\n",
			ShortPath(root, problem.Path), problem.Line, p.paint(colour, string(problem.Severity)), text.Inline(problem.Message))
	}
}

// Findings prints what the doctor found.
func (p Printer) Findings(findings []doctor.Finding) {
	marks := map[doctor.Level]string{
		doctor.OK: p.paint(green, "ok"), doctor.Fixed: p.paint(green, "fixed"), doctor.Warning: p.paint(yellow, "warning"),
		doctor.Problem: p.paint(red, "problem"),
	}
	var rows [][]string
	for _, finding := range findings {
		rows = append(rows, []string{marks[finding.Level], finding.Topic, text.Inline(finding.Text)})
		if finding.Fix != "" {
			rows = append(rows, []string{"", "", p.paint(cyan, "next: ") + text.Inline(finding.Fix)})
		}
	}
	p.table(nil, rows)
}

// Cleanup prints what gc removed and kept.
func (p Printer) Cleanup(root string, done cleanup.Report) {
	verb, total := "removed", int64(0)
	if done.DryRun {
		verb = "would remove"
	}
	for _, item := range done.Removed {
		p.Linef("%s %s (%s): %s", verb, ShortPath(root, item.Path), text.Size(item.Bytes), item.What)
		total += item.Bytes
	}
	for _, item := range done.Kept {
		p.Linef("kept %s: %s", ShortPath(root, item.Path), item.What)
	}
	p.Linef("%s %s in all", verb, text.Size(total))
}
