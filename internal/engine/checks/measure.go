package checks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"glider/internal/data/config"
	"glider/internal/engine/runner"
	"glider/internal/lib/durable"
	"glider/internal/lib/text"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/sandbox"
	"glider/internal/rules/coverage"
	"glider/internal/rules/toolchain"
	"glider/verify"
)

// meter is how a check's coverage is taken.
type meter struct {
	tree *tree
	// goPackages is those for which Glider adds coverage to its `go test`. With none, it runs as it is written.
	goPackages []string
}

// measuredFailure is a check that failed with the coverage that Glider added, which may be the cause.
type measuredFailure struct{ command string }

func (f measuredFailure) Error() string { return f.command + " failed with coverage" }

// executeMeasured is execute for a tree whose coverage is wanted. No failure with Glider's own coverage counts.
// The checks start again alone and without it, on a fresh checkout, as what a failed run leaves could help the next.
func (p Plan) executeMeasured(
	ctx context.Context, r *runner.Runner, inputs runner.Inputs, on *tree, checks []check,
) ([]execution, error) {
	checks = slices.Clone(checks)
	packages := p.goPackages(ctx, on, checks)
	for i, c := range checks {
		checks[i].meter = &meter{tree: on}
		if c.getsGoCoverage() {
			checks[i].meter.goPackages = packages
		}
	}
	warnings := slices.Clone(r.Warnings)
	executions, err := execute(ctx, r, inputs, checks)
	failure, isMeasured := errors.AsType[measuredFailure](err)
	if !isMeasured {
		return executions, err
	}
	r.Warnings = warnings
	r.Logf("running the checks again with no coverage, in case that was the cause")
	for _, c := range checks {
		c.meter.goPackages = nil
	}
	executions, err = execute(ctx, r, inputs, alone(checks))
	failsAgain := func(done execution) bool { return done.Command == failure.command && done.hasFailure() }
	if err == nil && !slices.ContainsFunc(executions, failsAgain) {
		r.Warn("the check `%s` failed with Go's coverage, and passed alone and without; it is flaky, "+
			"shares a database, or needs `coverage: off` in %s",
			text.Headline(failure.command, 60), config.File)
	}
	return executions, err
}

func (e *execution) hasFailure() bool { return e.ExitCode != 0 || e.Run.Failed() > 0 }

// measurement is the taking of coverage from one run of a check.
type measurement struct {
	check check
	root  *os.Root
	// goFolder holds the wrapper for go, and the profiles. It is "" if there is none.
	goFolder string
	// earlier is the files that had a report's name before the run. To remove them could change how it goes.
	earlier map[string]fs.FileInfo
}

func (c check) startMeasuring(r *runner.Runner, root *os.Root) measurement {
	m := measurement{check: c, root: root, earlier: map[string]fs.FileInfo{}}
	for _, report := range m.reports() {
		m.earlier[report], _ = root.Lstat(report) // nil is like no file
	}
	if c.meter == nil || len(c.meter.goPackages) == 0 {
		return m
	}
	var err error
	if m.goFolder, err = os.MkdirTemp(sandbox.Resolved(r.Slot.Temp()), "coverage"); err == nil {
		err = hermetic.WrapGo(m.goFolder, c.meter.goPackages)
	}
	if err != nil {
		r.Logf("the check gets no coverage: %v", err)
	}
	return m
}

func (m measurement) clear() {
	if m.goFolder != "" {
		_ = durable.RemoveAll(m.goFolder) // it goes with the slot's temp folder at the latest
	}
}

// reports returns the files that the check's `coverage` names, but for those that are as they were.
func (m measurement) reports() []string {
	if m.check.Coverage == config.CoverageOff {
		return nil
	}
	return slices.DeleteFunc(m.check.written(m.root, m.check.Coverage), func(report string) bool {
		before := m.earlier[report]
		now, err := m.root.Lstat(report)
		return err != nil || os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) && before.Size() == now.Size()
	})
}

// finish completes an execution. Its only error is a measuredFailure.
func (m measurement) finish(r *runner.Runner, done *execution) error {
	c := m.check
	if m.goFolder != "" && done.hasFailure() {
		return measuredFailure{c.Run}
	}
	reports := m.reports()
	for _, report := range reports {
		// A wide glob must not excuse a source that the check made.
		if !toolchain.IsSource(verify.Path(report)) {
			done.reports = append(done.reports, verify.Path(report))
		}
	}
	if c.meter == nil || done.ExitCode != 0 || c.Coverage == config.CoverageOff {
		return nil
	}
	var err error
	switch {
	case m.goFolder != "":
		done.Coverage, err = m.readProfiles(r)
	case c.Coverage != "":
		done.Coverage, err = m.readReports(r, reports)
	}
	if err != nil {
		r.Warn("the lines that the check `%s` ran are not known, as %s; correct its command or its `coverage` in %s",
			text.Headline(c.Run, 60), text.Headline(err.Error(), 300), config.File)
	}
	return nil
}

func (m measurement) readReports(r *runner.Runner, reports []string) (*coverage.Coverage, error) {
	if len(reports) == 0 {
		return nil, errors.New("it wrote no report at " + m.check.Coverage)
	}
	covered, err := m.read(r, m.root, reports)
	if covered == nil && err == nil {
		err = errors.New("no name in " + text.List(reports) + " is clearly that of a file of the repository")
	}
	return covered, err
}

// readProfiles returns nil if no `go test` could be measured after all.
func (m measurement) readProfiles(r *runner.Runner) (*coverage.Coverage, error) {
	temp, err := os.OpenRoot(filepath.Dir(m.goFolder))
	if err != nil {
		return nil, err
	}
	defer temp.Close()
	inFolder := check{Step: config.Step{Dir: config.Path(filepath.Base(m.goFolder))}}
	return m.read(r, temp, inFolder.written(temp, hermetic.GoProfiles))
}

func (m measurement) read(r *runner.Runner, root *os.Root, reports []string) (*coverage.Coverage, error) {
	c := m.check
	reader := coverage.NewReader(c.meter.tree, verify.Path(c.Dir), r.Slot.Root, sandbox.Resolved(r.Slot.Root))
	for _, report := range reports {
		if err := addCoverageReport(reader, root, report); err != nil {
			return nil, fmt.Errorf("its report %s cannot be read (%w)", report, err)
		}
	}
	return reader.Coverage(), nil
}

func addCoverageReport(reader *coverage.Reader, root *os.Root, report string) error {
	file, err := root.Open(report)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return reader.Add(verify.Path(report), file, info.Size())
}
