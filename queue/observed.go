package queue

import "glider/verify"

// Observed is what the checks saw of a change besides their verdicts, and what they did not see. None of it holds.
type Observed struct {
	// Unchecked is the changed paths that no check covers.
	Unchecked []verify.Path `json:"unchecked" yaml:"unchecked,omitempty"`
	// Measured is true if a check's coverage was read. Without it, an empty Untested says nothing.
	Measured bool `json:"coverage_measured" yaml:"coverage_measured,omitempty"`
	// Untested is the changed lines that no test ran.
	Untested []Lines `json:"untested" yaml:"untested,omitempty"`
	// NewlyCovered is, for a change that only adds tests, the lines that no test ran before it.
	NewlyCovered []Lines `json:"newly_covered" yaml:"newly_covered,omitempty"`
	// NotRun is the new tests that no check is meant to run.
	NotRun []NotRun `json:"not_run" yaml:"not_run,omitempty"`
	// NewTests is set for a change to code that also adds tests.
	NewTests WithoutChange `json:"new_tests" yaml:"new_tests,omitempty"`
	// Suppressions is the new comments that each switch a checker off for one line.
	Suppressions []Suppression `json:"suppressions" yaml:"suppressions,omitempty"`
}

// Lines is some lines of one file of the result, by their numbers from 1, in order.
type Lines struct {
	Path  verify.Path `json:"path"  yaml:"path"`
	Lines []int       `json:"lines" yaml:"lines,flow"`
}

// CountLines counts those of all the files.
func CountLines(files []Lines) (count int) {
	for _, file := range files {
		count += len(file.Lines)
	}
	return count
}

// NotRun is a new test that did not run.
type NotRun struct {
	Path verify.Path `json:"path" yaml:"path"`
	// Test is "" for all of the file.
	Test string `json:"test" yaml:"test,omitempty"`
	// Why follows the test's name, as in "is skipped".
	Why string `json:"why" yaml:"why"`
}

// WithoutChange is what a change's new tests do on the start's code.
type WithoutChange string

// What they can do.
const (
	FailWithout       WithoutChange = "fail_without_change"
	DoNotBuildWithout WithoutChange = "do_not_build_without_change"
	PassWithout       WithoutChange = "pass_without_change"
)

// Suppression is a comment such as `// nolint`.
type Suppression struct {
	Path verify.Path `json:"path" yaml:"path"`
	Line int         `json:"line" yaml:"line"`
	Text string      `json:"text" yaml:"text"`
}

// OldTests is one check that fails on a change's code when it has the start's tests.
type OldTests struct {
	Command string      `json:"command" yaml:"command"`
	Dir     verify.Path `json:"dir"     yaml:"dir,omitempty"`
	// Finding is its line among the weakened tests.
	Finding string `json:"finding" yaml:"finding"`
	// Tests names those that fail, as far as the runner does.
	Tests  []string `json:"tests"  yaml:"tests,omitempty"`
	Output string   `json:"output" yaml:"output,omitempty"`
}
