package commitmsg

import (
	"slices"
	"strings"
	"unicode/utf8"

	"glider/internal/lib/text"
)

const (
	lineWidth = 72
	// longestLine leaves room, within commitlint's 100, for the characters that make a line inert.
	longestLine = 90
	mostLines   = 20
)

var (
	// git would fold such a commit into another, or drop its title. Glider would take it for a snapshot.
	orderInTitle = text.Pattern(`(?i)^(\s*((fixup|squash|amend)!|#+\s|snapshot of task\b))+`)
	// These speak for a person or a tool.
	claim  = text.Pattern(`(?i)^[ \t>*-]*([\w-]+-by|glider-[\w-]*|change-id|cc)\s*:`)
	bullet = text.Pattern(`^\s*([-*]|\d+[.)])\s`)
	// Such a line starts a footer, as in "BREAKING CHANGE: " or "Refs: ".
	footer = text.Pattern(`^(BREAKING CHANGE|[A-Z][\w-]*): `)
)

// title is one bounded line of a delegate's.
func title(proposed string) string {
	line := orderInTitle().ReplaceAllString(text.Plain(proposed), "")
	if claim().MatchString(line) {
		return ""
	}
	return shortened(text.Headline(line, longestLine), longestLine)
}

// shortened counts characters, of which a line may have more than it is wide.
func shortened(line string, most int) string {
	if utf8.RuneCountInString(line) <= most {
		return line
	}
	return string([]rune(line)[:most-1]) + "…"
}

// account is a few short lines of a delegate's, none of which claims anyone's word.
func account(proposed string) string {
	var lines []string
	for _, item := range items(text.Plain(proposed)) {
		lines = append(lines, wrap(item)...)
	}
	lines = slices.DeleteFunc(lines, claim().MatchString)
	if len(lines) > mostLines {
		lines = append(lines[:mostLines-1], "[…]")
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// items returns each paragraph, bullet and footer as one line, with "" between paragraphs.
func items(content string) (all []string) {
	for line := range strings.Lines(strings.TrimSpace(content)) {
		line = strings.TrimSpace(line)
		last := len(all) - 1
		switch {
		case claim().MatchString(line), line == "" && (last < 0 || all[last] == ""):
		case line == "", last < 0, all[last] == "", bullet().MatchString(line), footer().MatchString(line):
			all = append(all, line)
		default:
			all[last] += " " + line
		}
	}
	return all
}

func wrap(item string) []string {
	var words []string
	for word := range strings.FieldsSeq(item) {
		for piece := range slices.Chunk([]rune(word), longestLine-2) {
			words = append(words, string(piece))
		}
	}
	lines := fill(words, lineWidth)
	for i := 1; i < len(lines) && bullet().MatchString(item); i++ {
		lines[i] = "  " + lines[i]
	}
	return lines
}

// fill puts as many words on each line as fit. With none, it returns one empty line.
func fill(words []string, width int) []string {
	lines := []string{""}
	for _, word := range words {
		switch last := &lines[len(lines)-1]; {
		case *last == "":
			*last = word
		case utf8.RuneCountInString(*last+word) < width:
			*last += " " + word
		default:
			lines = append(lines, word)
		}
	}
	return lines
}
