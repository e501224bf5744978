package guard

import (
	"testing"

	"glider/internal/engine/merge"
	"glider/internal/testkit/testproject"
	"glider/queue"
)

func TestMain(m *testing.M) { testproject.Main(m) }

func newProject(t *testing.T, config string) *testproject.Project {
	t.Helper()
	return testproject.New(t, "mkdir .glider src; echo start > src/start\ncat > .glider/config.yaml <<'END'\n"+config+"\nEND")
}

// expectCommit asks what the hooks say of the index.
func expectCommit(t *testing.T, p *testproject.Project, what, complaint string) {
	t.Helper()
	g, err := Open(t.Context(), p.Dir, "", false)
	check(t, err)
	refusals, err := g.Commit(t.Context(), nil)
	expect(t, what, refusals, err, complaint)
}

func TestGitsOwnMergeOfATaskGoesThroughTheGate(t *testing.T) {
	p := newProject(t, "checks: ['! { test -e src/left && test -e src/right; }']\nprotected: [locked]")
	result := string(p.Task(p.Run("touch src/left; echo more >> src/start", "src")).Result)
	start := string(p.Head())
	for meanwhile, complaint := range map[string]string{
		"touch src/other":                      "",
		"touch src/right":                      "src/right; }` failed",
		"mv src/start locked; touch src/stays": "locked",
	} {
		p.Sh("git reset -q --hard $1", start)
		p.Commit(meanwhile, "Move on")
		for _, way := range []string{"merge --no-commit", "merge --squash", "cherry-pick --no-commit"} {
			p.Sh("git "+way+" $1", result)
			expectCommit(t, p, way+" after "+meanwhile, complaint)
			p.Sh("git reset -q --hard")
		}
	}
}

func TestAWaiverCoversOnlyWhatWasStaged(t *testing.T) {
	p := newProject(t, "checks: ['! grep -r bad src']")
	ids := []queue.ID{p.Run("echo bad > src/a", "src"), p.Run("echo bad > src/b; touch src/c", "src")}
	for _, id := range ids {
		check(t, p.Merge(id, merge.Options{Stage: true, SkipChecks: true, Waiver: "Known"}))
	}
	p.Sh("touch own; git add own; git commit -qm 'Move on' own")
	staged := p.Sh("git write-tree")
	for edit, complaint := range map[string]string{
		"true":                                 "",
		"echo mine > own":                      "",
		"echo worse >> src/a":                  "--skip-checks",
		"echo bad > src/new":                   "--skip-checks",
		"rm src/c":                             "--skip-checks",
		"echo good > src/a; echo good > src/b": "",
	} {
		p.Sh("git read-tree -u --reset $1; "+edit+"; git add -A", staged)
		expectCommit(t, p, edit, complaint)
	}
}
