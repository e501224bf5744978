package testdiff

import (
	"strings"

	"glider/internal/lib/text"
)

type goState struct {
	goTests   []result // of the package that has not ended yet
	goVerbose bool
	goRunning string // the test that is printing
	// goFailed has the failures of the packages that are running. A pass under such a name is a namesake's, as
	// a retry is another run of the package.
	goFailed map[string]map[string]bool
	goLogs   map[testID]string
}

// A test that prints no newline at its end leaves its text before the verdict.
const goVerdictForm = `^( *)(?:\S.*?)??--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$`

var goForms = []lineForm{
	form("=== ", `^=== (RUN|CONT|NAME) +(\S*)`, (*output).goProgress),
	form("--- ", goVerdictForm, (*output).goTest),
	form("\t", `^(ok  |FAIL)\t(\S+)(.*)`, (*output).goPackage),
	form("panic: ", `^panic: `, (*output).stoppedEarly),
	form(".go:", goLogForm, func(o *output, m []string) { o.goLog("", o.goRunning, m[1]) }),
}

func (o *output) goProgress(m []string) {
	o.goVerbose = o.goVerbose || m[1] == "RUN"
	o.goRunning = m[2]
}

const goLogForm = `^ +\S+\.go:\d+: (.*)`

var goLogLine = text.Pattern(goLogForm)

// goLog keeps the last line that a test logged, which is its reason if it skips.
func (o *output) goLog(pkg, test, line string) {
	if o.goLogs == nil {
		o.goLogs = map[testID]string{}
	}
	if test != "" && len(o.goLogs) < mostReasons {
		o.goLogs[testID{pkg, test}] = line
	}
}

func (o *output) goResult(pkg, test, verdict string) result {
	id := testID{pkg, test}
	t := result{suite: pkg, name: test, outcome: outcomeOf(verdict)}
	if t.outcome == skipped {
		t.reason = text.Clip(o.goLogs[id], longestReason)
	}
	delete(o.goLogs, id)
	if o.goFailed[pkg][test] {
		t.outcome = failed
	}
	if t.outcome == failed {
		o.noteGoFailure(pkg, test)
	}
	return t
}

func (o *output) noteGoFailure(pkg, test string) {
	if o.goFailed == nil {
		o.goFailed = map[string]map[string]bool{}
	}
	if o.goFailed[pkg] == nil {
		o.goFailed[pkg] = map[string]bool{}
	}
	o.goFailed[pkg][test] = true
}

// goLogged reports whether the indentation of a verdict shows that some test only logged the line.
func goLogged(indent, name string) bool { return len(indent) > 4*strings.Count(name, "/") }

func (o *output) goTest(m []string) {
	if !goLogged(m[1], m[3]) {
		o.goTests = append(o.goTests, o.goResult("", m[3], m[2]))
	}
}

func (o *output) goPackage(m []string) {
	if len(o.goTests) == 0 && !strings.Contains(m[3], "no tests to run") {
		o.untested(m[2], m[1] != "FAIL")
	}
	o.endGoPackage(m[2])
}

func (o *output) untested(name string, ok bool) {
	if o.run.Untested == nil {
		o.run.Untested = map[string]bool{}
	}
	o.run.Untested[name] = ok
}

func (o *output) endGoPackage(name string) {
	by := byQuietGo
	if o.goVerbose {
		by = byGo
	}
	for _, t := range o.goTests {
		t.suite = name
		o.run.of(by).set(name, t.name, t.outcome)
		o.run.of(by).note(t)
	}
	o.goState = goState{}
}

func (o *output) goEvent(event goEvent) {
	outcome := outcomeOf(event.Action)
	switch {
	case strings.HasPrefix(event.Output, "panic: "):
		o.run.Crashed = true
	case strings.Contains(event.Output, ".go:"):
		if match := goLogLine().FindStringSubmatch(event.Output); match != nil {
			o.goLog(event.Package, event.Test, match[1])
		}
	case outcome == tally{}:
	case event.Test != "":
		t := o.goResult(event.Package, event.Test, event.Action)
		o.run.of(byGo).set(t.suite, t.name, t.outcome)
		o.run.of(byGo).note(t)
	case outcome != skipped && len(o.run.of(byGo).Suites[event.Package]) == 0:
		o.untested(event.Package, outcome == passed)
	default:
		delete(o.goFailed, event.Package)
	}
}
