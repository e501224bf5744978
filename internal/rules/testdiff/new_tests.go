package testdiff

import (
	"fmt"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

// CheckRun is what one check showed of the tests.
type CheckRun struct {
	Check Check
	// Definition is the check's command, and the scripts that it runs.
	Definition string
	// Start is nil if the check was not run on the start.
	Start  *Run
	Result Run
	// IsWhole is false if a test may be missing from Result for no fault of its own, as when the check failed.
	IsWhole bool
}

// NewTests is what became of the tests that a change adds.
type NewTests struct {
	// Problems says for each check, in words that follow its command, what it failed to collect, or is "".
	Problems []string
	NotRun   []queue.NotRun
}

// Proof is how much it takes to blame a check for a test.
type Proof int

const (
	// Missing needs the runs to show that the test did not run.
	Missing Proof = iota
	// NotShown needs only that they do not show it running. It points to a suspect, and convicts none.
	NotShown
)

// JudgeNewTests accounts for each test that a change adds. A test is uncollected only if no check ran it,
// one of them runs the tests around it, and the files show what keeps the runner from it.
func JudgeNewTests(c Change, runs []CheckRun, proof Proof) NewTests {
	in := newInquiry(c.remembering(), runs)
	uncollected := make([][]missed, len(runs))
	var notRun []missed
	for _, t := range in.tests {
		outcome := in.fateOf(t)
		if outcome == fateRan {
			continue
		}
		if outcome == fateSkipped || t.isOff() {
			notRun = append(notRun, missed{t, "is skipped"})
			continue
		}
		if outcome == fateUnknown && proof == Missing {
			continue
		}
		if w, cause := in.blame(t); w != nil {
			uncollected[w.check] = append(uncollected[w.check], missed{t, cause})
			continue
		}
		if outcome == fateAbsent && in.standsAlone(t) {
			notRun = append(notRun, missed{t, in.excuse(t)})
		}
	}
	verdict := NewTests{NotRun: in.byFile(notRun)}
	for _, tests := range uncollected {
		verdict.Problems = append(verdict.Problems, problemOf(in.byFile(tests)))
	}
	return verdict
}

// missed is a test that did not run, and why.
type missed struct {
	*newTest
	why string
}

// inquiry is what is known of a change's new tests.
type inquiry struct {
	*additions
	runs      []CheckRun
	witnesses map[*ecosystem][]*witness
	// These are filled in as they are asked for.
	around   map[verify.Path]*neighbours
	oldFiles map[*ecosystem][]verify.Path
	setsUp   *bool
}

func newInquiry(c Change, runs []CheckRun) *inquiry {
	in := &inquiry{additions: additionsOf(c), runs: runs}
	in.witnesses = map[*ecosystem][]*witness{}
	in.around = map[verify.Path]*neighbours{}
	in.oldFiles = map[*ecosystem][]verify.Path{}
	for _, t := range in.tests {
		if _, isKnown := in.witnesses[t.ecosystem]; !isKnown {
			in.witnesses[t.ecosystem] = in.witnessesOf(t.ecosystem)
		}
	}
	return in
}

// fateOf takes the best that any check says of a test.
func (in *inquiry) fateOf(t *newTest) fate {
	best := fateAbsent
	for _, w := range in.witnesses[t.ecosystem] {
		best = max(best, w.fateOf(t))
	}
	return best
}

// blame returns the first runner that should have collected a test, if there is one, and why it did not.
func (in *inquiry) blame(t *newTest) (*witness, string) {
	for _, w := range in.witnesses[t.ecosystem] {
		if cause := w.cause(t); cause != "" && w.run.IsWhole {
			return w, cause
		}
	}
	return nil, ""
}

// excuse says why a test that nothing is wrong with did not run.
func (in *inquiry) excuse(t *newTest) string {
	filters := func(w *witness) bool { return w.reaches(t.file) && w.filters(t) }
	switch {
	case t.isLeftOut():
		return "is left out: " + text.Inline(t.hidden)
	case slices.ContainsFunc(in.witnesses[t.ecosystem], filters):
		return "is left out by a check's filter"
	}
	return "is not among the tests that the checks run"
}

// byFile names a new file in place of its tests, if all were missed alike.
func (in *inquiry) byFile(tests []missed) (all []queue.NotRun) {
	alike := map[queue.NotRun]int{}
	for _, t := range tests {
		alike[queue.NotRun{Path: t.file, Why: t.why}]++
	}
	for _, t := range tests {
		entry := queue.NotRun{Path: t.file, Why: t.why}
		if n := alike[entry]; n == 1 || n < len(in.ofFile[t.file]) || has(in.change.Before, t.file) {
			entry.Test = wholeWords(t.fullName())
		}
		all = append(all, entry)
	}
	all = distinct(all)
	return all[:min(len(all), mostListed)]
}

func problemOf(tests []queue.NotRun) string {
	const most = 5
	if len(tests) == 0 {
		return ""
	}
	var parts []string
	for _, t := range tests[:min(len(tests), most)] {
		what := "tests"
		if t.Test != "" {
			what = `test "` + t.Test + `"`
		}
		parts = append(parts, fmt.Sprintf("the new %s of %s: %s", what, t.Path, t.Why))
	}
	more := ""
	if len(tests) > most {
		more = fmt.Sprintf("; and %d more", len(tests)-most)
	}
	return text.Inline("did not collect " + strings.Join(parts, "; nor ") + more)
}
