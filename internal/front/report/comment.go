package report

import (
	"fmt"
	"slices"
	"strings"

	"glider/internal/engine/gate"
	"glider/internal/lib/text"
	"glider/internal/ops/ci"
	"glider/internal/rules/inert"
	"glider/internal/rules/outgoing"
)

// Comment words a run for its pull request. Whatever the config says of secrets, this is public, so they are masked.
func Comment(run ci.Report) string {
	screen := outgoing.New().Knowing(run.Decrypted...)
	mask := func(s string) string { return screen.Certain(text.Plain(s)) }
	// An answer grows as it is made inert, so only trying tells how much of it fits.
	room := ci.MaxComment
	comment := commentWithin(run, mask, room)
	for len(comment) > ci.MaxComment && room > 0 {
		room = room * 3 / 4
		comment = commentWithin(run, mask, room)
	}
	return text.Clip(comment, ci.MaxComment)
}

// commentWithin keeps room bytes of each answer.
func commentWithin(run ci.Report, mask func(string) string, room int) string {
	const longestLine, mostCommits = 400, 20
	var comment strings.Builder
	mark := map[bool]string{true: "✅", false: "❌"}
	line := func(icon, words string) {
		fmt.Fprintf(&comment, "\n%s %s\n", icon, inert.Code(text.Clip(mask(words), longestLine)))
	}
	fmt.Fprintf(&comment, "### %s Glider: %s\n\nJudged %.12s against %.12s: %s changed; %s.\n",
		mark[run.Passed], conclusion(run), run.Head, run.Base, text.Count(len(run.Changed), "file"), ciRunsNoChecks)
	for _, warning := range run.Warnings {
		line("⚠️", warning)
	}
	for _, hold := range run.Holds {
		line(mark[false], hold.Detail)
	}
	doubted := slices.DeleteFunc(slices.Clone(run.Commits), func(c gate.CommitVerdict) bool {
		return c.Standing == gate.InScope && !isDoubted(c)
	})
	for _, commit := range doubted[:min(len(doubted), mostCommits)] {
		commit.Subject = mask(commit.Subject)
		marks := map[gate.Standing]string{gate.Refused: mark[false], gate.NotCheckable: "❔", gate.InScope: "⚠️"}
		line(marks[commit.Standing], commitLine(commit))
	}
	if more := len(doubted) - mostCommits; more > 0 {
		fmt.Fprintf(&comment, "\nThe job's log has %s more.\n", text.Count(more, "commit"))
	}
	for _, verifier := range run.Verifiers {
		line(mark[verifier.Status == ci.Passed], verifierLine(verifier))
		answer := strings.TrimSpace(mask(verifier.Answer))
		if answer != "" {
			fmt.Fprintf(&comment, "\n%s\n", inert.Block(answer, room))
		}
		if len(answer) > room {
			comment.WriteString("\nThe job's log has the rest.\n")
		}
	}
	return comment.String()
}
