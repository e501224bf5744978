package merge_test

import (
	"testing"

	"glider/internal/engine/merge"
	"glider/internal/lib/fault"
	"glider/queue"
	"glider/verify"
)

const prune = "git reflog expire --expire=now --all; git gc -q --prune=now"

func TestAnUndoIsGated(t *testing.T) {
	r := newRig(t, "checks: ['test ! -e user || test -e src/lib']", "")
	id := r.Add(queue.Request{Prompt: "touch src/lib", AllowedPaths: []verify.Pattern{"src"}, Checks: []string{"test -e src/lib"}})
	r.Drain()
	r.wantNoError(r.Merge(id, merge.Options{}))
	tip := r.Commit("touch user", "Build on it")

	r.wantError(r.undo(id, merge.Options{}), fault.Refused, "failed with exit code 1")
	r.Want(id, queue.Merged, "")
	if r.Head() != tip || !r.Task(id).CheckResults[0].Passed() {
		t.Errorf("a refused undo changed the branch or the task's evidence")
	}

	r.wantNoError(r.undo(id, merge.Options{SkipChecks: true, Waiver: "an outage"}))
	r.WantOutput("ls src; git log -1 --format='%(trailers:key=Glider-Checks-Skipped,valueonly)'", "start\nan outage")
}

func TestAnUndoTakesBackATasksOwnTestsAndChecks(t *testing.T) {
	r := newRig(t, mixedConfig, mixedProject)
	id := r.Add(queue.Request{
		Prompt: "echo > src/tests/new", AllowedPaths: []verify.Pattern{"src"}, Checks: []string{"test -e src/tests/new"},
	})
	r.Drain()
	r.wantNoError(r.Merge(id, merge.Options{}))
	r.wantNoError(r.undo(id, merge.Options{}))
	r.WantOutput("ls src/tests", "old")
}

func TestAnUndoKnowsSharedFiles(t *testing.T) {
	r := newRig(t, "shared: [{path: src/log, merge: union}, {path: src/count, regenerate: 'ls *.page | wc -l > count'}]",
		"echo '# Log' > src/log; touch src/0.page; echo 1 > src/count")
	var ids []queue.ID
	for _, n := range []string{"1", "2", "3"} {
		ids = append(ids, r.ready("cd src; touch "+n+".page; echo 2 > count; echo '- "+n+"' >> log"))
	}
	r.mergeAll(merge.Options{}, ids...)
	r.wantNoError(r.undo(ids[1], merge.Options{}))
	r.WantOutput("cat src/log; echo $(cat src/count)", "# Log\n- 1\n- 3\n3")
}

func TestAnUndoWorksAfterAnAmendAndAGC(t *testing.T) {
	for name, c := range map[string]struct{ amend, reverts string }{
		"a new message":     {"git commit -q --amend -m Mine", "src/a"},
		"a fix":             {"echo fix > src/a; touch src/b; git add -A; git commit -q --amend --no-edit", "src/a\nsrc/b"},
		"work out of scope": {"touch mine; git add -A; git commit -q --amend --no-edit", "src/a"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "", "")
			id := r.ready("touch src/a src/both")
			r.Commit("touch src/both", "Do a part of it myself")
			r.wantNoError(r.Merge(id, merge.Options{}))
			r.Sh(c.amend + "; " + prune)
			r.wantNoError(r.undo(id, merge.Options{}))
			r.WantOutput("git show --name-only --format= HEAD", c.reverts)
		})
	}
}

func TestAnUndoWorksWhenGitHasLostWhatLanded(t *testing.T) {
	r := newRig(t, "", "")
	id := r.ready("touch src/a")
	r.wantNoError(r.Merge(id, merge.Options{}))
	r.Sh("git for-each-ref --format='delete %(refname)' refs/glider/kept | git update-ref --stdin")
	r.Sh("git commit -q --amend -m Mine; " + prune + "; ! git cat-file -e " + string(r.Task(id).Landing.Commit))
	r.wantNoError(r.undo(id, merge.Options{}))
	r.WantOutput("ls src", "start")
}

func TestADiscardedPartLeavesTheWholeResult(t *testing.T) {
	for name, c := range map[string]struct {
		script, edit string
		options      merge.Options
		state        queue.State
		reason       queue.Reason
	}{
		"ready":     {script: "touch src/a src/b", state: queue.Ready},
		"failed":    {script: "touch src/a src/b src/bad", state: queue.Failed, reason: queue.ReasonChecksFailed},
		"violation": {script: "touch src/a src/b outside", options: merge.Options{InScopeOnly: true}, state: queue.Violation},
		"edited":    {script: "touch src/a", edit: "touch src/b src/bad", state: queue.Failed, reason: queue.ReasonChecksFailed},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "checks: ['test ! -e src/bad']", "")
			id := r.add(c.script)
			r.Drain()
			if c.edit != "" {
				r.Sh("cd " + r.reviewWorktree(id) + "; " + c.edit)
			}
			c.options.Stage = true
			if !c.options.InScopeOnly {
				c.options.Only = []verify.Path{"src/a"}
			}
			r.wantNoError(r.Merge(id, c.options))
			r.Sh("git reset -q --hard; " + prune)
			_, err := merge.CatchUp(t.Context(), r.Open())
			r.wantNoError(err)
			r.Want(id, c.state, c.reason)
			r.WantOutput("git ls-tree --name-only "+string(r.Task(id).Result)+" src/b", "src/b")
			if r.Task(id).Proven != (c.state == queue.Ready) {
				t.Errorf("the whole has the evidence of the part")
			}
		})
	}
}

func TestAPartThatTheBranchHasAlreadyKeepsTheRest(t *testing.T) {
	for name, stage := range map[string]bool{"merged": false, "staged": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "", "")
			id := r.Run("echo a > src/a; echo stray > stray", "src")
			tip := r.Commit("echo a > src/a", "The same")
			r.wantNoError(r.Merge(id, merge.Options{InScopeOnly: true, Stage: stage}))
			r.Want(id, queue.Merged, "")
			if task := r.Task(id); r.Head() != tip || task.Whole != nil || len(task.Violations) > 0 {
				t.Errorf("the branch is at %s, and the task is %+v", r.Head(), task)
			}
			r.WantOutput("git status --porcelain; git show refs/glider/attempts/"+string(id)+"/1:stray", "stray")
		})
	}
}
