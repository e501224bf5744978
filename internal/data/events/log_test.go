package events

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"glider/internal/testkit/testrepo"
)

func read(t *testing.T, log Log, after Cursor) (tasks string, last Cursor) {
	t.Helper()
	last, err := log.Read(after, func(event Event) error {
		tasks += string(event.Task)
		return nil
	})
	testrepo.Check(t, err)
	return tasks, last
}

func TestACursorResumesPastATornLine(t *testing.T) {
	log := Log(filepath.Join(t.TempDir(), "log"))
	testrepo.Check(t, log.Append(Event{Kind: "ready", Task: "a"}, Event{Kind: "ready", Task: "b", Detail: "two\nlines"}))
	whole, err := os.ReadFile(string(log))
	testrepo.Check(t, err)
	testrepo.Check(t, os.WriteFile(string(log), append(whole, `{"event":"rea`...), 0o666))
	first, cursor := read(t, log, "")
	none, same := read(t, log, cursor)
	testrepo.Check(t, log.Append(Event{Kind: "ready", Task: "c"}))
	if rest, _ := read(t, log, cursor); first != "ab" || none != "" || same != cursor || rest != "c" {
		t.Errorf("got %q, then %q, then %q", first, none, rest)
	}
}

func TestACursorOfAnotherLogIsRefused(t *testing.T) {
	log := Log(filepath.Join(t.TempDir(), "log"))
	testrepo.Check(t, log.Append(Event{Kind: "ready", Task: "a"}))
	_, old := read(t, log, "")
	testrepo.Check(t, errors.Join(os.Remove(string(log)), log.Append(Event{Kind: "ready", Task: "b"})))
	for _, cursor := range []Cursor{old, "8h", "-1-0", "9999-00000000"} {
		if _, err := log.Read(cursor, nil); !errors.Is(err, errUnknownCursor) {
			t.Errorf("%q: got %v", cursor, err)
		}
	}
}
