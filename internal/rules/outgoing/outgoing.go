// Package outgoing screens the words that go into a commit or to a forge, where they cannot be taken back.
// It does not depend on `sandbox.secrets`, which is about what a task may see.
package outgoing

import (
	"os"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/secrets"
	"glider/queue"
)

// Screen knows what must not get out. The zero value knows only the forms of keys and tokens.
type Screen struct {
	known []secrets.Known
	// told is what a delegate was told in confidence.
	told []string
}

// New returns a screen that knows the secrets of this process's environment.
func New() Screen { return Screen{known: secrets.InEnvironment(os.Environ())} }

// For is New, with the task's request as well.
func For(task *queue.Task) Screen {
	return New().Told(slices.Concat([]string{task.Prompt}, task.FixedDecisions, task.Prohibitions, task.OpenQuestions)...)
}

// Knowing returns the screen with more secrets.
func (s Screen) Knowing(known ...secrets.Known) Screen {
	s.known = slices.Concat(s.known, known)
	return s
}

// git@host:path and package@1.2.3 are no addresses.
var mailAddress = text.Pattern(`([\w.+-]+@[A-Za-z][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,})(:[\w~/])?`)

// Told returns the screen with more of what a delegate was told.
// The secrets and mail addresses in that are masked wherever they come up.
func (s Screen) Told(messages ...string) Screen {
	s.told = slices.Concat(s.told, messages)
	for _, message := range messages {
		s = s.Knowing(guessed(message)...)
		for _, found := range mailAddress().FindAllStringSubmatch(message, mostGuessed) {
			if found[2] == "" {
				s = s.Knowing(secrets.Known{What: "a mail address", Value: found[1]})
			}
		}
	}
	return s
}

// Certain masks only what is known to be a secret. It is for words that the user wrote in order to publish them.
func (s Screen) Certain(content string) string {
	return (&secrets.Finder{Known: s.known}).Mask(content)
}

// Mask also masks what only looks like one.
func (s Screen) Mask(content string) string { return s.Knowing(guessed(content)...).Certain(content) }

// Retell is Mask for a delegate's words. It also leaves out what they quote of what the delegate was told.
func (s Screen) Retell(content string) string { return withoutQuotes(s.Mask(content), s.maskedTold()) }

// maskedTold lets a quotation be found although a secret in it has been masked.
func (s Screen) maskedTold() string { return s.Certain(strings.Join(s.told, "\n")) }
