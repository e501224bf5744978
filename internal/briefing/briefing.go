// Package briefing words what a delegate or a verifier is told.
package briefing

import (
	"fmt"
	"strings"
	"sync"
	"text/template"

	"glider/queue"
	"glider/templates"
	"glider/verify"
)

// Words is the standing instructions for a run, and its first message.
type Words struct{ Briefing, Message string }

// Attachment is a file for the delegate: its text, or else a path at which to read it.
type Attachment struct{ Name, Text, Path string }

// Delegation is all that a delegate needs to know of its task.
type Delegation struct {
	*queue.Task
	AgentPrompt  string
	AllChecks    []string
	Protected    []verify.Path
	Attachments  []Attachment
	NeedsVerdict bool
}

// Words returns what the delegate is told.
func (d Delegation) Words() (Words, error) { return word(d, "delegate.md", "task.md") }

// Verification is all that a verifier needs to know of a change.
type Verification struct {
	Agent, AgentPrompt string
	Worktree           string
	From, To           queue.Commit
	Changed            []verify.Path
	More               int
	Goal               string
	// Instructions are the project's instruction files, as they were before the change.
	Instructions []Attachment
}

// Words returns what the verifier is told.
func (v Verification) Words() (Words, error) {
	const mostListed = 200
	if len(v.Changed) > mostListed {
		v.Changed, v.More = v.Changed[:mostListed], len(v.Changed)-mostListed
	}
	return word(v, "verifier.md", "verify.md")
}

var parsed = sync.OnceValues(func() (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{"fence": fence, "indent": indent}).ParseFS(templates.FS(), "briefing/*.md")
})

func word[T Delegation | Verification](data T, briefingFile, messageFile string) (Words, error) {
	all, err := parsed()
	if err != nil {
		return Words{}, err
	}
	var briefing, message strings.Builder
	if err := all.ExecuteTemplate(&briefing, briefingFile, data); err != nil {
		return Words{}, err
	}
	err = all.ExecuteTemplate(&message, messageFile, data)
	return Words{Briefing: briefing.String(), Message: message.String()}, err
}

// fence quotes text in a code block that the text cannot close.
func fence(text string) string {
	marks := "```"
	for strings.Contains(text, marks) {
		marks += marks
	}
	return marks + "\n" + strings.TrimRight(text, "\n") + "\n" + marks
}

// indent keeps an item of several lines inside its bullet.
func indent(item any) string { return strings.ReplaceAll(fmt.Sprint(item), "\n", "\n  ") }
