package checks

import (
	"cmp"
	"context"
	"slices"

	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/rules/coverage"
	"glider/internal/rules/toolchain"
	"glider/queue"
	"glider/verify"
)

// The limits on what goes into a task's file.
const (
	mostCoveredFiles = 200
	mostCoveredLines = 5000
)

// addCoverage says which changed lines no test ran. starts has nil for a check that was not compared with the start.
func (p Plan) addCoverage(
	ctx context.Context, r *runner.Runner, observed *queue.Observed, executions []execution, starts []*execution,
) error {
	var onResult, onStart []*coverage.Coverage
	for i, done := range executions {
		switch {
		case done.isVoid:
		case done.ExitCode != 0:
			return nil // it may have stopped before the tests that run a line
		case done.Coverage != nil:
			onResult = append(onResult, done.Coverage)
			onStart = append(onStart, cmp.Or(starts[i], &execution{}).Coverage)
		}
	}
	covered := coverage.Sum(onResult...)
	if covered == nil || p.isSum || len(p.change.Paths) == 0 {
		return nil
	}
	code := slices.DeleteFunc(slices.Clone(p.change.Paths), p.trees.layout.IsTest)
	if len(code) > 0 {
		return p.addUntested(ctx, r, observed, covered, code)
	}
	observed.Measured = true
	if slices.Contains(onStart, nil) {
		return nil
	}
	start := coverage.Sum(onStart...)
	files := slices.DeleteFunc(covered.NewlyRan(start), p.trees.layout.IsTest)
	observed.NewlyCovered = someLines(r, "newly covered", files, func(file verify.Path) []int {
		content, _ := p.trees.after.Read(file)
		return covered.NewLines(start, file, content)
	})
	return nil
}

func (p Plan) addUntested(
	ctx context.Context, r *runner.Runner, observed *queue.Observed, covered *coverage.Coverage, code []verify.Path,
) error {
	sources := slices.DeleteFunc(code, func(file verify.Path) bool {
		return !toolchain.IsSource(file) || p.trees.after.entries[file].Kind() != verify.File
	})
	// Coverage of some other language must not pass for a test of this change.
	observed.Measured = len(sources) == 0 || slices.ContainsFunc(sources, covered.Knows)
	if len(sources) == 0 || !observed.Measured {
		return nil
	}
	changes, err := p.project.Repo.ChangesWithRenames(ctx, p.change.From, p.change.To)
	if err != nil {
		return err
	}
	earlierName := map[verify.Path]verify.Path{}
	for _, change := range changes {
		earlierName[change.Path] = change.From
	}
	observed.Untested = someLines(r, "untested", sources, func(file verify.Path) []int {
		before, _ := p.trees.before.Read(cmp.Or(earlierName[file], file))
		after, _ := p.trees.after.Read(file)
		return covered.Untested(file, before, after)
	})
	return nil
}

// someLines lists the lines of the files, up to the limits.
func someLines(r *runner.Runner, kind string, files []verify.Path, of func(verify.Path) []int) (all []queue.Lines) {
	room := mostCoveredLines
	for _, file := range files {
		lines := of(file)
		if len(lines) == 0 {
			continue
		}
		fitting := min(len(lines), room)
		if len(all) == mostCoveredFiles {
			fitting = 0
		}
		if fitting > 0 {
			all = append(all, queue.Lines{Path: file, Lines: lines[:fitting]})
		}
		if fitting < len(lines) {
			r.Warn("more lines are %s than the %d that are listed, from %s on", kind, mostCoveredLines-room+fitting,
				text.Inline(string(file)))
			break
		}
		room -= fitting
	}
	return all
}
