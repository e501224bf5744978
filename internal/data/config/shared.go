package config

import (
	"errors"
	"fmt"
	"strings"

	"glider/queue"
	"glider/verify"
)

// Shared is a file that many tasks change, and that is no cause for them to wait or to conflict.
type Shared struct {
	Path Path `yaml:"path"`
	// Merge is "union" to keep the lines of both sides.
	Merge string `yaml:"merge"`
	// Regenerate is a command that makes the file again. It runs in the file's folder.
	Regenerate string `yaml:"regenerate"`
}

func (s Shared) validate() error {
	merge := strings.ToLower(strings.TrimSpace(s.Merge))
	switch {
	case s.Path == "" || s.Path == ".":
		return errors.New("an entry of shared names no file; give it `path: FILE`")
	case merge != "" && merge != "union":
		return fmt.Errorf("shared: merge is %q for %s; write `merge: union`", s.Merge, s.Path)
	case (merge == "") == (strings.TrimSpace(s.Regenerate) == ""):
		return fmt.Errorf("shared: give %s either `merge: union` or `regenerate: COMMAND`", s.Path)
	}
	return nil
}

// Overlap says what tasks whose scopes overlap do.
type Overlap string

// The choices.
const (
	OverlapWait  Overlap = "wait"
	OverlapAllow Overlap = "allow"
)

// UnmarshalText reads the choice in any letter case.
func (o *Overlap) UnmarshalText(written []byte) error {
	*o = Overlap(strings.ToLower(strings.TrimSpace(string(written))))
	if *o != OverlapWait && *o != OverlapAllow {
		return fmt.Errorf("overlap is %q, and must be wait or allow", written)
	}
	return nil
}

// Schedule returns the rules by which tasks start, with no task in it yet.
func (c *Config) Schedule() queue.Schedule {
	schedule := queue.Schedule{
		Tasks: map[queue.ID]*queue.Task{}, WaitForReview: c.WaitForReview, MaxReady: c.MaxReady,
	}
	for _, shared := range c.Shared {
		schedule.Shared = append(schedule.Shared, verify.Pattern(shared.Path))
	}
	if c.Overlap == OverlapAllow {
		schedule.Shared = []verify.Pattern{verify.Everything}
	}
	return schedule
}
