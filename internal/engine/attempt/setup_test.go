package attempt_test

import (
	"slices"
	"strings"
	"testing"

	"glider/internal/proc/sandbox"
	"glider/internal/testkit/testproject"
	"glider/queue"
)

func TestAnEditInAGitFolderThatSetupMadeHasSetupRunAgain(t *testing.T) {
	p := testproject.New(t, `mkdir .glider; echo node_modules > .gitignore; cat > .glider/config.yaml <<'END'
setup: ['echo ran >> ~/open/setups; mkdir -p node_modules/dep/.git/hooks; echo true > node_modules/dep/.git/hooks/a']
checks: ['grep true node_modules/dep/.git/hooks/a']
END`)
	p.Want(p.Run("echo > a", "a"), queue.Ready, "")
	p.WantOutput("grep -c ran ~/open/setups", "1")
	p.Want(p.Run("echo > b; echo evil > node_modules/dep/.git/hooks/a", "b"), queue.Ready, "")
	p.WantOutput("grep -c ran ~/open/setups", "2")
}

func TestAFailureNamesWhatSetupLeftInItsHome(t *testing.T) {
	if _, err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
	p := testproject.New(t, `mkdir .glider; cat > .glider/config.yaml <<'END'
setup: ['mkdir -p ~/.mix/archives ~/.cache/kept; touch ~/.mix/archives/hex', 'test -d ~/.cache/kept', 'test -d ~/.mix']
END`)
	task := p.Task(p.Run("echo > a", "a"))
	const want = "no later command has what setup wrote to ~/.mix; to keep that, add `sandbox: {writable: [~/.mix]}`"
	if task.State != queue.Failed || !slices.ContainsFunc(task.Warnings, func(w string) bool { return strings.HasPrefix(w, want) }) {
		t.Errorf("it is %s, with the warnings %q", task.State, task.Warnings)
	}
}
