package testdiff

import "glider/internal/lib/text"

var elixirForms = []lineForm{
	form(" failure", `^((?:\d+ (?:doctests?|propert(?:y|ies)|features?|tests?), )+)(\d+ failures?[\w ,]*)(.*)`,
		(*output).exUnitSummary),
	// Since Elixir 1.20.
	form("Result: ", `^Result: (\d+)(?:/(\d+))? (?:passed|tests)(?: \(.*\))?((?:, \d+ [a-z]+)*)$`,
		func(o *output, m []string) {
			ran := tally{Passed: number(m[1]), Failed: max(0, number(m[2])-number(m[1]))}
			o.sumUp(byExUnit, ran.plus(tallyOf(m[3])))
		}),
}

var elixirLists = []lineForm{
	form(".exs]", `^([A-Z][\w.]*) \[\S+\.exs\]$`, func(o *output, m []string) { o.module = m[1] }),
	form("  * ", `^  \* (.+) \((?:(skipped|excluded)|[\d.]+m?s)\)(?: \[L#\d+\])?$`, (*output).exUnitTrace),
	form(") ", `^ *\d+\) ((?:test|doctest|property|feature) .*) \(([A-Z][\w.]*)\)$`, (*output).exUnitFailure),
}

var digits = text.Pattern(`\d+`)

// exUnitSummary reads a line that has the excluded tests in its total, or else in brackets at its end.
func (o *output) exUnitSummary(m []string) {
	all := 0
	for _, n := range digits().FindAllString(m[1], -1) {
		all += number(n)
	}
	o.sumUp(byExUnit, tallyOf(m[2]).outOf(all).plus(tallyOf(m[3])))
}

func (o *output) exUnitTrace(m []string) {
	t := result{suite: o.module, name: m[1], outcome: passed}
	if m[2] != "" {
		t.outcome = skipped
	}
	if m[2] == "excluded" {
		t.reason = "excluded by a tag"
	}
	o.list(byExUnit, t)
}

// exUnitFailure corrects the trace, which does not tell a failure from a pass.
func (o *output) exUnitFailure(m []string) {
	listed := o.listed[byExUnit]
	if last := len(listed) - 1; last >= 0 && listed[last].name == m[1] && listed[last].outcome == passed {
		listed[last].outcome = failed
		return
	}
	o.list(byExUnit, result{suite: m[2], name: m[1], outcome: failed})
}
