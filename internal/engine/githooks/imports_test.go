package githooks_test

import (
	"testing"

	"glider/internal/testkit/testproject"
	"glider/queue"
)

func TestAHookHasTheStartsModules(t *testing.T) {
	// To the shell, the lines that import are comments, and no reading of the others shows what they load.
	p := testproject.New(t, source+
		put("tools/scan.py", "# import rules\nsh $(echo __init__ | sed s,.*,tools/rules/\\&.py,)")+
		put("tools/rules/__init__.py", "# from .words import refuse\nsh $(echo words | sed s,.*,tools/rules/\\&.py,)")+
		put("tools/rules/words.py", refusesMarker)+put("tools/other.py", "true"))
	p.Sh(put(".git/hooks/pre-commit", "tools/scan.py"))
	p.Want(p.Run("echo fine > src/a", "src"), queue.Ready, "")
	p.Want(p.Run("echo MARKER > src/a; echo true > tools/rules/words.py", "src", "tools"),
		queue.Failed, queue.ReasonChecksFailed)
	if task := p.Task(p.Run("echo false > tools/other.py", "tools")); len(task.Warnings) > 0 {
		t.Errorf("a file that no hook loads was put back: %q", task.Warnings)
	}
}
