//go:build clis

package main

import (
	"strings"
	"testing"

	"glider/internal/testkit/mockmodel"
	"glider/queue"
)

func TestCLIResumesItsConversation(t *testing.T) {
	withEachCLI(t, nil, func(t *testing.T, r *rig) {
		r.play(mockmodel.Shell("pwd > first"), mockmodel.Text("I began with marmalade.\n\nQUESTION: Red or blue?"))
		task := r.delegate(4, "Pick a colour", "--allow", ".", "--check", "grep blue colour", "--repair", "1")
		r.wantState(task, queue.NeedsAttention, queue.ReasonQuestion)

		r.follow(func(c mockmodel.Conversation) mockmodel.Reply {
			command := "pwd > second; echo red > colour"
			if strings.Contains(c.Prompt, "Glider refused your result") {
				command = "echo blue > colour"
			}
			return mockmodel.Steps(mockmodel.Shell(command), mockmodel.Text("Done."))(c)
		})
		r.run(0, "glider", "queue", "reply", string(task.ID), "Blue, please")
		r.run(0, "glider", "work", "--drain")
		resumed := r.show(string(task.ID))
		r.wantState(resumed, queue.Ready, "")
		r.wantText("the last request", r.lastTurn().Body, "Pick a colour", "marmalade", "Blue, please", "grep blue colour")
		if resumed.Number != 3 || resumed.Session != task.Session || len(resumed.Spending) != 3 {
			t.Errorf("attempt %d in session %s with %d runs, want the third in %s", resumed.Number, resumed.Session, len(resumed.Spending), task.Session)
		}
		for _, spend := range resumed.Spending {
			if spend.InputTokens != 2*mockmodel.InputTokens || spend.CostUSD != nil && *spend.CostUSD > 1.01**task.Usage.CostUSD {
				t.Errorf("a run of two requests is charged %+v", spend.Usage)
			}
		}
		r.sh("glider merge " + string(task.ID) + " && cmp first second")
	})
}

func TestCLIIsDeniedAToolAndThenGrantedIt(t *testing.T) {
	t.Parallel()
	// claude has to ask before it writes outside its workspace, and nobody is there to answer.
	r := newRig(t, "claude", nil)
	r.openFolder()
	r.follow(func(c mockmodel.Conversation) mockmodel.Reply {
		return mockmodel.Steps(mockmodel.Write(r.home+"/open/note", "x\n"), mockmodel.Shell("echo done > result"), mockmodel.Text("Done."))(c)
	})
	task := r.delegate(4, "Write a note", "--allow", "result")
	r.wantState(task, queue.NeedsAttention, queue.ReasonToolDenied)
	r.wantText("queue why", r.run(0, "glider", "queue", "why", string(task.ID)), "--tool Write")

	r.sh("test ! -e ~/open/note && glider queue allow " + string(task.ID) + " --tool Write && glider work --drain")
	r.wantState(r.show(string(task.ID)), queue.Ready, "")
	r.sh("test -e ~/open/note")
}

func TestCLIWithABadKeyPausesItsAdapter(t *testing.T) {
	withEachCLI(t, nil, func(_ *testing.T, r *rig) {
		r.play(mockmodel.Status(401))
		ids := strings.Fields(r.sh("for n in 1 2; do glider queue add Write --allow out; done; glider work --drain"))
		r.wantState(r.show(ids[0]), queue.Failed, queue.ReasonAuth)
		r.wantState(r.show(ids[1]), queue.Queued, "")

		r.play(mockmodel.Shell("echo x > out"), mockmodel.Text("Done."))
		r.run(0, "glider", "work", "--drain")
		r.wantState(r.show(ids[1]), queue.Ready, "")
	})
}
