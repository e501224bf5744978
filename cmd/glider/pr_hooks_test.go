package main

import (
	"fmt"

	"glider/internal/testkit/forgetest"
	"glider/queue"
)

const pushHooks = `mkdir -p .git/hooks; cd .git/hooks
printf '#!/bin/sh\necho "Hooked: $2 on $(git branch --show-current)" >> "$1"\n' > prepare-commit-msg
printf '#!/bin/sh\necho "to $1"; cat; test -e ~/open/may-push\n' > pre-push
chmod +x prepare-commit-msg pre-push`

func storyProjectsHooks(m *team) {
	m.sh(pushHooks)
	id := m.ready(firstLineBecomes("one"))
	branch := branchOf(id)
	m.has("the refusal", m.exits(3, "pr", "open", id), "pre-push hook refused the push: to origin refs/heads/"+branch)
	m.expect("the remote's branches", m.on("main", "git branch -r --list 'origin/glider/*'"), "")
	m.wantState(id, queue.Ready)

	m.sh("touch ~/open/may-push")
	m.glider("pr", "open", id)
	const hooked = "git log -1 --format='%(trailers:key=Hooked,valueonly)'"
	m.expect("the commit", m.on(branch, hooked), fmt.Sprint("message on ", branch))

	m.site.Remark(forgetest.Reviewer, m.onlyRequest().Number, "Again")
	m.next(id, firstLineBecomes("two"))
	m.sync(0)
	m.expect("the next round", m.on(branch, "head -1 src/a; "+hooked), fmt.Sprint("two\nmessage on ", branch))
}
