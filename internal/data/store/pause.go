package store

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"glider/internal/data/events"
	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
	"glider/internal/lib/text"
	"glider/queue"
)

// Pause is an adapter, or one of its models, that met a limit, a bad key or an empty account.
type Pause struct {
	queue.Quota
	Reason queue.Reason `json:"reason"`
	// Detail is what the CLI said.
	Detail string `json:"detail,omitempty"`
	// Task is the first that met it.
	Task    queue.ID  `json:"task"`
	Strikes int       `json:"strikes"`
	Since   time.Time `json:"since"`
	Until   time.Time `json:"until"`
	// Stated is true if Until is the CLI's word. If not it is a guess, after which one task tries again.
	Stated bool `json:"stated,omitempty"`
}

// IsLimit reports whether the pause ends with nobody's help.
func (p Pause) IsLimit() bool { return p.Reason == queue.ReasonRateLimited }

// Standing says what a task that the pause holds is waiting for.
func (p Pause) Standing() string {
	layout, until := "Jan 2 15:04", p.Until.Local()
	if until.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		layout = "15:04"
	}
	name := text.Inline(p.Name())
	switch {
	case p.Stated:
		return fmt.Sprintf("waits for %s until %s", name, until.Format(layout))
	case p.IsLimit():
		return fmt.Sprintf("waits for %s until %s at least, as its limit named no end", name, until.Format(layout))
	}
	return fmt.Sprintf("%s is paused since task %s failed (%s); a worker tries it again at %s",
		name, p.Task, p.Reason, until.Format(layout))
}

// Fix says what a person has to do about a pause that is no limit.
func (p Pause) Fix() string {
	if p.Reason == queue.ReasonNoCredit {
		return "add credit to the account or raise its cap"
	}
	return "fix the key or log in"
}

func (p Pause) event() events.Event {
	event := events.Event{Kind: events.Paused, Adapter: p.Name(), Reason: p.Reason, Task: p.Task}
	if p.Stated {
		event.Until = p.Until
	}
	if !p.IsLimit() {
		event.Detail = p.Fix()
	}
	return event
}

func (s *Store) pauseFolder() string { return filepath.Join(s.Dir, "paused") }

func (s *Store) pauseFile(quota queue.Quota) string {
	name := url.PathEscape(quota.Adapter)
	if quota.Model != "" {
		name += "," + url.PathEscape(quota.Model)
	}
	return filepath.Join(s.pauseFolder(), name+".json")
}

// Pauses returns those on record, which may have run out. One that cannot be read is none: its adapter is simply tried.
func (s *Store) Pauses() (pauses []Pause) {
	entries, _ := os.ReadDir(s.pauseFolder())
	for _, entry := range entries {
		file := filepath.Join(s.pauseFolder(), entry.Name())
		if !strings.HasSuffix(file, ".json") {
			continue
		}
		if pause, _ := durable.ReadJSON[Pause](file); pause != nil && s.pauseFile(pause.Quota) == file {
			pauses = append(pauses, *pause)
		}
	}
	return pauses
}

// Strike puts on record what a run met, and reports whether that is news.
// met.Until is the end that the CLI gave, if any. Without one, the pause is twice as long as last time,
// unless the run began before that and so is no second try.
func (s *Store) Strike(met Pause, began time.Time) (pause Pause, first bool, err error) {
	const shortest, longest, longestStated = time.Minute, 30 * time.Minute, 35 * 24 * time.Hour
	held, err := lock.Wait(s.LockFile(Pausing))
	if err != nil {
		return met, false, err
	}
	defer held.Release()
	now := time.Now().UTC()
	// An end that has only just passed is a slow run, or two clocks that differ.
	if late := now.Sub(met.Until); late >= 0 && late < shortest {
		met.Until = now.Add(10 * time.Second)
	}
	pause = met
	pause.Since, pause.Until = now, met.Until.UTC()
	pause.Stated = met.IsLimit() && met.Until.After(now) && met.Until.Sub(now) < longestStated
	last, _ := durable.ReadJSON[Pause](s.pauseFile(met.Quota))
	first = last == nil || last.Reason != met.Reason || last.Stated && !last.Until.After(now)
	if !first {
		if !pause.Stated && last.Until.After(now) && (last.Stated || began.Before(last.Since)) {
			return *last, false, nil
		}
		pause.Task, pause.Strikes = last.Task, last.Strikes
	}
	if !pause.Stated {
		pause.Until = now.Add(min(longest, shortest<<min(pause.Strikes, 10)))
	}
	pause.Strikes++
	if err = durable.WriteJSON(s.pauseFile(met.Quota), pause); err == nil && first {
		s.announce(pause.event())
	}
	return pause, first, err
}

// Unpause ends each pause for which isOver is true.
func (s *Store) Unpause(isOver func(Pause) bool) error {
	if len(s.Pauses()) == 0 {
		return nil
	}
	held, err := lock.Wait(s.LockFile(Pausing))
	if err != nil {
		return err
	}
	defer held.Release()
	for _, pause := range s.Pauses() {
		if isOver(pause) {
			err = errors.Join(err, durable.Remove(s.pauseFile(pause.Quota)))
		}
	}
	return err
}
