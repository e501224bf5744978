package githooks

import (
	"cmp"
	"fmt"
	"slices"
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

	// message is the one that it was given, if any.
	message string
}

func refusalOf(event Event, result queue.CheckResult) *Refusal {
	const cannotRun, notFound = 126, 127
	isBroken := noteMissingProgram(&result) || result.Lacked != "" ||
		result.ExitCode == cannotRun || result.ExitCode == notFound
	return &Refusal{Event: event, CheckResult: result, IsBroken: isBroken}
}

const refusedMessage = "refused the message"

func (r *Refusal) Error() string {
	what := refusedMessage
	switch {
	case r.IsBroken:
		what = "failed"
	case r.Event == PrePush:
		what = "refused the push"
	}
	said := cmp.Or(r.said(), fmt.Sprint("exit code ", r.ExitCode))
	if r.Lacked != "" {
		said += "; it " + r.Lacked
	}
	return fmt.Sprintf("the project's %s hook %s: %s", r.Event, what, text.Inline(said))
}

// said returns the end of the output in one line. It leaves out the message, which a linter may repeat.
func (r *Refusal) said() string {
	const longest = 400
	given := strings.Split(r.message, "\n")
	lines := slices.DeleteFunc(strings.Split(text.Plain(r.Output), "\n"), func(line string) bool {
		return slices.Contains(given, line)
	})
	said := []rune(strings.Join(strings.Fields(strings.Join(lines, " ")), " "))
	if len(said) > longest {
		return "…" + string(said[len(said)-longest:])
	}
	return string(said)
}

// TellsOfRefusedMessage reports whether a warning is of a Refusal that another message answers.
func TellsOfRefusedMessage(warning string) bool {
	return strings.HasPrefix(warning, "the project's ") && strings.Contains(warning, " hook "+refusedMessage+": ")
}

// GuardsBranch tells of a pre-commit hook that fails on that branch with no change, and not on another.
func GuardsBranch(branch queue.Branch) string {
	return fmt.Sprintf("the pre-commit hook refuses every commit on %s, so work lands only on another branch, "+
		"or by a pull request", branch)
}
