// Package continuity keeps a short record for each workspace, of what the person asked and what delegates did,
// and recalls from it for briefings.
package continuity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/queue"
)

const (
	mostEntries = 60
	// A model is asked for a summary from this size on, so that it has time to answer before the record is full.
	summarizeFrom = 48
	longestText   = 2000
)

// RecordInstruction notes what the person said in a conversation.
func RecordInstruction(p *project.Project, conversation, said string) error {
	return add(p, p.Root, entry{
		kind: instruction, thread: thread{conversation: conversation}, body: admit(said, longestText),
	})
}

// RecordRequest notes what the person said to ask for a task. It is as private as the task.
func RecordRequest(p *project.Project, task *queue.Task, said string) error {
	return add(p, workspaceOf(p, task), entry{
		kind: instruction, thread: threadOf(p, task), task: task.ID, body: admit(said, longestText),
	})
}

// RecordTask notes what a delegate did in the attempt that has just ended, and Glider's verdict on it.
func RecordTask(p *project.Project, task *queue.Task) error {
	if task.Conversation == "" && isScript(task) {
		return nil
	}
	if task.State.Closed() {
		Amend(p, task)
	}
	return add(p, workspaceOf(p, task), entry{
		kind: delegateWork, thread: threadOf(p, task), task: task.ID, attempt: task.Number, body: describe(task),
	})
}

// describe puts the essentials in the first line, which is what a summary without a model keeps.
func describe(task *queue.Task) string {
	verdict := string(task.State)
	if task.Reason != "" {
		verdict += " (" + string(task.Reason) + ")"
	}
	lines := []string{
		fmt.Sprintf("Task %s, by %s. Glider's verdict: %s. Goal: %s",
			task.ID, text.Inline(task.Adapter), verdict, oneLine(admit(task.Prompt, longestText), 300)),
	}
	if task.Detail != "" {
		lines = append(lines, "Why: "+oneLine(admit(task.Detail, longestText), 300))
	}
	if len(task.Changed) > 0 {
		lines = append(lines, "Changed in its own worktree: "+text.Clip(text.List(task.Changed), 500))
	}
	if answer := admit(task.Answer, longestText/2); answer != "" {
		lines = append(lines, answerMark, text.Quote(answer))
	}
	return strings.Join(lines, "\n")
}

const answerMark = "Its answer, unverified:"

func add(p *project.Project, workspace string, added entry) error {
	if p.Config.Continuity.Mode == config.ContinuityOff || added.body == "" {
		return nil
	}
	added.at = time.Now()
	r, grown := recordOf(workspace), false
	err := r.update(func(entries []entry) []entry {
		entries = slices.DeleteFunc(entries, func(e entry) bool {
			return added.task != "" && e.task == added.task && e.kind == added.kind && e.attempt == added.attempt
		})
		entries = keepWithinLimit(append(entries, added))
		grown = len(worthAModel(entries)) > 0
		return entries
	})
	if err == nil && grown && summarizer(p) != "" {
		startSummary(r)
	}
	return err
}

func workspaceOf(p *project.Project, task *queue.Task) string { return cmp.Or(task.Workspace, p.Root) }

func isScript(task *queue.Task) bool { return adapter.IsShell(task.Adapter) }

// threadOf counts all work on a local model as private, since that is why people choose one.
func threadOf(p *project.Project, task *queue.Task) thread {
	return thread{conversation: task.Conversation, private: task.Private || !isScript(task) && !p.IsHosted(task.Adapter)}
}

// admit is clean for text that is new to the record. It masks before it clips, as part of a token is not found.
func admit(s string, limit int) string {
	const searched = 64 << 10
	return clean(masker()(clean(s, searched)), limit)
}

func clean(s string, limit int) string {
	return text.Clip(strings.TrimSpace(text.Plain(text.Clip(strings.TrimSpace(s), 4*limit))), limit)
}

func oneLine(s string, limit int) string {
	return text.Clip(strings.Join(strings.Fields(clean(s, 2*limit)), " "), limit)
}
