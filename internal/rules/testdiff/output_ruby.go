package testdiff

import "glider/internal/lib/text"

var rubyForms = []lineForm{
	form(" assertions, ", `^(\d+) (?:runs|tests), \d+ assertions, (.* skips)$`, sumsUp(byMinitest)),
	form(" assertions, ", `^(\d+) tests, \d+ assertions, (.* omissions), \d+ notifications$`, sumsUp(byTestUnit)),
	form(" example", `^(\d+) examples?, (\d+ failures?.*)`, sumsUp(byRSpec)),
	form("rspec ", `^rspec '?\./\S+ # (.*)`, (*output).rspecFailure),
}

var rubyLists = []lineForm{
	form("#", `^([^#\s][^#]*)#(test_.*?) =(?: |$)`, func(o *output, m []string) { o.begun = minitest(m[1], m[2]) }),
	form(" s = ", `\d\.\d\d s = ([.FES])$`, (*output).minitestOutcome),
	form(") ", `^ *\d+\) (Failure|Error|Skipped):$`, func(o *output, m []string) { o.section = outcomeOf(m[1]) }),
	form("#", `^([^#\s][^#]*)#(test_.*?)(?: \[.*\])?:$`, (*output).minitestDetail),

	// Test-unit tells more of each test that does not pass, in the three forms after this one.
	form(":\t", `^ +(test.*?):\t+(?:[^EFOP\t].*|[EFOP].+)$`,
		func(o *output, m []string) { o.list(byTestUnit, result{name: m[1], outcome: passed}) }),
	form("): ", `^(Error|Pending): (test.*?)\(\S.*?\): (.*)`,
		func(o *output, m []string) { o.list(byTestUnit, result{"", m[2], outcomeOf(m[1]), m[3]}) }),
	form("Failure: ", `^Failure: (test.*)\(\S.*?\)(?:: .*)?$`,
		func(o *output, m []string) { o.list(byTestUnit, result{name: m[1], outcome: failed}) }),
	form("Omission: ", `^Omission: (.*) \[(test.*)\(\S.*\)\]$`,
		func(o *output, m []string) { o.list(byTestUnit, result{"", m[2], skipped, m[1]}) }),

	form("Pending: (", `^Pending: \(Failures listed here`, section(skipped)),
	form("Failures:", `^Failures:$`, section(failed)),
	form(") ", `^  \d+\) (.*)`, (*output).rspecPending),
}

// A spec's name has its place in the file, which changes when one is added above it.
var specNumber = text.Pattern(`^test_\d{4}_`)

func minitest(class, name string) result {
	return result{suite: class, name: specNumber().ReplaceAllString(name, "")}
}

func (o *output) minitestOutcome(m []string) {
	if o.begun.name != "" {
		o.begun.outcome = marks[m[1]]
		o.list(byMinitest, o.begun)
	}
	o.begun = result{}
}

func (o *output) minitestDetail(m []string) {
	t := minitest(m[1], m[2])
	t.outcome = o.section
	if t.outcome != (tally{}) {
		o.listWithReason(byMinitest, t)
	}
	o.section = tally{}
}

func (o *output) rspecPending(m []string) {
	if o.section == skipped {
		o.listWithReason(byRSpec, result{name: m[1], outcome: skipped})
	}
}

// rspecFailure reads the list that follows the summary.
func (o *output) rspecFailure(m []string) {
	if results := o.run.Runners[byRSpec]; results != nil {
		results.add("", m[1], failed)
	}
}
