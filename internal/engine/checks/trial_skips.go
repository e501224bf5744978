package checks

import (
	"glider/internal/engine/runner"
	"glider/internal/lib/text"
)

// SkippedTest is a test that skipped itself in a trial. Reason is "" if its runner gave none.
type SkippedTest struct {
	Test   string `json:"test"`
	Reason string `json:"reason"`
}

// skippedIn returns the skipped tests that a check's runners named.
func skippedIn(r *runner.Runner, done execution) []SkippedTest {
	all := []SkippedTest{}
	for _, test := range done.Run.SkippedTests() {
		all = append(all, SkippedTest{r.Secrets.Mask(test.Name), test.Reason})
	}
	return all
}

// warnOfSkips points to the usual cause of tests that run in the user's checkout and not in a worktree.
func warnOfSkips(r *runner.Runner, done execution) {
	if done.Skipped == 0 {
		return
	}
	unnamed := ""
	if len(done.Run.SkippedTests()) < done.Skipped {
		unnamed = " Have the runner name them, with its verbose flag or a `report`."
	}
	r.Warn("`%s` skips %s in a worktree, and no task is judged by a skipped test.%s "+
		"If they run in your checkout, they may need an ignored file: `copy` brings one, and `setup` builds one",
		text.Headline(done.Command, 60), text.Count(done.Skipped, "test"), unnamed)
}
