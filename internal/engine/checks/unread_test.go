package checks_test

import (
	"slices"
	"strings"
	"testing"

	"glider/internal/testkit/testproject"
	"glider/queue"
)

func TestMain(m *testing.M) { testproject.Main(m) }

// A shell never reads past an exit, so this check passes.
func TestATaskIsToldOfAnUnreadScript(t *testing.T) {
	p := testproject.New(t, `mkdir .glider; echo 'checks: [sh all.sh]' > .glider/config.yaml
		printf 'list=words.txt\n! grep -rf $list lib\nexit\n)\n' > all.sh; echo TODO > words.txt; mkdir lib; echo 1 > lib/a`)
	id := p.Run("echo 2 > lib/a", "lib")
	p.Want(id, queue.Ready, "")
	namesIt := func(warning string) bool {
		return strings.Contains(warning, "unread, as all.sh does not parse (line 4")
	}
	if warnings := p.Task(id).Warnings; !slices.ContainsFunc(warnings, namesIt) {
		t.Errorf("the warnings are %q", warnings)
	}
	p.Want(p.Run("echo NONE > words.txt", "words.txt"), queue.NeedsAttention, queue.ReasonWeakenedTests)
}
