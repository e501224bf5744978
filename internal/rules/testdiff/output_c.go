package testdiff

import (
	"path"
	"strings"

	"glider/internal/lib/text"
)

// ctestState is that of a run of ctest. It counts programs, and shows their output only on request or on a failure.
// So the results in that output are left out: they would count twice, or in only one of two runs.
type ctestState struct {
	ctestStage ctestStage
	ctests     []result
	ctestAt    map[string]int // the place in ctests, by a test's number
}

type ctestStage int

const (
	ctestAnnounced ctestStage = iota + 1
	ctestRunning
)

var cForms = []lineForm{
	form("Test project ", `^Test project \S`, func(o *output, _ []string) { o.ctestStage = ctestAnnounced }),
	form("Start ", `^ +Start +\d+: `, func(o *output, _ []string) {
		if o.ctestStage == ctestAnnounced {
			o.ctestStage = ctestRunning
		}
	}),
	form(" Failures ", `^(\d+) Tests (\d+) Failures (\d+) Ignored$`, func(o *output, m []string) {
		o.sumUp(byUnity, tally{Failed: number(m[2]), Skipped: number(m[3])}.outOf(number(m[1])))
	}),
}

const unityVerdict = `(PASS|FAIL|IGNORE)\b(?:: ?(.*))?`

var cLists = []lineForm{
	form(":PASS", unityTest, (*output).unity),
	form(":FAIL", unityTest, (*output).unity),
	form(":IGNORE", unityTest, (*output).unity),
	form("TEST(", `^()(?:IGNORE_)?(TEST\(\w+, \w+\))(?: |\S*::)`+unityVerdict, (*output).unity),
}

const unityTest = `^[.!]*(\S+):\d+:(\w+(?:\(.*?\))?):` + unityVerdict

func (o *output) unity(m []string) {
	// The folder may be that of the worktree.
	file := strings.TrimPrefix(path.Base(m[1]), ".")
	o.list(byUnity, result{file, m[2], outcomeOf(m[3]), m[4]})
}

var (
	ctestResult  = text.Pattern(`^ *(?:\d+/\d+ +)?Test +#(\d+): (.+?) \.+(?: +|\*\*\*)(\w.*?) +[\d.]+ sec$`)
	ctestSummary = text.Pattern(`^\d+% tests passed\b|^No tests were found`)
)

func (o *output) readCTest(line string) {
	if ctestSummary().MatchString(line) {
		o.endCTest()
		return
	}
	if !strings.HasSuffix(line, " sec") {
		return
	}
	m := ctestResult().FindStringSubmatch(line)
	if m == nil {
		return
	}
	t := result{name: strings.Clone(m[2]), outcome: failed}
	switch m[3] {
	case "Passed":
		t.outcome = passed
	case "Skipped":
		t.outcome = skipped
	case "Not Run (Disabled)":
		t.outcome = skipped
		t.reason = "disabled"
	}
	// Under --repeat a test comes again, and its last outcome is the one that counts.
	if at, isKnown := o.ctestAt[m[1]]; isKnown {
		o.ctests[at] = t
		return
	}
	if o.ctestAt == nil {
		o.ctestAt = map[string]int{}
	}
	o.ctestAt[strings.Clone(m[1])] = len(o.ctests)
	o.ctests = append(o.ctests, t)
}

func (o *output) endCTest() {
	for _, t := range o.ctests {
		o.run.of(byCTest).add("", t.name, t.outcome)
		o.run.of(byCTest).note(t)
	}
	o.ctestState = ctestState{}
}
