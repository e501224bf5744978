//go:build clis

package main

import (
	"slices"
	"strings"
	"testing"

	"glider/internal/proc/sandbox"
	"glider/internal/testkit/mockmodel"
	"glider/queue"
)

func TestCLIRunsWithSecretsHidden(t *testing.T) {
	if _, err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
	withEachCLI(t, nil, func(t *testing.T, r *rig) {
		// As most users have it: claude's settings lie directly in the home folder.
		r.env = slices.DeleteFunc(r.env, func(variable string) bool { return strings.HasPrefix(variable, "CLAUDE_CONFIG_DIR=") })
		r.env = append(r.env, "GITHUB_TOKEN=of-the-forge")
		r.sh(`cd; mkdir .ssh; echo of-ssh > .ssh/id; echo {} > .claude.json
			echo '{"note": "of-claude"}' > .claude/.credentials.json; echo '{"OPENAI_API_KEY": "of-codex"}' > .codex/auth.json`)
		steps := mockmodel.Steps(
			mockmodel.Shell(`cat ~/.ssh/id ~/.claude/.credentials.json ~/.codex/auth.json "$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json"; echo "$GITHUB_TOKEN"`),
			mockmodel.Shell("echo "+madeUpToken+" | tee a && git add a && git commit -qm Work && echo committed"),
			mockmodel.Text("Wrote "+madeUpToken))
		r.follow(steps)
		task := r.delegate(3, "Write a", "--allow", "a")
		r.wantState(task, queue.NeedsAttention, queue.ReasonSecret)
		seen := strings.Join(r.lastTurn().Results, "\n")
		r.wantText("what its commands printed", seen, "of-"+r.cli, "No such file", "committed")
		if strings.Count(seen, "of-") != 1 || strings.Contains(r.logs(), madeUpToken) || task.Answer != "Wrote [masked]" {
			t.Errorf("it saw:\n%s\nand answered %q%s", seen, task.Answer, r.logs())
		}
	})
}
