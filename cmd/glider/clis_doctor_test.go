//go:build clis

package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glider/internal/testkit/mockmodel"
	"glider/queue"
)

func TestCLIDoctorSeesEachLoginAndAsksNoModel(t *testing.T) {
	t.Parallel()
	for cli, logIn := range map[string]string{
		"claude": `echo '{"claudeAiOauth":{"accessToken":"made-up","refreshToken":"made-up","expiresAt":99999999999999,` +
			`"scopes":["user:inference"],"subscriptionType":"max"}}' > ~/.claude/.credentials.json`,
		"codex":    `echo '{"OPENAI_API_KEY":"made-up"}' > ~/.codex/auth.json`,
		"gemini":   `echo GEMINI_API_KEY=made-up > ~/.gemini/.env`,
		"opencode": `mkdir -p ~/.local/share/opencode; echo '{"anthropic":{"type":"api","key":"made-up"}}' > ~/.local/share/opencode/auth.json`,
	} {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, cli, nil)
			r.env = slices.DeleteFunc(r.env, func(variable string) bool { return strings.Contains(variable, "_API_KEY=") })
			r.wantText("the report", r.run(0, "glider", "doctor", "--live"), cli+" starts and can write a temp file", "reports no login")
			r.sh(logIn)
			r.wantText("the report", r.run(0, "glider", "doctor", "--live"), cli+" starts, can write a temp file and sees its login")
			if requests := r.model.Requests(); len(requests) > 0 {
				t.Errorf("the model was asked: %+v", requests)
			}
		})
	}
}

// On macOS claude's own temp folder is in /tmp, which the sandbox shuts. Here the variable puts it in such a place.
func TestCLIClaudeKeepsToTheTasksTempFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t, "claude", nil)
	r.env = append(r.env, "CLAUDE_CODE_TMPDIR="+filepath.Dir(r.home))
	r.play(mockmodel.Shell(`ls "$TMPDIR" | grep claude- > a`), mockmodel.Text("Done."))
	r.wantState(r.delegate(0, "Write it", "--allow", "a", "--check", "test -s a"), queue.Ready, "")
}
