package worker

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"glider/agents"
	"glider/internal/adapter"
	"glider/internal/briefing"
	"glider/internal/gate"
	"glider/internal/text"
	"glider/verify"
)

// brief works out what the delegate is told.
func (a *attempt) brief(agent agents.Agent) (adapter.Run, error) {
	settings := a.p.Config
	delegation := briefing.Delegation{
		Task: a.Task, AgentPrompt: strings.TrimSpace(agent.Prompt), Protected: settings.ScopeOf(a.Request).Protected,
		NeedsVerdict: gate.NeedsVerdict(settings, a.Task),
	}
	var writable []verify.Path
	if !a.ReadOnly {
		writable = a.AllowedPaths
	}
	for _, step := range gate.StepsFor(settings, a.Request, writable) {
		if step.Dir != "" {
			step.Run += " (in " + string(step.Dir) + ")"
		}
		delegation.AllChecks = append(delegation.AllChecks, step.Run)
	}
	var err error
	if delegation.Attachments, err = a.attach(); err != nil {
		return adapter.Run{}, err
	}
	words, err := delegation.Words()
	return adapter.Run{
		Briefing: words.Briefing, Message: words.Message, Script: a.Prompt,
		Model: cmp.Or(a.Model, agent.ModelFor(a.Adapter)), ReadOnly: a.ReadOnly,
	}, err
}

// attach puts the context files where the delegate can read them, and quotes as many as are short text.
func (a *attempt) attach() ([]briefing.Attachment, error) {
	room := 128 << 10
	var attachments []briefing.Attachment
	for i, name := range a.Context {
		stored := a.p.Store.ContextFile(a.ID, i, name)
		content, err := os.ReadFile(stored)
		if err != nil {
			return nil, err
		}
		attachment := briefing.Attachment{Name: name, Path: filepath.Join(a.r.Slot.Briefing(), filepath.Base(stored))}
		if err := os.WriteFile(attachment.Path, content, 0o600); err != nil {
			return nil, err
		}
		if decoded, err := text.Decode(content); err == nil && len(decoded) <= room && !strings.ContainsRune(decoded, 0) {
			attachment.Text, room = decoded, room-len(decoded)
		}
		attachments = append(attachments, attachment)
	}
	return attachments, nil
}
