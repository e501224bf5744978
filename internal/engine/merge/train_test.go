package merge_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"glider/internal/engine/merge"
	"glider/internal/lib/fault"
	"glider/queue"
	"glider/verify"
)

var seeds = flag.Uint64("seeds", 3, "how many seeded trains to compare with --one-by-one")

var slow = flag.Bool("slow", false, "also run the long tables of checks that read the change")

func skipUnlessSlow(t *testing.T) {
	t.Helper()
	if !*slow {
		t.Skip("it runs with -slow")
	}
}

// Every check here, once it fails, fails on each later commit too. So the two ways have to agree in everything.
const (
	mixedConfig = `checks:
  - {run: sh order.sh, paths: [db]}
  - sh tests.sh
  - '! { test -e src/left && test -e src/right; }'
shared: [{path: log, merge: union}]
overlap: allow`
	// No reading of order.sh shows that it looks at the base.
	mixedProject = `mkdir db; touch db/1_start; echo '# Log' > log; mkdir src/tests; echo > src/tests/old
cat > order.sh <<'END'
name=BASE; eval "base=\$GLIDER_$name"; tool=git
last=$($tool ls-tree --name-only "$base:db" | cut -d_ -f1 | sort | tail -n 1)
for file in $($tool diff --name-only "$base" HEAD -- db); do test "$(echo "${file#db/}" | cut -d_ -f1)" -gt "$last" || exit 1; done
END
cat > tests.sh <<'END'
echo ran >> ~/open/runs; echo TAP version 13; n=0
for name in $(ls src/tests); do test -e "src/off-$name" || { n=$((n + 1)); echo "ok $n - $name"; }; done
echo "1..$n"
END`
)

// randomRequest returns a task that passes by itself, and may clash with others.
func randomRequest(random *rand.Rand, n int, earlier []queue.ID) queue.Request {
	request := queue.Request{AllowedPaths: []verify.Pattern{"src", "db", "log"}}
	scripts := []string{
		"touch src/left", "touch src/right", fmt.Sprintf("echo %d > src/same", n), "echo alike > src/alike",
		fmt.Sprintf("touch db/%d_of_%d", 2+random.IntN(2), n), fmt.Sprintf("touch db/%d_of_%d", 2+random.IntN(2), n),
		fmt.Sprintf("echo '- %d' >> log", n), "echo > src/tests/new", "touch src/off-new",
		fmt.Sprintf("touch src/%[1]d.a src/%[1]d.b src/%[1]d.c", n),
	}
	request.Prompt = scripts[random.IntN(len(scripts))]
	if random.IntN(3) == 0 {
		request.Checks = []string{`test "$(git diff --name-only main HEAD | wc -l)" -le 3`}
	}
	if len(earlier) > 0 && random.IntN(5) == 0 {
		request.After = []queue.ID{earlier[random.IntN(len(earlier))]}
		request.Prompt = fmt.Sprintf("touch src/after-%d", n)
		request.Checks = nil
	}
	return request
}

// landAll returns what became of each task, and then the branch's history.
func (r *rig) landAll(options merge.Options, ids []queue.ID) (fates []string) {
	errs := r.mergeAll(options, ids...)
	for _, id := range ids {
		task := r.Task(id)
		fates = append(fates, fmt.Sprintf("%s: %s %s, exit %d", task.Prompt, task.State, task.Reason, fault.CodeOf(errs[id])))
	}
	return append(fates, r.Sh("git log --format='%T %s'; git status --porcelain"))
}

func TestATrainLandsWhatOneByOneDoes(t *testing.T) {
	seen := map[string]bool{}
	for seed := uint64(2); seed < 2+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, random := newRig(t, mixedConfig, mixedProject), rand.New(rand.NewPCG(seed, 1))
			var ids []queue.ID
			for n := range 8 {
				ids = append(ids, r.Add(randomRequest(random, n, ids)))
			}
			r.Drain()
			r.Sh("cp -pPR .glider .git ~/open/")
			train := r.landAll(merge.Options{}, ids)
			r.Sh("rm -rf .glider .git; mv ~/open/.glider ~/open/.git .; git reset -q --hard; git clean -fdq")
			alone := r.landAll(merge.Options{OneByOne: true}, ids)
			if !slices.Equal(train, alone) {
				t.Errorf("the train:\n%s\n\none by one:\n%s", strings.Join(train, "\n"), strings.Join(alone, "\n"))
			}
			for _, id := range ids {
				seen[fmt.Sprint(r.Task(id).State, r.Task(id).Reason)] = true
			}
		})
	}
	for _, fate := range []string{"merged", "needs_attentionchecks_failed", "needs_attentionconflict"} {
		if !seen[fate] {
			t.Errorf("no task ended as %s, so the seeds prove too little: %q", fate, slices.Sorted(maps.Keys(seen)))
		}
	}
}

func TestACheckThatReadsTheChangeGetsEachTasksOwn(t *testing.T) {
	skipUnlessSlow(t)
	for name, base := range map[string]string{
		"by a variable that is named": "$GLIDER_BASE",
		"by one that is not":          `$(name=BASE; eval "echo \$GLIDER_$name")`,
		"by the branch":               "main",
		"by the parent":               "HEAD~1",
	} {
		t.Run(name, func(t *testing.T) {
			// It allows one new file, and only if the base has no other.
			script := `tool=git; base=` + base + `
test "$($tool diff --name-only $base HEAD | wc -l)" -eq 1 || exit 1
! { $tool diff --name-only $base HEAD | grep -q only && $tool ls-tree --name-only $base:src | grep -q only; }`
			r := newRig(t, "checks: [sh one.sh]", "cat > one.sh <<'END'\n"+script+"\nEND")
			ids := []queue.ID{r.add("touch src/only-1"), r.add("touch src/only-2"), r.add("touch src/3"), r.add("touch src/4")}
			r.Drain()
			r.mergeAll(merge.Options{}, ids...)
			r.WantOutput("ls src", "3\n4\nonly-1\nstart")
			r.Want(ids[1], queue.NeedsAttention, queue.ReasonChecksFailed)
		})
	}
}

func TestOtherChecksStillRunOnceForAll(t *testing.T) {
	// Builds ask git for their version, which is no look at the change.
	const version = "echo 'git describe --always --dirty; git log -1 --format=%H; git status' >> tests.sh"
	r := newRig(t, mixedConfig, mixedProject+"\n"+version)
	var ids []queue.ID
	for n := range 4 {
		request := queue.Request{Prompt: fmt.Sprintf("echo > src/tests/%d", n), AllowedPaths: []verify.Pattern{"src"}}
		ids = append(ids, r.Add(request))
	}
	r.Drain()
	r.Sh("rm ~/open/runs")
	r.mergeAll(merge.Options{}, ids...)
	r.WantOutput("cat ~/open/runs; git reflog main | grep -c glider; ls src/tests | wc -l", "ran\n1\n5")
}

func TestATrainWaitsForAWorkerToLetGoOfAReadyTask(t *testing.T) {
	r := newRig(t, "", "")
	first, second := r.ready("touch src/first"), r.ready("touch src/second")
	held, err := r.Open().Store.Own(second)
	r.wantNoError(err)
	time.AfterFunc(300*time.Millisecond, held.Release)
	r.mergeAll(merge.Options{}, first, second)
	r.WantOutput("git reflog main | grep -c glider; ls src", "1\nfirst\nsecond\nstart")
}

func TestATaskMayNotSwitchOffATestThatAnotherAdds(t *testing.T) {
	r := newRig(t, mixedConfig, mixedProject)
	adds, hides := r.ready("echo > src/tests/new"), r.ready("touch src/off-new")
	r.wantError(r.mergeAll(merge.Options{}, adds, hides)[hides], fault.Refused, "weakens the tests")
	r.Want(adds, queue.Merged, "")
}

func TestATrainThatChangesNothingInSumIsChecked(t *testing.T) {
	r := newRig(t, "", "")
	adds := r.ready("touch src/shim")
	removes := r.Add(queue.Request{
		Prompt: "rm src/shim", AllowedPaths: []verify.Pattern{"src"}, After: []queue.ID{adds}, Checks: []string{"! grep -r shim src"},
	})
	r.Drain()
	r.Commit("echo 'needs shim' > src/user", "Use it")
	r.mergeAll(merge.Options{}, adds, removes)
	r.Want(adds, queue.Merged, "")
	r.Want(removes, queue.NeedsAttention, queue.ReasonChecksFailed)
}

func TestATaskKeepsItsPlaceInATrain(t *testing.T) {
	r := newRig(t, "overlap: allow", "")
	// The second conflicts with the first, and would fit again behind the third, which takes the first back.
	first, second := r.ready("echo 1 > src/start"), r.ready("echo 2 > src/start")
	third := r.ready("echo start > src/start", first)
	r.mergeAll(merge.Options{}, first, second, third)
	r.Want(second, queue.NeedsAttention, queue.ReasonConflict)
	r.Want(third, queue.Merged, "")
}

func TestASetupThatFailsForOneTaskStopsOnlyThatOne(t *testing.T) {
	r := newRig(t, "checks: ['true']\nsetup: ['! { test -e src/left && test -e src/right; }']", "")
	left, right, last := r.ready("touch src/left"), r.ready("touch src/right"), r.ready("touch src/last")
	r.Commit("touch moved", "Move on")
	r.wantError(r.mergeAll(merge.Options{}, left, right, last)[right], fault.NoResult, "setup")
	r.WantOutput("ls src", "last\nleft\nstart")
}

func TestACheckGoesWithThoseWhoseFilesItUses(t *testing.T) {
	skipUnlessSlow(t)
	const (
		listChange = `mkdir -p out; git diff --name-only $GLIDER_BASE HEAD > out/list; git ls-tree -r --name-only $GLIDER_BASE > out/old`
		judgeList  = `test -s out/list && ! { grep -q only out/list && grep -q only out/old; }`
		suite      = `echo ran >> ~/open/runs`
	)
	for name, c := range map[string]struct {
		checks []string
		runs   string
	}{
		"a reader that leaves files":     {[]string{suite, listChange, judgeList}, "1"},
		"one that leaves them in TMPDIR": {[]string{suite, inTemp(listChange), inTemp(judgeList)}, "1"},
		"a reader that leaves none":      {[]string{"(" + listChange + "; " + judgeList + ") && rm -r out", suite}, "1"},
		"a build before the reader":      {[]string{"mkdir out; " + suite, "! test -d out || { " + listChange + "; " + judgeList + "; }"}, "4"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "checks: ['"+strings.Join(c.checks, "', '")+"']", "echo out > .gitignore")
			good := []queue.ID{r.add("touch src/only-1"), r.add("touch src/2"), r.add("touch src/3")}
			clashing := []queue.ID{r.add("touch src/only-4"), r.add("touch src/5")}
			r.Drain()
			r.Sh("rm ~/open/runs")
			r.mergeAll(merge.Options{}, good...)
			r.WantOutput("grep -c ran ~/open/runs", c.runs)
			r.mergeAll(merge.Options{}, clashing...)
			r.WantOutput("ls src", "2\n3\n5\nonly-1\nstart")
		})
	}
}

func inTemp(command string) string { return strings.ReplaceAll(command, "out", "$TMPDIR/out") }

func TestTheSameCommandInTwoFoldersIsTwoChecks(t *testing.T) {
	r := newRig(t, "checks: [{run: sh ../tests.sh, dir: a, paths: [a]}, {run: sh ../tests.sh, dir: b, paths: [b]}]",
		mixedProject+"\nmkdir a b; cp -R src a; cp -R src b")
	var ids []queue.ID
	for _, test := range []string{"a/src/tests/1", "a/src/tests/2", "b/src/tests/3"} {
		ids = append(ids, r.Run("echo > "+test, verify.Pattern(test)))
	}
	r.Sh("rm ~/open/runs")
	r.mergeAll(merge.Options{}, ids...)
	r.WantOutput("grep -c ran ~/open/runs", "2")
	if results := r.Task(ids[2]).CheckResults; len(results) != 1 || results[0].Dir != "b" || results[0].Tests != 2 {
		t.Errorf("the task in b has the results %+v", results)
	}
}

func TestAChainedTaskIsCheckedAgainstItsTargetAsThatWillBe(t *testing.T) {
	r := newRig(t, "checks: ['! { git diff --name-only main HEAD | grep -q only && git ls-tree main:src | grep -q only; }']", "")
	id := r.add("touch src/only-2", r.add("touch src/only-1"))
	r.Drain()
	r.Want(id, queue.Failed, queue.ReasonChecksFailed)
}

func TestAResultOfWhichGitHasLostAFolderDeletesNothing(t *testing.T) {
	for name, options := range map[string]merge.Options{"a train": {}, "one by one": {OneByOne: true}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "", "mkdir src/deep; touch src/deep/old")
			lost, other := r.ready("touch src/deep/new"), r.ready("touch src/other")
			r.Commit("touch src/deep/moved", "Move on")
			r.Sh(`rm -f ".git/objects/$(git rev-parse "$1:src/deep" | sed 's|..|&/|')"`, string(r.Task(lost).Result))
			if err := r.mergeAll(options, lost, other)[lost]; err == nil {
				t.Error("it landed")
			}
			r.WantOutput("ls src/deep src/other", "src/other\n\nsrc/deep:\nmoved\nold")
		})
	}
}

func TestACheckThatReadsEarlierMessagesGetsEachTasksOwn(t *testing.T) {
	for _, log := range []string{"git log -1 --format=%s HEAD~1", "git log -2 --format=%s | tail -n 1"} {
		t.Run(log, func(t *testing.T) {
			r := newRig(t, "checks: ['! "+log+" | grep -q freeze']", "")
			ids := []queue.ID{r.add("touch src/freeze"), r.add("touch src/2"), r.add("touch src/3")}
			r.Drain()
			r.mergeAll(merge.Options{}, ids...)
			r.WantOutput("ls src", "freeze\nstart")
		})
	}
}

func TestAFailureInOneFolderIsNoFlakeOfAnother(t *testing.T) {
	// The check in b fails on the second task's commit, and is none of that task's.
	const same = "test ! -e ../a/second || test -e second"
	r := newRig(t, "checks: [{run: '"+same+"', dir: a, paths: [a]}, {run: '"+same+"', dir: b, paths: [b]}]",
		"mkdir a b; touch a/start b/start")
	first, second := r.Run("touch b/first", "b"), r.Run("touch a/second", "a")
	r.mergeAll(merge.Options{}, first, second)
	r.Want(second, queue.Merged, "")
	if warnings := r.Task(second).Warnings; len(warnings) > 0 {
		t.Errorf("it is warned that %q", warnings)
	}
}
