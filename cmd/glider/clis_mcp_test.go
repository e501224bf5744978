//go:build clis

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"glider/internal/mockmodel"
	"glider/queue"
)

const frontPrompt = "Have the other agent write the greeting."

// withFront runs test with each CLI as the primary, and the other as its delegate. Both have Glider's server registered.
func withFront(t *testing.T, test func(t *testing.T, r *rig, delegate string)) {
	t.Helper()
	t.Parallel()
	for front, delegate := range map[string]string{"claude": "codex", "codex": "claude"} {
		t.Run(front+"_to_"+delegate, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, front, nil)
			r.check(os.Symlink(filepath.Join(cliFolder, "node_modules", ".bin", delegate), filepath.Join(r.home, "..", "bin", delegate)))
			t.Cleanup(func() { awaitIdleWorker(t, r.repo, r.env) })
			// The user approves the server's tools in both CLIs, as neither can ask here.
			r.sh(`glider init --front claude --front codex && git add -A && git commit -qm 'Set up Glider'
				echo 'default_tools_approval_mode = "approve"' >> "$CODEX_HOME/config.toml"
				echo '{"permissions": {"allow": ["mcp__glider"]}}' > "$CLAUDE_CONFIG_DIR/settings.json"`)
			test(t, r, delegate)
		})
	}
}

func gliderTool(cli, tool, arguments string) mockmodel.Reply {
	return mockmodel.Tool("mcp__glider"+map[string]string{"claude": "__", "codex": "."}[cli]+tool, json.RawMessage(arguments))
}

// converse has the rig's CLI take frontPrompt, and returns what it printed.
func (r *rig) converse(front, delegate mockmodel.Script) string {
	r.t.Helper()
	r.follow(func(c mockmodel.Conversation) mockmodel.Reply {
		if strings.Contains(c.Prompt, frontPrompt) {
			return front(c)
		}
		return delegate(c)
	})
	command := map[string]string{"claude": "claude -p --output-format=json", "codex": "codex exec --json -"}[r.cli]
	return r.sh("echo '" + frontPrompt + "' | " + command)
}

// delegateThen has the primary delegate and wait for the verdict. It then makes the move that then gives for the task's id, and stops.
func delegateThen(r *rig, delegate string, seen *string, then func(id string) mockmodel.Reply) mockmodel.Script {
	idField := regexp.MustCompile(`"id":"([a-z0-9-]+)"`)
	return func(c mockmodel.Conversation) mockmodel.Reply {
		if len(c.Results) == 0 {
			return gliderTool(r.cli, "delegate", `{"prompt": "Write hello.txt", "adapter": "`+delegate+`", "allowed_paths": ["hello.txt"], "checks": ["grep hello hello.txt"]}`)
		}
		r.mutex.Lock()
		defer r.mutex.Unlock()
		*seen = strings.ReplaceAll(strings.Join(c.Results, "\n"), `\"`, `"`)
		if id := idField.FindStringSubmatch(*seen); id != nil && len(c.Results) == 1 {
			return then(id[1])
		}
		return mockmodel.Text("Finished.")
	}
}

func (r *rig) onlyTask() *queue.Task {
	r.t.Helper()
	var all []*queue.Task
	r.check(json.Unmarshal([]byte(r.sh("glider queue list --json")), &all))
	if len(all) != 1 {
		r.t.Fatalf("there are %d tasks; the last results were %q%s", len(all), r.lastTurn().Results, r.logs())
	}
	return all[0]
}

func TestCLIDelegatesToTheOtherThroughMCP(t *testing.T) {
	withFront(t, func(t *testing.T, r *rig, delegate string) {
		var seen string
		printed := r.converse(
			delegateThen(r, delegate, &seen, func(id string) mockmodel.Reply { return gliderTool(r.cli, "merge", `{"id": "`+id+`"}`) }),
			mockmodel.Steps(mockmodel.Shell("echo hello > hello.txt"), mockmodel.Text("I wrote the greeting.")),
		)
		task := r.onlyTask()
		r.wantText("what the primary read", seen, `"state":"ready"`, "ran 1 check, and all passed", `"unverified_answer":"I wrote the greeting."`, `"state":"merged"`)
		r.wantText("the checkout", r.sh("cat hello.txt"), "hello")
		if task.Adapter != delegate || task.Sender != r.cli || task.Conversation == "" || !strings.Contains(printed, task.Conversation) {
			t.Errorf("the task went from %s (%q) to %s; the primary printed:\n%s", task.Sender, task.Conversation, task.Adapter, printed)
		}
	})
}

func TestCLIDelegateCannotDelegateByMCPOrByShell(t *testing.T) {
	withFront(t, func(t *testing.T, r *rig, delegate string) {
		var seen string
		steps := mockmodel.Steps(
			gliderTool(delegate, "delegate", `{"prompt": "Do it for me", "allowed_paths": ["hello.txt"]}`),
			mockmodel.Shell(`glider delegate --allow hello.txt "Do it for me"`),
			mockmodel.Shell("echo hello > hello.txt"),
		)
		var refusals []string
		r.converse(
			delegateThen(r, delegate, &seen, func(string) mockmodel.Reply { return mockmodel.Text("Finished.") }),
			func(c mockmodel.Conversation) mockmodel.Reply {
				if len(c.Results) < 3 {
					return steps(c)
				}
				r.mutex.Lock()
				defer r.mutex.Unlock()
				refusals = c.Results[:2]
				return mockmodel.Text("I did it myself.")
			},
		)
		task := r.onlyTask()
		if r.wantState(task, queue.Ready, ""); len(refusals) != 2 {
			t.Fatalf("the delegate never tried%s", r.logs())
		}
		for _, refusal := range refusals {
			r.wantText("the answer to the delegate", refusal, "this is the delegate of task "+string(task.ID), "cannot delegate further")
		}
	})
}
