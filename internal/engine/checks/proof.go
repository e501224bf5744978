package checks

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/rules/testdiff"
)

// How the shell exits for a command that it could not start.
const cannotRun, notFound = 126, 127

// disprove runs must_fail_first, the nth check, on the start with only the change's test files laid over it.
// It returns why that proves no fix, or "" if it does.
func (p Plan) disprove(ctx context.Context, r *runner.Runner, split testdiff.Split, n int) (problem string, _ error) {
	old := p.oldCode(split)
	for _, script := range testdiff.Scripts(p.trees.after, p.checks[n].asText()) {
		if slices.Contains(p.change.Paths, script) && p.isNew(script) && !slices.Contains(old.whole, script) {
			old.whole = append(old.whole, script)
		}
	}
	overlaid, err := old.commit(ctx, "The start, with the tests of a change")
	if err != nil {
		return "", err
	}
	where := "on the start, as the change has no test files"
	if !old.isEmpty() {
		laid := slices.Sorted(slices.Values(slices.AppendSeq(old.whole, maps.Keys(old.mixed))))
		where = "on the start with only " + text.List(laid) + " laid over it"
	}
	r.Logf("must fail first, %s", where)
	// Without the checks before it, it could fail for lack of what they build.
	executions, err := p.executeOther(ctx, r, overlaid, alone(p.checks[:n+1]))
	switch {
	case runner.IsSetupFailure(err):
		return fmt.Sprintf("proves no fix: it could not run %s, since %v", where, err), nil
	case err != nil:
		return "", err
	case executions[n].ExitCode == 0:
		return "proves no fix: it also passes " + where, nil
	case executions[n].ExitCode == cannotRun || executions[n].ExitCode == notFound:
		return "proves no fix: its command cannot be started " + where, nil
	}
	return "", nil
}
