package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkGoCoverage is the cost of a Go check's coverage. The reference is the same check with `coverage: off`.
// A project of 10 packages is measured whole, and one of 45 only where it changes.
func BenchmarkGoCoverage(b *testing.B) {
	for _, packages := range []int{10, 45} {
		b.Run(fmt.Sprint(packages, "-packages"), func(b *testing.B) {
			w := newWorkbench(b, 1, "go")
			for n := range packages {
				w.writeGoPackage(n)
			}
			w.sh(`printf 'module bench\n\ngo 1.22\n' > go.mod; mkdir .glider; touch with without
				echo 'checks: [{run: go test ./..., paths: [with]}, {run: go test ./.../, paths: [without], coverage: off}]' \
					> .glider/config.yaml
				git add -A; git commit -qm Packages`)
			edits := 0
			// Tasks share their start, so each runs its check once.
			task := func(marker string) time.Duration {
				edits++
				script := fmt.Sprintf("echo 1 > %s; printf 'func Untested() int {\\nreturn %d\\n}\\n' >> p1/a.go", marker, edits)
				id := w.run("glider", "queue", "add", "--adapter", "shell", "--allow", marker, "--allow", "p1", script)
				took := timed(func() { w.run("glider", "work", "--drain") })
				isMeasured := strings.Contains(w.run("glider", "queue", "show", id, "--json"), `"coverage_measured": true`)
				if isMeasured != (marker == "with") {
					b.Fatalf("a task %s coverage has coverage_measured: %t", marker, isMeasured)
				}
				w.run("glider", "reject", id)
				return took
			}
			// The first of each learns the start, and the second finds Go's cache filled.
			for _, marker := range []string{"with", "without", "with", "without"} {
				task(marker)
			}
			compare(b, 3, func() time.Duration { return task("with") }, func() time.Duration { return task("without") })
		})
	}
}

// writeGoPackage writes 200 lines, and a test that calls them over and over and never waits. Most import the first.
func (w *workbench) writeGoPackage(n int) {
	code := fmt.Sprintf("package p%d\n", n)
	if n > 0 {
		code += "import \"bench/p0\"\nvar _ = p0.F0\n"
	}
	test := fmt.Sprintf("package p%d\nimport \"testing\"\nfunc TestAll(t *testing.T) {\nfor i := range 100000 {\n", n)
	for f := range 33 {
		code += fmt.Sprintf("func F%d(n int) int {\nif n%%3 == 0 {\nreturn n + %d\n}\nreturn n * 2\n}\n", f, f)
		test += fmt.Sprintf("if F%d(i) < 0 {\nt.Fatal(i)\n}\n", f)
	}
	folder := filepath.Join(w.repo, fmt.Sprint("p", n))
	w.check(os.Mkdir(folder, 0o777))
	w.check(os.WriteFile(filepath.Join(folder, "a.go"), []byte(code), 0o666))
	w.check(os.WriteFile(filepath.Join(folder, "a_test.go"), []byte(test+"}\n}\n"), 0o666))
}
