// Package seen words what the checks saw of a change, and what they did not see. Every front takes its words from here.
package seen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

// Note is one thing that the checks' verdicts do not tell. All of it is safe to print.
type Note struct {
	// Text is Glider's own words, with nothing that others wrote.
	Text string `json:"text"`
	// Items says where, for the first few. More counts the rest.
	Items []string `json:"items"`
	More  int      `json:"more"`
	// IsGap is true if the note makes a pass mean less.
	IsGap bool `json:"is_gap"`
	// topic follows "3 with", for tasks that have the note.
	topic string
}

// Notes returns a note for each kind of fact that the evidence has, the gaps first.
func Notes(evidence queue.Evidence) []Note {
	all := []Note{
		allowedFailures(evidence), skipped(evidence), unchecked(evidence), untested(evidence), notRun(evidence),
		suppressions(evidence), newTests(evidence), newlyCovered(evidence),
	}
	return slices.DeleteFunc(all, func(note Note) bool { return note.Text == "" })
}

// Lines returns the items, and a last one that counts the rest.
func (n Note) Lines() []string {
	if n.More == 0 {
		return n.Items
	}
	return append(slices.Clip(n.Items), fmt.Sprintf("and %d more", n.More))
}

// String puts the note on one line.
func (n Note) String() string {
	if len(n.Items) == 0 {
		return n.Text
	}
	return n.Text + ": " + strings.Join(n.Lines(), "; ")
}

// listing returns a note that has the first few of all as its items, or no note if there are none.
func listing[T any](note Note, all []T, word func(T) string) Note {
	const mostItems, longestItem = 5, 200
	if len(all) == 0 {
		return Note{}
	}
	for _, one := range all[:min(len(all), mostItems)] {
		note.Items = append(note.Items, text.Clip(text.Inline(word(one)), longestItem))
	}
	note.More = len(all) - len(note.Items)
	return note
}

func allowedFailures(evidence queue.Evidence) Note {
	var names []string
	for _, result := range evidence.CheckResults {
		names = append(names, result.AllowedFailures...)
	}
	note := Note{Text: text.Count(len(names), "failed test") + " allowed", IsGap: true, topic: "allowed failures"}
	return listing(note, names, func(name string) string { return name })
}

func skipped(evidence queue.Evidence) Note {
	count := 0
	for _, result := range evidence.CheckResults {
		count += result.Skipped
	}
	if count == 0 {
		return Note{}
	}
	return Note{Text: text.Count(count, "test") + " skipped", Items: []string{}, IsGap: true, topic: "skipped tests"}
}

func unchecked(evidence queue.Evidence) Note {
	words := text.Count(len(evidence.Unchecked), "changed file") + " that no check covers"
	note := Note{Text: words, IsGap: true, topic: "unchecked files"}
	return listing(note, evidence.Unchecked, func(path verify.Path) string { return string(path) })
}

func untested(evidence queue.Evidence) Note {
	note := Note{Text: Untested(queue.CountLines(evidence.Untested)), IsGap: true, topic: "untested lines"}
	return listing(note, evidence.Untested, place)
}

// Untested words a number of changed lines that no test ran.
func Untested(lines int) string { return text.Count(lines, "changed line") + " that no test ran" }

func notRun(evidence queue.Evidence) Note {
	words := text.Count(len(evidence.NotRun), "new test") + " that did not run"
	note := Note{Text: words, IsGap: true, topic: "new tests that did not run"}
	return listing(note, evidence.NotRun, func(test queue.NotRun) string {
		if test.Test == "" {
			return fmt.Sprintf("%s %s", test.Path, test.Why)
		}
		return fmt.Sprintf("%s: %s %s", test.Path, test.Test, test.Why)
	})
}

func suppressions(evidence queue.Evidence) Note {
	note := Note{Text: text.Count(len(evidence.Suppressions), "new suppression"), IsGap: true, topic: "new suppressions"}
	return listing(note, evidence.Suppressions, func(comment queue.Suppression) string {
		return fmt.Sprintf("%s:%d %s", comment.Path, comment.Line, comment.Text)
	})
}

func newTests(evidence queue.Evidence) Note {
	note := Note{Items: []string{}}
	switch evidence.NewTests {
	case queue.FailWithout:
		note.Text = "the new tests fail without the change"
	case queue.DoNotBuildWithout:
		note.Text = "the new tests do not build without the change"
	case queue.PassWithout:
		note.Text = "the new tests also pass without the change"
		note.IsGap = true
		note.topic = "new tests that do not need the change"
	}
	return note
}

func newlyCovered(evidence queue.Evidence) Note {
	note := Note{Text: text.Count(queue.CountLines(evidence.NewlyCovered), "line") + " newly covered"}
	return listing(note, evidence.NewlyCovered, place)
}

// place spells a file's lines as in "a.go:3-5, 9".
func place(file queue.Lines) string {
	const mostRanges = 8
	var ranges []string
	rest := file.Lines
	for len(rest) > 0 && len(ranges) < mostRanges {
		length := 1
		for length < len(rest) && rest[length] == rest[0]+length {
			length++
		}
		if length == 1 {
			ranges = append(ranges, strconv.Itoa(rest[0]))
		} else {
			ranges = append(ranges, fmt.Sprintf("%d-%d", rest[0], rest[length-1]))
		}
		rest = rest[length:]
	}
	words := fmt.Sprintf("%s:%s", file.Path, strings.Join(ranges, ", "))
	if len(rest) > 0 {
		words += " and " + text.Count(len(rest), "more line")
	}
	return words
}
