//go:build clis

package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"glider/queue"
)

// These tests are of what the person has typed, chosen or pointed at, which no update may take away.

// stream prints numbered lines until the test lets it go.
const stream = `n=0; until [ -e "$HOME/open/go" ] || [ ! -e "$HOME/.gitconfig" ]; do n=$((n+1)); echo "line $n é"; sleep 0.05; done;`

func TestBrowserNeverLosesAComment(t *testing.T) {
	b := newBrowser(t, nil)
	b.play(`printf 'one\ntwo\n' > a`)
	id := b.add(`{"prompt": "Count", "allowed_paths": ["a"]}`, queue.Ready)
	b.visit(id)
	b.fill(`[title="Comment on line 1"]`, "Keep this")
	b.click(".comment [type=submit]")
	b.fill(`[title="Comment on line 2"]`, "Half a")

	b.play(hold + `printf 'one\nthree\n' > a`)
	b.act(http.StatusOK, id, "reply", `{"text": "From elsewhere"}`)
	b.see(".task-head .state", "running")
	// With no click, so the focus and the caret have stayed too.
	b.press(" thought")
	b.see(".comment textarea", "Half a thought")
	b.write("home/open/go", "")
	b.see(".task-head .state", "ready")

	b.press(kb.Escape + "s")
	b.see(".split textarea", "Half a thought")
	b.press("o")
	b.see(".row", "Count")
	b.visit(id)
	b.see(".lines .comment", "Keep this")
	b.see(".stray textarea", "Half a thought")
	b.reload()
	b.see(".stray textarea", "Half a thought")
	b.screenshot("stray-comment")

	b.press("r")
	b.fill("[name=text]", "And a message")
	b.reload()
	b.play(`echo "$PROMPT"; echo four >> a`)
	b.press("r")
	b.see("[name=text]", "And a message")
	b.confirm()
	b.see(".answer", "a:2 (in an earlier result)\n> two\nHalf a thought")
	b.see(".answer", "And a message")
	b.lacks(".comment", "")

	b.press("r")
	b.fill("[name=text]", "Too late")
	b.await(id, queue.Ready)
	b.sh("glider reject " + id)
	b.see(".stray", "Too late")
}

func TestBrowserKeepsCommentsStoredByTheirResult(t *testing.T) {
	b := newBrowser(t, nil)
	b.play("echo one > a")
	id := b.add(`{"prompt": "Count", "allowed_paths": ["a"]}`, queue.Ready)
	b.eval(`localStorage.setItem("diff", "split"), localStorage.setItem("comments:` + b.await(id, queue.Ready) +
		`", '[{"path": "a", "removed": false, "line": 1, "code": "one", "text": "From before"}]')`)
	b.visit(id)
	b.see(".split .comment", "From before")
}

func TestBrowserBringsBackAFormAfterEsc(t *testing.T) {
	b := newBrowser(t, nil)
	b.press("n")
	b.fill("[name=prompt]", "A long thought")
	b.click("[name=readonly]")
	b.press(kb.Escape)
	b.see("body:not(:has(dialog))", "")
	b.press("n")
	b.see("[name=prompt]", "A long thought")
	b.must(firstOf("[name=readonly]:checked"))

	b.play("echo Thought")
	b.confirm()
	b.see("h1", "A long thought")
	b.press("n")
	b.until(firstOf("[name=prompt]") + `?.value === ""`)
}

func TestBrowserOpensOneDialogForTwoKeys(t *testing.T) {
	b := newBrowser(t, nil)
	// Both come before anything is drawn or fetched, as they do when the server is slow.
	b.eval(`[1, 2].map(() => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "n", bubbles: true })))`)
	b.see("dialog [name=adapter]", "understudy")
	b.must(allOf("dialog") + ".length === 1")
	b.press(kb.Escape)
	b.see("body:not(:has(dialog))", "")
}

func TestBrowserLosesNoClickWhileTasksStream(t *testing.T) {
	b := newBrowser(t, nil)
	b.play(stream)
	id := b.add(`{"prompt": "Stream", "allowed_paths": ["a"]}`, queue.Running)
	b.see(".row .note", "line")
	b.eval("window.row = " + firstOf(".row") + ", window.note = row.textContent.match(/line \\d+/)[0]")
	b.until(firstOf(".row .note") + ".textContent.match(/line \\d+/)[0] !== note")
	b.must("row === " + firstOf(".row"))

	// Between the press and the release, new rows come that would move this one from under the pointer.
	x, y := b.pointAt("row")
	b.mouse(chromedp.MousePressed, x, y)
	b.plant("failed", 3, queue.Task{State: queue.Failed})
	b.eval("window.planted = performance.now()")
	b.until(`performance.getEntriesByType("resource").filter((one) => one.name.endsWith("overview") && one.startTime > planted).length > 1`)
	b.mouse(chromedp.MouseReleased, x, y)
	b.see(".task-head", id)
}

func TestBrowserKeepsASelectionInAStreamingLog(t *testing.T) {
	b := newBrowser(t, nil)
	b.play(stream + "echo done > a")
	b.visit(b.add(`{"prompt": "Stream", "allowed_paths": ["a"]}`, queue.Running))
	b.see(".log", "line 2 é")
	b.click(".log")
	selected := b.eval(`((node) => (getSelection().setBaseAndExtent(node, node.data.indexOf("line 2"), node, node.length), getSelection().getRangeAt(0)))(` +
		holding(".log span", "line 2 é") + `.lastChild)`)
	b.want(selected, "line 2 é")
	b.until(firstOf(".log") + ".textContent.length > " + b.eval(firstOf(".log")+".textContent.length"))
	b.write("home/open/go", "")
	b.see(".code.added", "done")
	if now := b.eval("getSelection().getRangeAt(0)"); now != selected {
		t.Errorf("the selection was %q, and is %q", selected, now)
	}
	b.see(".log", "ready")
	lines := strings.Split(b.eval(firstOf(".log")+`.textContent.match(/^line .*/gm).join("\n")`), "\n")
	for i, line := range lines {
		if line != fmt.Sprintf("line %d é", i+1) {
			t.Fatalf("line %d of the log is %q", i+1, line)
		}
	}
}

func TestBrowserKeepsThePlaceInTheList(t *testing.T) {
	b := newBrowser(t, nil)
	b.plant("kept", 60, queue.Task{State: queue.Failed})
	b.plant("other", 5, queue.Task{State: queue.Failed})
	b.reload()
	b.press("/kept" + kb.Escape)
	b.clickOn("button", "Show 50 more")
	row := firstOf(`.row[href$="kept40"]`)
	b.pointAt(row)
	top := b.eval("scrollY")
	b.click(`.row[href$="kept40"]`)
	b.see(".task-head", "kept40")
	b.must("scrollY === 0 && " + top + " > 0")

	b.eval("history.back()")
	b.see("[name=filter]", "kept")
	b.must("scrollY === " + top + " && document.activeElement === " + row)
	b.reload()
	b.must("scrollY === " + top)
}

func TestBrowserKeepsFilesOpenAcrossLayouts(t *testing.T) {
	b := newBrowser(t, nil)
	b.visit(b.add(`{"prompt": "seq 500 > long; echo x > short", "adapter": "shell", "allowed_paths": ["long", "short"]}`, queue.Ready))
	b.clickOn(".file[open] summary", "short")
	b.clickOn(".file:not([open]) summary", "long")
	b.see(".unified .code", "500")
	b.press("s")
	b.see(".split .code", "500")
	b.see(".file:not([open])", "short")
}

func TestBrowserGoesOnBesideAnOldLink(t *testing.T) {
	b := newBrowser(t, nil)
	b.see(".welcome", "No tasks yet")
	old := b.another(b.origin + "/#token=OUTDATED")
	old.see(".toast", "earlier run")
	old.see(".welcome", "No tasks yet")
	b.add(`{"prompt": "touch a", "adapter": "shell", "allowed_paths": ["a"]}`, queue.Ready)
	b.see(".row", "touch a")
	b.lacks("#trouble", "")

	// With no good token, the page says what to do, and goes on once another tab has one.
	b.eval("localStorage.clear()")
	b.do(chromedp.Reload())
	b.see("#trouble", "open the link")
	old.eval(`location.hash = "#token=` + b.token + `"`)
	b.see(".row", "touch a")
}
