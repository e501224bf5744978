// Package commitmsg words the message of a task's commit: a title and a short account, and never the prompt.
package commitmsg

import (
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/inert"
	"glider/internal/rules/outgoing"
	"glider/queue"
)

// Of returns what the task's commit says unless the user writes a message.
func Of(task *queue.Task) queue.Message {
	screen := outgoing.For(task)
	message := queue.Message{
		Title:   inert.Plain(title(screen.Mask(task.Message.Title))),
		Account: inert.Plain(account(screen.Mask(task.Message.Account))),
	}
	if message.Title == "" {
		message.Title = DefaultTitle(task, screen)
	}
	return message
}

// DefaultTitle is the task's title, or else the first line of its prompt.
func DefaultTitle(task *queue.Task, screen outgoing.Screen) string {
	if task.Subject == "" {
		// The mask comes first, since half a token is no longer known for one.
		return text.Headline(screen.Mask(task.Prompt), lineWidth)
	}
	title := text.Inline(screen.Mask(task.Subject))
	// Anyone may have written an issue.
	if task.Issue != nil {
		return inert.Plain(title)
	}
	return title
}

// HasOwnTitle reports whether the user gave the task its title.
func HasOwnTitle(task *queue.Task) bool {
	return task.Subject != "" && (task.Issue == nil || !task.Issue.GaveTitle)
}

// Preview is Of for a review. It is "" if the task has nothing to commit.
func Preview(task *queue.Task) string {
	if task.Result == "" || len(task.Changed) == 0 || task.ReadOnly || task.State.Closed() || task.State == queue.Staged {
		return ""
	}
	return Of(task).String()
}

var (
	endsInTrailers = text.Pattern(`\n(\n[A-Za-z][\w-]*: .+(\n[ \t]+\S.*)*)+\z`)
	// These would pass for Glider's trailers, or make git stop reading before it reaches them.
	misleadingLine = text.Pattern(`(?im)^([ \t]*glider-[\w-]*\s*:|---|# -+ >8 -+)`)
)

// Written returns a task's whole message from the user's own words. Its trailers join any that those end with.
func Written(words string, trailers []string) string {
	body := defused(words)
	if endsInTrailers().MatchString(body) {
		return body + "\n" + block(trailers)
	}
	return body + "\n\n" + block(trailers)
}

// Proposed is Written for words that are not the user's. No line of them becomes a trailer.
func Proposed(words string, trailers []string) string {
	return defused(words) + "\n\n" + block(trailers)
}

func defused(words string) string {
	words = text.Safe(strings.TrimSpace(strings.ReplaceAll(words, "\r\n", "\n")))
	return misleadingLine().ReplaceAllString(words, "> $1")
}

func block(trailers []string) string { return strings.Join(trailers, "\n") + "\n" }

// SignedOff returns a whole message with the person's sign-off among its trailers, once.
func SignedOff(message, person string) string {
	line := "Signed-off-by: " + person
	body := strings.TrimRight(message, "\n")
	trailers := endsInTrailers().FindString(body)
	switch {
	case trailers == "":
		return body + "\n\n" + line + "\n"
	case strings.Contains(trailers+"\n", "\n"+line+"\n"):
		return message
	}
	return body + "\n" + line + "\n"
}
