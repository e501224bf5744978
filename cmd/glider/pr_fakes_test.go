package main

import (
	"fmt"
	"strings"
	"testing"

	"glider/internal/testkit/forgetest"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

// All the stories are told on a real Gitea. These are the ones in which the forges differ.
func TestRequestsOnGitHub(t *testing.T) {
	t.Parallel()
	tellStories(t, forgetest.NewGitHub, "open", "round", "stack", "fork", "verified-stack", "new-config", "reverted", "project-hooks")
}

func TestRequestsOnGitLab(t *testing.T) {
	t.Parallel()
	tellStories(t, forgetest.NewGitLab, "open", "round", "stack", "fork")
}

func TestALostAnswerOpensAndPostsNothingTwice(t *testing.T) {
	t.Parallel()
	testrepo.SkipIfShort(t)
	site := forgetest.NewGitHub(t)
	m := newTeam(t, site)
	site.DropNext("POST", "/pulls")
	id, number := m.opened(firstLineBecomes("one"))
	m.onlyRequest()

	site.Remark(forgetest.Reviewer, number, "Again")
	m.next(id, firstLineBecomes("two"))
	site.DropNext("POST", "/comments")
	m.sync(1)
	m.sync(0)
	m.expect("the remarks", fmt.Sprint(len(site.Remarks(number))), "2")
	m.wantRuns(2)
}

func TestARequestKeepsItsFormAndItsSecrets(t *testing.T) {
	t.Parallel()
	testrepo.SkipIfShort(t)
	const private = "Our biggest customer leaves us next week unless this one is fixed"
	site := forgetest.NewGitHub(t)
	m := newTeam(t, site)
	id := m.add(firstLineBecomes("one")+"\necho It took made-up-4711",
		"--allow", "src", "--title", "fix(shop): count", "Count\n\nIt fails with password made-up-4711")
	m.glider("work", "--drain")
	m.glider("pr", "open", id, "--signoff")

	m.next(id, firstLineBecomes("two")+
		"\nprintf '<commit-message>\\ncount twice\\n\\nAs "+private+".\\n</commit-message>\\n"+private+"'")
	m.glider("queue", "reply", id, private)
	m.sync(0)
	m.expect("the titles", m.subjects(branchOf(id), "main"), "fix(shop): count\nfix(shop): count twice")
	log := m.on(branchOf(id), "git log --format=%B")
	m.expect("the sign-offs", fmt.Sprint(strings.Count(log, "\nSigned-off-by: ")), "2")
	published := fmt.Sprint(log, m.onlyRequest().Body, site.Remarks(m.number(id)))
	m.has("what is published", published, "It took [masked]", "As […].", "```\n[…]\n```")
	m.lacks("what is published", published, "made-up-4711", "customer")
}

func TestAWatchFetchesALogOnce(t *testing.T) {
	t.Parallel()
	testrepo.SkipIfShort(t)
	site := forgetest.NewGitHub(t)
	m := newTeam(t, site)
	m.opened(firstLineBecomes("one"))
	site.SetCheck(m.onlyRequest().Head, forgetest.Check{Name: "lint", State: queue.CIFailed, Log: "error"})
	var all []string
	calls := func(part string) int {
		all = append(all, site.Calls()...)
		return strings.Count(strings.Join(all, "\n"), part)
	}
	stop := m.watch("--rounds", "0")
	m.await("three looks", func() bool { return calls("/issues/1/comments") >= 3 })
	stop()
	m.expect("the calls for the log", fmt.Sprint(calls("/actions/jobs/")), "1")
}

// cutShortAt runs Glider until its nth write, and reports whether it was killed there.
func (m *team) cutShortAt(n int, args ...string) bool {
	m.t.Helper()
	cmd := m.command("glider", args...)
	cmd.Env = append(cmd.Env, fmt.Sprint("KILL_AT=", n))
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() > 0 || cmd.ProcessState.Exited() && n == 1 {
		m.t.Fatalf("glider %q failed by itself, or wrote nothing:\n%s", args, out)
	}
	return !cmd.ProcessState.Exited()
}

// Each step of a request's life is killed at its nth write, and then run again.
func TestRequestKilledAtEachWrite(t *testing.T) {
	t.Parallel()
	testrepo.SkipIfShort(t)
	for n, wasKilled := 1, true; wasKilled; n += crashStride() {
		wasKilled = false
		passed := t.Run(fmt.Sprint(n), func(t *testing.T) {
			m := newTeam(t, forgetest.NewGitHub(t))
			id := m.ready(firstLineBecomes("one"))
			wasKilled = m.cutShortAt(n, "pr", "open", id)
			m.glider("pr", "open", id)
			number := m.onlyRequest().Number

			m.site.Remark(forgetest.Reviewer, number, "Again")
			m.next(id, firstLineBecomes("two"))
			wasKilled = m.cutShortAt(n, "pr", "sync") || wasKilled
			// What a kill does to the turn itself has its own test.
			if m.task(id).State == queue.Orphaned {
				m.sh("glider queue reap; glider queue reply " + id + " Continue")
			}
			m.sync(0)
			m.expect("the branch", m.subjects(branchOf(id), "main")+m.on(branchOf(id), "head -1 src/a"),
				"Change the source\nChange the sourcetwo")
			m.expect("the replies, rounds and remarks", fmt.Sprintln(m.sh("grep -l Again .glider/queue/tasks/*/replies/* | grep -c ."),
				m.task(id).PullRequest.Rounds, len(m.site.Remarks(number))), "1 1 2\n")

			m.site.Merge(number, forgetest.Squash, true)
			wasKilled = m.cutShortAt(n, "pr", "sync") || wasKilled
			m.sync(0)
			m.wantState(id, queue.Merged)
			m.glider("doctor")
		})
		if !passed {
			return
		}
	}
}
