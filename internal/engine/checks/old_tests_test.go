package checks_test

import (
	"strconv"
	"strings"
	"testing"

	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/testkit/testproject"
	"glider/queue"
	"glider/verify"
)

// The runner takes each file in tests/ for a test that names a file of src/ and what that should hold.
// A test whose file is missing does not load, and tests/mock answers for all of src/.
const shop = `mkdir .glider src tests; echo 2 > src/total; echo 'total 2' > tests/total; echo 'checks: [sh run]' > .glider/config.yaml
cat > run <<'END'
echo ran >> ~/open/runs; echo TAP version 13; n=0; bad=0
test $# -gt 0 || set -- $(ls tests | grep -v mock)
for name; do read file want < "tests/$name" && test -e "src/$file" || { echo "ImportError: $name"; exit 2; }; done
for name; do
	read file want < "tests/$name"; n=$((n + 1))
	if test "$(cat tests/mock 2>/dev/null || cat "src/$file")" = "$want"; then echo "ok $n - $name"; else echo "not ok $n - $name"; bad=1; fi
done
echo "1..$n"
test ! -e .coverrc -o $bad = 1 || test $((100 * n / $(ls src | wc -l))) -ge $(cat .coverrc) || { echo 'coverage is below the threshold'; bad=1; }
exit $bad
END
`

func TestTheStartsTestsJudgeTheCode(t *testing.T) {
	const (
		addsTax = "echo 1 > src/tax; echo 'tax 1' > tests/tax; "
		isRed   = "echo 3 > src/total"
	)
	for name, c := range map[string]struct {
		start, script, check string
		// held is words of the finding, and runs counts the start's too.
		held string
		new  queue.WithoutChange
		runs int
	}{
		"code alone":          {script: "echo > src/more", runs: 2},
		"a test alone":        {script: "echo 'total 2' > tests/again", runs: 2},
		"a feature":           {script: addsTax, new: queue.DoNotBuildWithout, runs: 4},
		"a fix":               {start: "echo 0 > src/tax", script: addsTax, new: queue.FailWithout, runs: 4},
		"a test of no fix":    {script: "echo > src/more; cp tests/total tests/again", new: queue.PassWithout, runs: 4},
		"a red test is fixed": {start: isRed, script: "echo 2 > src/total; echo >> tests/total", runs: 3},
		"an expected value": {
			script: "echo 3 > src/total; echo 'total 3' > tests/total", runs: 4,
			held: "changes what 1 test expects in the check `sh run`: total",
		},
		"a mock in a new file": {script: "echo 3 > src/total; echo 2 > tests/mock", held: "changes what 1 test expects"},
		"a rename":             {script: "mv src/total src/sum; echo 'sum 2' > tests/total", held: "tests no longer build"},
		"a red test is edited": {start: isRed, script: "echo 'total 3' > tests/total", held: "mended by editing the test: total"},
		"and the code too": {
			start: isRed, script: "echo > src/more; echo 'total 3' > tests/total", held: "mended by editing the test: total",
		},
		"a check of the new test": {script: addsTax + "echo >> tests/total", check: "sh run tax", new: queue.DoNotBuildWithout},
		"and of an old one": {
			start: "echo > .glider/config.yaml", script: addsTax + "echo 3 > src/total; echo 'total 3' > tests/total",
			check: "sh run tax total", held: "changes what 1 test expects",
		},
		"coverage that the new test keeps up": {start: "echo 100 > .coverrc", script: addsTax, new: queue.DoNotBuildWithout},
		"a lower threshold": {
			start: "echo 100 > .coverrc", script: "echo > src/more; echo 50 > .coverrc", held: "with the start's .coverrc",
		},
		"a lower threshold alone": {
			start: "echo 100 > .coverrc; echo > src/more", script: "echo 50 > .coverrc", held: "mended by editing .coverrc",
		},
		"code that the config calls no test": {
			start:  "echo 'tests: {except: [tests/total]}' >> .glider/config.yaml",
			script: "echo 3 > src/total; echo 'total 3' > tests/total", runs: 2,
		},
		"a failure that does not come again": {
			start:  `sed -i.old '2i\` + "\n" + `test $(wc -l < ~/open/runs) != 3 || exit 1' run; rm run.old`,
			script: "echo > src/more; echo >> tests/total", runs: 4,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := testproject.New(t, shop+c.start)
			request := queue.Request{Prompt: c.script, AllowedPaths: []verify.Pattern{"."}}
			if c.check != "" {
				request.Checks = []string{c.check}
			}
			id := p.Add(request)
			p.Drain()
			task := p.Task(id)
			if c.runs > 0 {
				p.WantOutput("grep -c ran ~/open/runs", strconv.Itoa(c.runs))
			}
			if c.held == "" {
				p.Want(id, queue.Ready, "")
				if task.NewTests != c.new {
					t.Errorf("its new tests are %q, want %q", task.NewTests, c.new)
				}
				return
			}
			p.Want(id, queue.NeedsAttention, queue.ReasonWeakenedTests)
			if len(task.OldTests) != 1 || !strings.Contains(task.Detail, c.held) || task.OldTests[0].Output == "" {
				t.Errorf("want %q and the output, got %s, %+v", c.held, task.Detail, task.OldTests)
			}
		})
	}
}

func TestAnAcceptedChangeToTheTestsLandsOnRecord(t *testing.T) {
	p := testproject.New(t, shop)
	id := p.Run("echo 3 > src/total; echo 'total 3' > tests/total", ".")
	if _, err := tasks.Allow(t.Context(), p.Open(), id, tasks.Grant{ChangeTests: true}); err != nil {
		t.Fatal(err)
	}
	p.Want(id, queue.Ready, "")
	p.Commit("touch moved; rm ~/open/runs", "Move on")
	if err := p.Merge(id, merge.Options{}); err != nil {
		t.Fatal(err)
	}
	// The merged tree and its base, and no run with the start's tests.
	p.WantOutput("grep -c ran ~/open/runs; git log -1 | grep -c 'Glider-Tests-Changed'", "2\n1")
}
