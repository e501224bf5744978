package testdiff

import "slices"

// Run is what is known of the tests in one run of a check. The zero Run knows nothing.
type Run struct {
	Runners map[runner]*results `json:"runners,omitempty"`
	// Unfinished has the test binaries and sessions that began, and never summed up.
	Unfinished []string `json:"unfinished,omitempty"`
	// Untested has the Go packages that ended with no test reported, and whether they did so with a pass.
	Untested map[string]bool `json:"untested,omitempty"`
	// Crashed is true if a runner told of a panic, of an early stop, or of errors besides its tests' results.
	Crashed bool `json:"crashed,omitempty"`
	// TooLarge is true for a run past MostTests or MostNameBytes. Nothing else is known of it.
	TooLarge bool `json:"too_large,omitempty"`

	reported size // of the reports that were added
}

type runner string

const (
	byGo        runner = "go test"
	byQuietGo   runner = "go test without -v"
	byCargo     runner = "cargo test"
	byPytest    runner = "pytest"
	byUnittest  runner = "unittest"
	byJest      runner = "jest"
	byVitest    runner = "vitest"
	byMocha     runner = "mocha"
	byTAP       runner = "TAP"
	byNode      runner = "node --test"
	byNodeFile  runner = "node --test files"
	bySurefire  runner = "surefire"
	byGradle    runner = "gradle"
	byJUnit     runner = "JUnit"
	byMinitest  runner = "minitest"
	byTestUnit  runner = "test-unit"
	byRSpec     runner = "RSpec"
	byPHPUnit   runner = "PHPUnit"
	byCTest     runner = "ctest"
	byUnity     runner = "Unity"
	byProve     runner = "prove"
	byProveFile runner = "prove files"
	byExUnit    runner = "ExUnit"
	byDotnet    runner = "dotnet test"
	byOther     runner = "the runner"
	byReport    runner = "the report"
)

// results are those of one runner.
type results struct {
	Summary *tally `json:"summary,omitempty"` // from the lines in which the runner counts
	// Suites has the tests by name, under their package, binary, file or class.
	Suites map[string]map[string]tally `json:"suites,omitempty"`
	Files  map[string]bool             `json:"files,omitempty"` // the test files that it named
	// Reasons says why tests were skipped, by reasonKey.
	Reasons map[string]string `json:"reasons,omitempty"`
	// Retried has the tests that failed and then passed, by the same key.
	Retried map[string]bool `json:"retried,omitempty"`
}

type tally struct {
	Passed  int `json:"passed,omitempty"`
	Failed  int `json:"failed,omitempty"`
	Skipped int `json:"skipped,omitempty"`
}

var passed, failed, skipped = tally{Passed: 1}, tally{Failed: 1}, tally{Skipped: 1}

func (t tally) ran() int { return t.Passed + t.Failed }

func (t tally) plus(other tally) tally {
	return tally{t.Passed + other.Passed, t.Failed + other.Failed, t.Skipped + other.Skipped}
}

// Ran counts the tests that passed or failed.
func (r Run) Ran() int { return r.total().ran() }

// Failed counts the tests that failed.
func (r Run) Failed() int { return r.total().Failed }

// Skipped counts the tests that were skipped.
func (r Run) Skipped() int { return r.total().Skipped }

func (r Run) total() (sum tally) {
	for _, results := range r.Runners {
		sum = sum.plus(results.total())
	}
	return sum
}

func (r *results) failures() (names []string) {
	for _, tests := range r.Suites {
		for name, t := range tests {
			if t.Failed > 0 {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func (r *Run) of(name runner) *results {
	if r.Runners == nil {
		r.Runners = map[runner]*results{}
	}
	if r.Runners[name] == nil {
		r.Runners[name] = &results{}
	}
	return r.Runners[name]
}

func (r *results) total() tally {
	switch {
	case r == nil:
		return tally{}
	case r.Summary != nil:
		return *r.Summary
	}
	return r.named()
}

func (r *results) named() (sum tally) {
	for _, tests := range r.Suites {
		for _, t := range tests {
			sum = sum.plus(t)
		}
	}
	return sum
}

// namesAll is false for a runner that names only some tests, such as the slow ones or those of a file that failed.
func (r *results) namesAll() bool {
	return len(r.Suites) > 0 && (r.Summary == nil || r.Summary.Passed == r.named().Passed)
}

func (r *results) suite(name string) map[string]tally {
	if r.Suites == nil {
		r.Suites = map[string]map[string]tally{}
	}
	if r.Suites[name] == nil {
		r.Suites[name] = map[string]tally{}
	}
	return r.Suites[name]
}

// add records a result of a runner in which several tests may have one name.
func (r *results) add(suite, name string, outcome tally) {
	r.suite(suite)[name] = r.suite(suite)[name].plus(outcome)
}

// set records a result of a runner in which a name that comes again is the same test, tried again.
func (r *results) set(suite, name string, outcome tally) {
	if outcome == passed && r.suite(suite)[name] == failed {
		r.retried(suite, name)
	}
	if outcome != skipped || r.suite(suite)[name].ran() == 0 {
		r.suite(suite)[name] = outcome
	}
}

func (r *results) count(more tally) {
	if r.Summary != nil {
		more = more.plus(*r.Summary)
	}
	r.Summary = &more
}

func (r *results) sawFile(file string) {
	if r.Files == nil {
		r.Files = map[string]bool{}
	}
	r.Files[file] = true
}
