package githooks_test

import (
	"testing"

	"glider/internal/engine/merge"
	"glider/internal/rules/holds"
	"glider/internal/testkit/testproject"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

func configured(config string) string {
	return "mkdir -p .glider; echo '" + config + "' > .glider/config.yaml\n"
}

func TestAHookHasTheSetupOfOtherPathsOnlyIfItFailsWithout(t *testing.T) {
	hooks := put(".git/hooks/pre-commit", "test -e tool") + put(".git/hooks/commit-msg", "test -e tool")
	for name, setup := range map[string]string{
		"not needed": "[touch tool, {run: exit 1, paths: [ios]}]",
		"needed":     "[{run: touch tool, paths: [web]}]",
	} {
		t.Run(name, func(t *testing.T) {
			p := testproject.New(t, source+"echo tool > .gitignore\n"+configured("setup: "+setup))
			p.Sh(hooks)
			id := p.Run("echo b > src/a", "src")
			p.Want(id, queue.Ready, "")
			testrepo.Check(t, p.Merge(id, merge.Options{}))
		})
	}
}

func TestAChangeThatMendsSetupGetsPastTheMessageHooks(t *testing.T) {
	p := testproject.New(t, source+configured("{setup: [grep a src/a], checks: [test -s src/a]}"))
	id := p.Run("echo a > src/a.new; echo other > src/b", "src")
	p.Commit(configured("{setup: [test -e src/b], checks: [test -s src/a]}"), "Break setup")
	p.Sh(put(".git/hooks/commit-msg", `test -s "$1"`))
	testrepo.Check(t, p.Merge(id, merge.Options{}))
}

func TestAHookThatFailsWithNothingStagedExcusesNoRefusal(t *testing.T) {
	p := testproject.New(t, source)
	p.Sh(put(".git/hooks/pre-commit", "git diff --cached --quiet && exit 1; "+refusesMarker))
	task := p.Task(p.Run("echo MARKER > src/a", "src"))
	if len(holds.ToFix(task)) != 1 {
		t.Errorf("it is excused: %s", task.Detail)
	}
}
