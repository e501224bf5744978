package testdiff

import (
	"maps"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

// FailedTests returns the names of the tests that failed, in order. A suite that did not load is no test.
func (r Run) FailedTests() []string {
	var names []string
	for _, results := range r.Runners {
		for suite, tests := range results.Suites {
			for name, t := range tests {
				if t.Failed > 0 && !notATest().MatchString(suite+"\n"+name) {
					names = append(names, parentName(name))
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// NamedTests returns the names of all tests, as FailedTests gives them. It is nil unless each runner named them all.
func (r Run) NamedTests() []string {
	var names []string
	for _, results := range r.Runners {
		if !results.namesAll() {
			return nil
		}
		for _, tests := range results.Suites {
			for name := range maps.Keys(tests) {
				names = append(names, parentName(name))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

var (
	buildError = text.Pattern(`\[(build|setup) failed\]|could not compile|\berror(\[E\d+\]| TS\d+| CS\d+):|` +
		`:\d+(:\d+)?: (fatal )?error\b|undefined reference|COMPILATION ERROR|Compilation (failed|error)|` +
		`\b(Import|ModuleNotFound|Syntax|Load)Error\b|Cannot find (module|package)|Can't locate |errors? during collection`)
	coverageShortfall = text.Pattern(`(?i)coverage\b.*\b(threshold|not reached|not met|below|less than|minimum)|` +
		`Coverage failure|\bfail.under\b`)
)

// DidNotBuild reports whether a failed check's output shows that its tests could not be built or loaded.
func DidNotBuild(output string) bool { return buildError().MatchString(output) }

// LacksCoverage reports whether a failed check's output shows that too little of the code was run.
func LacksCoverage(output string) bool { return coverageShortfall().MatchString(output) }

// NamesAny reports whether some text names one of the files, with or without its extension.
func NamesAny(output string, files []verify.Path) bool {
	return slices.ContainsFunc(files, func(file verify.Path) bool {
		const distinctive = 6
		name := nameOf(file)
		stem := strings.TrimSuffix(name, path.Ext(name))
		return strings.Contains(output, name) || len(stem) >= distinctive && slices.Contains(words(output), stem)
	})
}

// AsksForNewTest reports whether a command has a word that only the change brings to its tests,
// as a command that picks a new test by its name does.
func AsksForNewTest(c Change, tests []verify.Path, command string) bool {
	c = c.remembering()
	return slices.ContainsFunc(tests, func(file verify.Path) bool {
		before, existed := c.Before.Read(file)
		after, _ := c.After.Read(file)
		if !existed {
			return NamesAny(command, []verify.Path{file})
		}
		return slices.ContainsFunc(words(command), func(w string) bool {
			const distinctive = 4
			return len(w) >= distinctive && strings.Contains(after, w) && !strings.Contains(before, w)
		})
	})
}
