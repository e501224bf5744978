package testdiff

import (
	"cmp"

	"glider/internal/lib/text"
)

type cargoState struct {
	binary string // the one that cargo is running
}

var cargoForms = []lineForm{
	form("Running ", `^ +Running (?:unittests )?(\S+) \(.*?([^/]+)-[0-9a-f]+\)$`,
		func(o *output, m []string) { o.binary = m[1] + " (" + m[2] + ")" }),
	form("Doc-tests ", `^ +(Doc-tests \S+)$`, func(o *output, m []string) { o.binary = m[1] }),
	form("running ", `^running [1-9]\d* tests?$`, func(o *output, _ []string) { o.begin(cmp.Or(o.binary, "cargo")) }),
	form("test ", `^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b(?:, (.*))?`,
		(*output).cargoTest),
	form("test result: ", `^test result: \w+\. (\d+ passed; \d+ failed; \d+ ignored)`, (*output).cargoSummary),
}

var docTestLine = text.Pattern(` \(line \d+\)$`)

func (o *output) cargoTest(m []string) {
	name := m[1]
	// The name of a doc test changes with its line, its item and its file, so all are cases of one test.
	if docTestLine().MatchString(name) {
		name = "examples[" + docTestLine().ReplaceAllString(name, "") + "]"
	}
	o.run.of(byCargo).add(o.binary, name, outcomeOf(m[2]))
	o.run.of(byCargo).note(result{o.binary, name, outcomeOf(m[2]), m[3]})
}

func (o *output) cargoSummary(m []string) {
	o.session = ""
	o.run.of(byCargo).count(tallyOf(m[1]))
}
