package main

import (
	"fmt"

	"glider/internal/testkit/forgetest"
	"glider/queue"
)

// The user never pulls, so their main cannot take what the lowest task becomes.
func storyTallStack(m *team) {
	a := m.ready(firstLineBecomes("one"))
	b := m.ready("sed -i.bak 2s/2/two/ src/a; rm src/a.bak", "--after", a)
	c := m.ready("echo top >> src/b", "--after", b)
	m.glider("pr", "open", a, b, c)
	m.pushTo("main", firstLineBecomes("uno"))
	m.next(a, "{ echo both; seq 2 20; } > src/a")
	m.next(b, "grep '<<<<' src/a; { echo both; echo two; seq 3 20; } > src/a")
	m.sync(0)
	m.wantRuns(5)
	m.expect("the top branch", m.on(branchOf(c), "git rev-list --count origin/main..; head -2 src/a; tail -1 src/b"), "3\nboth\ntwo\ntop")
}

func storyUpperMergedFirst(m *team) {
	lower, upper := openStack(m)
	m.site.Merge(m.number(upper), forgetest.Squash, true)
	m.has("the sync", m.sync(0), "its tasks wait for #1")
	m.wantState(upper, queue.Ready)
	m.has("merge --all", m.exits(0, "merge", "--all"), "no task is ready")
	m.has("the dry run", m.exits(0, "pr", "open", "--dry-run", m.ready("echo top > src/top", "--after", upper)), "into "+branchOf(lower))
	m.site.Close(m.number(lower))
	m.sync(0, "--watch")
	m.wantState(upper, queue.Rejected)
}

func storyUpperMergedTooLate(m *team) {
	lower, upper := openStack(m)
	m.site.Merge(m.number(lower), forgetest.Squash, false)
	m.has("a dry run before any sync", m.exits(0, "pr", "open", "--dry-run", m.ready("echo new > src/new", "--after", lower)), "into main")
	m.site.Merge(m.number(upper), forgetest.Squash, false)
	m.has("the sync", m.sync(0), "did not bring it to main")
	request := m.task(upper).PullRequest
	m.expect("the new request", fmt.Sprintln(request.Number, request.State, request.Base), "3 open main\n")
	m.expect("its branch", m.on(branchOf(upper), "git diff --name-only origin/main"), "src/b")
}

// The tasks' lines touch, in a chain and in a shared file, so that neither can be taken out by itself.
func storyMixedBatch(m *team) {
	m.sh("echo start > LOG; echo 'shared: [{path: LOG, merge: union}]' >> .glider/config.yaml; git add .; git commit -qm Log; git push -q signed-in main")
	add := func(word string, args ...string) string {
		return m.add(fmt.Sprintf("echo %s | tee -a src/a >> LOG", word), append(args, "--batch", "all", "--allow", "src", "--allow", "LOG", word)...)
	}
	a := add("A")
	b := add("B", "--after", a, "--check", "! grep AAA src/a")
	m.sh("glider work --drain; glider pr open --batch all")
	m.next(a, "sed -i.bak s/A/AA/ src/a; rm src/a.bak")
	m.site.Remark(forgetest.Reviewer, m.number(a), a+": twice")
	m.sync(0)
	m.wantState(b, queue.Ready)

	m.pushTo("main", "echo M >> LOG")
	m.sync(0)
	m.expect("the branch", m.on(branchOf(a), "git merge-base --is-ancestor origin/main HEAD; tail -n +21 src/a; sort LOG"), "AA\nB\nA\nB\nM\nstart")

	m.site.Remark(forgetest.Reviewer, m.number(a), a+": twice again")
	m.has("the sync", m.sync(3, "--rounds", "2"), "grep AAA")
	m.wantRuns(4)
}

func storyTaskDroppedFromABatch(m *team) {
	add := func(name string) string {
		issue := fmt.Sprint(m.site.OpenIssue(forgetest.Owner, "Extend "+name, ""))
		return m.add("echo new >> src/"+name, "--batch", "all", "--allow", "src/"+name, "--issue", issue)
	}
	kept := add("a")
	m.sh("glider work --drain; glider pr open --batch all")
	dropped := add("b")
	m.sh("glider work --drain; glider pr open --batch all")
	m.has("the late commit", m.on(branchOf(kept), "git log -1; git revert --no-edit HEAD; git push -q origin HEAD"),
		fmt.Sprint("Closes #", m.task(dropped).Issue.Number))
	m.site.Merge(m.number(kept), forgetest.Squash, true)
	m.has("the sync", m.sync(0), "without the change of task "+dropped)
	m.wantState(kept, queue.Merged)
	m.wantState(dropped, queue.Rejected)
}

func storyRetryKeepsAPersonsWork(m *team) {
	id, number := m.opened(firstLineBecomes("one"))
	m.pushTo(branchOf(id), firstLineBecomes("uno")+"; echo theirs >> src/a")
	m.site.Remark(forgetest.Reviewer, number, "More")
	m.next(id, "echo more > src/more")
	m.sync(0)
	m.next(id, firstLineBecomes("afresh"))
	m.glider("queue", "retry", id)
	m.has("the sync", m.sync(5), "take back others' work in src/a", "queue restore "+id+" --attempt")
	m.expect("the branch", m.on(branchOf(id), "tail -1 src/a"), "theirs")
	m.glider("queue", "restore", id, "--attempt", "2")
	m.sync(0)
}

func storyOwnTestTakenBack(m *team) {
	const good = `printf 'def test_good():\n    assert add(1, 2) == 3\n' > src/test_a.py`
	id, number := m.opened(good + `; printf 'def test_needless():\n    assert name() != "x"\n' >> src/test_a.py`)
	m.site.Remark(forgetest.Reviewer, number, "One test is enough")
	m.next(id, good)
	m.sync(0)
	m.lacks("the branch", m.on(branchOf(id), "cat src/test_a.py"), "needless")
}

func storyInterruptedRoundAndHooks(m *team) {
	id, number := m.opened(firstLineBecomes("one"))
	m.site.Remark(forgetest.Reviewer, number, "Louder")
	m.next(id, "sleep 600")
	stop := m.watch()
	m.await("the turn", func() bool { return len(m.runs()) == 2 })
	stop()
	m.wantState(id, queue.NeedsAttention)

	// What was pushed has passed the gate, whatever has become of the task since.
	m.sh("glider hooks install; git switch -qc mine; git merge -q --no-ff --no-edit origin/" + branchOf(id) + "; git switch -q main")

	m.next(id, firstLineBecomes("ONE"))
	m.sync(0)
	m.has("the reply", m.told(id), "Louder")
	m.expect("the branch", m.on(branchOf(id), "head -1 src/a")+fmt.Sprint(m.task(id).PullRequest.Rounds), "ONE1")
}

// A check failed on the base, which has been fixed and merged in since.
func storyUpdatedBranch(m *team) {
	id, _ := m.opened(firstLineBecomes("one"))
	failure := forgetest.Check{Name: "e2e", State: queue.CIFailed}
	m.site.SetCheck(queue.Commit(m.sh("git rev-parse main")), failure)
	m.pushTo("main", "echo fixed > docs/guide")
	m.site.SetCheck(queue.Commit(m.on(branchOf(id), "git merge -q --no-edit origin/main; git push -q origin HEAD; git rev-parse HEAD")), failure)
	m.next(id, firstLineBecomes("two"))

	// Another request, whose remote is gone, stops no other.
	other := m.ready("echo other >> src/b")
	m.sh("git remote add gone " + m.site.CloneURL() + "; glider pr open --remote gone --push-remote gone " + other + "; git remote remove gone")
	m.has("the sync", m.sync(2), "gone")
	m.expect("the branch", m.on(branchOf(id), "head -1 src/a"), "two")
}
