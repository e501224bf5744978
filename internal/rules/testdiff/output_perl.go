package testdiff

// proveState is that of a run of prove. With -v it shows each file's TAP, which then counts in place of its summary.
type proveState struct {
	proveFile     string // the one that is running
	proveFailures int
	proveShowsTAP bool
}

const proveHead = `^(?:\[[\d:]+\] )?(\S+[./]\w[\w-]*) \.\.+`

var perlForms = []lineForm{
	form(" ..", proveHead+` skipped: (.*)`,
		func(o *output, m []string) { o.list(byProve, result{"", m[1], skipped, m[2]}) }),
	form(" ..", proveHead+`(?: ok\b.*)?$`, func(o *output, m []string) {
		o.proveFile = m[1]
		o.list(byProveFile, result{name: m[1]})
	}),
	form("(Wstat: ", `^(\S+) +\(Wstat: .* Failed: ([1-9]\d*)\)$`, func(o *output, m []string) {
		o.proveFailures += number(m[2])
		o.list(byProveFile, result{name: m[1], outcome: failed})
	}),
	form("Files=", `^Files=\d+, Tests=(\d+), `, (*output).proveSummary),
}

func (o *output) proveSummary(m []string) {
	// A file that is skipped as a whole counts as one test.
	sum := tally{Skipped: len(o.listed[byProve])}
	if !o.proveShowsTAP {
		sum = sum.plus(tally{Failed: o.proveFailures}.outOf(number(m[1])))
		o.proveNamesFiles()
	}
	o.sumUp(byProve, sum)
	o.proveState = proveState{}
}

func (o *output) proveNamesFiles() {
	for _, file := range o.listed[byProveFile] {
		o.run.of(byProve).sawFile(file.name)
		if file.outcome == failed {
			o.list(byProve, file)
		}
	}
}
