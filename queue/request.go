package queue

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"glider/internal/lib/text"
	"glider/verify"
)

// Request is what the primary asks for. A hand-written task file holds these fields.
type Request struct {
	Prompt         string           `json:"prompt"          yaml:"-"`
	Agent          string           `json:"agent"           yaml:"agent,omitempty"`
	Adapter        string           `json:"adapter"         yaml:"adapter,omitempty"`
	Model          string           `json:"model"           yaml:"model,omitempty"`
	AllowedPaths   []verify.Pattern `json:"allowed_paths"   yaml:"allowed_paths,omitempty"`
	DeniedPaths    []verify.Pattern `json:"denied_paths"    yaml:"denied_paths,omitempty"`
	ReadOnly       bool             `json:"readonly"        yaml:"readonly,omitempty"`
	Checks         []string         `json:"checks"          yaml:"checks,omitempty"`
	Verifiers      []string         `json:"verifiers"       yaml:"verifiers,omitempty"`
	Priority       Priority         `json:"priority"        yaml:"priority,omitempty"`
	After          []ID             `json:"after"           yaml:"after,omitempty"`
	Parent         ID               `json:"parent"          yaml:"parent,omitempty"`
	Exclusive      bool             `json:"exclusive"       yaml:"exclusive,omitempty"`
	Timeout        Duration         `json:"timeout"         yaml:"timeout,omitempty"`
	Deadline       string           `json:"deadline"        yaml:"deadline,omitempty"` // RFC 3339 once queued
	Context        []string         `json:"context"         yaml:"context,omitempty"`
	AnswerFormat   string           `json:"answer_format"   yaml:"answer_format,omitempty"`
	FixedDecisions []string         `json:"fixed_decisions" yaml:"fixed_decisions,omitempty"`
	Prohibitions   []string         `json:"prohibitions"    yaml:"prohibitions,omitempty"`
	OpenQuestions  []string         `json:"open_questions"  yaml:"open_questions,omitempty"`
	Base           string           `json:"base"            yaml:"base,omitempty"` // a commit once queued
	Target         Branch           `json:"target"          yaml:"target,omitempty"`
	// Auto leaves the choice of agent and adapter to the agents' descriptions and the config's routes.
	Auto bool `json:"auto" yaml:"auto,omitempty"`
	// Private keeps the task from every hosted model.
	Private bool `json:"private" yaml:"private,omitempty"`
	// ChangeOptional makes an answer with no change a success.
	ChangeOptional bool `json:"change_optional" yaml:"change_optional,omitempty"`
	// MayChangeTests accepts a result that deletes, skips or deselects tests, or edits what defines a check.
	MayChangeTests bool `json:"may_change_tests" yaml:"may_change_tests,omitempty"`
	// MustFailFirst is a check that must also fail on the start, with only the result's test files laid over it.
	MustFailFirst string `json:"must_fail_first" yaml:"must_fail_first,omitempty"`
	// Repair is how many times a failed check or a violation is sent back to the delegate.
	Repair int `json:"repair" yaml:"repair,omitempty"`
	// Fallback lists the adapters that are still to be tried, in turn, after a failure.
	Fallback []string `json:"fallback" yaml:"fallback,omitempty"`
	// BestOf lists adapters that each get the task.
	BestOf []string `json:"best_of" yaml:"best_of,omitempty"`
	// Labels keeps the task for the cluster workers that have them all.
	Labels []Label `json:"labels" yaml:"labels,omitempty"`
	// MaxTokens and MaxUSD limit what all of the task's attempts may spend.
	MaxTokens int64   `json:"max_tokens" yaml:"max_tokens,omitempty"`
	MaxUSD    float64 `json:"max_usd"    yaml:"max_usd,omitempty"`
	// Subject is the title that the task was given, and the subject of its commit.
	Subject string `json:"title" yaml:"title,omitempty"`
	// Batch names the tasks that are watched and decided together.
	Batch string `json:"batch" yaml:"batch,omitempty"`
}

// Branch is the short name of a local branch.
type Branch string

// Label names something that a machine has, such as gpu.
type Label string

// UnmarshalText reads a label in any letter case.
func (l *Label) UnmarshalText(written []byte) error {
	name := strings.ToLower(strings.TrimSpace(string(written)))
	if strings.Contains(name, ",") {
		return fmt.Errorf("label %q has a comma; give each label by itself", written)
	}
	if name == "" || len(name) > 64 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.=") != "" {
		return fmt.Errorf("%q is not a label; use 1 to 64 letters, digits and - _ . =", text.Headline(string(written), 80))
	}
	*l = Label(name)
	return nil
}

// Priority orders the queue. Within one priority, tasks start in the order they were queued.
type Priority string

// The priorities.
const (
	Critical Priority = "critical"
	High     Priority = "high"
	Normal   Priority = "normal"
	Low      Priority = "low"
)

var priorities = []Priority{Critical, High, Normal, Low}

// UnmarshalText reads a priority in any letter case.
func (p *Priority) UnmarshalText(written []byte) error {
	name := Priority(strings.ToLower(strings.TrimSpace(string(written))))
	if !slices.Contains(priorities, name) {
		return fmt.Errorf("priority %q is not one of %s%s",
			written, text.List(priorities), text.DidYouMean(string(name), priorities))
	}
	*p = name
	return nil
}

// Duration is a length of time, written as "90s" or "1h30m". Zero means not set.
type Duration time.Duration

func (d Duration) String() string {
	if d == 0 {
		return ""
	}
	written := time.Duration(d).String()
	if strings.HasSuffix(written, "m0s") {
		written = strings.TrimSuffix(written, "0s")
	}
	if strings.HasSuffix(written, "h0m") {
		written = strings.TrimSuffix(written, "0m")
	}
	return written
}

// MarshalText writes the duration as UnmarshalText reads it.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a positive duration. A bare number is refused, since its unit would be a guess.
func (d *Duration) UnmarshalText(written []byte) error {
	compact := strings.ToLower(strings.Join(strings.Fields(string(written)), ""))
	parsed, err := time.ParseDuration(compact)
	if compact != "" && (err != nil || parsed <= 0) {
		return fmt.Errorf("%q is not a length of time; write a positive number with a unit, such as 90s, 10m or 2h", written)
	}
	*d = Duration(parsed)
	return nil
}
