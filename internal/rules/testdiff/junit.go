package testdiff

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// AddJUnit adds the results in one JUnit XML file. They take the place of what the output gave.
// A report that takes the Run past its limit makes it TooLarge. After an error the Run is as it was.
func (r *Run) AddJUnit(report io.Reader) error {
	if r.TooLarge && r.Runners[byReport] != nil {
		return nil
	}
	j := junitReader{decoder: newXMLDecoder(report), size: r.reported}
	if err := j.read(); err != nil {
		return fmt.Errorf("not a JUnit XML report: %w", err)
	}
	if r.Runners[byReport] == nil || j.size.isTooLarge() {
		*r = Run{TooLarge: j.size.isTooLarge()}
	}
	r.reported = j.size
	results := r.of(byReport)
	if r.TooLarge {
		return nil
	}
	for _, test := range j.tests {
		results.add(test.suite, test.name, test.outcome)
		if test.reason != "" {
			results.explain(test.suite, test.name, test.reason)
		}
		if test.retries > 0 {
			results.retried(test.suite, test.name)
		}
	}
	return nil
}

type junitReader struct {
	decoder  *xml.Decoder
	size     size
	isReport bool
	tests    []*junitTest
}

// junitTest is the cases of one name in one suite. A runner that retries writes a case for each try.
type junitTest struct {
	result

	retries int // the passes that came after a failure
}

type junitSuite struct {
	name     string
	declared int
	tests    map[junitID]*junitTest
}

type junitID struct {
	testID

	place string
}

const deepestSuite = 100

func (j *junitReader) read() error {
	err := j.readSuite(&junitSuite{}, 0)
	switch {
	case j.size.isTooLarge():
		return nil
	case !errors.Is(err, io.EOF):
		return err
	case !j.isReport:
		return errors.New("it has no testsuite element")
	}
	return nil
}

// children calls visit with each element in the present one, which has to read it to its end, and returns its text.
func (j *junitReader) children(depth int, visit func(xml.StartElement) error) (content string, err error) {
	if depth > deepestSuite {
		return "", fmt.Errorf("its elements are nested more than %d deep", deepestSuite)
	}
	for err == nil && !j.size.isTooLarge() {
		var token xml.Token
		token, err = j.decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			err = visit(token)
		case xml.CharData:
			content = cmp.Or(content, strings.TrimSpace(string(token)))
		case xml.EndElement:
			return content, err
		}
	}
	return content, err
}

// textOf reads the present element to its end.
func (j *junitReader) textOf(depth int) (string, error) {
	return j.children(depth, func(xml.StartElement) error {
		_, err := j.textOf(depth + 1)
		return err
	})
}

func (j *junitReader) readSuite(suite *junitSuite, depth int) error {
	_, err := j.children(depth, func(element xml.StartElement) error {
		switch element.Name.Local {
		case "testcase":
			return j.readCase(suite, element, depth+1)
		case "testsuite", "testsuites":
			j.isReport = true
		}
		inner := junitSuite{name: attribute(element, "name"), declared: number(attribute(element, "tests"))}
		return j.readSuite(&inner, depth+1)
	})
	suite.dropRepeats()
	return err
}

func (j *junitReader) readCase(suite *junitSuite, element xml.StartElement, depth int) error {
	c := result{suite: attribute(element, "classname"), name: attribute(element, "name"), outcome: passed}
	if status := attribute(element, "status"); status == "notrun" || status == "disabled" {
		c.outcome = skipped
	}
	// Surefire's flakyFailure and rerunFailure are further tries, and leave the outcome as it is.
	_, err := j.children(depth, func(child xml.StartElement) error {
		content, err := j.textOf(depth + 1)
		message := attribute(child, "message")
		switch kind := child.Name.Local; {
		case kind == "error" && message == "collection failure":
			c.name = "" // pytest names the module, which is no test
			c.outcome = failed
		case kind == "failure", kind == "error":
			c.outcome = failed
		case kind == "skipped" && c.outcome != failed:
			c.outcome = skipped
			c.reason = firstLine(cmp.Or(message, content))
		}
		return err
	})
	id := junitID{testID{c.suite, c.name}, attribute(element, "file") + ":" + attribute(element, "line")}
	j.size.add(c.suite, c.name, c.reason, id.place)
	j.testOf(suite, id).add(c)
	return err
}

func (j *junitReader) testOf(suite *junitSuite, id junitID) *junitTest {
	if suite.tests == nil {
		suite.tests = map[junitID]*junitTest{}
	}
	if suite.tests[id] == nil {
		suite.tests[id] = &junitTest{result: result{suite: id.suite, name: id.name}}
		j.tests = append(j.tests, suite.tests[id])
	}
	return suite.tests[id]
}

// add takes what follows a failure for another try of the test that failed.
func (t *junitTest) add(c result) {
	t.reason = cmp.Or(t.reason, c.reason)
	if t.outcome.Failed > 0 && c.outcome != skipped {
		t.outcome.Failed = 0
		t.retries += c.outcome.Passed
	}
	t.outcome = t.outcome.plus(c.outcome)
}

// dropRepeats is for a suite in which no two tests share a name. Pytest writes a try that it repeats as a pass.
func (s *junitSuite) dropRepeats() {
	if s.name != "pytest" && s.declared != len(s.tests) {
		return
	}
	for _, test := range s.tests {
		test.outcome.Passed = min(test.outcome.Passed, 1-test.outcome.Failed)
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
