package briefing

import (
	"strings"

	"glider/internal/lib/text"
	"glider/queue"
)

// Commit is what a delegate needs in order to propose its commit's message.
type Commit struct {
	// Subjects are those of the project's latest commits.
	Subjects []string
	// SoFar is the message if the delegate proposes none.
	SoFar queue.Message
	// HasOwnTitle is true if the sender gave the title.
	HasOwnTitle bool
}

// Log returns the subjects, one on each line.
func (c Commit) Log() string {
	var log strings.Builder
	for _, subject := range c.Subjects {
		log.WriteString(text.Headline(subject, 120) + "\n")
	}
	return log.String()
}
