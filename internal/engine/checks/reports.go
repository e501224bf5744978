package checks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"glider/internal/lib/text"
	"glider/internal/proc/supervise"
	"glider/internal/rules/testdiff"
)

var globCharacter = text.Pattern(`[\\*?\[\]{}]`)

// written returns the plain files that a glob of the check's names.
func (c check) written(root *os.Root, glob string) []string {
	if glob == "" {
		return nil
	}
	pattern := path.Join(globCharacter().ReplaceAllString(string(c.Dir), `\$0`), glob)
	matches, _ := doublestar.Glob(root.FS(), pattern, doublestar.WithNoFollow())
	return slices.DeleteFunc(matches, func(match string) bool {
		info, err := root.Lstat(match)
		return err != nil || !info.Mode().IsRegular()
	})
}

func (e *execution) readTests(output string, root *os.Root, reports []string) error {
	if sizeOf(root, reports) > mostReportBytes {
		e.Run = testdiff.Run{TooLarge: true}
		e.refuse("wrote more than " + text.Size(mostReportBytes) + " of reports, which is the most that Glider reads; " +
			"have its runner leave the tests' output out of them, or split it into several checks")
		return nil
	}
	file, err := os.Open(output)
	if err != nil {
		return err
	}
	defer file.Close()
	e.Run = testdiff.ReadOutput(file)
	if info, err := file.Stat(); err == nil && info.Size() >= supervise.MaxRaw && len(reports) == 0 {
		e.Doubt = "it printed more than " + text.Size(supervise.MaxRaw)
	}
	for _, report := range reports {
		if err := addReport(&e.Run, root.FS(), report); err != nil {
			e.Doubt = fmt.Sprintf("its report %s is not JUnit XML (%s)", text.Inline(report), text.Headline(err.Error(), 100))
		}
	}
	if e.Run.TooLarge {
		e.refuse(fmt.Sprintf("named more than %d tests or %s of names, which is the most that Glider reads; "+
			"split it into several checks", testdiff.MostTests, text.Size(testdiff.MostNameBytes)))
	}
	if e.ExitCode != 0 {
		e.Run.BlameRetries()
	}
	e.Tests = e.Run.Ran()
	e.Skipped = e.Run.Skipped()
	return nil
}

// refuse fails a check whose tests are not known. One that failed by itself keeps its own reason.
func (e *execution) refuse(problem string) {
	if e.ExitCode == 0 {
		e.Problem = problem
	}
}

// mostReportBytes is the limit on all the reports of one check.
const mostReportBytes = 1 << 30

func sizeOf(root *os.Root, files []string) (sum int64) {
	for _, file := range files {
		if info, err := root.Lstat(file); err == nil {
			sum += info.Size()
		}
	}
	return sum
}

func addReport(run *testdiff.Run, files fs.FS, report string) error {
	file, err := files.Open(report)
	if err != nil {
		return err
	}
	return errors.Join(run.AddJUnit(file), file.Close())
}
