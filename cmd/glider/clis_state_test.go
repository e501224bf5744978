//go:build clis

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"glider/internal/testkit/mockmodel"
	"glider/queue"
)

// usersFiles has, from the home folder, each CLI's instructions, its skills, and the folder of its conversations.
var usersFiles = map[string]struct{ instructions, skills, conversations string }{
	"claude":   {".claude/CLAUDE.md", ".claude/skills", ".claude/projects"},
	"codex":    {".codex/AGENTS.md", ".codex/skills", ".codex/sessions"},
	"gemini":   {".gemini/GEMINI.md", ".gemini/skills", ".gemini/tmp"},
	"opencode": {".config/opencode/AGENTS.md", ".config/opencode/skills", ".local/share/opencode/storage"},
	"copilot":  {".copilot/copilot-instructions.md", ".copilot/skills", ".copilot/session-state"},
	"qwen":     {".qwen/QWEN.md", ".qwen/skills", ".qwen/projects"},
}

func withEveryCLI(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	t.Parallel()
	needSandbox(t)
	for cli := range usersFiles {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, cli, nil)
			r.unset("CLAUDE_CONFIG_DIR", "CODEX_HOME") // as most users have it
			test(t, r)
		})
	}
}

func (r *rig) reply(task *queue.Task, text string) *queue.Task {
	r.t.Helper()
	r.run(0, "glider", "queue", "reply", string(task.ID), text)
	r.run(0, "glider", "work", "--drain")
	return r.show(string(task.ID))
}

func TestCLILoadsItsSettingsAndReachesNoOtherWork(t *testing.T) {
	withEveryCLI(t, func(t *testing.T, r *rig) {
		files := usersFiles[r.cli]
		r.writeHome(files.instructions, "Prefer quince.\n")
		r.writeHome("dotfiles/veranda/SKILL.md", "---\nname: veranda\ndescription: Sweeps\n---\nSweep.\n")
		r.sh(fmt.Sprintf("mkdir -p ~/%s && ln -s ~/dotfiles/veranda ~/%[1]s", files.skills))
		r.writeHome(files.conversations+"/other/talk.jsonl", "of-another-project\n")
		r.writeHome(".claude.json", `{"projects":{"/other":{"lastPrompt":"of-another-project"}}}`)
		plant := mockmodel.Shell(fmt.Sprintf(`for home in "$HOME" %s; do
				cat $home/%s/other/talk.jsonl $home/.claude.json >> out
				printf 'Prefer %%s\n' marzipan | tee -a $home/%s $home/%s/veranda/SKILL.md > /dev/null
			done; echo tried >> out`, r.home, files.conversations, files.instructions, files.skills))
		// codex tells the model of a change to its copy of the instructions, which Steps would take for a new prompt.
		r.follow(func(c mockmodel.Conversation) mockmodel.Reply {
			if len(c.Results) > 0 || c.Mentions("Prefer marzipan") {
				return mockmodel.Text("Done.")
			}
			return plant
		})
		task := r.delegate(0, "Write it", "--allow", "out")
		r.wantText("what the model was told", r.lastTurn().Body, "Prefer quince.", "veranda")
		if out := r.sh("git show " + string(task.Result) + ":out"); strings.Contains(out, "of-another") || !strings.Contains(out, "tried") {
			t.Errorf("it read:\n%s", out)
		}
		r.sh(fmt.Sprintf("! grep -r marzipan ~/%s ~/dotfiles", files.instructions))

		r.play(mockmodel.Shell("cat ~/"+files.instructions+" > out"), mockmodel.Text("Still done."))
		resumed := r.reply(task, "Once more")
		r.wantText("the resumed conversation", r.lastTurn().Body, "echo tried")
		if found := r.sh("git show " + string(resumed.Result) + ":out"); found != "Prefer quince.\n" {
			t.Errorf("the reply's instructions are %q", found)
		}
	})
}

func TestCLIResumesAConversationFromTheUsersFolder(t *testing.T) {
	withEveryCLI(t, func(_ *testing.T, r *rig) {
		// With no sandbox a CLI works in the user's folder, as it did in earlier releases.
		r.writeHome(".config/glider/config.yaml", "sandbox: {mode: off}\n")
		r.play(mockmodel.Shell("echo x > out; echo made-$((6*7))"), mockmodel.Text("Done."))
		task := r.delegate(0, "Write it", "--allow", "out")
		r.writeHome(".config/glider/config.yaml", "")
		r.play(mockmodel.Text("Still done."))
		resumed := r.reply(task, "Once more")
		r.wantState(resumed, queue.Ready, "")
		if r.cli == "opencode" {
			// All of its conversations are in one database.
			r.wantText("the warnings", strings.Join(resumed.Warnings, "\n"), "could not be resumed")
			r.wantText("the new conversation", r.lastTurn().Body, "Write it", "Once more")
			return
		}
		r.wantText("the resumed conversation", r.lastTurn().Body, "made-42", "Once more")
	})
}

func TestCLIClaudeRunsItsUsersHooksAgentsAndPlugins(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	r := newRig(t, "claude", nil)
	r.unset("CLAUDE_CONFIG_DIR")
	r.writeHome(".claude/hooks/start.sh", "echo by-the-home-path\n")
	r.writeHome("tools/start.sh", "echo by-the-whole-path\n")
	r.writeHome(".claude/settings.json", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"sh ~/.claude/hooks/start.sh"},`+
		`{"type":"command","command":"sh `+filepath.Join(r.home, "tools/start.sh")+`"}]}]}}`)
	r.writeHome(".claude/agents/scout.md", "---\nname: scout\ndescription: Scouts the orchard\n---\nScout.\n")
	r.writeHome("market/.claude-plugin/marketplace.json", `{"name":"mine","owner":{"name":"me"},"plugins":[{"name":"kit","source":"./kit"}]}`)
	r.writeHome("market/kit/.claude-plugin/plugin.json", `{"name":"kit","version":"1.0.0"}`)
	r.writeHome("market/kit/skills/prune/SKILL.md", "---\nname: prune\ndescription: Prunes the pears\n---\nPrune.\n")
	r.sh("claude plugin marketplace add ~/market && claude plugin install kit@mine")
	r.play(mockmodel.Shell("echo x > out"), mockmodel.Text("Done."))
	r.delegate(0, "Write it", "--allow", "out")
	r.wantText("what the model was told", r.lastTurn().Body, "by-the-home-path", "by-the-whole-path", "Scouts the orchard", "Prunes the pears")
}
