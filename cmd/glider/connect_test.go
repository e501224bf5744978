package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"glider/internal/proc/sandbox"
	"glider/queue"
)

// usersServer starts a server on loopback, and returns its destination and a command that succeeds only if it reaches
// it. The command asks the sandbox's proxy, as it would for another machine. No setting names the server's URL.
func usersServer(t *testing.T) (host, reach string) {
	t.Helper()
	if _, err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(server.Close)
	host = strings.Replace(server.URL, "http://127.0.0.1", "localhost", 1)
	return host, "no_proxy= NO_PROXY= git ls-remote " + server.URL
}

func TestADelegateThatWasRefusedAHostWaitsForAGrant(t *testing.T) {
	t.Parallel()
	host, reach := usersServer(t)
	c := &clusterRig{machine: newMachine(t)}
	c.sh(`mkdir .glider; echo '` + reach + ` || exit 0; grep -q "may now connect to ` + host + `" && echo m > m' > model.sh
		echo 'adapters: {model: {command: [sh, model.sh]}}' > .glider/config.yaml; git add -A; git commit -qm Start`)
	unchanged := c.glider("queue", "add", "--adapter", "model", "--allow", "m", "Write m")
	failed := c.add("echo begun > f; "+reach, "--allow", "f")
	unharmed := c.add(reach+"; echo u > u", "--allow", "u")
	answered := c.add(reach+"; echo An answer", "--read-only")
	c.glider("work", "--drain")
	c.awaitState(unharmed, queue.Ready)
	c.awaitState(answered, queue.Done)

	for _, id := range []string{unchanged, failed} {
		c.expect("the reason", string(c.awaitState(id, queue.NeedsAttention).Reason), "host_denied")
		c.expectIn("the next steps", c.glider("queue", "why", id), "queue allow "+id+" --connect "+host)
		c.glider("queue", "allow", id, "--connect", host)
	}
	c.glider("work", "--drain")
	c.awaitState(unchanged, queue.Ready)
	c.awaitState(failed, queue.Ready)
	c.expectIn("the task", c.glider("queue", "show", failed), "may connect to", host)

	// A reply's script runs again too, and no earlier one.
	replied := c.add("echo first >> r", "--allow", "r")
	c.glider("work", "--drain")
	c.glider("queue", "reply", replied, reach+" && echo second >> r")
	c.glider("work", "--drain")
	c.glider("queue", "allow", replied, "--connect", host)
	c.glider("work", "--drain")
	c.glider("merge", replied)
	c.expect("the file", c.sh("cat r"), "first\nsecond")
}

func TestAGrantedHostServesOnlyThatTasksChecks(t *testing.T) {
	t.Parallel()
	host, reach := usersServer(t)
	c := &clusterRig{machine: newMachine(t)}
	// Once main has the file "needed", the check of a change that adds a file under uses needs the server.
	c.sh(`mkdir .glider; echo 'test ! -e needed || test ! -e uses || ` + reach + `' > check.sh
		echo 'checks: [sh check.sh]' > .glider/config.yaml; git add -A; git commit -qm Start`)
	write := func(file string) string { return c.add("mkdir -p uses; echo x > "+file, "--allow", file) }
	other, twin, granted := write("uses/a"), write("uses/b"), write("uses/c")
	failed := c.add("echo x > c", "--allow", "c", "--check", reach)
	c.glider("work", "--drain")
	c.expect("the reason", string(c.awaitState(failed, queue.Failed).Reason), "checks_failed")
	c.glider("queue", "allow", failed, "--connect", host)
	c.awaitState(failed, queue.Ready)
	c.glider("queue", "allow", granted, "--connect", host)
	c.sh("touch needed; git add needed; git commit -qm Need")

	c.fails(3, "merge", other, granted)
	c.awaitState(other, queue.NeedsAttention)
	c.awaitState(granted, queue.Merged)
	c.glider("merge", failed)

	// Nor does a pass with a grant stand for the same files of another task.
	grantedTwin := write("uses/b")
	c.glider("queue", "allow", grantedTwin, "--connect", host)
	c.glider("work", "--drain")
	c.awaitState(grantedTwin, queue.Ready)
	c.fails(3, "merge", twin)
}

func TestAGrantedHostReachesAClusterWorker(t *testing.T) {
	host, reach := usersServer(t)
	c := newCluster(t, "", "")
	c.addWorker("far", "")
	id := c.add(reach+" && echo x > out", "--allow", "out", "--check", reach)
	c.expect("the reason", string(c.awaitState(id, queue.NeedsAttention).Reason), "host_denied")
	c.glider("queue", "allow", id, "--connect", host)
	c.expect("the machine", c.awaitState(id, queue.Ready).Machine, "far")
}
