package githooks

import (
	"fmt"
	"strings"

	"glider/internal/lib/text"
	"glider/queue"
)

// Refusal is a hook that would not let a message or a push through.
type Refusal struct {
	Event Event
	queue.CheckResult
	// IsBroken is true if it lacked something, and so has judged nothing.
	IsBroken bool
}

func refusalOf(event Event, result queue.CheckResult) *Refusal {
	isBroken := noteMissingProgram(&result) || result.Lacked != ""
	return &Refusal{Event: event, CheckResult: result, IsBroken: isBroken}
}

func (r *Refusal) Error() string {
	const longest = 400
	what := "refused the message"
	switch {
	case r.IsBroken:
		return fmt.Sprintf("the project's %s hook failed: it %s", r.Event, text.Inline(r.Lacked))
	case r.Event == PrePush:
		what = "refused the push"
	}
	said := strings.Join(strings.Fields(text.Plain(r.Output)), " ")
	if said == "" {
		return fmt.Sprintf("the project's %s hook %s, with exit code %d", r.Event, what, r.ExitCode)
	}
	// A linter may repeat the whole message before it says what is wrong.
	if letters := []rune(said); len(letters) > longest {
		said = "…" + string(letters[len(letters)-longest:])
	}
	return fmt.Sprintf("the project's %s hook %s: %s", r.Event, what, text.Inline(said))
}

// GuardsBranch tells of a pre-commit hook that fails on that branch with no change, and not on another.
func GuardsBranch(branch queue.Branch) string {
	return fmt.Sprintf("the pre-commit hook refuses every commit on %s, so work lands only on another branch, "+
		"or by a pull request", branch)
}
