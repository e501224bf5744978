//go:build clis

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"glider/internal/testkit/forgetest"
	"glider/internal/testkit/mockmodel"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

// TestForgeFromAnIssueToAMerge is the manual's story, with the real claude and a real Gitea.
func TestForgeFromAnIssueToAMerge(t *testing.T) {
	t.Parallel()
	r := newRig(t, "claude", map[string]string{
		"internal/retry/limit": "1\n", ".glider/config.yaml": "checks: ['grep -qx [1-9] internal/retry/limit']\n",
	})
	testrepo.Check(t, testrepo.OpenFolder(r.home))
	site := forgetest.NewGitea(t)
	m := &team{machine: &machine{t: t, dir: filepath.Dir(r.repo), env: append(r.env, site.Env()...)}, site: site}
	m.sh(m.joinForge())
	issue := site.OpenIssue(forgetest.Owner, "Retry more than once", "One try is too few.")

	r.play(mockmodel.Shell("env > ~/open/env; echo 9 > internal/retry/limit"), mockmodel.Text("It now tries nine times."))
	id := m.sh(fmt.Sprintf("glider queue add --issue %d --allow internal/retry", issue))
	m.sh("glider work --drain; glider pr open " + id)
	request := m.onlyRequest()
	m.has("the request", request.Title+request.Body, "Retry more than once", "nine times", fmt.Sprint("Closes #", issue), "tokens in")
	m.lacks("the delegate's environment", m.sh("cat ~/open/env"), site.Token(forgetest.Writer))

	site.CommentOnLine(forgetest.Reviewer, request.Number, forgetest.Line{Path: "internal/retry/limit", Number: 1}, "Three will do")
	site.SetCheck(request.Head, forgetest.Check{Name: "load", State: queue.CIFailed, Summary: "too many retries"})
	r.play(mockmodel.Shell("echo 3 > internal/retry/limit"), mockmodel.Text("Three it is."))
	m.sh("echo 'budget: {task: {tokens: 1}}' >> .glider/config.yaml")
	m.has("the sync", m.sync(4), "was not sent", "budget")
	m.sh("git checkout .glider; echo 'budget: {project: {tokens: 1}}' >> .glider/config.yaml")
	m.has("the sync", m.sync(0), "glider queue why")
	m.wantState(id, queue.Queued)
	m.sh("git checkout .glider")
	watch := m.command("glider", "pr", "sync", "--watch", "--interval", "200ms")
	said := start(t, watch)
	if !eventually(func() bool { return len(site.Remarks(request.Number)) > 0 }) {
		t.Fatalf("nothing came of the review:\n%s%s", said(), r.logs())
	}
	r.wantText("the last request", r.lastTurn().Body, "One try is too few", "Three will do", "internal/retry/limit:1", "too many retries")
	m.expect("the branch", m.on(branchOf(id), "cat internal/retry/limit"), "3")

	site.Merge(request.Number, forgetest.Squash, true)
	if !eventually(func() bool { return m.task(id).State == queue.Merged }) || watch.Wait() != nil {
		t.Fatalf("the watch did not end well:\n%s", said())
	}
	task := m.task(id)
	m.expect("the runs of the model", fmt.Sprint(len(task.Spending), task.PullRequest.Rounds), "2 1")
	m.expect("main", m.sh("git pull -q --ff-only origin main; cat internal/retry/limit"), "3")
	m.glider("doctor")
}

// start runs a command until it or the test ends, and returns a way to read what it has printed.
func start(t *testing.T, cmd *exec.Cmd) (said func() string) {
	t.Helper()
	out, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stdout, cmd.Stderr = out, out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), out.Close() })
	return func() string {
		content, _ := os.ReadFile(out.Name())
		return strings.TrimSpace(string(content))
	}
}
