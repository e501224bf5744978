package checks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"glider/internal/engine/checks"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

func TestATrialNamesTheFoldersThatNoCheckNotices(t *testing.T) {
	const files = `mkdir -p .glider api/deep lib web/src web/tools; echo {} > web/package.json
		for f in top.py api/deep/a.py lib/a.py web/src/a.ts web/tools/a.ts; do echo fine > $f; done
		echo 'echo >> ~/open/runs; for f; do grep -q fine $f || { bad=1; test -n "$QUIET" || echo $f:1: bad; }; done; exit $bad' > run
	`
	for name, c := range map[string]struct{ checks, want, runs string }{
		"errors that name files": {"[sh run api/deep/a.py web/src/a.ts]", "[. lib web/tools]", "3"},
		"errors that do not":     {"[QUIET=1 sh run api/deep/a.py web/src/a.ts]", "[. lib web/tools]", "10"},
		"a check that would not run": {
			"[{run: sh run api/deep/a.py lib/a.py, paths: [api]}]", "[. lib web/src web/tools]", "2",
		},
		"all": {"[sh run top.py api/deep/a.py lib/a.py web/src/a.ts web/tools/a.ts]", "[]", "2"},
	} {
		t.Run(name, func(t *testing.T) {
			p := testproject.New(t, files+"echo 'checks: "+c.checks+"' > .glider/config.yaml")
			trial, err := checks.Try(t.Context(), p.Open(), func(string) {})
			testrepo.Check(t, err)
			if got := fmt.Sprint(trial.Unnoticed); got != c.want || !trial.Passed {
				t.Errorf("got %s, want %s, in %+v", got, c.want, trial)
			}
			p.WantOutput("grep -c '' ~/open/runs", c.runs)
			task := p.Task(p.Run("echo fine >> lib/a.py; echo fine >> api/deep/a.py", "."))
			if isUnchecked := fmt.Sprint(task.Unchecked) == "[lib/a.py]"; isUnchecked != slices.Contains(trial.Unnoticed, "lib") {
				t.Errorf("a task's unchecked paths are %s", task.Unchecked)
			}
		})
	}
}

// Its second test skips itself unless the file that src/socket names is there.
const service = `mkdir .glider src; echo ~/open/service > src/socket; echo 'checks: [sh run]' > .glider/config.yaml
cat > run <<'END'
echo ran >> ~/open/runs; socket=$(cat src/socket); case $socket in /*) ;; *) exit 1;; esac
printf 'TAP version 13\nok 1 - plain\nok 2 - query'; test -e "$socket" || printf ' # SKIP no database'; printf '\n1..2\n'
END
`

func TestATrialListsSkippedTests(t *testing.T) {
	p := testproject.New(t, service)
	trial, err := checks.Try(t.Context(), p.Open(), func(string) {})
	testrepo.Check(t, err)
	want := []checks.SkippedTest{{Test: "query", Reason: "no database"}}
	if !slices.Equal(trial.Checks[0].SkippedTests, want) || !strings.Contains(fmt.Sprint(trial.Warnings), "`copy`") {
		t.Errorf("got %+v", trial)
	}
}

func TestAStartThatWasLearntWithAServiceDownExcusesNoSkip(t *testing.T) {
	p := testproject.New(t, service)
	p.Want(p.Run("echo > notes", "notes"), queue.Ready, "")
	p.WantOutput("touch ~/open/service", "")
	p.Want(p.Run("echo /nowhere > src/socket", "src"), queue.NeedsAttention, queue.ReasonWeakenedTests)
}
