//go:build clis

package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"glider/queue"
)

func TestBrowserQueuesWatchesCommentsAndMerges(t *testing.T) {
	b := newBrowser(t, map[string]string{"greet.py": "def greet():\n    return 'hello'\n"})
	b.see(".welcome", "No tasks yet")
	b.screenshot("empty")
	if address := b.eval("location.href"); strings.Contains(address, b.token) {
		t.Errorf("the token stays in %s", address)
	}

	b.play(hold + ` printf "def greet():\n    return 'hello world'\n" > greet.py`)
	b.press("n")
	b.fill("[name=prompt]", "Greet the world")
	b.click("dialog [type=submit]")
	b.see("dialog [role=alert]", "“Allowed paths”")
	b.fill("[name=allowed_paths]", "greet.py")
	b.fill("[name=checks]", "grep -n hello greet.py")
	b.screenshot("new-task")
	b.confirm()
	b.see(".task-head .state", "running")
	b.see(".log", "holding")
	b.screenshot("running")
	b.press("o")
	b.see(".row .note", "holding")
	b.write("home/open/go", "")
	b.see(".row .note", "1 check passed")
	b.press("j" + kb.Enter)
	b.see(".code.added mark.syntax-string", "world")
	b.see(".finding", "grep -n hello")

	b.play(`echo "$PROMPT"; printf "def greet():\n    return 'Hello, world'\n" > greet.py`)
	b.fill(".gutter.added", "Use a capital")
	b.click(".comment [type=submit]")
	b.fill(".gutter.same", "Keep this name")
	b.click(".comment [type=submit]")
	b.reload()
	b.see(".comment", "Use a capital")
	b.see("button", "Send 2 comments")
	b.press("r")
	b.confirm()
	b.see(".code.added", "Hello, world")
	b.see(".answer", "greet.py:1\n> def greet():\nKeep this name\n\ngreet.py:2\n> return 'hello world'\nUse a capital")

	// The check looks for the lower-case word, so the new result fails it.
	b.see(".finding", "exit 1")
	b.play(`printf "def greet():\n    return 'hello, world'\n" > greet.py`)
	b.press("r")
	b.fill("[name=text]", "Lower case after all")
	b.confirm()
	b.see(".code.added", "hello, world")
	b.see("button", "Merge")
	b.press("m")
	b.fill("[name=message]", "Greet everyone")
	b.confirm()
	b.see(".task-head .state", "merged")
	b.want(b.sh("git log -1 --format=%s; cat greet.py"), "Greet everyone", "hello, world")
	b.press("u")
	b.confirm()
	b.see(".task-head .state", "undone")
}

func TestBrowserRefusesAResultThatChangedOnScreen(t *testing.T) {
	b := newBrowser(t, nil)
	id := b.add(`{"prompt": "echo one > a", "adapter": "shell", "allowed_paths": ["a"]}`, queue.Ready)
	b.visit(id)
	b.sh("glider queue reply " + id + " 'echo unseen >> a'; glider work --drain")
	b.await(id, queue.Ready)
	b.see(".stale", "has changed")
	b.see("button", "Merge")
	b.press("m")
	b.click("dialog [type=submit]")
	b.see("dialog [role=alert]", "nothing was merged")
	b.screenshot("stale")
	b.sh("test ! -e a")
	b.click("dialog [type=button]")
	b.click(".stale button")
	b.see(".code.added", "unseen")
	b.press("m")
	b.confirm()
	b.want(b.sh("cat a"), "one\nunseen\n")
}

func TestBrowserRetriesCancelsAndRejects(t *testing.T) {
	b := newBrowser(t, map[string]string{".claude/agents/judge.md": "---\nname: judge\ndescription: Judges\nreadonly: true\n---\nJudge it."})
	b.play(`echo 'Too terse'; echo 'VERDICT: FAIL'`)
	b.visit(b.add(`{"prompt": "echo one > a", "adapter": "shell", "allowed_paths": ["a"], "verifiers": ["judge"]}`, queue.Failed))
	b.see(".finding[open]", "Too terse")
	b.press("x")
	b.confirm()
	b.see(".task-head .state", "rejected")

	b.play("true")
	b.visit(b.add(`{"prompt": "Write a", "allowed_paths": ["a"]}`, queue.Failed))
	b.play(hold)
	b.press("e")
	b.confirm()
	b.see(".log", "holding")
	b.see(".task-head .state", "running")
	b.press("c")
	b.confirm()
	b.see(".task-head .state", "cancelled")
}

func TestBrowserKeepsWhatADelegateWroteAsText(t *testing.T) {
	const markup = "<img class=planted src=x>"
	b := newBrowser(t, map[string]string{".claude/agents/odd.md": "---\nname: odd\ndescription: " + markup + "\n---\n" + markup})
	b.play(`echo '` + markup + `' | tee 'src/` + markup + `'; printf 'a\342\200\256b\n' > src/reversed`)
	b.sh(`mkdir src; touch src/kept; git add src; git commit -qm Folder`)
	b.visit(b.add(`{"prompt": "`+markup+`", "allowed_paths": ["src"], "checks": ["cat src/*; false"]}`, queue.Failed))
	// These load by themselves, and move the log.
	b.see(".output pre", markup)
	b.see(".code", markup)
	b.click("summary:has(h2)")
	onlyText := func(selectors ...string) {
		t.Helper()
		for _, selector := range selectors {
			b.see(selector, markup)
		}
		if planted := b.eval(`document.querySelectorAll(".planted").length`); planted != "0" {
			t.Errorf("%s elements were made from text", planted)
		}
	}
	onlyText("h1", ".prompt", ".answer", ".log", ".output pre", ".path", ".code")
	b.see(".code", `a\u202eb`)
	b.press("o")
	onlyText(".row")
	b.press("a")
	onlyText(".entry")
}

const retryBefore = `package retry

import (
	"context"
	"time"
)

// Do calls fn until it succeeds.
func Do(ctx context.Context, attempts int, fn func() error) (err error) {
	for range attempts {
		if err = fn(); err == nil {
			return nil
		}
		time.Sleep(100 * time.Millisecond)
	}
	return err
}
`

const retryAfter = `package retry

import (
	"context"
	"fmt"
	"time"
)

// Do calls fn until it succeeds, waiting twice as long each time.
func Do(ctx context.Context, attempts int, fn func() error) (err error) {
	for i := range attempts {
		if err = fn(); err == nil {
			return nil
		}
		select {
		case <-time.After(100 * time.Millisecond << i):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return fmt.Errorf("after %d attempts: %w", attempts, err)
}
`

// pricedCLI stands in for a CLI that reports its cost.
const pricedCLI = `#!/bin/sh
cat > /dev/null; . "$HOME/open/play" >&2
echo '{"type":"result","subtype":"success","result":"The wait now doubles after each failure, and ends with the context.","total_cost_usd":0.42,` +
	`"usage":{"input_tokens":18000,"output_tokens":2400},"modelUsage":{"m":{"inputTokens":18000,"outputTokens":2400}}}'
`

func TestBrowserShowsEveryView(t *testing.T) {
	const agent = "---\nname: fixer\ndescription: Makes small, well-tested fixes\n---\nFix what you are asked to."
	b := newBrowser(t, map[string]string{
		"retry/retry.go": retryBefore, ".cursor/agents/fixer.md": agent, ".claude/agents/fixer.md": agent,
		".glider/config.yaml": actorConfig + "budget: {project: {usd: 2}}\n",
	})
	b.write("bin/claude", pricedCLI)
	b.check(os.Chmod(filepath.Join(b.dir, "bin", "claude"), 0o777))
	b.write("home/open/retry.go", retryAfter)
	b.play(`cp "$HOME/open/retry.go" retry/`)
	ready := b.add(`{"prompt": "Back off between retries, and stop when the context ends", "agent": "fixer", "adapter": "claude",
		"allowed_paths": ["retry"], "checks": ["grep -r Done retry"]}`, queue.Ready)
	b.visit(ready)
	b.see(".syntax-keyword", "select")
	b.fill(`[title="Comment on line 16"]`, "Cap the wait at ten seconds.")
	b.click(".comment [type=submit]")
	b.see("button", "Send 1 comment")
	b.press("ts")
	b.see(".split .line:has(.removed) .added", "twice as long")
	b.screenshot("split-dark")
	b.press("st")

	b.play(`mkdir docs; seq 500 > docs/table.txt; printf '\0' > docs/logo.png; echo 'all:' > Makefile`)
	b.visit(b.add(`{"prompt": "Document the limits", "allowed_paths": ["docs"], "deadline": "1s"}`, queue.Violation))
	b.see(".file.violating", "out of scope")
	b.see(".file:not([open])", "binary file")
	b.see(".file:not([open])", "500 lines")
	b.screenshot("violation")
	b.click(".file-list button:last-child")
	b.see(".code", "500")
	b.press("g")
	b.confirm()
	b.see(".task-head .state", "ready")

	b.play(`sleep 1; echo "rival = '$GLIDER_TASK'" > cache.py`)
	b.visit(b.add(`{"prompt": "Fix the flaky cache test", "allowed_paths": ["cache.py"], "best_of": ["claude", "understudy"]}`, queue.Ready))
	b.see(".candidate:first-child:has(.primary) + .candidate:has(.primary) .code", "rival")
	b.screenshot("best-of")
	b.click(".candidate + .candidate .primary")
	b.confirm()
	b.see(".candidate:first-child .state", "rejected")

	b.play(hold)
	running := b.add(`{"prompt": "Cover the retry path", "allowed_paths": ["retry"], "deadline": "1s", "after": ["`+ready+`"]}`, queue.Running)
	b.send(http.StatusOK, "/api/tasks", `{"prompt": "Rename Do to Until", "allowed_paths": ["retry"], "priority": "high"}`)
	b.press("o")
	b.see(".row .note", "overlap those of "+running)
	b.see(".row", "overdue")
	b.see(".account", "$0.84 + unknown (2 runs) of $2.00")
	b.see(".lane + .lane .bar", "")
	b.screenshot("overview")
	b.do(chromedp.EmulateViewport(480, 760))
	b.screenshot("narrow")
	if b.eval("document.documentElement.scrollWidth > innerWidth") != "false" {
		t.Error("a narrow window scrolls sideways")
	}
	b.do(chromedp.EmulateViewport(1280, 760))
	b.press("/flaky")
	b.see("h2", "Every delegation2")

	b.press(kb.Escape + "a")
	b.see(".shadowed", "fixer.md")
	b.see(".entry", "claude:interactive")
	b.screenshot("agents")
	b.press("?")
	b.see("dialog", "Split or unified")
}

func TestBrowserShowsWeakenedTestsAndAReviewersEdits(t *testing.T) {
	b := newBrowser(t, map[string]string{"tests/a.sh": "grep good a\n", "a": "good\n"})
	id := strings.TrimSpace(b.sh(`glider queue add --adapter shell 'echo true > tests/a.sh' --allow . --check 'sh tests/a.sh' 2>/dev/null`))
	b.sh("glider work --drain")
	b.visit(id)
	b.see(".finding", "It weakens the tests")
	b.see(".change .weakened", "no longer asserts anything")
	b.see(".file:has(.weakening) summary", "weakens the tests")
	b.screenshot("weakened")
	b.press("g")
	b.see("dialog", "tests/a.sh")
	b.confirm()
	b.see(".task-head .state", "ready")
	b.see(".finding", "accepted")
	b.see(".change .weakened", "accepted")

	b.sh(`echo reviewed >> "$(glider review ` + id + ` --worktree)/a"`)
	b.reload()
	b.see(".banner.warn", "review worktree")
	b.see(".code.added", "reviewed")
}

func TestBrowserAcceptsASecret(t *testing.T) {
	b := newBrowser(t, map[string]string{"a": ""})
	b.sh(`echo 'sandbox: {secrets: hidden}' >> .glider/config.yaml`)
	id := strings.TrimSpace(b.sh(`glider queue add --adapter shell 'echo ` + madeUpToken + ` > a' --allow a 2>/dev/null`))
	b.sh("glider work --drain")
	b.visit(id)
	b.see(".finding", "It adds a GitHub token at a:1")
	b.press("g")
	b.see("dialog", "a GitHub token")
	b.confirm()
	b.see(".task-head .state", "ready")
	b.see(".finding", "accepted")
}

func TestBrowserFoldsABatch(t *testing.T) {
	b := newBrowser(t, map[string]string{"pkg/a": "", "pkg/b": "", "pkg/c": ""})
	b.see(".welcome", "No tasks yet")
	b.play(`case $PROMPT in *"Fix pkg/a"*) echo good > pkg/a;; *) echo > '<b>stray';; esac`)
	b.press("n")
	b.fill("[name=prompt]", "Fix {}")
	b.fill("[name=allowed_paths]", "{}")
	b.fill("[name=each]", "pkg/*")
	b.fill("[name=batch]", "fix")
	b.screenshot("new-batch")
	b.confirm()
	b.see(".batch .line", "3/3")
	b.see(".batch .cause", "2 violation")
	b.see(".batch .cause", "<b>stray")
	b.see(".empty", "3 in the batches above")
	b.screenshot("batch")
	b.click(".batch button")
	b.see(".row:not(.past)", "Fix pkg/a")
}
