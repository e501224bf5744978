package merge_test

import (
	"strings"
	"testing"

	"glider/internal/engine/merge"
	"glider/internal/engine/review"
	"glider/internal/lib/fault"
	"glider/internal/testkit/testproject"
	"glider/queue"
	"glider/verify"
)

// newPausingRig has a check that waits, once the branch has the file moved.
func newPausingRig(t *testing.T) *rig {
	t.Helper()
	return newRig(t, "checks: ['test ! -e moved || { "+testproject.Pause("check")+"; }']", "")
}

// meanwhile runs the user's script while the landing is in its checks, and returns the landing's error.
func (r *rig) meanwhile(script string, land func() error) error {
	r.t.Helper()
	ended := make(chan error)
	go func() { ended <- land() }()
	r.AwaitPause("check")
	r.Sh(script)
	r.Resume("check")
	return <-ended
}

func (r *rig) reviewWorktree(id queue.ID) string {
	r.t.Helper()
	root, err := review.Worktree(r.t.Context(), r.Open(), id, false, review.Voice{})
	r.wantNoError(err)
	return root
}

func TestACheckoutThatTakesTheBranchMeanwhileGetsTheFiles(t *testing.T) {
	for name, take := range map[string]string{"a switch": "git switch -q main", "a new worktree": "git worktree add -q ../other main"} {
		t.Run(name, func(t *testing.T) {
			r := newPausingRig(t)
			id := r.ready("touch src/a")
			r.Commit("touch moved", "Move on")
			r.Sh("git switch -qc side")
			r.wantNoError(r.meanwhile(take, func() error { return r.Merge(id, merge.Options{}) }))
			r.WantOutput("test ! -d ../other || cd ../other; git status --porcelain; ls src", "a\nstart")
		})
	}
}

func TestACheckoutThatLeavesTheBranchMeanwhileIsNotTouched(t *testing.T) {
	r := newPausingRig(t)
	id := r.ready("touch src/a")
	r.Commit("touch moved", "Move on")
	r.wantNoError(r.meanwhile("git switch -qc side", func() error { return r.Merge(id, merge.Options{}) }))
	r.WantOutput("git status --porcelain; ls src; git ls-tree --name-only main:src", "start\na\nstart")
}

func TestAConfigThatChangesMeanwhileIsTheOneThatCounts(t *testing.T) {
	r := newPausingRig(t)
	id := r.ready("touch src/a")
	r.Commit("touch moved", "Move on")
	err := r.meanwhile("echo 'protected: [src/a]' >> .glider/config.yaml", func() error { return r.Merge(id, merge.Options{}) })
	r.wantError(err, fault.Refused, "protected")
	r.WantOutput("ls src", "start")
}

func TestAnEditMadeMeanwhileStopsTheMerge(t *testing.T) {
	for name, before := range map[string]string{"the first": "true", "one more": "echo early >> src/a"} {
		t.Run(name, func(t *testing.T) {
			r := newPausingRig(t)
			id := r.ready("touch src/a")
			inReview := "cd " + r.reviewWorktree(id) + "; "
			r.Sh(inReview + before)
			r.Commit("touch moved", "Move on")
			err := r.meanwhile(inReview+"echo late >> src/a", func() error { return r.Merge(id, merge.Options{}) })
			r.wantError(err, fault.Conflict, "was edited while it was checked")
			r.wantNoError(r.Merge(id, merge.Options{}))
			r.WantOutput("tail -n 1 src/a", "late")
		})
	}
}

func TestAnEditMadeDuringATrainLands(t *testing.T) {
	r := newPausingRig(t)
	first, second := r.ready("touch src/a"), r.ready("touch src/b")
	edit := "echo late >> " + r.reviewWorktree(second) + "/src/b"
	r.Commit("touch moved", "Move on")
	r.wantNoError(r.meanwhile(edit, func() error { return r.mergeAll(merge.Options{}, first, second)[second] }))
	r.WantOutput("cat src/a src/b", "late")
}

func TestADependencyThatGoesMeanwhileStopsTheMerge(t *testing.T) {
	r := newPausingRig(t)
	below := r.ready("touch src/lib")
	id := r.ready("touch src/app", below)
	r.wantNoError(r.Merge(below, merge.Options{}))
	r.Commit("touch moved", "Move on")
	err := r.meanwhile("git reset -q --hard HEAD~2", func() error { return r.Merge(id, merge.Options{}) })
	r.wantError(err, fault.NoResult, "taken off main")
}

func TestAStagedDependencyThatIsDiscardedMeanwhileStopsTheMerge(t *testing.T) {
	r := newPausingRig(t)
	below := r.ready("touch src/lib")
	id := r.ready("touch src/app", below)
	r.wantNoError(r.Merge(below, merge.Options{Stage: true}))
	r.Sh("touch moved; git add moved; git commit -qm 'Move on' moved")
	err := r.meanwhile("git reset -q --hard", func() error { return r.Merge(id, merge.Options{Stage: true}) })
	r.wantError(err, fault.NoResult, "not merged yet")
	r.WantOutput("git status --porcelain", "")
}

func TestADependencyHasToBeOnTheBranch(t *testing.T) {
	const rewrite = "echo other > src/lib; echo 3 > src/version; git add -A; git commit -qm Rewrite"
	for name, c := range map[string]struct {
		script string
		lands  bool
	}{
		"dropped":                   {"git reset -q --hard HEAD^", false},
		"reverted":                  {"git revert --no-edit HEAD", false},
		"dropped and rewritten":     {"git reset -q --hard HEAD^; " + rewrite, false},
		"dropped, but for one file": {"git reset -q --hard HEAD^; echo 2 > src/version; git add -A; git commit -qm Bump", false},
		"built on":                  {rewrite, true},
		"reworded":                  {"git commit -q --amend -m 'No trailers'", true},
		"amended and pruned":        {"echo other > src/lib; git commit -qa --amend --no-edit; " + prune, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "", "")
			below := r.ready("echo lib > src/lib; echo 2 > src/version")
			id := r.ready("touch src/app", below)
			r.wantNoError(r.Merge(below, merge.Options{}))
			r.Sh(c.script)
			if err := r.Merge(id, merge.Options{}); (err == nil) != c.lands {
				t.Errorf("got %v, want it to land: %t", err, c.lands)
			}
		})
	}
}

func TestADependencyThatALaterTaskTookOutIsNotMissed(t *testing.T) {
	r := newRig(t, "", "")
	adds := r.ready("touch src/shim")
	removes := r.ready("rm src/shim", adds)
	last := r.ready("touch src/app", adds, removes)
	r.wantNoError(r.mergeAll(merge.Options{OneByOne: true}, adds, removes, last)[last])
}

func TestADependencyOfADependencyHasToBeOnTheBranch(t *testing.T) {
	r := newRig(t, "", "")
	first := r.ready("touch src/1")
	second := r.ready("touch src/2", first)
	third := r.ready("touch src/3", second)
	r.mergeAll(merge.Options{}, first, second)
	r.Sh("git revert --no-edit HEAD^")
	r.wantError(r.Merge(third, merge.Options{}), fault.NoResult, string(first)+", whose change has since been taken off")
}

func TestAChangeThatWasThereAndGoesMeanwhileLandsAfterAll(t *testing.T) {
	r := newPausingRig(t)
	there := r.ready("touch src/a")
	refused := r.Add(queue.Request{Prompt: "touch src/b", AllowedPaths: []verify.Pattern{"src"}, Checks: []string{"test ! -e moved"}})
	r.Drain()
	r.Commit("touch moved src/a", "Move on")
	r.wantNoError(r.meanwhile("git reset -q --hard HEAD^", func() error { return r.mergeAll(merge.Options{}, there, refused)[there] }))
	r.WantOutput("ls src/a", "src/a")
}

// beforeTheBranchMoves has git run the user's script once, just before Glider first moves main.
func (r *rig) beforeTheBranchMoves(script string) {
	r.t.Helper()
	r.Sh(`git=$(command -v git); mv "$git" "$git-itself"; mkdir "$git-real"; mv "$git-itself" "$git-real/git"
cat > "$git" <<END
#!/bin/sh
case "\$*" in *update-ref*refs/heads/main*) if mkdir "$HOME/raced" 2>/dev/null; then (cd "$PWD"; unset GIT_DIR GIT_WORK_TREE; $1) || exit; fi;; esac
exec "$git-real/git" "\$@"
END
chmod +x "$git"`, script)
}

func TestASwitchJustBeforeTheBranchMovesGetsTheFiles(t *testing.T) {
	for name, take := range map[string]string{"a switch": "git switch -q main", "a new worktree": "git worktree add -q ../other main"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "", "")
			id := r.ready("touch src/a")
			r.Sh("git switch -qc side")
			r.beforeTheBranchMoves(take)
			r.wantNoError(r.Merge(id, merge.Options{}))
			r.WantOutput("test ! -d ../other || cd ../other; git branch --show-current; git status --porcelain; ls src", "main\na\nstart")
		})
	}
}

func TestASlowSwitchIsWaitedFor(t *testing.T) {
	r := newRig(t, "", "echo 'slow filter=slow' > .gitattributes; echo main > slow")
	id := r.ready("touch src/a")
	r.Commit("git switch -qc side; echo side > slow", "Side")
	r.Sh(`git -c filter.slow.smudge="touch ~/switching; sleep 4; cat" switch -q main >/dev/null 2>&1 &
until test -e ~/switching; do sleep 0.02; done`)
	r.wantNoError(r.Merge(id, merge.Options{}))
	r.WantOutput(`until test "$(git branch --show-current)" = main; do sleep 0.02; done; git status --porcelain; ls src`, "a\nstart")
}

func TestATrainThatIsPlannedAgainIsStillATrain(t *testing.T) {
	r := newRig(t, mixedConfig, mixedProject)
	ids := []queue.ID{r.add("echo > src/tests/1"), r.add("echo > src/tests/2"), r.add("echo > src/tests/3")}
	r.Drain()
	r.Sh("git branch side " + string(r.Aside("touch moved", "Move on")) + "; git switch -q side")
	r.beforeTheBranchMoves("git branch -f main side")
	var stages []string
	r.mergeAll(merge.Options{Progress: func(stage string) { stages = append(stages, stage) }}, ids...)
	r.WantOutput("git ls-tree --name-only main moved; git ls-tree --name-only main:src/tests", "moved\n1\n2\n3\nold")
	if n := strings.Count(strings.Join(stages, "\n"), "checking 3 tasks together"); n != 2 {
		t.Errorf("the stages are %q, want two shared runs", stages)
	}
}
