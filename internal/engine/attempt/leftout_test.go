package attempt_test

import (
	"testing"
)

func TestARunnersCacheIsNamedAndKeptWithNoWarning(t *testing.T) {
	r := newRig(t, "", "echo __pycache__ > .gitignore; mkdir src; touch src/a.py")
	id := r.Run("echo 1 > src/a.py; mkdir src/__pycache__; echo cached > src/__pycache__/a.pyc", "src")
	if warnings := r.Task(id).Warnings; len(warnings) > 0 {
		t.Errorf("it has the warnings %q", warnings)
	}
	r.WantOutput("git show $(git for-each-ref --format='%(refname)' refs/glider/kept):src/__pycache__/a.pyc", "cached")
	r.wantMatch(r.Sh("grep -rh 'a tool seems' .glider .git"), "made them: src/__pycache__/a.pyc")
}
