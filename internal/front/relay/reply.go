package relay

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kballard/go-shellquote"

	"glider/internal/engine/checks"
	"glider/internal/front/trailing"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/ops"
	"glider/internal/proc/adapter"
	"glider/queue"
)

const (
	delegatedOpening = "Delegated to "
	refusedOpening   = "Glider did nothing for /"
	workspaceOpening = "Glider's workspace for this conversation is now "
	// CLIs cut a hook's output short at about 10,000 characters.
	longestAnswer = 5000
)

// reply is what the conversation hears of a task.
type reply struct {
	client *ops.Client
	task   *queue.Task
	// pending says why there is no verdict yet.
	pending     string
	notes, next []string
	// elsewhere is true if the workspace is not the CLI's folder.
	elsewhere, scoped bool
}

func (r *reply) note(err error) {
	if err != nil {
		r.notes = append(r.notes, err.Error())
	}
}

// String never ends in a flag, since some CLIs submit the reply as a prompt.
func (r *reply) String() string {
	task := r.task
	name := adapter.Base(task.Adapter)
	lines := []string{
		fmt.Sprintf("%s%s: task %s %s.",
			delegatedOpening, text.Inline(name), task.ID, text.Inline(cmp.Or(r.pending, "has ended"))),
	}
	if r.pending == "" {
		lines = append(lines, "Glider's verdict: "+verdict(task)+".")
		if task.Detail != "" {
			lines = append(lines, "Why: "+text.Headline(task.Detail, 400))
		}
		if len(task.Changed) > 0 {
			lines = append(lines, "Changed, and not merged into the checkout: "+text.List(task.Changed))
		}
	}
	if r.elsewhere {
		lines = append(lines, "Workspace: "+text.Inline(r.client.Dir))
	}
	if !r.scoped {
		lines = append(lines,
			"The task is read-only. To allow writes, name the paths anywhere in the message: `Scope: src/a.go, docs.`")
	} else if !task.ReadOnly {
		lines = append(lines, "Allowed paths: "+text.List(task.AllowedPaths))
	}
	for _, note := range append(r.notes, task.Warnings...) {
		lines = append(lines, "Note: "+text.Headline(note, 400))
	}
	if strings.TrimSpace(task.Answer) != "" {
		quoted := quotedAnswer(task)
		lines = append(lines, "", "The delegate's answer is its own word, which Glider has not verified:",
			text.Clip(quoted, longestAnswer), "")
		if len(quoted) > longestAnswer {
			lines = append(lines, "All of it: "+r.command("glider queue show "+string(task.ID)))
		}
	}
	var next []string
	for _, step := range r.next {
		next = append(next, r.command(step))
	}
	return strings.Join(append(lines, "Next: "+strings.Join(next, " or ")), "\n")
}

func quotedAnswer(task *queue.Task) string {
	return text.Quote(text.Clip(strings.TrimSpace(task.Answer), 2*longestAnswer))
}

// command makes a step work from the CLI's folder.
func (r *reply) command(step string) string {
	if !strings.HasPrefix(step, "glider ") {
		return "(" + text.Inline(step) + ")"
	}
	if r.elsewhere {
		step = shellquote.Join("glider", "-C", r.client.Dir) + strings.TrimPrefix(step, "glider")
	}
	return "`" + text.Inline(step) + "`"
}

// verdict holds only what Glider saw for itself.
func verdict(task *queue.Task) string {
	switch {
	case task.State.AwaitsMerge():
		return fmt.Sprintf("%s (%s changed, in scope, %s)",
			task.State, text.Count(len(task.Changed), "file"), checks.Summary(task))
	case task.State == queue.Done:
		return "done (it answered, and changed nothing)"
	case task.State == queue.Violation:
		return "violation (it may not change " + text.List(task.Violations) + ")"
	case task.Reason != "":
		return fmt.Sprintf("%s (%s)", task.State, text.Inline(string(task.Reason)))
	}
	return string(task.State)
}

func refusal(d trailing.Directive, err error) string {
	next := "run `glider doctor`"
	if fault.CodeOf(err) == fault.Usage {
		next = "correct the message, and send it again"
	}
	return fmt.Sprintf("%s%s: %s\nNext: %s.", refusedOpening, cmp.Or(d.Adapter, "workspace"),
		text.Clip(text.Inline(err.Error()), 1000), text.Inline(cmp.Or(fault.NextStep(err), next)))
}

func workspaceReply(client *ops.Client) string {
	return workspaceOpening + text.Inline(client.Dir) + ". Delegated tasks run there."
}
