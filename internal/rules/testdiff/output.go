package testdiff

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"glider/internal/lib/text"
)

// ReadOutput reads the results out of all that a check printed. The output may be of several runners.
func ReadOutput(r io.Reader) Run {
	var o output
	for line := range outputLines(r) {
		o.read(line)
	}
	o.endGoPackage("")
	o.begin("")
	return o.run
}

// output is the state of reading, as most runners say whose results they were only before or after them.
type output struct {
	run     Run
	session string // what has begun to run tests, and has not summed up yet
	goState
	cargoState
	unittestState
	tickState
}

type result struct {
	suite, name string
	outcome     tally
	reason      string // for a skip
}

// lineForm is one kind of line. The hint, which the line must contain, spares most lines the pattern.
type lineForm struct {
	hint    string
	pattern pattern
	read    func(o *output, match []string)
}

func form(hint, expression string, read func(*output, []string)) lineForm {
	return lineForm{hint, text.Pattern(expression), read}
}

var lineForms = slices.Concat(goForms, cargoForms, pythonForms, javascriptForms, summaryForms)

func (o *output) read(line string) {
	event, ok := parseGoEvent(line)
	if ok {
		o.goEvent(event)
		return
	}
	if o.awaited.name != "" && o.unittestOutcome(line) {
		return
	}
	for _, form := range lineForms {
		if !strings.Contains(line, form.hint) {
			continue
		}
		match := form.pattern().FindStringSubmatch(line)
		if match != nil {
			form.read(o, match)
			return
		}
	}
}

func (o *output) begin(session string) {
	if o.session != "" && !slices.Contains(o.run.Unfinished, o.session) {
		o.run.Unfinished = append(o.run.Unfinished, o.session)
	}
	o.session = session
}

var (
	passWords = strings.Fields("pass passed passing ok successful xpass xpassed")
	failWords = strings.Fields("fail failed failing failure failures error errors unexpected")
	// A test that is expected to fail proves as little as one that is skipped.
	skipWords = strings.Fields("skip skipped ignored pending todo aborted xfail xfailed expected")
)

func outcomeOf(word string) tally {
	word = strings.ToLower(word)
	switch {
	case slices.Contains(passWords, word):
		return passed
	case slices.Contains(failWords, word):
		return failed
	case slices.Contains(skipWords, word):
		return skipped
	}
	return tally{}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

var counted = text.Pattern(`(\d+) ([a-z]+)`)

// tallyOf reads text such as "1 failed, 5 passed".
func tallyOf(phrase string) (sum tally) {
	for _, match := range counted().FindAllStringSubmatch(phrase, -1) {
		one, n := outcomeOf(match[2]), number(match[1])
		sum = sum.plus(tally{one.Passed * n, one.Failed * n, one.Skipped * n})
	}
	return sum
}

// outOf fills in the passes from the number of all tests. A test may have failed more than once.
func (t tally) outOf(all int) tally {
	t.Failed = max(0, min(t.Failed, all-t.Skipped))
	t.Passed = max(0, all-t.Failed-t.Skipped)
	return t
}
