//go:build clis

package main

import (
	"net/http"
	"testing"

	"glider/internal/testkit/forgetest"
	"glider/queue"
)

func TestForgeRequestOverMCPAndOnTheBoard(t *testing.T) {
	m := newMCPRig(t)
	site := m.joinGitea()
	m.connect("repo")
	m.play(`case $PROMPT in *Louder*) echo A > a;; *) echo a > a;; esac`)
	task := m.call("delegate", `{"prompt": "Write a", "allowed_paths": ["a"], "batch": "one"}`, queue.Ready)[0]
	ids := `{"ids": ["` + task.ID + `"]`
	m.refused("pull_request", `{}`, "no task is named")
	m.refused("pull_request", ids+`, "sync": true}`, "has no pull request")
	m.want(m.text("pull_request", `{"batch": "one", "draft": true}`, false), `"draft":true`, `"up_to_date":true`, "waits for the reviewers")
	board := m.sh("glider board")
	m.want(board, "nothing needs you, 1 in review", "1 ready (1 in review)", "pr sync")
	m.wantNone(board, "glider merge")

	site.Remark(forgetest.Reviewer, 1, "Louder")
	m.text("pull_request", `{"sync": true}`, false)
	m.want(m.call("wait", ids+"}", queue.Ready)[0].Next, "lacks this result")
	m.want(m.sh("glider board --all; glider review "+task.ID), "1 task needs you", "#1 draft, 1 round, without the latest result  http://")
	m.want(m.text("pull_request", ids+`, "sync": true}`, false), `"rounds":1`, `"up_to_date":true`)
	m.want(m.sh("git show origin/glider/"+task.ID+":a; glider queue list"), "A\n", "(pull request #1 draft, 1 round)")
}

func TestBrowserOpensAndSyncsARequest(t *testing.T) {
	process := useChromium(t)
	d := newDashboardRig(t, nil)
	d.stop()
	site := d.joinGitea()
	d.serve()
	site.OpenIssue(forgetest.Owner, "Write a", "")
	d.play(`case $PROMPT in *Louder*) echo LOUD > a;; *) echo quiet > a;; esac`)
	d.sh("glider delegate --sync --issue 1 --allow a")
	id := string(d.wantIssues(1)[0].ID)
	d.act(http.StatusConflict, id, "publish", `{"result": "another"}`, "not the latest result")

	b := openWindow(process, d, d.link)
	b.visit(id)
	b.see(".meta a[href$='/issues/1']", "issue #1")
	b.see(".code.added", "quiet")
	b.press("p")
	b.click("dialog [name=draft]")
	b.confirm()
	b.see(".pull-request a[href$='/pulls/2']", "Pull request #2")
	b.see(".pull-request", "draft")
	b.screenshot("pull-request")
	b.press("o")
	b.see(".panel", "Nothing is waiting for a decision")
	b.see(".panel:has(.note) h2", "In review")

	site.Remark(forgetest.Reviewer, 2, "Louder")
	b.visit(id)
	b.clickOn("button", "Sync the pull request")
	b.confirm()
	b.see(".task-head:has(.state.warn) .pull-request", "without the latest result")
	b.press("p")
	b.confirm()
	b.see(".pull-request", "It waits for its reviewers")
	d.want(d.sh("git show origin/glider/"+id+":a"), "LOUD")

	b.plant("odd", 1, queue.Task{State: queue.Rejected, PullRequest: &queue.PullRequest{Number: 9, URL: "javascript:0", State: queue.RequestClosed}})
	b.visit("odd0")
	b.see(".pull-request:not(:has(a))", "Pull request #9")
}
