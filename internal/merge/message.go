package merge

import (
	"cmp"
	"regexp"
	"strings"

	"glider/internal/text"
	"glider/queue"
)

// The trailers of a landed commit.
const (
	TaskTrailer    = "Glider-Task"
	AgentTrailer   = "Glider-Agent"
	AllowedTrailer = "Glider-Allowed-Path"
	DeniedTrailer  = "Glider-Denied-Path"
	SkippedTrailer = "Glider-Checks-Skipped"
	UndoTrailer    = "Glider-Undo"
)

// Trailers returns the lines that tie a commit to a task. Every value is kept to one line.
func Trailers(task *queue.Task, waiver string) []string {
	trailers := []string{TaskTrailer + ": " + string(task.ID), AgentTrailer + ": " + text.Inline(cmp.Or(task.Agent, task.Adapter))}
	for _, path := range task.AllowedPaths {
		trailers = append(trailers, AllowedTrailer+": "+string(path))
	}
	for _, path := range task.DeniedPaths {
		trailers = append(trailers, DeniedTrailer+": "+string(path))
	}
	if waiver != "" {
		trailers = append(trailers, SkippedTrailer+": "+text.Safe(strings.Join(strings.Fields(waiver), " ")))
	}
	return trailers
}

var (
	endsInTrailers = regexp.MustCompile(`\n(\n[A-Za-z][\w-]*: .+)+\z`)
	// These would pass for Glider's trailers, or make git stop reading before it reaches them.
	misleadingLine = regexp.MustCompile(`(?im)^(glider-[\w-]*\s*:|---|# -+ >8 -+)`)
)

// Message returns the commit message for a task. written is the user's own, or "".
func Message(task *queue.Task, written, waiver string) string {
	const longestQuote = 2000
	body := text.Safe(strings.TrimSpace(strings.ReplaceAll(written, "\r\n", "\n")))
	if body == "" {
		if body = task.Title(); body != task.Prompt && len(task.Prompt) <= longestQuote {
			body += "\n\n    " + strings.ReplaceAll(text.Safe(task.Prompt), "\n", "\n    ")
		}
	}
	body = misleadingLine.ReplaceAllString(body, "> $1")
	separator := "\n\n"
	if endsInTrailers.MatchString(body) {
		separator = "\n"
	}
	return body + separator + strings.Join(Trailers(task, waiver), "\n") + "\n"
}
