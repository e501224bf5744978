package testdiff

import (
	"strings"

	"glider/internal/lib/text"
)

type unittestState struct {
	awaited result // the test whose outcome is still to come
	unitRan int    // from the line before the verdict
}

var pythonForms = []lineForm{
	form("::", `^(\S+\.\w+)::(.+?)(?: <- \S+)? (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b(?: \((.*)\))?`,
		func(o *output, m []string) { o.pytest(result{m[1], m[2], outcomeOf(m[3]), m[4]}) }),
	form("[gw", `^\[gw\d+\] (?:\[ *\d+%\] )?([A-Z]+) (\S+?)::(.+)`,
		func(o *output, m []string) { o.pytest(result{m[2], m[3], outcomeOf(m[1]), ""}) }),
	form("FAILED ", `^FAILED (\S+\.py)::([^\s\[]+(?:\[.*?\])?)(?: - .*)?$`,
		func(o *output, m []string) { o.run.of(byPytest).set(m[1], m[2], failed) }),
	form("! ", `^!+ (stopping after|Interrupted|xdist\.dsession\.Interrupted)`, (*output).stoppedEarly),
	form("SKIPPED [", `^SKIPPED \[\d+\] (\S+?(?::\d+)?): (.*)`,
		func(o *output, m []string) { o.run.of(byPytest).explain("", m[1], m[2]) }),
	form(".py ", `^(\S+\.py) [.sxXFE]+( +\[ *\d+%\])?$`, func(o *output, m []string) { o.run.of(byPytest).sawFile(m[1]) }),
	form("session starts", `^=+ test session starts =+$`, func(o *output, _ []string) { o.begin("pytest") }),
	form(" in ", `^(=+ )?((?:\d+ [a-z ]+(?:, )?)+|no tests ran) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$`,
		(*output).pytestSummary),

	form("test", `^(test\w*) \(([\w.]+)\)(?: \.\.\. ?(.*))?$`, (*output).unittestStart),
	form(": test", `^(?:FAIL|ERROR): (test\w*) \(([\w.]+)\)`, func(o *output, m []string) {
		o.run.of(byUnittest).set(strings.TrimSuffix(m[2], "."+m[1]), m[1], failed)
	}),
	form("Ran ", `^Ran (\d+) tests? in [\d.]+s$`, func(o *output, m []string) { o.unitRan = number(m[1]) }),
	form("OK", `^OK(?: \(([a-z =,\d]+=\d+)\))?$`, (*output).unittestEnd),
	form("FAILED (", `^FAILED \(([a-z =,\d]+)\)$`, (*output).unittestEnd),
}

func (o *output) pytest(t result) {
	o.run.of(byPytest).set(t.suite, t.name, t.outcome)
	o.run.of(byPytest).note(t)
	o.run.of(byPytest).sawFile(t.suite)
}

// An error is a file that did not load or a fixture that broke, which may be on top of the test's own result.
var pytestErrors = text.Pattern(`\d+ errors?`)

func (o *output) pytestSummary(m []string) {
	o.session = ""
	o.run.Crashed = o.run.Crashed || pytestErrors().MatchString(m[2])
	sum := tallyOf(pytestErrors().ReplaceAllString(m[2], ""))
	if strings.Contains(m[2], "subtests") {
		sum.Failed = min(sum.Failed, 1) // each failed subtest is counted
	}
	if sum != (tally{}) {
		o.run.of(byPytest).count(sum)
	}
}

func (o *output) unittestStart(m []string) {
	o.awaited = result{suite: strings.TrimSuffix(m[2], "."+m[1]), name: m[1]}
	o.unittestOutcome(m[3])
}

var unittestVerdict = text.Pattern(`(?:^|\.\.\. )(ok|FAIL|ERROR|skipped|(?:un)?expected)` +
	`(?: ['"](.*?)['"]?| failure| success)?$`)

// unittestOutcome looks for the outcome, which a docstring or the test's own output pushes to a later line.
func (o *output) unittestOutcome(line string) bool {
	match := unittestVerdict().FindStringSubmatch(line)
	if match == nil {
		return false
	}
	o.run.of(byUnittest).set(o.awaited.suite, o.awaited.name, outcomeOf(match[1]))
	o.run.of(byUnittest).note(result{o.awaited.suite, o.awaited.name, outcomeOf(match[1]), match[2]})
	o.awaited = result{}
	return true
}

var unittestCount = text.Pattern(`([a-z]+)[a-z ]*=(\d+)`)

func (o *output) unittestEnd(m []string) {
	if o.unitRan > 0 {
		o.run.of(byUnittest).count(tallyOf(unittestCount().ReplaceAllString(m[1], "$2 $1")).outOf(o.unitRan))
	}
	o.unittestState = unittestState{}
}
