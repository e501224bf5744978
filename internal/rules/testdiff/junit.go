package testdiff

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
)

type junitCase struct {
	Name    string    `xml:"name,attr"`
	Class   string    `xml:"classname,attr"`
	Status  string    `xml:"status,attr"`
	Failure *struct{} `xml:"failure"`
	Error   *struct {
		Message string `xml:"message,attr"`
	} `xml:"error"`
	Skipped *struct {
		Message string `xml:"message,attr"`
	} `xml:"skipped"`
}

// AddJUnit adds the results in one JUnit XML file. They take the place of what the output gave.
// After an error the Run is as it was.
func (r *Run) AddJUnit(report io.Reader) error {
	cases, err := readJUnit(report)
	if err != nil {
		return fmt.Errorf("not a JUnit XML report: %w", err)
	}
	if r.Runners[byReport] == nil {
		*r = Run{}
	}
	results := r.of(byReport)
	for _, c := range cases {
		if c.Error != nil && c.Error.Message == "collection failure" {
			c.Name = "" // pytest names the module, which is no test
		}
		results.add(c.Class, c.Name, c.outcome())
		if c.Skipped != nil {
			results.note(result{c.Class, c.Name, skipped, c.Skipped.Message})
		}
	}
	return nil
}

func readJUnit(report io.Reader) (cases []junitCase, err error) {
	decoder := xml.NewDecoder(report)
	// Reports that name another encoding are ASCII in practice.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	isReport := false
	for {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && isReport:
			return cases, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("it has no testsuite element")
		case err != nil:
			return nil, err
		}
		element, _ := token.(xml.StartElement)
		isReport = isReport || element.Name.Local == "testsuite" || element.Name.Local == "testsuites"
		if element.Name.Local != "testcase" {
			continue
		}
		var c junitCase
		err = decoder.DecodeElement(&c, &element)
		if err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
}

func (c junitCase) outcome() tally {
	switch {
	case c.Skipped != nil || c.Status == "notrun" || c.Status == "disabled":
		return skipped
	case c.Failure != nil || c.Error != nil:
		return failed
	}
	return passed
}
