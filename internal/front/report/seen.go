package report

import (
	"fmt"

	"glider/internal/lib/text"
	"glider/internal/rules/seen"
	"glider/queue"
)

// evidence prints the checks' results, and what they did not see. isThrough is true if nothing holds the change.
func (p Printer) evidence(evidence queue.Evidence, isThrough bool) {
	notes := seen.Notes(evidence)
	p.Checks(evidence.CheckResults)
	if len(evidence.CheckResults) == 0 && (isThrough || len(notes) > 0) {
		p.heading("Checks")
		fmt.Fprintln(p, " ", p.paint(yellow, "none ran, so only the scope is proven"))
	}
	for _, note := range notes {
		mark := p.paint(faint, "· ")
		if note.IsGap {
			mark = p.paint(yellow, "! ")
		}
		fmt.Fprintln(p, " ", mark+note.Text)
		for _, line := range note.Lines() {
			fmt.Fprintln(p, "     ", line)
		}
	}
}

// inScope words a change that is in scope. It gets a tick only beside a check, as it would else look proven.
func (p Printer) inScope(evidence queue.Evidence) string {
	words := text.Count(len(evidence.Changed), "file") + " changed, none out of scope"
	if len(evidence.Changed) > 0 && len(evidence.CheckResults) == 0 {
		return p.paint(faint, "· ") + words
	}
	return p.verdict(true, words)
}

// oldTests prints which of the start's tests fail, and what they printed.
func (p Printer) oldTests(all []queue.OldTests) {
	for _, old := range all {
		p.heading("The start's tests, on this code")
		line := text.Inline(old.Command)
		if len(old.Tests) > 0 {
			line += ": " + text.List(old.Tests)
		}
		fmt.Fprintln(p, " ", p.verdict(false, line))
		p.output(old.Output)
	}
}
