// Package inert makes text safe to post on a forge: it mentions nobody, closes nothing and commands no bot.
package inert

import (
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/briefing"
)

// joiner has no width, and parts a sign from the name or number that would make it act.
const joiner = "\u2060"

// A squash copies a request's text into a commit message, where a code block protects nothing.
// So each of these is broken where it stands, before its last character.
var active = text.Pattern(`(?im)@\x{2060}?|[#!]\d|\bgh-\d|/(issues|pulls?|merge_requests|work_items)/\d|^[ \t>]*/\w|` +
	`\[(skip|ci|no|actions)\b|\*\*\*no_ci|skip-checks:|co-authored-by:|signed-off-by:|<!-`)

// Plain is for a place that shows no Markdown: a title, or a commit message. It leaves its own result as it is.
func Plain(s string) string {
	return active().ReplaceAllStringFunc(text.Safe(strings.ReplaceAll(s, "\r\n", "\n")), func(match string) string {
		if match[0] == '@' {
			return "@" + joiner
		}
		return match[:len(match)-1] + joiner + match[len(match)-1:]
	})
}

// Code is one line of Markdown that shows the text as it is, also in a table.
func Code(s string) string {
	s = strings.ReplaceAll(Plain(text.Inline(s)), "|", "\u2223")
	marks := "`"
	for strings.Contains(s, marks) {
		marks += marks
	}
	if len(marks) > 1 || s == "" {
		s = " " + s + " "
	}
	return marks + s + marks
}

// Block is a Markdown block that shows the text as it is, with no link, picture or HTML. It keeps limit bytes.
func Block(s string, limit int) string {
	return briefing.Fence(Plain(text.Clip(strings.TrimSpace(s), limit)))
}
