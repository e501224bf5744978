//go:build clis

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"glider/internal/testkit/mockmodel"
	"glider/queue"
)

// The keys that agree to each question that a CLI asks.
var agreements = map[string]string{
	"❯ No, exit": "Down", "❯ Yes, ": "Enter", "Trust and continue": "Enter", "Do you want to create": "Enter",
	"Do you trust the following": "Enter", "Allow once": "Enter",
}

func TestCLIOpensInATmuxWindow(t *testing.T) {
	tmux, err := exec.LookPath("tmux")
	if err != nil {
		t.Skip("tmux is not installed")
	}
	t.Parallel()
	for _, cli := range []string{"claude", "codex", "gemini", "opencode"} {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, cli, nil)
			r.check(os.Symlink(tmux, filepath.Join(r.home, "..", "bin", "tmux")))
			socket, stop, err := startTmux(r.env)
			t.Cleanup(stop)
			r.check(err)
			// By default claude keeps this file directly in the home folder.
			r.env = append(slices.DeleteFunc(r.env, func(entry string) bool { return strings.HasPrefix(entry, "CLAUDE_CONFIG_DIR=") }), "TMUX="+socket+",0,0", "LANG=C.UTF-8")
			r.check(os.WriteFile(filepath.Join(r.home, ".claude.json"), []byte(`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["made-up-key"]}}`), 0o600))
			r.play(mockmodel.Write("note", "x\n"), mockmodel.Text("It is written."))

			id := strings.TrimSpace(r.run(0, "glider", "delegate", "--adapter", cli+":interactive", "--allow", "note", "--timeout", "4m", "Write the note"))
			var screen string
			if !eventually(func() bool {
				time.Sleep(time.Second) // a CLI ignores keys that come at once
				screen = r.sh("tmux capture-pane -p")
				for question, key := range agreements {
					if strings.Contains(screen, question) {
						r.sh("tmux send-keys " + key)
					}
				}
				return strings.Contains(screen, "It is written.")
			}) {
				t.Errorf("the CLI never finished:\n%s", screen)
			}
			r.sh("tmux kill-window && glider queue wait " + id)
			r.wantState(r.show(id), queue.Ready, "")
			turn := r.lastTurn()
			r.wantText("what the model was told", turn.System+turn.User, "You are the delegate", "Write the note")
		})
	}
}
