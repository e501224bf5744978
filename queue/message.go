package queue

import "strings"

// Message is what a commit says of a task's change, above its trailers.
type Message struct {
	Title   string `yaml:"title,omitempty"`
	Account string `yaml:"account,omitempty"`
}

func (m Message) String() string { return strings.TrimSpace(m.Title + "\n\n" + m.Account) }
