package worker

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"glider/agents"
	"glider/internal/adapter"
	"glider/internal/briefing"
	"glider/internal/budget"
	"glider/internal/continuity"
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
	run := adapter.Run{Model: cmp.Or(a.Model, agent.ModelFor(adapter.Base(a.Adapter))), ReadOnly: a.ReadOnly, GrantedTools: a.GrantedTools}
	if a.FollowUp != nil {
		run.Session = a.FollowUp.Session
	}
	if delegation.Resumes = run.Session != ""; !delegation.Resumes {
		delegation.Recalled = continuity.Recall(a.p, a.Task)
	}
	if delegation.Replies, run.Script, err = a.takeReplies(delegation.Resumes); err != nil {
		return run, err
	}
	accounts, err := a.p.Accounts()(a.Task)
	if err != nil {
		return run, err
	}
	words, err := delegation.Words()
	run.Briefing, run.Message, run.MaxUSD = words.Briefing, words.Message, budget.DollarsLeft(accounts)
	return run, err
}

// takeReplies returns the replies that the delegate has to be told, and the script that a shell task runs for them.
// A new conversation is told the earlier replies too, as they may settle what it would otherwise ask again.
func (a *attempt) takeReplies(resumes bool) (told []string, script string, err error) {
	read, unread, err := a.p.Store.Replies(a.Task)
	var scripts []string
	if a.FollowUp == nil {
		scripts = []string{a.Prompt}
	}
	for _, reply := range read {
		if !resumes {
			told = append(told, reply.Text)
		}
	}
	for _, reply := range unread {
		told, scripts, a.RepliesRead = append(told, reply.Text), append(scripts, reply.Text), append(a.RepliesRead, reply.Name)
	}
	return told, strings.Join(scripts, "\n"), err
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
