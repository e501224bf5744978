package worktree

import (
	"path/filepath"

	"glider/queue"
)

// ConversationsIn returns the folder of a pool that has the state of each task's CLI, under the task's id.
func ConversationsIn(pool string) string { return filepath.Join(pool, "conversations") }

// Conversation is where a task's CLI keeps its state. It is in the slot's pool, as a CLI resumes only where it began.
func (s *Slot) Conversation(task queue.ID, cli string) string {
	return filepath.Join(ConversationsIn(poolOf(s.Root)), string(task), cli)
}

// PassingState is where a CLI keeps its state during a run that is never resumed.
func (s *Slot) PassingState() string { return filepath.Join(s.dir, "cli") }
