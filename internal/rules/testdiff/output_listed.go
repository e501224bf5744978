package testdiff

import "strings"

// listState holds the tests that a runner has named, in lines that any output may have.
// They count only once that runner sums up.
type listState struct {
	listed map[runner][]result
	// unexplained is the runner whose next line gives the reason for the skip that it listed last.
	unexplained runner
	// section is what became of the tests that RSpec or PHPUnit is listing.
	section tally
	// module is the one whose tests ExUnit is tracing.
	module string
	// begun is the test that minitest has begun, whose own output comes before its outcome.
	begun result
}

func (o *output) list(by runner, t result) {
	if o.listed == nil {
		o.listed = map[runner][]result{}
	}
	o.listed[by] = append(o.listed[by], t)
}

// listWithReason is for a runner that gives a skip's reason on the next line.
func (o *output) listWithReason(by runner, t result) {
	o.list(by, t)
	if t.outcome == skipped {
		o.unexplained = by
	}
}

func (o *output) readReason(line string) {
	listed := o.listed[o.unexplained]
	listed[len(listed)-1].reason = firstLine(strings.TrimPrefix(strings.TrimSpace(line), "# "))
	o.unexplained = ""
}

// sumUp takes a runner's numbers, and the tests that it listed. One that did not pass may have been listed twice.
func (o *output) sumUp(by runner, sum tally) {
	results := o.run.of(by)
	results.count(sum)
	for _, t := range o.listed[by] {
		known := results.Suites[t.suite][t.name]
		if t.outcome == passed || known.Failed < t.outcome.Failed || known.Skipped < t.outcome.Skipped {
			results.add(t.suite, t.name, t.outcome)
		}
		results.note(t)
	}
	// What looked like another runner's list was this one's.
	o.listState = listState{}
	o.tickState = tickState{}
}

// sumsUp reads a summary that gives the number of all tests, and then of those that did not pass.
func sumsUp(by runner) func(*output, []string) {
	return func(o *output, m []string) { o.sumUp(by, tallyOf(m[2]).outOf(number(m[1]))) }
}

func section(outcome tally) func(*output, []string) {
	return func(o *output, _ []string) { o.section = outcome }
}

// marks are the letters that a runner prints for each test.
var marks = map[string]tally{".": passed, "F": failed, "E": failed, "S": skipped}
