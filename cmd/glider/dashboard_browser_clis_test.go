//go:build clis

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"glider/internal/testkit/mockmodel"
	"glider/queue"
)

// newBrowserOnCLI opens the dashboard of a repository whose tasks run on a real CLI.
func newBrowserOnCLI(t *testing.T, cli string, files map[string]string) (*browser, *rig) {
	t.Helper()
	process := useChromium(t)
	t.Parallel()
	r := newRig(t, cli, files)
	d := &dashboardRig{mcpRig: &mcpRig{t: t, dir: filepath.Dir(r.repo), env: r.env}}
	d.serve()
	return openWindow(process, d, d.link, chromedp.WithNewBrowserContext()), r
}

const backoff = `package retry

import (
	"context"
	"time"
)

// Do calls fn until it succeeds%s.
func Do(ctx context.Context, tries int, fn func() error) (err error) {
	for i := range tries {
		if err = fn(); err == nil {
			return nil
		}
		select {
		case <-time.After(%s):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}
`

// The screenshot "dashboard" is docs/dashboard.png.
func TestBrowserOnClaudeShowsItsCostOverTwoRounds(t *testing.T) {
	b, r := newBrowserOnCLI(t, "claude", map[string]string{
		"go.mod": "module sample\n\ngo 1.22\n", "retry/retry.go": retryBefore,
		".claude/agents/fixer.md": "---\nname: fixer\ndescription: Makes small fixes\n---\nFix what you are asked to.",
	})
	const doubling = "100 * time.Millisecond << i"
	r.play(writeByShell("retry/retry.go", fmt.Sprintf(backoff, ", and waits twice as long each time", doubling)), mockmodel.Text("The wait now doubles."))
	id := b.add(`{"prompt": "Back off between retries, and stop when the context ends", "agent": "fixer",
		"allowed_paths": ["retry"], "checks": ["go build ./retry"]}`, queue.Ready)
	b.visit(id)
	b.fill(`.gutter.added[title="Comment on line 15"]`, "Cap the wait at ten seconds.")
	b.click(".comment [type=submit]")
	r.play(writeByShell("retry/retry.go", fmt.Sprintf(backoff, ", and waits twice as long each time, up to ten seconds", "min(100*time.Millisecond<<i, 10*time.Second)")),
		mockmodel.Text("The wait doubles after each failure, up to ten seconds, and ends with the context."))
	b.press("r")
	b.confirm()
	b.see(".answer", "up to ten seconds")
	b.see(".task-head .state", "ready")
	r.wantText("the reply", r.lastTurn().Prompt, "retry/retry.go:15", doubling, "Cap the wait")

	var cost float64
	for _, run := range r.show(id).Spending {
		cost += *run.CostUSD
	}
	dollars, tokens := fmt.Sprintf("$%.4f", cost), fmt.Sprint(4*(mockmodel.InputTokens+mockmodel.OutputTokens), " tokens")
	b.press("d")
	b.see(".comment.sent", "Cap the wait")
	b.see(".task-head", dollars+tokens)
	b.eval(allOf(".toast") + ".map((e) => e.click())")
	b.screenshot("dashboard")
	b.press("o")
	b.see(".row", dollars)
	b.see(".account", "fixer"+dollars+tokens)
}

func TestBrowserOnClaudeGrantsADeniedTool(t *testing.T) {
	b, r := newBrowserOnCLI(t, "claude", nil)
	r.openFolder()
	r.play(mockmodel.Write(r.home+"/open/note", "x\n"), mockmodel.Shell("echo done > result"), mockmodel.Text("Done."))
	b.visit(b.add(`{"prompt": "Write a note", "allowed_paths": ["result"]}`, queue.NeedsAttention))
	b.see(".standing", "tool denied")
	b.see(".standing", "Write")
	b.screenshot("denied")
	b.sh("test ! -e ~/open/note")
	b.press("g")
	b.see("[name=tools]", "Write")
	b.confirm()
	b.see(".task-head .state", "ready")
	b.see(".facts", "GrantedWrite")
	b.sh("test -e ~/open/note")
}

func TestBrowserOnCodexAnswersAQuestionAndKnowsNoCost(t *testing.T) {
	b, r := newBrowserOnCLI(t, "codex", nil)
	r.follow(func(c mockmodel.Conversation) mockmodel.Reply {
		if strings.Contains(c.Prompt, "Blue, please") {
			return mockmodel.Steps(mockmodel.Shell("echo blue > colour"), mockmodel.Text("It is blue."))(c)
		}
		return mockmodel.Text("Either would do.\n\nQUESTION: Red or blue?")
	})
	b.visit(b.add(`{"prompt": "Pick a colour", "allowed_paths": ["colour"]}`, queue.NeedsAttention))
	b.see(".standing", "Red or blue?")
	b.see(".log", "Either would do.")
	b.screenshot("question")
	b.clickOn("button", "Answer")
	b.see("dialog", "Red or blue?")
	b.fill("[name=text]", "Blue, please")
	b.confirm()
	b.see(".task-head .state", "ready")
	b.see(".code.added", "blue")
	b.see(".reply", "Read in attempt 2Blue, please")
	tokens := fmt.Sprint(3*(mockmodel.InputTokens+mockmodel.OutputTokens), " tokens")
	b.see(".task-head", "cost unknown"+tokens)
	b.press("o")
	b.see(".account", "Projectunknown"+tokens)
	b.lacks(".overview", "$0")
}
