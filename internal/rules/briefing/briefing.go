// Package briefing words what a delegate or a verifier is told.
package briefing

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"glider/internal/lib/text"
	"glider/queue"
	"glider/templates"
	"glider/verify"
)

// Prompt is the standing instructions for a run, and its first message.
type Prompt struct{ Briefing, Message string }

// Attachment is a file for the delegate: its text, or else a path at which to read it.
type Attachment struct{ Name, Text, Path string }

// Delegation is all that a delegate needs to know of its task.
type Delegation struct {
	*queue.Task
	AgentPrompt  string
	AllChecks    []string
	Protected    []verify.Pattern
	Attachments  []Attachment
	NeedsVerdict bool
	// Recalled is what happened earlier in the sender's conversation.
	Recalled string
	// Replies are the sender's messages that the delegate has not seen in this conversation.
	Replies []string
	// Resumes is true if the delegate's CLI remembers the earlier turns.
	Resumes bool
	// Commit is set if the delegate is to propose its commit's message.
	Commit *Commit
}

// Render returns what the delegate is told.
func (d Delegation) Render() (Prompt, error) {
	switch {
	case d.Resumes:
		return render(d, "delegate.md", "followup.md")
	case d.FollowUp != nil:
		return render(d, "delegate.md", "task.md", "followup.md")
	}
	return render(d, "delegate.md", "task.md", "replies")
}

var question = text.Pattern(`(?ms)^[*_# ]*QUESTION[*_]*:[*_]*\s*(.+)`)

// Question returns the question with which a delegate stopped, as the briefing tells it to, or "".
func Question(answer string) string {
	if match := question().FindStringSubmatch(answer); match != nil {
		return strings.TrimSpace(match[1])
	}
	return ""
}

// Asks puts a delegate's question into one line for its sender.
func Asks(question string) string {
	return "the delegate asks: " + text.Headline(strings.ReplaceAll(question, "\n", " "), 1000)
}

// FailedChecks words the checks that failed, with their output.
func FailedChecks(results []queue.CheckResult) string {
	var told strings.Builder
	for _, result := range results {
		if !result.Passed() {
			how := cmp.Or(result.Problem, fmt.Sprint("failed with exit code ", result.ExitCode))
			fmt.Fprintf(&told, "\nThis check %s:\n\n%s\n", how, Fence("$ "+result.Command+"\n"+result.Output))
		}
	}
	return told.String()
}

// Verification is all that a verifier needs to know of a change.
type Verification struct {
	Agent, AgentPrompt string
	Worktree           string
	From, To           queue.Commit
	Changed            []verify.Path
	More               int
	Goal               string
	// Checked is what the checks leave in doubt, or "".
	Checked string
	// Instructions are the project's instruction files, as they were before the change.
	Instructions []Attachment
}

// Render returns what the verifier is told.
func (v Verification) Render() (Prompt, error) {
	const mostListed = 200
	if len(v.Changed) > mostListed {
		v.Changed, v.More = v.Changed[:mostListed], len(v.Changed)-mostListed
	}
	return render(v, "verifier.md", "verify.md")
}

var parsed = sync.OnceValues(func() (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{"fence": Fence, "indent": indent}).ParseFS(templates.FS(),
		"briefing/*.md")
})

func render[T Delegation | Verification](data T, briefingFile string, messageFiles ...string) (Prompt, error) {
	all, err := parsed()
	if err != nil {
		return Prompt{}, err
	}
	var briefing, message strings.Builder
	if err := all.ExecuteTemplate(&briefing, briefingFile, data); err != nil {
		return Prompt{}, err
	}
	for _, file := range messageFiles {
		err = errors.Join(err, all.ExecuteTemplate(&message, file, data))
	}
	return Prompt{Briefing: briefing.String(), Message: message.String()}, err
}

// Fence quotes text in a code block that the text cannot close.
func Fence(text string) string {
	marks := "```"
	for strings.Contains(text, marks) {
		marks += marks
	}
	return marks + "\n" + strings.TrimRight(text, "\n") + "\n" + marks
}

// indent keeps an item of several lines inside its bullet.
func indent(item any) string { return strings.ReplaceAll(fmt.Sprint(item), "\n", "\n  ") }
