package attempt

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"glider/agents"
	"glider/internal/data/store"
	"glider/internal/engine/checks"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/rules/briefing"
	"glider/verify"
)

// Notes is what the primary's checkout and queue add to a briefing.
type Notes struct {
	Agent agents.Agent
	// AgentPrompt stands apart, as an agent's JSON leaves it out.
	AgentPrompt  string
	NeedsVerdict bool
	Recalled     string
	// Read and Unread are the replies that the delegate has had, and has not.
	Read, Unread []store.Reply
	DollarsLeft  float64
}

// brief works out what the delegate is told.
func (a *Attempt) brief(ctx context.Context) (adapter.Run, error) {
	settings := a.Project.Config
	notes, err := a.Origin.Notes()
	if err != nil {
		return adapter.Run{}, err
	}
	delegation := briefing.Delegation{
		Task: a.Task, AgentPrompt: notes.AgentPrompt, Protected: settings.ScopeOf(a.Request).Protected,
		NeedsVerdict: notes.NeedsVerdict,
	}
	var writable []verify.Pattern
	if !a.ReadOnly {
		writable = a.AllowedPaths
	}
	for _, step := range checks.StepsWithin(settings, a.Request, writable) {
		if step.Dir != "" {
			step.Run += " (in " + string(step.Dir) + ")"
		}
		delegation.AllChecks = append(delegation.AllChecks, step.Run)
	}
	if delegation.Attachments, err = a.attach(); err != nil {
		return adapter.Run{}, err
	}
	if delegation.Commit, err = a.commitBrief(ctx); err != nil {
		return adapter.Run{}, err
	}
	run := adapter.Run{
		Model: cmp.Or(a.Model, notes.Agent.ModelFor(adapter.Base(a.Adapter))), ReadOnly: a.ReadOnly,
		GrantedTools: a.GrantedTools,
	}
	if a.FollowUp != nil {
		run.Session = a.FollowUp.Session
	}
	delegation.Resumes = run.Session != ""
	if !delegation.Resumes {
		delegation.Recalled = notes.Recalled
	}
	delegation.Replies, run.Script = a.takeReplies(notes, delegation.Resumes)
	prompt, err := delegation.Render()
	run.Briefing = prompt.Briefing
	run.Message = prompt.Message
	run.MaxUSD = notes.DollarsLeft
	return run, err
}

// takeReplies returns the replies that the delegate has to be told, and the script that a shell task runs for them.
// A new conversation is told the earlier replies too, as they may settle what it would otherwise ask again.
func (a *Attempt) takeReplies(notes Notes, resumes bool) (told []string, script string) {
	var scripts []string
	if a.FollowUp == nil {
		scripts = []string{a.Prompt}
	}
	for _, reply := range notes.Read {
		if !resumes {
			told = append(told, reply.Text)
		}
	}
	for _, reply := range notes.Unread {
		told = append(told, reply.Text)
		scripts = append(scripts, reply.Text)
		a.RepliesRead = append(a.RepliesRead, reply.Name)
	}
	return told, strings.Join(scripts, "\n")
}

// attach puts the context files where the delegate can read them, and quotes as many as are short text.
func (a *Attempt) attach() ([]briefing.Attachment, error) {
	room := 128 << 10
	var attachments []briefing.Attachment
	for i, name := range a.Context {
		stored := a.Project.Store.ContextFile(a.ID, i, name)
		content, err := a.Origin.ContextFile(i)
		if err != nil {
			return nil, err
		}
		attachment := briefing.Attachment{Name: name, Path: filepath.Join(a.Runner.Slot.Briefing(), filepath.Base(stored))}
		if err := os.WriteFile(attachment.Path, content, 0o600); err != nil {
			return nil, err
		}
		if decoded, err := text.Decode(content); err == nil && len(decoded) <= room && !strings.ContainsRune(decoded, 0) {
			attachment.Text = decoded
			room -= len(decoded)
		}
		attachments = append(attachments, attachment)
	}
	return attachments, nil
}
