//go:build clis

package main

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"glider/queue"
)

// These tests are of what the page must not hide, or make look other than it is.

func TestBrowserShowsARefusalAfterItsDialogHasClosed(t *testing.T) {
	b := newBrowser(t, map[string]string{"check": `test ! -e moved || { ` + hold + ` exit 1; }`})
	id := b.add(`{"prompt": "touch a", "adapter": "shell", "allowed_paths": ["a"], "checks": ["sh check"]}`, queue.Ready)
	b.sh("touch moved && git add moved && git commit -qm Move")
	b.visit(id)
	b.press("m")
	b.click("dialog [type=submit]")
	b.see("dialog [type=submit]", "Working")
	b.press(kb.Escape + "o")
	b.see(".toast", "under way")
	b.see(".overview", "touch a")
	b.write("home/open/go", "")
	b.see(".refusal", "was not merged")
	b.must(onScreen(firstOf(".refusal")))
	b.screenshot("refusal")
	b.clickOn(".refusal button", "Dismiss")
	b.lacks(".refusal", "")
}

func TestBrowserSaysWhatNoCheckSaw(t *testing.T) {
	b := newBrowser(t, nil)
	bare := b.add(`{"prompt": "echo b > b", "adapter": "shell", "allowed_paths": ["b"]}`, queue.Ready)
	b.see(".row:has(.state.warn) .note", "no checks ran")
	b.visit(bare)
	b.see(".unproven", "no checks ran")
	b.lacks(".task .good", "")

	id := b.add(`{"prompt": "seq 6 > a", "adapter": "shell", "allowed_paths": ["a"], "checks": ["true"]}`, queue.Ready)
	var task queue.Task
	b.check(json.Unmarshal([]byte(b.sh("glider queue show --json "+id)), &task))
	task.CheckResults[0].Tests, task.CheckResults[0].Skipped = 700, 69
	task.MeasuredOn, task.Untested = task.Result, []queue.Lines{{Path: "a", Lines: []int{3, 4}}}
	task.NewTests, task.WeakenedTests = queue.FailWithout, []string{"it changes what 1 test expects"}
	task.OldTests = []queue.OldTests{{Command: "true", Tests: []string{"TestTotal"}, Output: "got 3, want 2"}}
	b.plant("seen", 1, task)
	b.visit("seen0")
	b.see(".finding", "700 tests, 69 skipped")
	b.see(".seen:has(.warn)", "2 changed lines that no test ran")
	b.see(".old-tests", "got 3, want 2")
	b.until(allOf(".code.untested") + `.map((line) => line.textContent).join() === "3,4"`)
	b.screenshot("unseen")
}

func spent(at time.Time, agent string, usd *float64) queue.Spend {
	return queue.Spend{At: at, Agent: agent, Adapter: "actor", Usage: queue.Usage{InputTokens: 900, OutputTokens: 100, CostUSD: usd}}
}

func TestBrowserMarksACostThatIsUnknown(t *testing.T) {
	b := newBrowser(t, map[string]string{".glider/config.yaml": actorConfig + "budget: {project: {usd: 2}}\n"})
	b.plant("unpriced", 1, queue.Task{State: queue.Failed, Spending: []queue.Spend{spent(time.Now(), "", nil)}})
	b.reload()
	b.see(".account", "unknown of $2.00")
	b.lacks(".spend", "$0.00")
	b.lacks(".spend", "0%")

	b.plant("partly", 1, queue.Task{State: queue.Failed, Spending: []queue.Spend{spent(time.Now(), "", nil), spent(time.Now(), "fixer", new(0.5))}})
	b.reload()
	b.want(b.sh("glider budget"), "$0.5000 + unknown (2 runs) of $2")
	b.see(".account", "$0.50 + unknown (2 runs) of $2.00")
	b.see(".account", "at least 25%")
	b.see(".row", "$0.50 + unknown")
	b.screenshot("spend")
	b.visit("partly0")
	b.see(".task-head", "$0.50 + unknown (1 run)")
}

func TestBrowserKeepsPastSpendingInReach(t *testing.T) {
	b := newBrowser(t, map[string]string{".glider/config.yaml": actorConfig + "budget: {period: month}\n"})
	b.see(".spend", "No model has run yet")
	b.plant("past", 1, queue.Task{State: queue.Failed, Spending: []queue.Spend{spent(time.Now().AddDate(0, -2, 0), "fixer", new(1.25))}})
	b.reload()
	b.see(".spend", "Nothing has been spent this month")
	b.lacks(".spend", "No model")
	b.clickOn(".spend button", "Show all time")
	b.see(".account", "fixer$1.25")
}

func TestBrowserKeepsARunningTaskOnTheTimeline(t *testing.T) {
	b := newBrowser(t, nil)
	b.play(hold)
	id := b.add(`{"prompt": "Take long", "allowed_paths": ["a"]}`, queue.Running)
	b.plant("later", 210, queue.Task{State: queue.Rejected})
	b.see("h2", "Every delegation211")
	b.see(".bar.busy", id)
}

func TestBrowserCountsWhatAFilterHides(t *testing.T) {
	b := newBrowser(t, nil)
	b.plant("red", 2, queue.Task{State: queue.Failed})
	b.plant("blue", 1, queue.Task{State: queue.Failed})
	b.reload()
	b.press("/blue")
	b.see(".empty", "The filter hides 2 more tasks.")
	b.press("bell")
	b.see(".empty", "The filter hides 3 tasks.")
	b.lacks(".empty", "Nothing is waiting")
	b.until(`document.title.startsWith("(3)")`)
	b.clickOn("button", "Clear the filter")
	b.see(".row", "red1")
}

func TestBrowserTellsWhetherOllamaIsInstalled(t *testing.T) {
	b := newBrowser(t, nil)
	install := func(program string) {
		b.check(os.WriteFile(filepath.Join(b.dir, "bin", program), []byte("#!/bin/sh\n"), 0o777))
	}
	install("codex")
	b.press("a")
	b.see("[data-adapter=codex] .good", "installed")
	b.see("[data-adapter=ollama] .tag", "not installed")
	b.see("[data-adapter=ollama]", "no ollama on PATH")
	b.screenshot("ollama")
	install("ollama")
	b.reload()
	b.see("[data-adapter=ollama] .good", "installed")
}

func TestBrowserShowsAStoppedServerWhileScrolledDown(t *testing.T) {
	b := newBrowser(t, nil)
	b.visit(b.add(`{"prompt": "seq 300 > a", "adapter": "shell", "allowed_paths": ["a"]}`, queue.Ready))
	b.pointAt(holding(".code", "200"))
	b.stop()
	b.see("#trouble", "does not answer")
	b.must("scrollY > 1000 && " + onScreen(firstOf("#trouble")))
	b.screenshot("stopped")
}

func TestBrowserSaysWhyACandidateFailed(t *testing.T) {
	b := newBrowser(t, map[string]string{".glider/config.yaml": actorConfig + "  quitter: {command: [sh, -c, 'echo out of ideas >&2; exit 7']}\n"})
	b.play("echo x > a")
	b.visit(b.add(`{"prompt": "Write a", "allowed_paths": ["a"], "best_of": ["actor", "quitter"]}`, queue.Ready))
	b.see(".candidate .standing", "out of ideas")
	b.screenshot("failed-candidate")
}

func TestBrowserNamesTheFieldAtFault(t *testing.T) {
	b := newBrowser(t, nil)
	b.press("n")
	b.fill("[name=prompt]", "Write {}")
	for _, bad := range []struct{ field, label, value string }{
		{"allowed_paths", "Allowed paths", "../outside"},
		{"timeout", "Timeout", "soon"},
		{"best_of", "Best of", "actor"},
		{"best_of", "Best of", "actor, nobody"},
		{"each", "For each", "*.none"},
	} {
		b.fill("[name="+bad.field+"]", bad.value)
		b.click("dialog [type=submit]")
		b.see("dialog [role=alert]", bad.label)
		b.until("document.activeElement === " + firstOf("[name="+bad.field+"][aria-invalid=true]"))
		b.must(onScreen("document.activeElement"))
		b.lacks("dialog [role=alert]", "--")
		b.screenshot("bad-" + bad.field)
		b.press(strings.Repeat(kb.Backspace, len(bad.value)))
		if bad.field == "allowed_paths" {
			b.press("a")
		}
	}
}

func TestBrowserFoldsALongListAndCutsALongName(t *testing.T) {
	b := newBrowser(t, nil)
	name := strings.Repeat("a-very-long-name-", 15)
	b.plant("many", 100, queue.Task{
		State: queue.Failed, Request: queue.Request{Agent: name}, Spending: []queue.Spend{spent(time.Now(), name, new(0.1))},
	})
	b.reload()
	b.see("h2", "Needs you100")
	b.must(allOf(".row.open") + ".length === 10")
	b.must("document.documentElement.scrollWidth <= innerWidth")
	b.must(allOf(".row, .account > div") + ".every((e) => e.scrollWidth <= e.clientWidth && e.offsetHeight < 64)")
	b.must(allOf(".row .title") + ".every((e) => e.clientWidth > 200)")
	b.screenshot("many")
	b.clickOn("button", "Show 90 more")
	b.until(allOf(".row.open") + ".length === 100")
}

func TestBrowserShowsWhatChangedBetweenAttempts(t *testing.T) {
	b := newBrowser(t, nil)
	b.play(`printf 'one\ntwo\n' > a; echo kept > b`)
	id := b.add(`{"prompt": "Count", "allowed_paths": ["a", "b"]}`, queue.Ready)
	b.visit(id)
	b.fill(`[title="Comment on line 2"]`, "Use a digit")
	b.click(".comment [type=submit]")
	b.play(`printf 'one\n2\n' > a`)
	b.press("r")
	b.fill("[name=text]", "Nearly")
	b.confirm()
	b.see("h2", "2 files changed")
	b.see(".views button", "Since attempt 1")
	b.press("d")
	b.see("h2", "1 file changed since attempt 1")
	b.see(".code.removed", "two")
	b.see(".line:has(.removed) + .comment.sent", "Use a digit")
	b.see(".led", "Nearly")
	b.see(".led .quote", "a:2twoUse a digit")
	b.screenshot("since")

	b.eval(`((e) => (e.value = "?attempt=1", e.dispatchEvent(new Event("change"))))(` + firstOf("[name=view]") + `)`)
	b.see(".earlier", "attempt 1")
	b.see(".code.added", "two")
	b.lacks("button", "Merge")
	b.screenshot("earlier")
	b.eval(`location.hash = "#/tasks/` + id + `?since=7"`)
	b.see(".change .bad", "no attempt 7")

	// An attempt that comes while the person reads waits until it is asked for.
	b.press("d")
	b.see("h2", "2 files changed")
	b.play(`echo more >> b`)
	b.act(http.StatusOK, id, "reply", `{"text": "Add more"}`)
	b.clickOn(".stale button", "Show what is new")
	b.see("h2", "1 file changed since attempt 2")
	b.lacks(".led", "Nearly")

	b.eval(`location.hash = "#/tasks/` + id + `?attempt=2"`)
	b.clickOn(".earlier button", "Go back")
	b.confirm()
	b.see(".views:has([aria-pressed=true]) button", "Since attempt 3")
	b.press("d")
	b.see(".led", "Attempt 4 went back to attempt 2")
	b.see(".code.removed", "more")
	b.press("m")
	b.see("dialog", "the whole change")
	b.confirm()
	b.want(b.sh("cat a b; echo end"), "one\n2\nkept\nend")
}

func TestBrowserShowsAnAnswerUntilItIsRead(t *testing.T) {
	b := newBrowser(t, nil)
	b.play("echo It is a sample; echo of two lines")
	id := b.add(`{"prompt": "What is this?", "readonly": true}`, queue.Done)
	b.see(".row.open .note", "It is a sample")
	b.see("h2", "Needs you1")
	b.screenshot("unread")
	b.act(http.StatusOK, id, "read", `{"attempt": 2}`)
	b.want(b.sh("glider inbox"), id)
	b.click(".row.open")
	b.see(".stack .answer", "of two lines")
	if !eventually(func() bool { return !strings.Contains(b.sh("glider inbox"), id) }) {
		t.Fatal("the answer stays in the inbox")
	}
	b.press("o")
	b.see(".empty", "Nothing is waiting")
}

func TestBrowserOpensACheckAtItsFirstFailure(t *testing.T) {
	b := newBrowser(t, map[string]string{
		"check":               `seq -f 'before %g' 5000; echo '[glider] check: sh check'; echo "a.c:3:1: error: $(cat a || echo on the start)"; seq -f 'after %g' 5000; exit 1`,
		".glider/config.yaml": actorConfig + "checks: [echo fine, sh check]\n",
	})
	b.visit(b.add(`{"prompt": "echo in the result > a", "adapter": "shell", "allowed_paths": ["a"]}`, queue.Failed))
	b.see(".output mark", "error: in the result")
	b.until(onScreen(firstOf(".output mark")))
	b.must(firstOf(".output pre") + `.textContent.match(/^before 1\n[^]*\nafter 5000\n$/)`)
	b.see(".output", "10002 lines")
	b.must(firstOf(".output") + ".offsetWidth > 0.9 * innerWidth")
	b.see(".change .red-base", "sh check already fails without this change")
	b.screenshot("output")
	b.clickOn(".finding .link", "output")
	b.see(".output pre", "fine")
}

func TestBrowserShowsAFlakyPassAndFoldsGeneratedFiles(t *testing.T) {
	b := newBrowser(t, map[string]string{
		".gitattributes": "api.pb linguist-generated\n", ".gitignore": "tried\n",
		"check":               `test -e tried || { touch tried; echo 'Error: out of luck'; exit 1; }`,
		".glider/config.yaml": actorConfig + "checks: [{run: sh check, retries: 1}]\n",
	})
	b.visit(b.add(`{"prompt": "echo made | tee api.pb go.sum; echo written > z", "adapter": "shell", "allowed_paths": ["."]}`, queue.Ready))
	b.see(".change .flaky", "passed only after it had failed")
	b.want(b.eval(allOf(".file")+`.map((e) => [e.querySelector(".path").textContent, e.open, e.textContent.includes("generated")]).join(" ")`),
		"z,true,false api.pb,false,true go.sum,false,true")
	b.screenshot("flaky")
	b.click(".flaky button")
	b.see(".output mark", "out of luck")
	b.clickOn(".file summary", "go.sum")
	b.see(".code.added", "made")
}
