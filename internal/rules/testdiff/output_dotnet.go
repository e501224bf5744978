package testdiff

import "glider/internal/lib/text"

var dotnetForms = []lineForm{
	form(" - Failed: ", `^(?:Passed|Failed|Skipped)! +- (Failed: .*), Total: `, (*output).dotnetSummary),
	form("Test summary: ", `^Test summary: total: \d+(, failed: .*)`, (*output).dotnetSummary),
	// These have a line for each number below them: VSTest when it is verbose, and Microsoft.Testing.Platform.
	form("Total tests: ", `^Total tests: (\d+|Unknown)$`, (*output).dotnetHeading),
	form("Test run summary: ", `^Test run summary: `, (*output).dotnetHeading),
}

const vstestResult = `^  (Passed|Failed|Skipped) (.+?)(?: \[[<\d][\d hms]*\])?$`

const platformResult = `^(passed|failed|skipped) (.+) \(\d[\d hms]*\)$`

var dotnetLists = []lineForm{
	form("ed ", vstestResult, (*output).dotnetTest),
	form("ed ", platformResult, (*output).dotnetTest),
}

func (o *output) dotnetTest(m []string) {
	o.list(byDotnet, result{name: m[2], outcome: outcomeOf(m[1])})
}

func (o *output) dotnetSummary(m []string) { o.sumUp(byDotnet, labelled(m[1])) }

func (o *output) dotnetHeading(_ []string) { o.inDotnetSummary = true }

var dotnetRow = text.Pattern(`^ +\w+: \d|^  \S+\.dll |^$`)

// readDotnetRow is false for the line that follows a summary.
func (o *output) readDotnetRow(line string) bool {
	o.inDotnetSummary = dotnetRow().MatchString(line)
	if sum := labelled(line); o.inDotnetSummary && sum != (tally{}) && !dotnetErrors().MatchString(line) {
		o.sumUp(byDotnet, sum)
	}
	return o.inDotnetSummary
}

// These are programs that crashed, and no tests.
var dotnetErrors = text.Pattern(`^ +error: `)
