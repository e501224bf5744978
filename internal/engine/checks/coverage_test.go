package checks_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glider/internal/engine/merge"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

// reporting has a check for which a line of lib/a.js ran if test/calls has it too.
const reporting = `mkdir .glider lib test
	echo 'checks: [{run: sh all.sh, coverage: "*.info"}]' > .glider/config.yaml
	printf 'one()\ntwo()\n' > lib/a.js; echo 'one()' > test/calls; echo 'SF:stale' > stale.info
	cat > all.sh <<-'END'
	echo run >> ~/open/runs; printf 'TAP version 13\nok 1 - a\n1..1\n'
	test -e silent && exit
	{ echo "SF:$PWD/lib/a.js"; n=0
	while read -r line; do n=$((n+1)); echo "DA:$n,$(grep -cF "$line" test/calls)"; done < lib/a.js
	test -e cut || echo end_of_record; } > lcov.info
	END`

func wantCoverage(t *testing.T, p *testproject.Project, id queue.ID, want string, warnings ...string) {
	t.Helper()
	p.Want(id, queue.Ready, "")
	task := p.Task(id)
	if got := fmt.Sprint(task.Measured, task.Untested, task.NewlyCovered); got != want {
		t.Errorf("measured, untested and newly covered are %s, want %s", got, want)
	}
	got := slices.DeleteFunc(task.Warnings, func(warning string) bool { return strings.Contains(warning, "no sandbox") })
	if !slices.EqualFunc(got, warnings, strings.Contains) {
		t.Errorf("the warnings are %q, want %q", got, warnings)
	}
}

func TestAReportGivesTheUntestedLines(t *testing.T) {
	p := testproject.New(t, reporting)
	id := p.Run(`printf 'one()\nthree()\n' >> lib/a.js; echo 'four()' > lib/b.js`, "lib")
	wantCoverage(t, p, id, "true [{lib/a.js [4]} {lib/b.js [1]}] []")
	wantCoverage(t, p, p.Run("echo 'five()' > lib/c.py", "lib"), "false [] []")
	wantCoverage(t, p, p.Run("touch silent", "silent"), "false [] []", "it wrote no report at *.info")
	wantCoverage(t, p, p.Run("touch cut", "cut"), "false [] []", "lcov.info cannot be read")
}

func TestNewlyCoveredLinesCostNoRunOfAKnownStart(t *testing.T) {
	p := testproject.New(t, reporting)
	testrepo.Check(t, p.Merge(p.Run("echo 'three()' >> lib/a.js", "lib"), merge.Options{}))
	p.Sh("rm ~/open/runs")
	wantCoverage(t, p, p.Run("echo 'three()' >> test/calls", "test"), "true [] [{lib/a.js [3]}]")
	p.WantOutput("cat ~/open/runs", "run")
}

// standInForGo fails its test if a file says so, and with coverage says that the line numbered by -run ran.
const standInForGo = `#!/bin/sh
test "$1" = env && echo go1.26.0 && exit
test -e fails_once && ! test -e golden && { touch golden; exit 1; }
case $2 in -coverprofile=*)
	test -e fails_with_coverage && exit 1
	printf 'mode: set\nm/a.go:1.1,3.9 3 0\nm/a.go:%s.1,%s.9 1 1\n' "$5" "$5" > "${2#*=}"
esac
printf '=== RUN   TestA\n--- PASS: TestA (0.00s)\nok  \tm\t0.1s\n'
`

func TestGoIsMeasuredWithoutDecidingATask(t *testing.T) {
	p := testproject.New(t, `mkdir .glider; echo 'module m' > go.mod; touch a.go
		echo 'checks: [go test -run 1 && go test -run 3]' > .glider/config.yaml`)
	testrepo.Check(t, os.WriteFile(filepath.Join(os.Getenv("PATH"), "go"), []byte(standInForGo), 0o777))
	const edit = `printf 'a()\nb()\nc()\n' > a.go; `
	wantCoverage(t, p, p.Run(edit, "."), "true [{a.go [2]}] []")
	wantCoverage(t, p, p.Run(edit+"touch fails_with_coverage", "."), "false [] []", "needs `coverage: off`")
	wantCoverage(t, p, p.Run(edit+"echo 'testing.CoverMode()' >> a.go", "."), "false [] []")
	p.Want(p.Run(edit+"touch fails_once", "."), queue.Failed, queue.ReasonChecksFailed)
	p.Commit(`echo 'checks: [{run: go test -run 1, coverage: OFF}]' > .glider/config.yaml`, "Off")
	wantCoverage(t, p, p.Run(edit+"touch fails_with_coverage", "."), "false [] []")
}
