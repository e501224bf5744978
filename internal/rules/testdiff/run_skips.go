package testdiff

import (
	"cmp"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

// SkippedTest is a test that a runner named as skipped. Reason is "" if the runner gave none.
type SkippedTest struct{ Name, Reason string }

// A Run is stored, so it keeps only so many reasons, and so much of each.
const (
	mostReasons   = 1000
	longestReason = 500
)

// SkippedTests returns the skipped tests that the runners named, sorted. Skipped may count more.
func (r Run) SkippedTests() (all []SkippedTest) {
	for _, results := range r.Runners {
		all = append(all, results.skippedTests()...)
	}
	slices.SortFunc(all, func(a, b SkippedTest) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Reason, b.Reason))
	})
	return all
}

func (r *results) skippedTests() (all []SkippedTest) {
	for suite, tests := range r.Suites {
		for name, t := range tests {
			if t.Skipped > 0 {
				all = append(all, SkippedTest{cmp.Or(name, suite), r.Reasons[reasonKey(suite, name)]})
			}
		}
	}
	if len(all) > 0 {
		return all
	}
	// Some runners list their skips apart, and name no other test.
	for key, reason := range r.Reasons {
		if suite, name, _ := strings.Cut(key, "\n"); r.Suites[suite][name].ran() == 0 {
			all = append(all, SkippedTest{name, reason})
		}
	}
	return all
}

func reasonKey(suite, name string) string { return suite + "\n" + name }

// explain records why a test was skipped.
func (r *results) explain(suite, name, reason string) {
	if len(r.Reasons) >= mostReasons {
		return
	}
	if r.Reasons == nil {
		r.Reasons = map[string]string{}
	}
	r.Reasons[reasonKey(suite, name)] = firstLine(reason)
}

// firstLine returns what is kept of a reason.
func firstLine(reason string) string {
	reason, _, _ = strings.Cut(strings.TrimSpace(reason), "\n")
	return strings.Clone(text.Clip(strings.ToValidUTF8(strings.TrimSpace(reason), "\uFFFD"), longestReason))
}

// note records the reason of a result, if it is a skip that has one.
func (r *results) note(t result) {
	if t.outcome == skipped && t.reason != "" {
		r.explain(t.suite, t.name, t.reason)
	}
}

// MaskReasons passes each reason for a skip through mask, as one may quote a password.
func (r Run) MaskReasons(mask func(string) string) {
	for _, results := range r.Runners {
		for key, reason := range results.Reasons {
			results.Reasons[key] = mask(reason)
		}
	}
}
