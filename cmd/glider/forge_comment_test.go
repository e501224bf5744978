//go:build clis

package main

import (
	"strings"
	"testing"

	"glider/internal/proc/forge"
	"glider/internal/testkit/forgetest"
)

func TestForgeCIKeepsOneComment(t *testing.T) {
	m := newMCPRig(t)
	m.write("repo/.claude/agents/judge.md", "---\nadapter: actor\n---\nJudge.\n")
	site := m.joinGitea()
	push := "; git push -q " + site.URLAs(forgetest.Writer, site.CloneURL()) + " change"
	const ci, marker = "glider ci --base origin/main --agent judge --comment", "<!-- glider:ci -->"
	comment := func() string {
		t.Helper()
		all := site.Remarks(1)
		if len(all) != 2 || all[0].Body != marker+" mine" || !strings.HasPrefix(all[1].Body, marker) || len(all[1].Body) > forge.MaxBody {
			t.Fatalf("the remarks are %.2000q", all)
		}
		return all[1].Body
	}
	m.sh("mkdir -p ~/open; git switch -qc change; echo 1 > a; git add a; git commit -qm One" + push)

	m.play("touch ~/open/ran")
	m.want(m.exits(2, ci), "has no open pull request")
	m.want(m.exits(2, ci+" --pr 7"), "not found")
	m.want(m.exits(2, "GITEA_TOKEN= "+ci+" --pr 1"), "no token")
	m.sh("test ! -e ~/open/ran")

	site.AwaitFirstPush()
	site.Call(forgetest.Writer, "POST pulls", map[string]any{"head": "change", "base": "main", "title": "One"}, nil)
	site.Remark(forgetest.Outsider, 1, marker+" mine")
	m.play(`echo "@rick fixes #1 ` + madeUpToken + ` [$GITEA_TOKEN]"; seq 5000 | sed 's/.*/@@@/'; echo VERDICT: FAIL`)
	m.exits(3, ci)
	m.want(comment(), "Glider: failed", "[masked] []", "log has the rest")
	m.wantNone(comment(), "@rick", "#1")

	// A job on the trial merge of a newer head is overtaken by none on the older.
	m.sh("echo 2 > a; git commit -qam Two" + push + "; git switch -q --detach main; git merge -q --no-ff -m Trial change")
	m.play("echo Second; echo VERDICT: PASS")
	head := strings.TrimSpace(m.sh("git rev-parse change"))
	eventually(func() bool { return string(site.Requests()[0].Head) == head })
	m.sh("GITHUB_REF=refs/pull/1/merge " + ci)
	m.play("echo Third; echo VERDICT: PASS")
	m.want(m.sh("git switch -q --detach change^; CI_MERGE_REQUEST_IID=1 "+ci), "no comment was written", "#1 is at "+head[:12])

	site.Call(forgetest.Owner, "PATCH ", map[string]any{"archived": true}, nil)
	m.want(m.sh("git switch -q change; "+ci+" --pr 1"), "no comment was written")
	m.want(comment(), "Glider: passed", "Second")
}
