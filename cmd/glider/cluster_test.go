package main

import (
	"os"
	"strings"
	"testing"

	"glider/queue"
)

func TestClusterRunsATaskFromQueueToMerge(t *testing.T) {
	c := newCluster(t, `
copy: [.env]
keep: [deps]
setup: ["mkdir -p deps && touch deps/made && echo setup >> ~/open/setups"]
checks: ["test -e deps/made && echo check >> ~/open/checks"]`,
		"printf '.env\ndeps\n' > .gitignore; echo top-secret-value > .env; dd if=/dev/urandom of=large bs=1024 count=2048; echo notes > notes")
	w := c.addWorker("spare", ":")
	id := c.add(`env > ~/open/env; cat "$(git rev-parse --git-dir)"/../briefing/*notes > out; `+onceHeld+` ls -A >> out; echo finished`, "--allow", "out", "--context", "notes")
	follower := startProcess(t, c.command("glider", "queue", "logs", "-f", id))
	follower.awaitOutput(t, "holding")
	c.expectIn("the board", c.glider("board"), "on spare", "holding")
	c.expectIn("queue show", c.glider("queue", "show", id), "spare")
	await(t, "status listed the task", func() bool {
		return strings.Contains(strings.Join(strings.Fields(c.glider("cluster", "status", "--nats", c.hub.url())), " "), "spare 1/3 shell - ")
	})
	c.expectIn("status", c.glider("cluster", "status", "--json", "--nats", c.hub.url()), `"name": "spare"`, id)
	c.expectIn("a second serve", c.fails(2, "cluster", "serve", "--nats", c.hub.url()), "another `glider cluster serve`")

	w.sh("touch ~/open/go")
	c.glider("queue", "wait", id)
	follower.awaitOutput(t, "finished")
	if task := c.task(id); task.Machine != "spare" || task.Answer != "holding\nfinished" || len(task.CheckResults) != 1 || task.Proven {
		t.Fatalf("the task is %+v", task)
	}
	c.sh("test ! -e ~/open/checks; glider hooks install")
	c.expectIn("a merge by hand", c.sh("! git merge refs/glider/tasks/"+id+" --no-ff -m M 2>&1; git reset -q --hard"), "its checks ran only on spare")
	c.expectIn("the merge", c.glider("merge", id), "the checks passed again")
	c.expect("what the delegate saw", strings.Join(strings.Fields(c.sh("cat out ~/open/checks")), " "), "notes .git .gitignore .glider deps large notes out check")
	c.expect("the secrets on the worker", w.inMirror("git cat-file --batch-all-objects --batch | grep -a top-secret || true; grep -r -e NATS_URL -e top-secret ~ "+c.hub.dir+" || true"), "")

	// Work that was never pushed, or even committed, arrives without what the worker has already.
	c.sh("echo committed > new; git add new; git commit -qm New; echo uncommitted >> new")
	first := c.add("cp new second", "--allow", "second", "--with-uncommitted")
	second := c.add("cp second third", "--allow", "third", "--after", first)
	c.awaitState(second, queue.Ready)
	c.expect("the chain's result", c.sh("git show refs/glider/tasks/"+second+":third"), "committed\nuncommitted")
	c.expect("the large packs", w.inMirror("find objects/pack -name '*.pack' -size +1000 | wc -l"), "1")
	c.expect("the worker's setups", w.sh("cat ~/open/setups"), "setup")
	w.awaitKept(0)

	stray := c.awaitState(c.add("echo x > second; echo x > stray; git stash -uq; echo y > stray; mkdir in; git init -q in", "--allow", "second"), queue.Violation)
	c.expectIn("the violations", stray.Detail, "stray (outside", "in (a nested")
	c.expect("the stash", c.sh("git show $(git for-each-ref --format='%(refname)' refs/glider/kept/"+string(stray.ID)+")^3:stray"), "x")
	c.expectIn("a failed check", c.awaitState(c.add("touch fourth", "--allow", "fourth", "--check", "echo no good; false"), queue.Failed).CheckResults[1].Output, "no good")
	c.sh("mkdir -p .git/info; echo built > .git/info/exclude")
	c.awaitState(c.add("touch built", "--read-only"), queue.Done)

	// A task that holds a file in copy waits for a worker here, even once that file has moved.
	c.sh("ln -s .env link; echo deps > .gitignore")
	asContext, asWork := c.add("true", "--read-only", "--context", "link"), c.add("true", "--read-only", "--with-uncommitted")
	c.expectIn("one with a label", c.fails(2, "queue", "add", "--read-only", "--adapter", "shell", "true", "--context", ".env", "--label", "gpu"), "never leave this machine")
	c.sh("mv .env moved")
	c.expect("the machine of a later task", c.task(strings.Fields(c.glider("delegate", "--sync", "--adapter", "shell", "--read-only", "true"))[0]).Machine, "spare")
	c.expectIn("why", c.glider("queue", "why", asContext)+c.glider("queue", "why", asWork), asContext+" queued: it waits for a worker here", asWork+" queued: it waits for a worker here")
	c.glider("work", "--drain")
	c.expect("their machines", c.awaitState(asContext, queue.Done).Machine+c.awaitState(asWork, queue.Done).Machine, "")
}

func TestClusterMatchesTasksToWorkersInTheQueuesOrder(t *testing.T) {
	c := newCluster(t, "cluster: {recheck: false}\nadapters: {tool: {command: [only-on-big]}}", ":")
	const note = `echo "$GLIDER_TASK" >> ~/open/runs; echo x >> `
	labelled := c.add(note+"a", "--allow", "a", "--label", "GPU ", "--check", "echo ran >> ~/open/checks")
	custom := c.glider("queue", "add", "--adapter", "tool", "--allow", "b", "Write b")
	c.expectIn("a bad label", c.fails(2, "queue", "add", "--read-only", "--adapter", "shell", "--label", "a,b", "true"), "has a comma")
	c.glider("work", "--drain")
	c.expectIn("why", c.glider("queue", "why", labelled), "a worker that has shell, the label gpu")

	low, normal := c.add(note+"c", "--allow", "c", "--priority", "low"), c.add(note+"d", "--allow", "d")
	holder := c.add(onceHeld+"echo x > e", "--allow", "e", "--priority", "high")
	small := c.addWorker("small", ":", "--jobs", "1")
	small.awaitRuns(holder)
	critical, overlapping := c.add(note+"f", "--allow", "f", "--priority", "critical"), c.add(note+"e", "--allow", "e", "--label", "gpu")
	small.sh("touch ~/open/go")
	small.awaitRuns(holder, critical, normal, low)
	c.expect("tasks that it cannot run", string(c.task(labelled).State+" "+c.task(custom).State), "queued queued")

	small.sh("rm ~/open/go")
	holder = c.add(onceHeld+"echo y > e", "--allow", "e")
	c.awaitState(holder, queue.Running)
	c.addWorker("big", `printf '#!/bin/sh\necho made > b\n' > ../bin/only-on-big; chmod +x ../bin/only-on-big`, "--label", "gpu", "--label", "arm")
	c.expect("their machines", c.awaitState(labelled, queue.Ready).Machine+" "+c.awaitState(custom, queue.Ready).Machine, "big big")
	c.expect("the task whose path is held", string(c.task(overlapping).State), "queued")
	small.sh("touch ~/open/go")
	c.awaitState(overlapping, queue.Ready)
	c.sh("glider merge " + labelled + "; test ! -e ~/open/checks")

	c.serve.end(os.Interrupt)
	c.expectIn("waiting with no cluster", c.fails(4, "delegate", "--sync", "--adapter", "shell", "--read-only", "--label", "gpu", "true"), "glider cluster serve")
}

// standInClaude costs a dollar a turn, and notes how it was called.
const standInClaude = `cat > ../bin/claude <<'END'
#!/bin/sh
cat > /dev/null; echo "$PWD $*" | head -n 1 | grep -c -e --resume >> ~/open/runs; echo turn >> out
echo '{"type":"result","subtype":"success","is_error":false,"result":"Done.","session_id":"11111111-2222-3333-4444-555555555555","total_cost_usd":'"$(wc -l < out)"',"usage":{"input_tokens":10,"output_tokens":5}}'
END
chmod +x ../bin/claude`

func TestClusterCancelsRepliesAndCharges(t *testing.T) {
	c := newCluster(t, "budget: {project: {usd: 3}}\nverifiers: [judge]",
		"mkdir -p .claude/agents; printf -- '---\nname: judge\ndescription: Judges\nadapter: shell\nreadonly: true\n---\necho here >> ~/open/runs; echo VERDICT: PASS\n' > .claude/agents/judge.md")
	workers := map[string]*clusterWorker{"one": c.addWorker("one", standInClaude), "two": c.addWorker("two", standInClaude)}

	held := c.add("echo partial > part; "+hold, "--allow", "part")
	await(t, "it ran", func() bool { return strings.Contains(c.glider("queue", "logs", held), "\nholding") })
	c.glider("queue", "cancel", held)
	c.expect("the cancelled task", string(c.task(held).State)+" "+c.sh("git show refs/glider/tasks/"+held+":part"), "cancelled partial")

	id := c.glider("delegate", "--adapter", "claude", "--allow", "out", "Begin")
	first := c.awaitState(id, queue.Ready)
	for range 2 {
		c.glider("queue", "reply", id, "Go on")
		c.expect("the machine of the reply", c.awaitState(id, queue.Ready).Machine, first.Machine)
	}
	workers[first.Machine].awaitRuns("0", "1", "1")
	c.expect("the turns", c.sh("git show refs/glider/tasks/"+id+":out"), "turn\nturn\nturn")
	c.expect("the verifier's runs on the primary", strings.Join(c.runs(), " "), "here here here")
	c.expectIn("the budget", c.glider("budget", "--json"), `"cost_usd": 3`)
	c.expectIn("a task past it", c.glider("queue", "why", c.add("touch x", "--allow", "x")), "budget is spent")

	// With that machine gone, the work goes on elsewhere in a new conversation.
	workers[first.Machine].end(os.Interrupt)
	c.sh("echo 'version: 1' > .glider/config.yaml")
	c.glider("queue", "reply", id, "Once more")
	last := c.awaitState(id, queue.Ready)
	workers[last.Machine].awaitRuns("0")
	c.expectIn("its warnings", strings.Join(last.Warnings, "\n"), "began on another machine")
}

func TestClusterServesShallowAndSHA256RepositoriesAtOnce(t *testing.T) {
	shallow := newCluster(t, "", "git commit -qm Old --allow-empty")
	shallow.sh("git rev-parse HEAD > .git/shallow; git reflog expire --expire=now --all; git prune; git commit -qm New --allow-empty")
	other := &clusterRig{machine: newMachine(t), hub: shallow.hub}
	other.sh("rm -rf .git; git init -q --object-format=sha256; git commit -qm Only --allow-empty")
	other.startServing()
	shallow.addWorker("shared", ":")
	const script = "git log --format=%s > out"
	one, two := shallow.add(script, "--allow", "out"), other.add(script, "--allow", "out")
	shallow.landsOnce(one, "New\nStart")
	other.landsOnce(two, "Only")
}
