package checks

import (
	"fmt"
	"slices"

	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/rules/testdiff"
	"glider/queue"
)

// allowFailures makes a pass of a run in which only the tests fail that the check lets fail.
// From here on those count as passed, so every comparison with the start still holds for the rest.
func (c check) allowFailures(r *runner.Runner, done *execution) {
	if len(c.AllowFailures) == 0 || done.ExitCode == 0 {
		return
	}
	done.Forgiven = done.Run.Forgive(c.AllowFailures)
	if len(done.Forgiven) == 0 || done.Run.HasFailures() {
		return
	}
	if cause := c.hiddenByFailure(*done); cause != "" {
		r.Warn("allow_failures cannot pass the check `%s`, as %s", text.Headline(c.Run, 60), cause)
		return
	}
	for _, test := range done.Forgiven {
		done.AllowedFailures = append(done.AllowedFailures, r.Secrets.Mask(test.Name))
	}
	done.AllowedCode, done.ExitCode = done.ExitCode, 0
	done.Lacked = ""
}

// hiddenByFailure says why more may be wrong with a failed run than the tests that it names. It is "" if nothing is.
func (c check) hiddenByFailure(done execution) string {
	const killed = 128
	switch {
	case done.ExitCode == runner.TimedOutCode, done.ExitCode > killed && done.ExitCode < killed+32, !done.Run.IsWhole():
		return "not all of its tests were built and run; mend or skip the test that stops them"
	case done.Doubt != "":
		return done.Doubt + "; correct its command"
	case testdiff.LacksCoverage(done.Output):
		return "it also misses a coverage threshold; give that a check of its own"
	}
	return c.hidesAfterFailure
}

// unallowedFailure says what the start shows to be wrong with a run whose failures were all allowed. It may be "".
func unallowedFailure(start, done execution) string {
	isAllowedOnBoth := start.AllowedCode != 0 && done.AllowedCode != 0
	if isAllowedOnBoth && start.AllowedCode != done.AllowedCode && slices.Equal(start.Forgiven, done.Forgiven) {
		return fmt.Sprintf("exits %d, and the same failed tests give %d on the start, so something else fails too",
			done.AllowedCode, start.AllowedCode)
	}
	for _, here := range done.Forgiven {
		for _, there := range start.Forgiven {
			if here.Name == there.Name && here.Test != there.Test {
				return fmt.Sprintf("allows %s to fail, and not its namesake %s", there.Test, here.Test)
			}
		}
	}
	return ""
}

// result returns what is kept of the run, with the exit code that it had.
func (e *execution) result() queue.CheckResult {
	result := e.CheckResult
	if e.AllowedCode != 0 {
		result.ExitCode = e.AllowedCode
	}
	return result
}

// adviseOnRedTests gives the line that lets tasks pass while those tests fail on the branch. It may give nothing.
func (p Plan) adviseOnRedTests(r *runner.Runner, c check, done execution) []Advice {
	names := done.Run.NamesToForgive()
	if len(names) == 0 || len(done.refusals) > 0 || len(names) >= done.Tests {
		return nil
	}
	c.hidesAfterFailure = testdiff.HiddenByFailure(p.trees.after, c.asText())
	command := text.Headline(c.Run, 60)
	if cause := c.hiddenByFailure(done); cause != "" {
		return []Advice{{Cause: fmt.Sprintf("allow_failures could not pass `%s` meanwhile, as %s", command, cause)}}
	}
	return []Advice{{
		Cause: fmt.Sprintf("to work meanwhile, let `%s` pass with those tests failing, and no others", command),
		Config: r.Secrets.Mask(fmt.Sprintf("checks: [{run: %s, allow_failures: %s}]",
			flow(c.Run), list(append(names, c.AllowFailures...)...))),
	}}
}
