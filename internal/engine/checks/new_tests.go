package checks

import (
	"cmp"

	"glider/internal/rules/secrets"
	"glider/internal/rules/testdiff"
)

// judgeNewTests fails each check that should have collected a new test and did not.
// It notes the new tests that no check is meant to run.
func (p Plan) judgeNewTests(outcome *Outcome, executions []execution, starts []*execution, finder *secrets.Finder) {
	runs := make([]testdiff.CheckRun, len(p.checks))
	for i, c := range p.checks {
		done := executions[i]
		runs[i] = testdiff.CheckRun{Check: c.asText(), Definition: c.definition, Result: done.Run}
		runs[i].IsWhole = done.Passed() && !done.isVoid && done.Doubt == ""
		if starts[i] != nil && starts[i].Doubt == "" {
			runs[i].Start = &starts[i].Run
		}
	}
	// In a sum, one part's tests blur the count of another's. So a doubt has the parts judged by themselves.
	if p.isSum {
		verdict := testdiff.JudgeNewTests(p.trees.change(), runs, testdiff.NotShown)
		outcome.doubtsNewTests = cmp.Or(verdict.Problems...) != ""
		return
	}
	verdict := testdiff.JudgeNewTests(p.trees.change(), runs, testdiff.Missing)
	for i, problem := range verdict.Problems {
		executions[i].Problem = cmp.Or(executions[i].Problem, problem)
	}
	for _, test := range verdict.NotRun {
		test.Test = finder.Mask(test.Test)
		test.Why = finder.Mask(test.Why)
		outcome.Observed.NotRun = append(outcome.Observed.NotRun, test)
	}
}
