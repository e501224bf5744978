package testdiff

import (
	"path"
	"strings"

	"glider/internal/lib/text"
)

// tickState holds what a JavaScript runner has listed. Their lists look alike, and only the summary tells whose it was.
type tickState struct {
	ticks      []result
	mochaTicks []result // in forms that any output may have, and that count only if mocha sums up
	files      []string
	nodeGroups []string // the suites that node's spec reporter has opened
	mochaFails int      // the number of the last failure in mocha's list
	repeats    int      // the failures that are still to be shown again, after a summary
	tapDepth   int      // of the TAP line before
}

const (
	duration = `(?: \(?\d[\d.]* ?m?s\)?)?`
	codeFile = `(\S+\.[cm]?[jt]sx?)`
)

var javascriptForms = []lineForm{
	form("Test Suites: ", `^Test Suites: (\d+ (failed|passed), )+\d+ of \d+ total$`, (*output).stoppedEarly),
	form("ok ", `^( *)(not )?ok \d+(?: -)? ?(.*?)(?: ?# (?:(?i:(skip|todo))\S* *(.*)|time=.*))?$`, (*output).tap),

	form("✓", `^ *✓ (.*?)`+duration+`$`, tick(passed)),
	form("✔", `^ *✔ (.*?)(?: \([\d.]+ms\)( # .*)?)?$`, tick(passed)),
	form("✕", `^ *✕ (.*?)`+duration+`$`, tick(failed)),
	form("×", `^ *× (.*?)`+duration+`$`, tick(failed)),
	form("✖", `^ *✖ (.*?) \([\d.]+ms\)( # .*)?$`, tick(failed)),
	form("○", `^ *○ (?:skipped )?(.*)`, tick(skipped)),
	form("↓", `^ *↓ (.*)`, tick(skipped)),
	form("﹣", `^ *﹣ (.*?) \([\d.]+ms\)( # .*)?`, tick(skipped)),

	form("PASS ", `^ ?PASS +(?:\S+ )??`+codeFile+`(?: \(.*\))?$`, (*output).testFile),
	form("FAIL ", `^ ?FAIL +(?:\S+ )??`+codeFile+`(?: \(.*\))?$`, (*output).testFile),
	form("Tests:", `^Tests: +(.*\d+ total)$`, tickSummary(byJest)),

	form("❯", `^ ❯ `+codeFile+` \(\d+ tests?`, (*output).testFile),
	form("Tests ", `^ +Tests +(\d+ [a-z][a-z\d |]*) \(\d+\)$`, tickSummary(byVitest)),

	form("  - ", `^(?:  )+- (.*)`, func(o *output, m []string) { o.mochaTick(m[1], skipped) }),
	form(") ", `^(?:  )+(\d+)\) (.*)`, (*output).mochaFailure),
	form(" passing", `^ +(\d+ passing) \(\w+\)$`, tickSummary(byMocha)),
	form(" pending", `^  (\d+ pending)$`, summary(byMocha)),
	form(" failing", `^  (\d+ failing)$`, summary(byMocha)),

	form("▶", `^ *▶ (.*?)( \([\d.]+ms\))?$`, (*output).nodeGroup),
	form("ℹ tests", `^ℹ tests \d+$`, func(o *output, _ []string) { o.endTicks(byNode) }),
	form("ℹ fail", `^ℹ fail (\d+)$`, func(o *output, m []string) { o.repeats = number(m[1]) }),
}

func (o *output) tap(m []string) {
	t := result{name: strings.ReplaceAll(m[3], `\#`, "#"), outcome: passed}
	t.suite = o.proveFile
	o.proveShowsTAP = o.proveFile != ""
	isGroup := len(m[1]) < o.tapDepth
	o.tapDepth = len(m[1])
	switch {
	case m[4] != "":
		t.outcome = skipped
		t.reason = m[5]
	case m[2] != "":
		t.outcome = failed
	}
	if !isGroup {
		o.addNamed(byTAP, t)
	}
}

var testFileName = text.Pattern(`^(/.*|\S+)\.[cm]?[jt]sx?$`)

// addNamed keeps apart the files that node reports as one test each, as it does those that exit before any test.
func (o *output) addNamed(by runner, t result) {
	if (by == byTAP || by == byNode) && testFileName().MatchString(t.name) {
		by, t.name = byNodeFile, path.Base(t.name)
	}
	o.run.of(by).add(t.suite, t.name, t.outcome)
	o.run.of(by).note(t)
}

var vitestFile = text.Pattern(`^(?:\|\S+\| )?` + codeFile + `(?: \(\d+ tests?.*| > (?:.* > )?(.*))$`)

// Node shows a reason in the place of the directive.
var nodeDirective = text.Pattern(`^ # (SKIP$|TODO$)?`)

func tick(outcome tally) func(*output, []string) {
	return func(o *output, m []string) {
		t := result{name: m[1], outcome: outcome}
		if len(m) > 2 && m[2] != "" {
			t.outcome = skipped
			t.reason = nodeDirective().ReplaceAllString(m[2], "")
		}
		if o.closesGroup(t.name) || o.isRepeat(t.outcome) {
			return
		}
		inFile := vitestFile().FindStringSubmatch(t.name)
		if inFile != nil {
			o.testFile(inFile)
			t.name = inFile[2]
		}
		if t.name != "" {
			o.ticks = append(o.ticks, t)
		}
	}
}

func (o *output) isRepeat(outcome tally) bool {
	if outcome != failed || o.repeats == 0 {
		return false
	}
	o.repeats--
	return true
}

func (o *output) nodeGroup(m []string) {
	const deepest = 1000
	if (m[2] == "" || !o.closesGroup(m[1])) && len(o.nodeGroups) < deepest {
		o.nodeGroups = append(o.nodeGroups, m[1])
	}
}

func (o *output) closesGroup(name string) bool {
	last := len(o.nodeGroups) - 1
	if last < 0 || o.nodeGroups[last] != name {
		return false
	}
	o.nodeGroups = o.nodeGroups[:last]
	return true
}

func (o *output) mochaTick(name string, outcome tally) {
	o.mochaTicks = append(o.mochaTicks, result{name: name, outcome: outcome})
}

func (o *output) mochaFailure(m []string) {
	if !o.isRepeat(failed) && number(m[1]) == o.mochaFails+1 {
		o.mochaFails++
		o.mochaTick(m[2], failed)
	}
}

func (o *output) testFile(m []string) { o.files = append(o.files, m[1]) }

func tickSummary(by runner) func(*output, []string) {
	return func(o *output, m []string) {
		o.endTicks(by)
		o.run.of(by).count(tallyOf(m[1]))
	}
}

func (o *output) endTicks(by runner) {
	var next tickState
	if by == byMocha {
		o.ticks, next.repeats = append(o.ticks, o.mochaTicks...), o.mochaFails
	}
	for _, t := range o.ticks {
		o.addNamed(by, t)
	}
	for _, file := range o.files {
		o.run.of(by).sawFile(file)
	}
	o.tickState = next
	o.listState = listState{}
}
