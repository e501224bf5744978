package checks

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/rules/secrets"
	"glider/internal/rules/testdiff"
	"glider/queue"
)

// Outcome is the evidence from a run of a plan.
type Outcome struct {
	Results []queue.CheckResult
	// Weakened has a line for each way in which the change weakens the tests.
	Weakened []string
	// Digests identifies, for a line that does not tell all of its finding, the rest of it.
	Digests map[string]string
	// OldTests is the checks that fail with the start's tests.
	OldTests []queue.OldTests
	Observed queue.Observed

	// doubtsNewTests is true for a sum of changes, one of which may have a test that is not collected.
	doubtsNewTests bool
}

const longestFinding = 300

// addOldTests gives each of those failures its line. digest identifies the edits behind it.
func (o *Outcome) addOldTests(failures []queue.OldTests, digest func(finding string) string) {
	o.OldTests = failures
	for _, failure := range slices.Backward(failures) {
		if o.Digests == nil {
			o.Digests = map[string]string{}
		}
		o.Digests[failure.Finding] = digest(failure.Finding)
		if !slices.Contains(o.Weakened, failure.Finding) {
			o.Weakened = slices.Insert(o.Weakened, 0, failure.Finding)
		}
	}
}

// addFindings gives each finding a line. Those past the limit share one.
func (p Plan) addFindings(outcome *Outcome, findings []testdiff.Finding, finder *secrets.Finder) {
	const most, more = 50, "and more"
	for _, finding := range findings {
		whole := finder.Mask(finding.Detail)
		line := text.Headline(whole, longestFinding)
		if len(outcome.Weakened) >= most && !slices.Contains(outcome.Weakened, line) {
			line = more
		}
		if !slices.Contains(outcome.Weakened, line) {
			outcome.Weakened = append(outcome.Weakened, line)
		}
		edits := p.editsBehind(finding)
		if line == whole && edits == nil {
			continue
		}
		if outcome.Digests == nil {
			outcome.Digests = map[string]string{}
		}
		outcome.Digests[line] = digest("%q %q %q", outcome.Digests[line], whole, edits)[:32]
	}
}

// editsBehind returns the changed lines of a finding's file, if the finding names only the first of them.
// A grant for one such edit must not cover the next.
func (p Plan) editsBehind(finding testdiff.Finding) []string {
	isAboutOneTest := slices.Contains([]testdiff.Kind{testdiff.Deleted, testdiff.Skipped}, finding.Kind)
	if finding.Path == "" || isAboutOneTest {
		return nil
	}
	before, _ := p.trees.before.Read(finding.Path)
	after, _ := p.trees.after.Read(finding.Path)
	removed := linesNotIn(before, after)
	if finding.Kind == testdiff.Emptied {
		return removed
	}
	return slices.Concat(removed, linesNotIn(after, before))
}

// linesNotIn returns each line of content as often as other lacks it.
func linesNotIn(content, other string) (lines []string) {
	has := map[string]int{}
	for line := range strings.Lines(other) {
		has[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		has[line]--
		if has[line] < 0 {
			lines = append(lines, line)
		}
	}
	return lines
}
