package attempt_test

import (
	"fmt"
	"testing"

	"glider/internal/engine/gate"
	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

func TestAReplyAfterAConflictHasToRemoveTheMarkers(t *testing.T) {
	r := newRig(t, "", "echo old > a")
	id := r.Run("echo theirs > a", "a")
	r.Commit("echo mine > a", "Mine")
	r.wantError(r.Merge(id, merge.Options{}), fault.Conflict, "conflict")

	r.followUp(id, `grep -q "^<<<<<<<" a`)
	r.Want(id, queue.NeedsAttention, queue.ReasonConflict)
	verified, err := gate.Verify(t.Context(), r.Open(), id)
	testrepo.Check(t, err)
	if code := tasks.ExitCode(verified); code != fault.Conflict {
		t.Errorf("verify exits with %d, want %d", code, fault.Conflict)
	}
	for _, options := range []merge.Options{{}, {SkipChecks: true, Waiver: "Hurry"}} {
		if r.Merge(id, options) == nil {
			t.Fatalf("conflict markers landed with %+v", options)
		}
	}

	r.followUp(id, "true")
	r.Want(id, queue.NeedsAttention, queue.ReasonConflict)

	r.followUp(id, "echo both > a")
	r.Want(id, queue.Ready, "")
	testrepo.Check(t, r.Merge(id, merge.Options{}))
	r.WantOutput("cat a", "both")
	r.wantSound()
}

// claude writes down what it is told, unless ~/open/broken exists.
const claude = `#!/bin/sh
test ! -e ~/open/broken || exit 1
cat > told
echo '{"type":"result","subtype":"success","result":"Done","session_id":"0b1c2d3e-0000-4000-8000-000000000000"}'`

func TestAReplyThatTheCLINeverTookInIsToldAgain(t *testing.T) {
	r := newRig(t, "", "mkdir -p .claude/agents\n"+write(".claude/agents/painter.md", "---\ndescription: Paints\n---"))
	r.Sh(write(`"$PATH"/claude`, claude) + `chmod +x "$PATH"/claude`)
	id := r.Add(queue.Request{Adapter: "claude", Agent: "painter", Prompt: "Paint it", AllowedPaths: paths("told")})
	r.Drain()

	r.Sh("touch ~/open/broken")
	r.followUp(id, "In blue")
	r.Want(id, queue.Failed, queue.ReasonAgentError)
	inbox, err := tasks.Inbox(t.Context(), r.Open(), "claude")
	testrepo.Check(t, err)
	if len(inbox) != 1 || inbox[0].ID != id {
		t.Errorf("the inbox of claude has %v, want %s", inbox, id)
	}

	r.Sh("rm ~/open/broken")
	r.followUp(id, "Try again")
	r.wantMatch(r.Sh(fmt.Sprintf("git show refs/glider/tasks/%s:told", id)), "In blue.*Try again")
}
