package store

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"glider/internal/lib/durable"
	"glider/queue"
)

// Reply is a message for a task's delegate. It is a file of its own, so it can be sent while a worker has the task.
type Reply struct{ Name, Text string }

func (s *Store) repliesFolder(id queue.ID) string { return filepath.Join(s.Folder(id), repliesFolder) }

// PostReply stores a reply, for the task's next turn.
func (s *Store) PostReply(id queue.ID, text string) error { return s.SaveReply(id, NewReply(text)) }

// NewReply names a reply so that it sorts after the earlier ones.
func NewReply(text string) Reply {
	return Reply{time.Now().UTC().Format("20060102-150405.000000-") + strings.ToLower(rand.Text()[:4]) + ".md", text}
}

// SaveReply is PostReply for a caller that may do it twice.
func (s *Store) SaveReply(id queue.ID, reply Reply) error {
	file := filepath.Join(s.repliesFolder(id), reply.Name)
	if err := durable.Write(file, []byte(reply.Text)); err != nil {
		return err
	}
	s.spare(file)
	return nil
}

// Replies returns the replies that the task's delegate has had and those that it has not, oldest first.
func (s *Store) Replies(task *queue.Task) (read, unread []Reply, err error) {
	files, err := names(s.repliesFolder(task.ID))
	slices.Sort(files)
	for _, name := range files {
		if strings.HasPrefix(name, ".") {
			continue
		}
		text, err := os.ReadFile(filepath.Join(s.repliesFolder(task.ID), name))
		if err != nil {
			return nil, nil, err
		}
		if slices.Contains(task.RepliesRead, name) {
			read = append(read, Reply{name, string(text)})
		} else {
			unread = append(unread, Reply{name, string(text)})
		}
	}
	return read, unread, err
}
