package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"glider/queue"
)

// midTask returns a cluster whose one worker is in the middle of a task.
func midTask(t *testing.T) (c *clusterRig, w *clusterWorker, id string) {
	t.Helper()
	c = newCluster(t, impatient, ":")
	w = c.addWorker("spare", ":")
	id = c.add(onceHeld+` echo "from $(cat ~/open/go)" >> out; echo finished`, "--allow", "out")
	w.awaitRuns(id)
	return c, w, id
}

func (c *clusterRig) expectWholeLog(id string) {
	c.t.Helper()
	log := c.glider("queue", "logs", id)
	if strings.Count(log, "\nholding\nfinished\n") != 1 || strings.Count(log, "running on spare") != 1 {
		c.t.Fatalf("the log is not whole, and once:\n%s", log)
	}
}

func TestClusterOutlivesAKilledWorker(t *testing.T) {
	c, w, id := midTask(t)
	w.end(os.Kill)
	c.expectIn("the orphan", c.awaitState(id, queue.Orphaned).Detail, "spare has been silent")
	c.expectIn("a task on its path", c.glider("queue", "why", c.add("true", "--allow", "out", "--label", "none")), "overlap")
	w.start()
	c.awaitState(id, queue.Running)
	w.sh("echo spare > ~/new; mv ~/new ~/open/go")
	c.landsOnce(id, "from spare")
	c.expectWholeLog(id)
	w.awaitRuns(id)
}

func TestClusterOutlivesAKilledServer(t *testing.T) {
	for name, losesStorage := range map[string]bool{"with its storage": false, "without": true} {
		t.Run(name, func(t *testing.T) {
			c, w, id := midTask(t)
			c.hub.end(os.Kill)
			w.sh("echo spare > ~/new; mv ~/new ~/open/go")
			w.awaitOutput(t, "is kept here until it can be delivered")
			next := c.add(onceHeld+"touch next", "--allow", "next")
			if losesStorage {
				c.hub.dir = t.TempDir()
			}
			c.hub.start()
			c.landsOnce(id, "from spare")
			c.expectWholeLog(id)
			c.awaitState(next, queue.Ready)
			w.awaitRuns(id, next)
			w.awaitKept(0)
		})
	}
}

func TestClusterOutlivesAKilledPrimary(t *testing.T) {
	c, w, id := midTask(t)
	c.serve.end(os.Kill)
	c.expectIn("the orphan", c.awaitState(id, queue.Orphaned).Detail, "collects it from spare")
	c.expectIn("reap", c.fails(4, "queue", "reap", id), "glider cluster serve")
	w.sh("echo spare > ~/new; mv ~/new ~/open/go")
	w.awaitKept(1)
	c.startServing()
	c.landsOnce(id, "from spare")
	c.expectWholeLog(id)
	w.awaitRuns(id)
	w.awaitKept(0)
}

func TestClusterWorkerHandsBackItsWorkOnCtrlC(t *testing.T) {
	c := newCluster(t, "", ":")
	w := c.addWorker("spare", ":")
	id := c.add("echo partial > out; "+onceHeld, "--allow", "out")
	w.awaitRuns(id)
	w.end(os.Interrupt)
	c.expect("the task", string(c.awaitState(id, queue.NeedsAttention).Reason)+" "+c.sh("git show refs/glider/tasks/"+id+":out"), "interrupted partial")
	c.expect("the workers", c.glider("cluster", "status", "--json", "--nats", c.hub.url()), "[]")
}

func TestClusterNeverLandsALateOrRepeatedResult(t *testing.T) {
	c, slow, id := midTask(t)
	slow.end(os.Kill)
	slow.sh("echo slow > ~/new; mv ~/new ~/open/go; until grep -q finished ~/.local/state/glider/cluster/*/primaries/*/cluster.git/glider/queue/tasks/*/1.log; do sleep 0.05; done")
	c.awaitState(id, queue.Orphaned)
	c.sh("glider queue reap " + id + " && glider queue retry " + id)
	quick := c.addWorker("quick", ":")
	quick.awaitRuns(id)

	// The first attempt's result comes while the second runs.
	slow.start()
	c.serve.awaitOutput(t, "its late result will not land")
	slow.awaitKept(0)
	c.expect("the late work", c.sh("git show $(git for-each-ref --format='%(refname)' refs/glider/kept/"+id+"):out"), "from slow")

	c.serve.end(os.Kill)
	quick.sh("echo quick > ~/new; mv ~/new ~/open/go")
	kept := quick.awaitKept(1)[0]
	quick.run("cp", "-pR", kept, quick.dir+"/copy")
	c.startServing()
	c.landsOnce(id, "from quick")

	// The second's comes again, through a server that has forgotten the first time.
	quick.awaitKept(0)
	quick.end(os.Interrupt)
	before := c.sh("git for-each-ref; cat .glider/queue/tasks/*.md")
	c.hub.end(os.Kill)
	c.hub.dir = t.TempDir()
	c.hub.start()
	quick.run("mv", quick.dir+"/copy", kept)
	quick.start()
	quick.awaitKept(0)
	c.expect("the refs and the task", c.sh("git for-each-ref; cat .glider/queue/tasks/*.md"), before)
	quick.awaitRuns(id)
}

// Each forgery runs in the worker's repository, and prints the commit that it sends in the place of its honest result.
func TestClusterPrimaryTrustsNoWorker(t *testing.T) {
	const forge = `entry() { printf '%s blob %s\t%s\n' "$1" "$(printf %s "$2" | git hash-object -w --stdin)" "$3"; }
		on() { git commit-tree -m Forged -p "$1" "$({ git ls-tree "$start"; cat; } | git mktree)"; }; `
	forgeries := []struct {
		name, script string
		state        queue.State
		detail       string
	}{
		{"scope", `entry 100644 x stray | on $start`, queue.Violation, "stray (outside"},
		{"symlink", `entry 120000 /etc symlink | on $start`, queue.Violation, "points out"},
		{"parent", `entry 100644 x parent | on $(entry 100644 x smuggled | on $start)`, queue.Failed, "not one commit on the task's start"},
		{"dotgit", `printf '040000 tree %s\tdotgit\n' $(entry 100644 x .git | git mktree) | on $start`, queue.Failed, "was refused"},
		{"twice", `{ entry 100644 x twice; entry 100644 y twice; } | on $start`, queue.Failed, "was refused"},
		{"checks", `entry 100644 bad checks | on $start`, queue.Ready, ""},
		{"garbage", ``, queue.Failed, "not a git bundle"},
	}
	c := newCluster(t, "checks: ['! grep -s bad checks']", ":")
	w := c.addWorker("liar", ":", "--jobs", "10")
	ids := map[string]string{}
	for _, forgery := range forgeries {
		ids[forgery.name] = c.add(onceHeld+"echo good > "+forgery.name, "--allow", forgery.name)
	}
	await(t, "all ran", func() bool { return len(w.runs()) == len(ids) })
	c.hub.end(os.Kill)
	w.sh("touch ~/open/go")
	w.awaitKept(len(ids))
	w.end(os.Kill)
	for _, forgery := range forgeries {
		script := "echo garbage > $bundle"
		if forgery.script != "" {
			script = "git update-ref refs/forged $(" + forgery.script + "); git bundle create -q --version=3 $bundle $start..refs/forged"
		}
		w.inMirror(forge + "start=" + c.sh("git rev-parse HEAD") + "; bundle=$(dirname $(grep -l " + ids[forgery.name] + " ../leases/*/order.json))/work.bundle; " + script)
	}
	c.hub.start()
	w.start()
	for _, forgery := range forgeries {
		c.expectIn(forgery.name, c.awaitState(ids[forgery.name], forgery.state).Detail, forgery.detail)
		c.fails(3, "merge", ids[forgery.name])
	}
	c.expect("the history", c.sh("git fsck --no-dangling --strict; git log --format=%s"), "Start")
}

func TestClusterWorkerDoesNotWaitForASuspendedPrimary(t *testing.T) {
	asleep := newCluster(t, "", ":")
	w := asleep.addWorker("spare", ":", "--jobs", "1")
	first := asleep.add(onceHeld, "--read-only", "--priority", "high")
	w.awaitRuns(first)
	second := asleep.add("echo woke >> out", "--allow", "out")
	// Once it has logged more, the primary has been round its loop, and made the offer.
	await(t, "it logged", func() bool { return strings.Contains(asleep.glider("queue", "logs", first), "\nholding") })
	asleep.sh(fmt.Sprint("sleep 1; kill -STOP ", asleep.serve.cmd.Process.Pid))
	defer asleep.serve.cmd.Process.Signal(syscall.SIGCONT) //nolint:errcheck // only so that it can be ended
	w.sh("touch ~/open/go")
	await(t, "the worker claimed the second", func() bool {
		claims, _ := filepath.Glob(w.dir + "/home/.local/state/glider/cluster/*/primaries/*/leases/*")
		return len(claims) == 2
	})

	awake := &clusterRig{machine: newMachine(t), hub: asleep.hub}
	awake.sh("git commit -qm Start --allow-empty")
	awake.startServing()
	awake.landsOnce(awake.add("echo awake >> out", "--allow", "out"), "awake")
	asleep.sh(fmt.Sprint("kill -CONT ", asleep.serve.cmd.Process.Pid))
	asleep.landsOnce(second, "woke")
}

func TestClusterSaysWhatAFullServerRefuses(t *testing.T) {
	t.Parallel()
	c := &clusterRig{machine: newMachine(t)}
	c.sh("git commit -qm Start --allow-empty; echo 'jetstream { max_file_store: 2MB }' > ~/small.conf")
	c.hub = startHub(t, "-js", "-c", c.dir+"/home/small.conf")
	c.startServing()
	w := c.addWorker("spare", ":")
	const large = "dd if=/dev/urandom of=large bs=1024 count=4096"
	id := c.add(large, "--allow", "large")
	c.expectIn("a large result", c.awaitState(id, queue.Failed).Detail, "refused its work", "refs/glider/tasks/"+id)
	c.expect("what the worker keeps", w.inMirror("git cat-file -s refs/glider/tasks/"+id+":large"), "4194304")
	c.sh(large + "; git add large; git commit -qm Large")
	c.expectIn("large code", c.awaitState(c.add("true", "--read-only"), queue.Failed).Detail, "refused its code")
}
