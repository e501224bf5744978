package report

import (
	"encoding/xml"
	"fmt"

	"glider/internal/engine/gate"
	"glider/internal/lib/text"
	"glider/internal/ops/ci"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out"`
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Seconds float64    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns a run as a JUnit XML file: one case for each hold, each verifier and each commit of a task.
func JUnit(run ci.Report) ([]byte, error) {
	suite := junitSuite{Name: "glider", Tests: len(run.Verifiers) + len(run.Commits) + len(run.Holds)}
	suite.Output = ciRunsNoChecks
	for _, hold := range run.Holds {
		failure := &junitNote{Message: text.Inline(hold.Detail)}
		suite.Cases = append(suite.Cases, junitCase{Class: "glider.gate", Name: string(hold.Reason), Failure: failure})
		suite.Failures++
	}
	for _, verifier := range run.Verifiers {
		one := junitCase{Class: "glider.verifier", Name: text.Inline(verifier.Agent), Seconds: verifier.Seconds}
		switch note := (&junitNote{verifierLine(verifier), text.Plain(verifier.Answer)}); verifier.Status {
		case ci.Failed:
			one.Failure, suite.Failures = note, suite.Failures+1
		case ci.Broken:
			one.Error, suite.Errors = note, suite.Errors+1
		case ci.Passed:
			one.Output = note.Text
		}
		suite.Cases = append(suite.Cases, one)
	}
	for _, commit := range run.Commits {
		one := junitCase{Class: "glider.scope", Name: fmt.Sprintf("%.12s %s", commit.Commit, text.Inline(commit.Subject))}
		switch note := (&junitNote{Message: commitLine(commit)}); commit.Standing {
		case gate.Refused:
			one.Failure, suite.Failures = note, suite.Failures+1
		case gate.NotCheckable:
			one.Skipped, suite.Skipped = note, suite.Skipped+1
		case gate.InScope:
			one.Output = note.Message
		}
		suite.Cases = append(suite.Cases, one)
	}
	encoded, err := xml.MarshalIndent(suite, "  ", "  ")
	return fmt.Appendf(nil, "%s<testsuites>\n%s\n</testsuites>\n", xml.Header, encoded), err
}
