package review_test

import (
	"errors"
	"strings"
	"testing"

	"glider/internal/engine/gate"
	"glider/internal/engine/merge"
	"glider/internal/engine/review"
	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/proc/worktree"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

func TestMain(m *testing.M) { testproject.Main(m) }

const (
	fix      = "echo fixed >> a; git commit -qam Fix; "
	onBranch = "git switch -qc my-fix; " + fix
	stepBack = "git switch -q --detach HEAD^; "
	other    = "echo other >> b; git commit -qam Other; "
	reword   = "sed 's/fixed/fixed well/' a > c; mv c a"
)

// reviewed is a ready task, and its review worktree.
type reviewed struct {
	*testproject.Project

	t    *testing.T
	id   queue.ID
	root string
}

// newReviewed runs the reviewer's script in the worktree.
func newReviewed(t *testing.T, script string) *reviewed {
	t.Helper()
	r := &reviewed{Project: testproject.New(t, "echo one > a; echo one > b"), t: t}
	r.id = r.Run("echo task >> a", "a", "b", "new")
	r.show(false)
	r.there(script)
	return r
}

func (r *reviewed) there(script string) {
	r.t.Helper()
	r.Sh(`cd "$1"; `+script, r.root)
}

// show returns what the reviewer is told.
func (r *reviewed) show(reset bool) string {
	r.t.Helper()
	var said []string
	voice := review.Voice{Progress: func(string) {}, Warn: func(warning string) { said = append(said, warning) }}
	root, err := review.Worktree(r.t.Context(), r.Open(), r.id, reset, voice)
	testrepo.Check(r.t, err)
	r.root = root
	return strings.Join(said, "\n")
}

// merge lands the task, and returns what is said not to have landed.
func (r *reviewed) merge() string {
	r.t.Helper()
	testrepo.Check(r.t, r.Merge(r.id, merge.Options{}))
	return r.notLanded()
}

func (r *reviewed) notLanded() string {
	return strings.Join(review.NotLanded(r.t.Context(), r.Open(), r.id), "\n")
}

func (r *reviewed) wantSaid(said, part string) {
	r.t.Helper()
	if !strings.Contains(said, part) {
		r.t.Errorf("%q does not say %q", said, part)
	}
}

// wantStop fails unless the search for edits, which every way to land makes, stops and names the work.
func (r *reviewed) wantStop(name string) {
	r.t.Helper()
	_, err := gate.FindEdits(r.t.Context(), r.Open(), r.Task(r.id))
	if _, isUnclear := errors.AsType[*worktree.UnclearError](err); !isUnclear {
		r.t.Fatalf("got %v, want a stop", err)
	}
	r.wantSaid(err.Error(), name)
	r.wantSaid(fault.NextStep(err), "--worktree --reset")
}

// wantFixKept fails unless a kept ref has the word that the reviewer wrote.
func (r *reviewed) wantFixKept() {
	r.t.Helper()
	r.wantSaid(r.Sh("git log -p -m --glob=refs/glider/kept"), "+fixed")
}

func TestWorkThatWouldBeLeftOutStopsALandingUntilItIsSetAside(t *testing.T) {
	for _, c := range []struct{ name, script, named string }{
		{"a branch", onBranch + stepBack, "on my-fix"},
		{"a branch, and other edits since", onBranch + stepBack + "echo other >> b", "on my-fix"},
		{"a branch off the target", "git switch -q --detach main; " + onBranch, "on my-fix"},
		{"a detached commit, and another since", fix + stepBack + "echo other >> b; git commit -qam Other", "your commit"},
		{"a stash", "echo fixed >> a; git stash -q", "your stash"},
		{"a stash of a new file", "echo fixed > new; git stash -qu", "your stash"},
		{"git keeps no reflogs", "git config core.logAllRefUpdates false; " + fix + stepBack, "your commit"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newReviewed(t, c.script)
			r.wantStop(c.named)
			if kept := r.Sh("git for-each-ref refs/glider/kept"); kept != "" {
				t.Errorf("only looking has kept %s", kept)
			}
			r.wantSaid(r.show(true), c.named)
			r.wantFixKept()
			if said := r.merge(); said != "" {
				t.Errorf("what was set aside is named again: %s", said)
			}
		})
	}
}

func TestWorkThatIsInTheFilesLands(t *testing.T) {
	for name, script := range map[string]string{
		"still on the branch": onBranch,
		"back on the branch":  onBranch + stepBack + "git switch -q my-fix",
		"cherry-picked":       onBranch + stepBack + "git cherry-pick -n my-fix",
		"amended":             "echo wrong >> a; git commit -qam Fix; sed s/wrong/fixed/ a > c; mv c a; git commit -qa --amend -m Fix",
		"squashed":            fix + "echo more >> a; git commit -qam More; git reset -q --soft HEAD~2; git commit -qm Both",
		"rebased past a backup": onBranch + "git branch backup; " +
			"git rebase -q $(git commit-tree -p main -m Later 'main^{tree}')",
		"merged, and reworded":        onBranch + stepBack + other + "git merge -q --no-edit my-fix; " + reword,
		"cherry-picked, and reworded": onBranch + stepBack + other + "git cherry-pick my-fix; " + reword,
		"a stash that was committed, and reworded": "echo fixed >> a; git stash -q; git stash apply -q; " +
			"git commit -qam Fix; " + reword,
		"a stash that was applied": "echo fixed >> a; touch new; git stash -qu; git stash apply -q",
	} {
		t.Run(name, func(t *testing.T) {
			r := newReviewed(t, script)
			if said := r.merge(); said != "" {
				t.Error(said)
			}
			r.wantSaid(r.Sh("git show main:a"), "fixed")
		})
	}
}

func TestTheUsersOwnStashesAndBranchesAreNotTheReviews(t *testing.T) {
	r := newReviewed(t, "")
	r.Sh("echo mine >> b; git stash -q; git switch -qc sketch; echo idea >> b; git commit -qam Idea; git switch -q main")
	r.there("git switch -q --detach sketch; git switch -q --detach -")
	if said := r.merge(); said != "" {
		t.Error(said)
	}
}

func TestWorkThatWasGivenUpIsKeptAndNamed(t *testing.T) {
	for _, c := range []struct{ name, script, named string }{
		{"a reset", fix + "git branch spare; git reset -q --hard HEAD^", "on spare has not landed"},
		{"only staged", "cp a c; echo fixed >> a; git add a; mv c a", "what you staged"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newReviewed(t, c.script)
			r.wantSaid(r.merge(), c.named)
			r.wantFixKept()
		})
	}
}

func TestATrainStopsOnlyTheTaskThatLeavesWorkOut(t *testing.T) {
	r := newReviewed(t, onBranch+stepBack)
	other := r.Run("touch other", "other")
	merge.All(t.Context(), r.Open(), []queue.ID{r.id, other}, merge.Options{}, func(outcome merge.Outcome) {
		if (outcome.Err != nil) != (outcome.ID == r.id) {
			t.Errorf("task %s: %v", outcome.ID, outcome.Err)
		}
	})
	r.Want(r.id, queue.Ready, "")
	r.Want(other, queue.Merged, "")
}

func TestNewWorkOnABranchThatWasSetAsideStopsAgain(t *testing.T) {
	r := newReviewed(t, onBranch+stepBack)
	if said := r.show(false); said != "" {
		t.Errorf("showing the same result again says %q", said)
	}
	r.wantStop("on my-fix")
	r.show(true)
	r.there("git switch -q my-fix; " + fix + "git switch -q --detach HEAD~2")
	r.wantStop("on my-fix")
}

func TestARejectedTasksEditsAreKeptAndNamed(t *testing.T) {
	r := newReviewed(t, fix+stepBack+"echo edited >> b")
	_, err := tasks.Reject(r.Open(), r.id, "")
	testrepo.Check(t, err)
	said := r.notLanded()
	r.wantSaid(said, "your edits")
	r.wantSaid(said, "your commit")
	r.wantFixKept()
	r.wantSaid(r.Sh("git log -p --glob=refs/glider/kept"), "+edited")
}

func TestCommitsOutliveAFolderThatWasDeletedByHand(t *testing.T) {
	for name, next := range map[string]func(*reviewed) string{
		"shown again": func(r *reviewed) string { return r.show(false) }, "merged": (*reviewed).merge,
	} {
		t.Run(name, func(t *testing.T) {
			r := newReviewed(t, fix)
			r.Sh(`rm -r "$1"`, r.root)
			r.wantSaid(next(r), "from the deleted review worktree is kept")
			r.wantFixKept()
		})
	}
}

func TestAWorktreeThatWouldStopAMergeIsNotRemoved(t *testing.T) {
	r := newReviewed(t, onBranch+stepBack)
	p := r.Open()
	if _, err := p.Pool().RemoveReview(t.Context(), r.id, p.Store.KeepCommit); err == nil {
		t.Fatal("it was removed, and the merge would pass over the commit")
	}
	r.wantStop("on my-fix")
}
