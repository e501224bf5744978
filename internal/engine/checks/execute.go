package checks

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"glider/internal/data/config"
	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/worktree"
	"glider/internal/rules/coverage"
	"glider/internal/rules/testdiff"
	"glider/queue"
	"glider/verify"
)

// execution is what one check did on one tree.
type execution struct {
	queue.CheckResult

	// Changed is the tracked files that it changed, and Added the new ones that git does not ignore, besides reports.
	Changed, Added []verify.Path
	Run            testdiff.Run
	Took           time.Duration
	// Doubt is what could not be learnt of its tests.
	Doubt string
	// Variables identifies those that it inherited, once it is remembered.
	Variables string
	// Learnt is when it was remembered.
	Learnt time.Time
	// Forgiven is the failed tests that count as passed in Run.
	Forgiven []testdiff.Forgiven `json:",omitempty"`
	// AllowedCode is its own exit code, if ExitCode is 0 only because the check allows those failures.
	AllowedCode int `json:",omitempty"`
	// Coverage is nil unless it passed, and told which lines its tests ran.
	Coverage *coverage.Coverage `json:",omitempty"`

	reports []verify.Path
	// refusals is what the sandbox kept from it, if it failed.
	refusals []hermetic.Refusal
	// readWatched is true if it may have read an object that was watched.
	readWatched bool
	// leftFiles is true if it wrote anything that a later check could use. It is known only in a train.
	leftFiles bool
	// needsStart is true if it has to be compared with the start, whatever it did.
	needsStart bool
	// isOfSetup is true if setup failed in its place.
	isOfSetup bool
	// hadCompany is true if another run of the checks went on beside it.
	hadCompany bool
	// isVoid is true if its result says nothing of the change.
	isVoid bool
}

// execute runs the checks in order on a fresh checkout, so nothing that is not in it can help one pass.
func execute(ctx context.Context, r *runner.Runner, inputs runner.Inputs, checks []check) ([]execution, error) {
	if err := r.Prepare(ctx, inputs); err != nil {
		return nil, err
	}
	turn, err := takeTurn(ctx, r, slices.ContainsFunc(checks, func(c check) bool { return c.isAlone }))
	if err != nil {
		return nil, err
	}
	defer turn.end()
	defer r.StopServices()
	if err := r.StartServices(ctx); err != nil {
		return nil, err
	}
	var executions []execution
	shown := config.Committed
	seen := map[verify.Path]bool{}
	for _, c := range checks {
		if err := show(ctx, r.Slot, inputs, shown, c.view); err != nil {
			return nil, err
		}
		shown = c.view
		done, err := c.runNotingWrites(ctx, r)
		if err != nil {
			return nil, err
		}
		done.hadCompany = turn.hasHadCompany()
		// What earlier checks made is still there.
		done.Added = slices.DeleteFunc(done.Added, func(file verify.Path) bool { return seen[file] })
		for _, file := range slices.Concat(done.Added, done.reports) {
			seen[file] = true
		}
		executions = append(executions, done)
	}
	return executions, nil
}

// executeOther is execute for a commit that is not the change's, whose warnings are no concern of its reviewer's.
func (p Plan) executeOther(
	ctx context.Context, r *runner.Runner, commit queue.Commit, checks []check,
) ([]execution, error) {
	inputs, err := p.gather(ctx, commit)
	if err != nil {
		return nil, err
	}
	warnings := slices.Clone(r.Warnings)
	defer func() { r.Warnings = warnings }()
	// A start is compared with later results, and fills the cache for them.
	if commit == p.change.From {
		return p.executeMeasured(ctx, r, inputs, p.trees.before, checks)
	}
	return execute(ctx, r, inputs, checks)
}

func show(ctx context.Context, slot *worktree.Slot, inputs runner.Inputs, shown, wanted config.View) error {
	switch {
	case wanted != config.Committed:
		return slot.ShowUncommitted(ctx, inputs.Base, wanted == config.Staged)
	case shown != config.Committed:
		return slot.ShowCommitted(inputs.Commit)
	}
	return nil
}

func (c check) runNotingWrites(ctx context.Context, r *runner.Runner) (execution, error) {
	if !c.notesWrites {
		return c.runWithRetries(ctx, r)
	}
	// A folder that cannot be read may hold anything.
	before, beforeErr := r.Slot.Written()
	done, err := c.runWithRetries(ctx, r)
	after, afterErr := r.Slot.Written()
	done.leftFiles = before != after || errors.Join(beforeErr, afterErr) != nil
	return done, err
}

func (c check) runWithRetries(ctx context.Context, r *runner.Runner) (execution, error) {
	done, err := c.runOnce(ctx, r)
	for retry := 1; err == nil && done.ExitCode != 0 && retry <= c.Retries; retry++ {
		r.Logf("retry %d of %d", retry, c.Retries)
		failure := done.CheckResult
		done, err = c.runOnce(ctx, r)
		if done.ExitCode == 0 {
			done.markFlaky(failure)
		}
	}
	return done, err
}

// markFlaky notes on a pass the failure that came before it.
func (e *execution) markFlaky(failure queue.CheckResult) {
	e.Flaky = true
	e.Output = failure.Output
	e.LogFrom = failure.LogFrom
	e.LogTo = failure.LogTo
}

func (c check) runOnce(ctx context.Context, r *runner.Runner) (done execution, err error) {
	// Through a Root, no symlink of the change's leads out of the worktree.
	root, err := os.OpenRoot(r.Slot.Root)
	if err != nil {
		return done, err
	}
	defer root.Close()
	// A report that was there before says nothing of this run.
	for _, report := range c.written(root, c.Report) {
		if err := root.Remove(report); err != nil {
			return done, err
		}
	}
	measure := c.startMeasuring(r, root)
	defer measure.clear()
	started := time.Now()
	stopWatching := func() bool { return false }
	if len(c.watched) > 0 {
		stopWatching = r.Project.Repo.WatchReads(ctx, c.watched)
	}
	done.CheckResult, err = r.CheckWith(ctx, measure.goFolder, c.Step)
	done.readWatched = stopWatching()
	done.refusals = r.Refusals
	if err != nil {
		return done, err
	}
	done.Took = time.Since(started)
	reports := c.written(root, c.Report)
	if err := done.readTests(r.Slot.Output(), root, reports); err != nil {
		return done, err
	}
	done.Run.MaskReasons(r.Secrets.Mask)
	if c.Report != "" && len(reports) == 0 {
		done.Doubt = "it wrote no report at " + text.Inline(c.Report)
	}
	c.allowFailures(r, &done)
	if err := measure.finish(r, &done); err != nil {
		return done, err
	}
	if done.Changed, err = r.Slot.Revert(ctx); err != nil {
		return done, err
	}
	done.Added, err = r.Slot.Added(ctx)
	for _, report := range reports {
		done.reports = append(done.reports, verify.Path(report))
	}
	done.Added = slices.DeleteFunc(done.Added, func(file verify.Path) bool { return slices.Contains(done.reports, file) })
	return done, err
}
