package history

import (
	"bytes"
	"os"
	"testing"

	"glider/internal/data/store"
	"glider/internal/proc/git"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

var check = testrepo.Check

// recorded returns a queue with one task, which passed with the key "key" and spent 7 tokens.
func recorded(t *testing.T) (*store.Store, *queue.Task) {
	t.Helper()
	repo, err := git.Open(t.Context(), testrepo.New(t, "").Dir)
	check(t, err)
	s, err := store.Open(repo)
	check(t, err)
	task := &queue.Task{ID: "a", State: queue.Ready, Attempt: queue.Attempt{Number: 1, Evidence: queue.Evidence{Passed: "key"}}}
	task.Charge("writer", "claude", queue.Usage{InputTokens: 7})
	check(t, s.Create(task))
	check(t, Record(s, task))
	return s, task
}

func TestTheIndexIsRebuiltFromTheTaskFiles(t *testing.T) {
	s, task := recorded(t)
	write := func(content []byte) error { return os.WriteFile(File(s), content, 0o666) }
	whole, err := os.ReadFile(File(s))
	check(t, err)
	headers := whole[: 2*os.Getpagesize() : 2*os.Getpagesize()]
	for name, disturb := range map[string]func() error{
		"recorded twice": func() error { return Record(s, task) },
		"deleted":        func() error { return os.Remove(File(s)) },
		"empty":          func() error { return write(nil) },
		"not a database": func() error { return write([]byte("text")) },
		"bad pages":      func() error { return write(append(headers, bytes.Repeat([]byte{0xff}, len(whole))...)) },
	} {
		check(t, disturb())
		if found, err := Passed(s, "key"); err != nil || found == nil || found.ID != "a" {
			t.Errorf("%s: the pass is %v, %v", name, found, err)
		}
		if spent, err := Spending(s); err != nil || len(spent["a"]) != 1 || spent["a"][0].InputTokens != 7 {
			t.Errorf("%s: the spending is %v, %v", name, spent, err)
		}
	}
}

func TestTheIndexAloneProvesNoPass(t *testing.T) {
	s, task := recorded(t)
	expectNone := func(when, key string) {
		t.Helper()
		if found, err := Passed(s, key); found != nil || err != nil {
			t.Errorf("%s: got %v, %v", when, found, err)
		}
	}
	expectNone("another key", "other")
	task.Passed = ""
	check(t, s.Create(task))
	check(t, Record(s, task))
	expectNone("the task no longer passes", "key")
	expectNone("the key of no checks", "")
	check(t, os.Remove(s.File(task.ID)))
	expectNone("the task is gone", "key")
}
