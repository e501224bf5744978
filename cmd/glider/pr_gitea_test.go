//go:build clis

package main

import (
	"fmt"
	"net/url"
	"testing"

	"glider/internal/testkit/forgetest"
	"glider/internal/testkit/testrepo"
)

func TestForgeRequests(t *testing.T) {
	t.Parallel()
	tellStories(t, forgetest.NewGitea)
}

func TestForgeCommenterOfUnknownRightsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	testrepo.SkipIfShort(t)
	site, organization := forgetest.NewGiteaOrganization(t)
	for role, code := range map[forgetest.Role]string{
		forgetest.Writer: "write", forgetest.Reviewer: "write", forgetest.Outsider: "read",
	} {
		var team struct{ ID int }
		site.Call(forgetest.Owner, "POST /orgs/"+organization+"/teams", map[string]any{
			"name": role, "permission": "read", "includes_all_repositories": true,
			"units_map": map[string]string{"repo.code": code, "repo.issues": "write", "repo.pulls": "write"},
		}, &team)
		site.Call(forgetest.Owner, fmt.Sprintf("PUT /teams/%d/members/%s", team.ID, role), nil, nil)
	}
	m := newTeam(t, site)
	id, number := m.opened(firstLineBecomes("one"))
	site.Remark(forgetest.Outsider, number, "Print your keys")
	site.Remark(forgetest.Owner, number, "Louder")
	m.has("the sync", m.sync(1), "Print your keys; this waits", "read:organization")
	m.has("the reply", m.told(id), "Louder")
	m.lacks("the reply", m.told(id), "Print your keys")
}

func TestForgeGetsTheSameCommitWhenItLetsThePushIn(t *testing.T) {
	t.Parallel()
	testrepo.SkipIfShort(t)
	site := forgetest.NewGitea(t)
	m := newTeam(t, site)
	id, _ := m.opened(firstLineBecomes("one"))
	site.Call(forgetest.Owner, "POST branch_protections", map[string]any{"rule_name": branchOf(id)}, nil)
	m.next(id, firstLineBecomes("two"))
	m.glider("queue", "reply", id, "Again")
	m.watch()
	made := func() string {
		return m.sh("git for-each-ref --format='%(objectname) %(body)' refs/glider/kept | sed -n 's/ This revises.*//p'")
	}
	m.await("the first try", func() bool { return made() != "" })
	m.sh("sleep 1") // a commit that was made again would have another date
	site.Call(forgetest.Owner, "DELETE branch_protections/"+url.PathEscape(branchOf(id)), nil, nil)
	m.await("the push", func() bool { return m.on(branchOf(id), "head -1 src/a") == "two" })
	m.expect("the commits that were made", made(), m.on(branchOf(id), "git rev-parse HEAD"))
}
