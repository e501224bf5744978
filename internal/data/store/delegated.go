package store

import (
	"path/filepath"

	"glider/internal/lib/durable"
	"glider/queue"
)

func (s *Store) delegatedFile(id queue.ID) string { return filepath.Join(s.Folder(id), delegatedMark) }

// MarkDelegated records that the task's sender runs no worker of their own.
func (s *Store) MarkDelegated(id queue.ID) error { return durable.Touch(s.delegatedFile(id)) }

// IsDelegated reports whether the task was so marked.
func (s *Store) IsDelegated(id queue.ID) bool { return durable.Exists(s.delegatedFile(id)) }
