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
	const weighEvery = 8 << 20
	var o output
	unweighed := 0
	for line := range outputLines(r) {
		o.read(line)
		unweighed += len(line)
		if unweighed < weighEvery {
			continue
		}
		unweighed = 0
		if o.weigh() {
			return Run{TooLarge: true}
		}
	}
	o.endGoPackage("")
	o.endCTest()
	o.begin("")
	if o.weigh() {
		return Run{TooLarge: true}
	}
	return o.run
}

// weigh reports whether the results are past the limit.
// It drops lists that are, as they may only look like results. Their runner is then compared by its numbers.
func (o *output) weigh() (isTooLarge bool) {
	var lists size
	lists.addAll(o.ticks)
	lists.addAll(o.mochaTicks)
	for _, listed := range o.listed {
		lists.addAll(listed)
	}
	for _, file := range o.files {
		lists.add(file)
	}
	if lists.isTooLarge() {
		o.tickState = tickState{}
		o.listState = listState{}
	}
	known := o.run.size()
	known.addAll(o.goTests)
	known.addAll(o.ctests)
	return known.isTooLarge()
}

// output is the state of reading, as most runners say whose results they were only before or after them.
type output struct {
	run     Run
	session string // what has begun to run tests, and has not summed up yet
	goState
	cargoState
	unittestState
	tickState
	listState
	ctestState
	proveState

	inDotnetSummary bool
}

type result struct {
	suite, name string
	outcome     tally
	reason      string // for a skip
}

// lineForm is one kind of line. The hint, which the line must contain, spares most lines the pattern.
type lineForm struct {
	hint    string
	needs   byteSet // of the hint
	pattern pattern
	read    func(o *output, match []string)
}

func form(hint, expression string, read func(*output, []string)) lineForm {
	return lineForm{hint, bytesOf(hint), text.Pattern(expression), read}
}

// byteSet has a bit for each byte of some text. Several bytes share a bit.
type byteSet uint64

func bytesOf(s string) (set byteSet) {
	for i := range len(s) {
		set |= 1 << (s[i] % 64)
	}
	return set
}

// match returns the groups of a line of this form. Those of a long line are copies, so that it is not kept with them.
func (f *lineForm) match(line string, has byteSet) []string {
	const long = 200
	if f.needs&^has != 0 || !strings.Contains(line, f.hint) {
		return nil
	}
	match := f.pattern().FindStringSubmatch(line)
	for i := 1; i < len(match) && len(line) > long; i++ {
		match[i] = strings.Clone(match[i])
	}
	return match
}

var (
	// A line has at most one of these forms.
	lineForms = slices.Concat(goForms, cargoForms, pythonForms, javascriptForms, summaryForms,
		rubyForms, phpForms, cForms, perlForms, elixirForms, dotnetForms)
	// It may have any of these besides, as they only add to a listState.
	listForms = slices.Concat(rubyLists, phpLists, cLists, elixirLists, dotnetLists)
)

func (o *output) read(line string) {
	switch {
	case o.ctestStage == ctestRunning:
		o.readCTest(line)
		return
	case o.inDotnetSummary && o.readDotnetRow(line):
		return
	case o.unexplained != "":
		o.readReason(line)
	}
	event, ok := parseGoEvent(line)
	if ok {
		o.goEvent(event)
		return
	}
	if o.awaited.name != "" && o.unittestOutcome(line) {
		return
	}
	has := bytesOf(line)
	for i := range listForms {
		if match := listForms[i].match(line, has); match != nil {
			listForms[i].read(o, match)
		}
	}
	for i := range lineForms {
		if match := lineForms[i].match(line, has); match != nil {
			lineForms[i].read(o, match)
			return
		}
	}
}

func (o *output) begin(session string) {
	const mostUnfinished = 100
	if o.session != "" && len(o.run.Unfinished) < mostUnfinished && !slices.Contains(o.run.Unfinished, o.session) {
		o.run.Unfinished = append(o.run.Unfinished, o.session)
	}
	o.session = session
}

var (
	passWords = strings.Fields("pass passed passing ok succeeded successful xpass xpassed")
	failWords = strings.Fields("fail failed failing failure failures error errors invalid unexpected")
	// A test that is expected to fail proves as little as one that is skipped.
	skipWords = strings.Fields("skip skips skipped ignore ignored pending pendings omissions incomplete excluded " +
		"todo aborted xfail xfailed expected")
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

var label = text.Pattern(`(?:^ *|, )([A-Za-z]+): +(\d+)`)

// labelled reads text such as "Failed: 1, Passed: 5".
func labelled(phrase string) (sum tally) {
	for _, match := range label().FindAllStringSubmatch(phrase, -1) {
		sum = sum.plus(tallyOf(match[2] + " " + strings.ToLower(match[1])))
	}
	return sum
}

// outOf fills in the passes from the number of all tests. A test may have failed more than once.
func (t tally) outOf(all int) tally {
	t.Failed = max(0, min(t.Failed, all-t.Skipped))
	t.Passed = max(0, all-t.Failed-t.Skipped)
	return t
}

func (o *output) stoppedEarly([]string) { o.run.Crashed = true }
