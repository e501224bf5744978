package checks

import (
	"context"
	"fmt"
	"slices"

	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/testdiff"
)

// How the shell exits for a command that it could not start.
const cannotRun, notFound = 126, 127

// disprove runs must_fail_first, the nth check, on the start with only the change's test files laid over it.
// It returns why that proves no fix, or "" if it does.
func (p Plan) disprove(ctx context.Context, r *runner.Runner, n int) (problem string, err error) {
	changes, err := p.project.Repo.Changes(ctx, p.change.From, p.change.To)
	if err != nil {
		return "", err
	}
	scripts := testdiff.Scripts(p.trees.after, p.checks[n].asText())
	tests := slices.DeleteFunc(changes, func(change git.Change) bool {
		isNewScript := change.Before == git.Entry{} && slices.Contains(scripts, change.Path)
		if !slices.Contains(p.change.Paths, change.Path) {
			return true
		}
		return !testdiff.IsTestFile(change.Path) && !isNewScript
	})
	overlaid, err := p.project.Repo.Edit(ctx, p.change.From, tests, "The start, with the tests of a change")
	if err != nil {
		return "", err
	}
	where := "on the start, as the change has no test files"
	if len(tests) > 0 {
		where = "on the start with only " + text.List(git.Paths(tests)) + " laid over it"
	}
	r.Logf("must fail first, %s", where)
	// Without the checks before it, it could fail for lack of what they build.
	executions, err := p.executeOther(ctx, r, overlaid, p.checks[:n+1])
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
