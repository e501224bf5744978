package cleanup_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"glider/internal/engine/tasks"
	"glider/internal/ops/cleanup"
	"glider/internal/rules/lifecycle"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

func TestMain(m *testing.M) { testproject.Main(m) }

var check = testrepo.Check

// With --force, git-lfs keeps only what a branch has and no remote has.
const prune = "git lfs prune --force >&2"

func withLFS(t *testing.T, settings string) *testproject.Project {
	t.Helper()
	program, err := exec.LookPath("git-lfs")
	if err != nil {
		t.Skip("git-lfs is not installed")
	}
	p := testproject.New(t, "")
	check(t, os.Symlink(program, filepath.Join(os.Getenv("PATH"), "git-lfs")))
	p.Commit(settings+"\ngit lfs install --skip-repo >&2; echo '*.bin filter=lfs -text' > .gitattributes; echo old > a.bin", "Data")
	return p
}

func collect(t *testing.T, p *testproject.Project) {
	t.Helper()
	_, err := cleanup.Run(t.Context(), p.Open(), false, func(string) {})
	check(t, err)
}

func merge(t *testing.T, p *testproject.Project, id queue.ID) {
	t.Helper()
	task, err := p.Open().Store.Own(id)
	check(t, err)
	defer task.Release()
	landed := p.Commit("git cherry-pick -n "+string(task.Result), "Land")
	check(t, task.Apply(lifecycle.Event{Kind: lifecycle.Land, Landing: &queue.Landing{Branch: "main", Commit: landed}}))
}

func expect(t *testing.T, p *testproject.Project, script, want string) {
	t.Helper()
	if got := p.Sh(script); got != want {
		t.Errorf("%s gives %q, want %q", script, got, want)
	}
}

func TestKeptContentOutlivesLFSPruneUntilItHasLanded(t *testing.T) {
	for _, settings := range []string{"", "git config lfs.storage elsewhere"} {
		t.Run(settings, func(t *testing.T) {
			p := withLFS(t, settings)
			id := p.Run("echo first > a.bin", "a.bin")
			_, err := tasks.Reply(p.Open(), id, "echo second > a.bin")
			check(t, err)
			p.Drain()
			edit := p.Aside("echo edit > a.bin", "Edit")
			opened := p.Open()
			_, err = opened.Repo.Settings()
			check(t, err)
			check(t, opened.Store.KeepCommit(id, edit))
			collect(t, p)
			p.Sh(prune + "; ! grep -rqx second .git/*/objects/??/??")

			merge(t, p, id)
			expect(t, p, "cat a.bin", "second")
			expect(t, p, "git cat-file --filters refs/glider/attempts/"+string(id)+"/1:a.bin", "first")
			expect(t, p, "git cat-file --filters "+string(edit)+":a.bin", "edit")
			collect(t, p)
			expect(t, p, "sort .git/glider/lfs/*/*", "edit\nfirst")

			p.Sh(`git for-each-ref --format='delete %(refname)' refs/glider | git update-ref --stdin; rm -r .glider/queue/tasks/*`)
			collect(t, p)
			expect(t, p, "ls .git/glider/lfs; ls .git/glider/spare/tasks", "")
		})
	}
}

func TestAChainKeepsItsContentWhileRejectedAndNoneOnceLanded(t *testing.T) {
	p := withLFS(t, "")
	first := p.Run("echo first > a.bin", "a.bin")
	second := p.Add(queue.Request{Prompt: "echo second > b.bin", AllowedPaths: []verify.Pattern{"b.bin"}, After: []queue.ID{first}})
	p.Drain()
	_, err := tasks.Reject(p.Open(), first, "")
	check(t, err)
	collect(t, p)
	p.Sh(prune)
	_, err = tasks.Restore(t.Context(), p.Open(), first, 0)
	check(t, err)
	for _, id := range []queue.ID{first, second} {
		merge(t, p, id)
		collect(t, p)
	}
	expect(t, p, "cat a.bin b.bin; ls .git/glider/lfs", "first\nsecond")
}

func TestAnUncommittedBaseOutlivesLFSPruneAndGitClean(t *testing.T) {
	p := withLFS(t, "")
	p.Sh("echo mine > b.bin")
	request := queue.Request{Adapter: "shell", Prompt: "cp b.bin copy", AllowedPaths: []verify.Pattern{"copy"}}
	added, err := tasks.Add(t.Context(), p.Open(), tasks.Draft{Request: request, WithUncommitted: true})
	check(t, err)
	p.Sh("git clean -qxdf; " + prune)
	collect(t, p)
	p.Drain()
	expect(t, p, "git show refs/glider/tasks/"+string(added.Task.ID)+":copy", "mine")
}

func TestAMergedResultOutlivesAnAmendAndEveryGC(t *testing.T) {
	p := withLFS(t, "")
	id := p.Run("echo new > a.bin", "a.bin")
	merge(t, p, id)
	p.Sh("echo other > a.bin; git commit -qa --amend -m Other")
	collect(t, p)
	p.Sh("git reflog expire --expire=now --all; git gc -q --prune=now; " + prune)
	collect(t, p)
	task := p.Task(id)
	expect(t, p, "git cat-file --filters "+string(task.Start)+":a.bin", "old")
	expect(t, p, "git cat-file --filters "+string(task.Result)+":a.bin", "new")
}
