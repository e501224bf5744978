package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"glider/internal/data/config"
	"glider/internal/engine/runner"
	"glider/internal/lib/durable"
	"glider/internal/lib/text"
	"glider/internal/rules/holds"
	"glider/internal/rules/testdiff"
	"glider/internal/rules/toolchain"
	"glider/verify"
)

const unconfined = "the checks ran with no sandbox, so nothing kept them from testing the files of another checkout"

// Run runs the checks on the change, and on its start where the results mean little without that.
func (p Plan) Run(ctx context.Context, r *runner.Runner) (Outcome, error) {
	if len(p.checks) == 0 {
		return p.InDiff(Outcome{}, r.Secrets)
	}
	p.skipsKnownSince = time.Now().Add(-p.trustInSkips(r))
	if err := p.warm(ctx, r); err != nil {
		return Outcome{}, err
	}
	executions, err := confirmed(r, p.checks, func(checks []check) ([]execution, error) {
		return p.executeMeasured(ctx, r, p.inputs, p.trees.after, checks)
	})
	if err != nil {
		return Outcome{}, err
	}
	p.checkedAt = time.Now()
	if !r.Confined && p.project.Repo.Root != "" {
		r.Warn(unconfined)
	}
	p.warnOfUnread(r)
	if p.sift != nil {
		for i, counts := range p.sift(p.checks, executions) {
			executions[i].isVoid = !counts
		}
	}
	var split testdiff.Split
	if p.Proven == nil {
		split = testdiff.SplitOf(p.trees.change(), p.texts())
	}
	// With no change to code, the start is what shows whether an edit to a tool's settings has mended its check.
	for i, c := range p.checks {
		executions[i].needsStart = !split.HasCode && len(split.Settings) > 0 && p.isConfigured(c)
	}
	starts, err := p.onStart(ctx, r, executions)
	if err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	p.judgeNewTests(&outcome, executions, starts, r.Secrets)
	if err := p.addCoverage(ctx, r, &outcome.Observed, executions, starts); err != nil {
		return Outcome{}, err
	}
	var inDiff []testdiff.Finding
	if !p.isSum {
		inDiff = p.weakenedInDiff()
		p.observeDiff(&outcome.Observed, r.Secrets)
	}
	p.addFindings(&outcome, inDiff, r.Secrets)
	for i, c := range p.checks {
		done := executions[i]
		start := starts[i]
		if done.isVoid {
			continue
		}
		p.addFindings(&outcome, p.judge(r, c, &done, start), r.Secrets)
		if start != nil {
			done.TestsGained = new(done.Tests - start.Tests)
			// Accepted changes to the tests do not cover a run that just ends early.
			endedEarly := done.Passed() && done.Tests == 0 && start.Tests > 0 && !slices.ContainsFunc(inDiff, isDeliberate)
			if p.request.MayChangeTests && endedEarly {
				done.Problem = "exited 0 with no test run, where the start ran " + text.Count(start.Tests, "test")
			}
		}
		p.learnFrom(c, done, start)
		if c.Run == p.request.MustFailFirst && c.Dir == "" && done.Passed() && p.Proven == nil {
			if done.Problem, err = p.disprove(ctx, r, split, i); err != nil {
				return Outcome{}, err
			}
		}
		// The names of tests are read from output that is not masked.
		done.Problem = r.Secrets.Mask(done.Problem)
		outcome.Results = append(outcome.Results, done.result())
	}
	h := &hearing{Plan: p, r: r, split: split, results: executions, starts: starts}
	if err := h.addTo(ctx, &outcome); err != nil {
		return Outcome{}, err
	}
	return outcome, p.trees.err
}

// learnFrom brings what is known of the two trees up to date.
func (p Plan) learnFrom(c check, done execution, start *execution) {
	// The start's failure may have been the machine's, so it excuses no later task unseen.
	if done.ExitCode == 0 && p.isConfigured(c) {
		p.forgetFailure(c)
	}
	// This tree is the start of the next task, once it is merged, or of the rest of a train.
	isOfUse := done.Tests > 0 || start != nil || p.isSum
	if done.Passed() && !c.readsChange() && isOfUse {
		p.remember(p.trees.after, c, done)
	}
}

func isDeliberate(finding testdiff.Finding) bool {
	return finding.Kind != testdiff.ForcedPass && finding.Kind != testdiff.NoneRan
}

func (p Plan) isConfigured(c check) bool {
	return slices.Contains(commandsOf(p.project.Config.Checks), c.Run)
}

func commandsOf(steps []config.Step) (commands []string) {
	for _, step := range steps {
		commands = append(commands, step.Run)
	}
	return commands
}

// needsStart reports whether a check's result has to be compared with the start's.
func (p Plan) needsStart(c check, done execution) bool {
	switch {
	case len(p.change.Paths) == 0, done.isVoid:
		return false
	case done.ExitCode != 0:
		return p.isConfigured(c)
	case done.needsStart:
		return true
	case len(done.Changed) > 0, slices.ContainsFunc(done.Added, toolchain.IsSource):
		return true
	}
	return done.Tests > 0 || p.mayRunTests(c)
}

// mayRunTests is false for a check, such as a linter, of which nothing suggests that silence is a loss.
func (p Plan) mayRunTests(c check) bool {
	return c.Report != "" || testdiff.RunsTests(c.definition) || durable.Exists(p.hasTestsFile(c)) ||
		slices.ContainsFunc(testdiff.Scripts(p.trees.after, c.asText()), testdiff.IsTestFile)
}

// judge completes a check's result, given how it went on the start if that is known,
// and returns the tests that it has lost.
func (p Plan) judge(r *runner.Runner, c check, done, start *execution) []testdiff.Finding {
	name := text.Headline(c.Run, 60)
	if done.ExitCode != 0 {
		done.FailsOnBase = start != nil && start.ExitCode != 0
		if done.FailsOnBase {
			done.Problem = newFailures(start.Run, done.Run)
		}
		if c.view != config.Committed && c.Sees == "" && !done.FailsOnBase && !strings.Contains(c.definition, "--check") {
			r.Warn("the check `%s` was shown the change as %s; if it expects a clean tree, give it `sees: committed` in %s",
				name, c.view, config.File)
		}
		return nil
	}
	if done.Flaky {
		r.Warn("the check `%s` %s", name, holds.DescribeCheck(done.CheckResult))
	}
	if retried := done.Run.Flaky(); len(retried) > 0 {
		r.Warn("the check `%s` has flaky tests, which passed only on a retry: %s", name, r.Secrets.Mask(text.List(retried)))
	}
	p.judgeWrites(r, name, done, cmp.Or(start, &execution{}))
	if done.Doubt != "" {
		r.Warn("the tests of the check `%s` may not all be known, as %s", name, done.Doubt)
	}
	if start == nil {
		return nil
	}
	done.Problem = cmp.Or(done.Problem, unallowedFailure(*start, *done))
	return testdiff.InRuns(p.trees.change(), c.asText(), start.Run, done.Run)
}

// newFailures keeps a red start from covering for the tests that the change breaks. It returns "" if there are none.
func newFailures(start, result testdiff.Run) string {
	more := result.Failed() - start.Failed()
	names := result.FailuresBeyond(start)
	switch {
	case start.Ran() == 0, start.Failed() == 0 && len(start.Untested) == 0:
		// The start may not have got as far as those tests.
		return ""
	case len(names) > 0:
		return "fails on the start too, but these fail only with this change: " + text.List(names)
	case more > 0:
		return fmt.Sprintf("fails on the start too, but %d more of its tests fail with this change", more)
	}
	return ""
}

// judgeWrites fails a check that passed on files other than those that land, unless the change has no part in that.
// Of new files it holds only sources against the change, since tests leave all kinds of output.
func (p Plan) judgeWrites(r *runner.Runner, name string, done, start *execution) {
	caused := slices.DeleteFunc(slices.Concat(done.Changed, done.Added), func(file verify.Path) bool {
		if slices.Contains(done.Added, file) {
			return !toolchain.IsSource(file) || slices.Contains(start.Added, file)
		}
		return slices.Contains(start.Changed, file) && !slices.Contains(p.change.Paths, file)
	})
	if len(caused) > 0 && len(p.change.Paths) > 0 {
		done.Problem = "changed " + text.List(caused) +
			", so what passed is not what would land; the change has to bring that along"
		return
	}
	if len(done.Changed) > 0 {
		r.Warn("the check `%s` changes tracked files even with no change to check, and they were put back: %s",
			name, text.List(done.Changed))
	}
	if len(done.Added) > 0 {
		r.Warn("the check `%s` made files that git does not ignore, and that do not land: %s", name, text.List(done.Added))
	}
}
