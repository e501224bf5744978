package tasks

import (
	"strings"
	"unicode/utf8"

	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
)

const longestTitle = 200

// names checks the task's title, and its batch's name.
func (a *adder) names() (err error) {
	a.Subject = strings.TrimSpace(a.Subject)
	if !utf8.ValidString(a.Subject) || text.Inline(a.Subject) != a.Subject ||
		strings.ContainsAny(a.Subject, "\u2028\u2029") {
		return fault.New(fault.Usage, "the title is not one line of text").
			Next("give %s one line, and put the rest in the prompt", advice.Title)
	}
	if length := utf8.RuneCountInString(a.Subject); length > longestTitle {
		return fault.New(fault.Usage, "the title has %d characters, and may have %d", length, longestTitle).
			Next("shorten %s, and put the rest in the prompt", advice.Title)
	}
	if a.Batch != "" {
		a.Batch, err = cleanBatch(a.Batch)
	}
	return err
}

// cleanBatch checks a batch's name that someone wrote. Letter case does not count.
func cleanBatch(written string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(written))
	if !text.IsName(name) {
		return "", fault.New(fault.Usage, "%q cannot name a batch", text.Headline(written, 80)).About(advice.Batch).
			Next("use %s", text.NameRule)
	}
	return name, nil
}
