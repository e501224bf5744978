package coverage

import (
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// xmlReport is where a reading of Cobertura or JaCoCo has got to.
type xmlReport struct {
	*entries

	// within is the elements that have not ended.
	within      []string
	javaPackage string
	hasRoot     bool
}

func (e *entries) readXML(content io.Reader) error {
	// The decoder holds a whole token in memory.
	limited := &io.LimitedReader{R: content}
	decoder := xml.NewDecoder(limited)
	// A byte order mark has been heeded, and without one the tools write UTF-8.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	report := xmlReport{entries: e}
	for {
		limited.N = longestPart
		token, err := decoder.Token()
		switch {
		case limited.N == 0:
			return errTooLong
		case errors.Is(err, io.EOF) && !report.hasRoot:
			return errFormat
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if err := report.take(token); err != nil {
			return err
		}
	}
}

func (x *xmlReport) take(token xml.Token) error {
	const deepest, mostSources = 100, 1000
	switch token := token.(type) {
	case xml.StartElement:
		x.within = append(x.within, strings.ToLower(token.Name.Local))
		if len(x.within) > deepest || len(x.sources) > mostSources {
			return errFormat
		}
		return x.start(token)
	case xml.EndElement:
		x.within = x.within[:len(x.within)-1]
	case xml.CharData:
		if slices.Equal(x.within, []string{"coverage", "sources", "source"}) && len(x.sources) <= mostSources {
			x.sources = append(x.sources, strings.TrimSpace(string(token)))
		}
	}
	return nil
}

func (x *xmlReport) start(element xml.StartElement) error {
	attribute := func(name string) string {
		for _, given := range element.Attr {
			if strings.EqualFold(given.Name.Local, name) {
				return strings.TrimSpace(given.Value)
			}
		}
		return ""
	}
	const cobertura, jacoco = "coverage", "report"
	root, name := x.within[0], x.within[len(x.within)-1]
	x.hasRoot = true
	switch {
	case root != cobertura && root != jacoco, name == "project": // Clover has Cobertura's root
		return errFormat
	case root == cobertura && name == "class":
		x.open(attribute("filename"), x.ofPath)
		x.watch(x.dir)
	case root == cobertura && name == "line":
		return x.markLines(attribute("number"), attribute("number"), attribute("hits"))
	case root == jacoco && name == "package":
		x.javaPackage = attribute("name")
	case root == jacoco && name == "sourcefile":
		// JaCoCo lists classes that no test loads too, so one that it leaves out was not measured.
		x.open(path.Join(x.javaPackage, attribute("name")), x.ofClass)
	case root == jacoco && name == "line":
		return x.markLines(attribute("nr"), attribute("nr"), attribute("ci"))
	}
	return nil
}
