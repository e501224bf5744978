// Package advice holds next steps as data, so that each front can word them for its own user.
package advice

import (
	"fmt"
	"slices"
	"strings"
)

// Wording is one front's words for options and steps.
type Wording interface {
	Option(option Option) string
	// Step names a step, as in "close it with …", and Do tells the user to take it.
	Step(step Step) string
	Do(step Step) string
}

// Term is an argument of a phrase that depends on the front.
type Term interface{ In(wording Wording) string }

// Phrase is text that may have terms in it.
type Phrase struct {
	format string
	args   []any
}

// Sayf takes a format as fmt.Errorf does.
func Sayf(format string, args ...any) Phrase {
	if false {
		_ = fmt.Errorf(format, args...) // has go vet check the callers
	}
	return Phrase{format, args}
}

// In words the phrase for a front.
func (p Phrase) In(wording Wording) string {
	args := slices.Clone(p.args)
	for i, arg := range args {
		if term, ok := arg.(Term); ok {
			args[i] = term.In(wording)
		}
	}
	return fmt.Sprintf(strings.ReplaceAll(p.format, "%w", "%v"), args...)
}

func (p Phrase) String() string { return p.In(Shell) }

// MarshalText gives scripts the phrase with its commands as they are typed.
func (p Phrase) MarshalText() ([]byte, error) { return []byte(p.In(Typed)), nil }

// Option is a field of a request, with the value to give it. The value may be a placeholder, such as PATH.
type Option struct {
	Field Field
	Value string
}

// As returns the field with a value.
func (f Field) As(value string) Option { return Option{f, value} }

// In words the field for a front.
func (f Field) In(wording Wording) string { return wording.Option(Option{Field: f}) }

func (f Field) String() string { return f.In(Shell) }

// In words the option for a front.
func (o Option) In(wording Wording) string { return wording.Option(o) }

func (o Option) String() string { return o.In(Shell) }

// Literal returns the value, or "" for a placeholder.
func (o Option) Literal() string {
	if slices.Contains(placeholders, o.Value) {
		return ""
	}
	return o.Value
}

var placeholders = []string{"PATH", "BRANCH", "N", "NEW", "TEXT", "URL"}

// Step is an action, on a task if it has a subject.
type Step struct {
	Action  Action
	Subject string
	// Text is what a reply says.
	Text    string
	Options []Option
}

// On returns the step of taking the action on a task.
func On[ID ~string](action Action, subject ID, options ...Option) Step {
	return Step{Action: action, Subject: string(subject), Options: options}
}

// Every returns a step on the task for each of the actions.
func Every[ID ~string](subject ID, actions ...Action) (steps []Step) {
	for _, action := range actions {
		steps = append(steps, On(action, subject))
	}
	return steps
}

// With returns the step of taking an action that has no subject.
func (a Action) With(options ...Option) Step { return Step{Action: a, Options: options} }

// Saying returns the step of replying to a task. The text may be a placeholder.
func Saying[ID ~string](subject ID, text string) Step {
	return Step{Action: Reply, Subject: string(subject), Text: text}
}

// MarshalText gives scripts the step's command.
func (s Step) MarshalText() ([]byte, error) { return []byte(s.In(Typed)), nil }

// In names the step for a front.
func (s Step) In(wording Wording) string { return wording.Step(s) }

func (s Step) String() string { return s.In(Shell) }

// In names the action for a front.
func (a Action) In(wording Wording) string { return wording.Step(Step{Action: a}) }

// Order is a step that the user is told to take.
type Order Step

// Do is On for a step that makes a sentence by itself.
func Do[ID ~string](action Action, subject ID, options ...Option) Order {
	return Order(On(action, subject, options...))
}

// Do returns the order to take an action that has no subject.
func (a Action) Do() Order { return Order{Action: a} }

// In words the order for a front.
func (o Order) In(wording Wording) string { return wording.Do(Step(o)) }

func (o Order) String() string { return o.In(Shell) }

// Either is text of which one kind is for a command line, and the other for every other front.
type Either struct{ Shell, Elsewhere string }

// In returns the kind for a front.
func (e Either) In(wording Wording) string {
	if wording == Shell || wording == Typed {
		return e.Shell
	}
	return e.Elsewhere
}

func (e Either) String() string { return e.Shell }
