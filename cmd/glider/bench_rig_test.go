package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// A workbench is a scratch repository with the real binary, for benchmarks that compare two commands in one run.
type workbench struct {
	b         *testing.B
	dir, repo string
	env       []string
}

// newWorkbench commits that many files of about 4 KB, 20 to a folder. It uses tmpfs where there is one.
func newWorkbench(b *testing.B, files int, extraPrograms ...string) *workbench {
	b.Helper()
	w := &workbench{b: b}
	var err error
	if w.dir, err = os.MkdirTemp("/dev/shm", "glider-bench-"); err != nil { //nolint:usetesting // b.TempDir is not on tmpfs
		w.dir = b.TempDir()
	}
	b.Cleanup(func() { os.RemoveAll(w.dir) })
	w.repo = filepath.Join(w.dir, "repo")
	w.env, err = isolate(w.dir, extraPrograms...)
	w.check(err)
	w.check(os.Remove(w.program("glider")))
	w.build(".", "glider")
	for n := range files {
		path := filepath.Join(w.repo, benchFile(n))
		w.check(os.MkdirAll(filepath.Dir(path), 0o777))
		w.check(os.WriteFile(path, []byte(strings.Repeat(fmt.Sprintf("line of text in file %010d\n", n), 128)), 0o666))
	}
	// git reads again every file that is no older than the index, so the index is written a second later.
	w.sh("git init -q && git config gc.auto 0 && git add -A && git commit -qm Start && git gc -q && sleep 1.1 && git update-index --really-refresh")
	return w
}

func benchFile(n int) string { return fmt.Sprintf("d%02d/d%02d/f%02d.txt", n/1000, n/20%50, n%20) }

func (w *workbench) build(source, name string) {
	w.b.Helper()
	// These are the settings of a release.
	build := exec.Command("go", "build", "-tags=urfave_cli_no_docs", "-ldflags=-s -w", "-o", w.program(name), source)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	w.check(build.Run())
}

func (w *workbench) program(name string) string { return filepath.Join(w.dir, "bin", name) }

func (w *workbench) check(err error) {
	w.b.Helper()
	if err != nil {
		w.b.Fatal(err)
	}
}

func (w *workbench) command(program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = w.program(program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = w.repo, w.env
	return cmd
}

// run runs a program in the repository, and returns its trimmed stdout.
func (w *workbench) run(program string, args ...string) string {
	w.b.Helper()
	var stderr strings.Builder
	cmd := w.command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		w.b.Fatalf("%s %q: %v\n%s", program, args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (w *workbench) sh(script string) string { return w.run("sh", "-ec", script) }

func timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}

func median[T time.Duration | float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// compare measures the two in turn, and reports their medians and the median of subject over reference.
func compare(b *testing.B, rounds int, subject, reference func() time.Duration) {
	b.Helper()
	var subjects, references []time.Duration
	var ratios []float64
	for round := range rounds {
		subjects, references = append(subjects, subject()), append(references, reference())
		ratios = append(ratios, float64(subjects[round])/float64(references[round]))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(subjects).Seconds()*1000, "subject-ms")
	b.ReportMetric(median(references).Seconds()*1000, "reference-ms")
	b.ReportMetric(median(ratios), "ratio")
}
