//go:build clis

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glider/internal/testkit/mockmodel"
	"glider/queue"
)

// acpFolder is where `task test:clis` installs acpCLIs.
var (
	acpFolder, _ = filepath.Abs("../../.tools/acp")
	acpCLIs      = []string{"copilot", "qwen"}
)

// withACPAdapters runs test for copilot and qwen. They start slowly, so a test makes few runs.
func withACPAdapters(t *testing.T, files map[string]string, test func(*testing.T, *rig)) {
	t.Helper()
	t.Parallel()
	for _, cli := range acpCLIs {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, cli, files))
		})
	}
}

// inWorktree is the absolute path of a file in the worktree of the task that runs, since these CLIs take no other.
func (r *rig) inWorktree(name string) string {
	folder, _ := os.ReadFile(filepath.Join(r.home, "open", "worktree"))
	return filepath.Join(strings.TrimSpace(string(folder)), name)
}

const noteWorktree = "pwd > ~/open/worktree"

func TestCLIOverACPWorksIsDeniedAndResumes(t *testing.T) {
	files := map[string]string{
		".cursor/agents/poet.md": "---\nname: poet\n---\nWrite \"verse\" \\ only, s'il vous plaît 🌱.\n",
	}
	withACPAdapters(t, files, func(t *testing.T, r *rig) {
		r.openFolder()
		note := mockmodel.Write(r.home+"/open/note", "x\n")
		r.follow(func(c mockmodel.Conversation) mockmodel.Reply {
			if strings.Contains(c.Prompt, "You may now use") {
				return mockmodel.Steps(note, mockmodel.Text("月"))(c)
			}
			return mockmodel.Steps(mockmodel.Shell(noteWorktree+"; mkdir poems && echo wrote-$((6*7))"),
				mockmodel.Write(r.inWorktree("poems/a"), "moon\n"), note, mockmodel.Text("I was refused."))(c)
		})
		task := r.delegate(4, "poet", "詩を書いて $(date)", "--allow", "poems", "--check", "test -s poems/a",
			"--adapter", r.cli, "--model", "claude-haiku-4-5")
		r.wantState(task, queue.NeedsAttention, queue.ReasonToolDenied)
		turn := r.lastTurn()
		r.wantText("what the model was told", turn.User, "You are the delegate", "s'il vous plaît 🌱.", "詩を書いて $(date)")
		r.wantText("the log", r.logs(), "> execute pwd", "wrote-42", "> edit ", "denied: edit")
		if turn.Model != "claude-haiku-4-5" || !slices.Equal(task.DeniedTools, []string{"edit"}) {
			t.Errorf("model %q, denied %q", turn.Model, task.DeniedTools)
		}

		r.sh("test ! -e ~/open/note && glider queue allow " + string(task.ID) + " --tool edit && glider work --drain")
		resumed := r.show(string(task.ID))
		r.wantState(resumed, queue.Ready, "")
		r.wantText("the resumed conversation", r.lastTurn().Body, "詩を書いて", "wrote-42", "You may now use edit")
		if spent := resumed.Spending[1]; resumed.Session != task.Session || resumed.Answer != "月" ||
			spent.InputTokens != 2*mockmodel.InputTokens || spent.OutputTokens != 2*mockmodel.OutputTokens {
			t.Errorf("session %q after %q, answer %q, spending %+v", resumed.Session, task.Session, resumed.Answer, resumed.Spending)
		}
		if got := r.sh("glider merge " + string(task.ID) + " >&2 && cat poems/a ~/open/note"); got != "moon\nx\n" {
			t.Errorf("the merged file and the note hold %q", got)
		}
	})
}

func TestCLIOverACPIsReadOnly(t *testing.T) {
	// With no sandbox of Glider's, only its answers stand in the way.
	withACPAdapters(t, map[string]string{".glider/config.yaml": "sandbox: off\n"}, func(t *testing.T, r *rig) {
		r.follow(func(c mockmodel.Conversation) mockmodel.Reply {
			if strings.Contains(c.Prompt, "That was refused") {
				return mockmodel.Text("Looked.")
			}
			return mockmodel.Shell("touch by-shell")
		})
		task := r.delegate(0, "Look around", "--read-only")
		r.wantState(task, queue.Done, "")
		r.wantText("the log", r.logs(), "refused, as this run is read-only: execute")
		if task.Adapter != r.cli || task.Answer != "Looked." || task.Usage.InputTokens != 2*mockmodel.InputTokens {
			t.Errorf("adapter %q, answer %q, usage %+v", task.Adapter, task.Answer, task.Usage)
		}
	})
}

func TestCLIOverACPIsCancelled(t *testing.T) {
	withACPAdapters(t, nil, func(_ *testing.T, r *rig) {
		r.play(mockmodel.Shell("echo $$ > ~/open/pid; echo x > begun; tail -f begun"), mockmodel.Text("Done."))
		r.openFolder()
		id := strings.TrimSpace(r.sh("glider queue add Wait --allow begun"))
		r.sh(fmt.Sprintf(`glider work --drain & worker=$!
			until glider queue logs %[1]s | grep -q 'tail -f' && test -s ~/open/pid; do kill -0 $worker; sleep 0.3; done
			glider queue cancel %[1]s
			wait
			if kill -0 $(cat ~/open/pid); then exit 1; fi`, id))
		r.wantState(r.show(id), queue.Cancelled, "")
		r.sh("git show " + string(r.show(id).Result) + ":begun")
	})
}

func TestCLIOverACPReportsABadKey(t *testing.T) {
	withACPAdapters(t, nil, func(_ *testing.T, r *rig) {
		r.play(mockmodel.Status(401))
		r.wantState(r.delegate(4, "Do something", "--allow", "a"), queue.Failed, queue.ReasonAuth)
	})
}
