package main

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/nats-io/nkeys"

	"glider/internal/testkit/testcert"
	"glider/queue"
)

func TestClusterLogsInAndExplainsWhyItCannot(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	cert, key := testcert.SelfSigned(t)
	user, err := nkeys.CreateUser()
	if err != nil {
		t.Fatal(err)
	}
	seed, _ := user.Seed()
	public, _ := user.PublicKey()
	m.sh("git commit -qm Start --allow-empty; echo " + string(seed) + " > ~/seed; echo 'authorization { users: [{nkey: " + public + "}] }' > ~/nkey.conf; echo junk > ~/junk")
	home := m.dir + "/home/"
	guarded := startHub(t, "-js", "--user", "me", "--pass", "s3cret", "--tlsverify", "--tlscert", cert, "--tlskey", key, "--tlscacert", cert)
	keyed, token, plain := startHub(t, "-js", "-c", home+"nkey.conf"), startHub(t, "--auth", "s3cret"), startHub(t)
	gone := startHub(t)
	gone.end(os.Kill)
	tls := " --tlsca " + cert + " --tlscert " + cert + " --tlskey " + key

	for _, bad := range []struct {
		code          int
		flags, wanted string
	}{
		{2, "", "no server is named"},
		{2, "--nats http://127.0.0.1:" + plain.port, "not a NATS server's URL"},
		{2, "--nats nats://me:s3cret@127.0.0.1:port", "not a NATS server's URL"},
		{1, "--nats nats://me:s3cret@127.0.0.1:" + gone.port, "that `nats-server -js` runs there"},
		{1, "--nats " + plain.url(), "has no JetStream"},
		{1, "--nats " + token.url() + " --token s3cret", "has no JetStream"},
		{1, "--nats " + token.url() + " --token s3cret2", "--token"},
		{1, "--nats " + guarded.url(), "--tlsca"},
		{1, "--nats " + guarded.url() + " --tlsca " + cert, "--tlscert"},
		{1, "--nats " + guarded.url() + tls + " --user me --password s3cret2", "--password"},
		{1, "--nats tls://127.0.0.1:" + plain.port, "scheme"},
		{1, "--nats " + keyed.url(), "--nkey"},
		{1, "--nats " + keyed.url() + " --creds " + home + "junk", "--creds"},
		{2, "--nats " + keyed.url() + " --creds missing", "no such file"},
		{2, "--nats " + keyed.url() + " --nkey " + home + "junk", "credentials"},
		{2, "--nats " + keyed.url() + " --tlscert " + cert, "go together"},
	} {
		for _, command := range []string{"status", "serve", "work"} {
			said := m.fails(bad.code, append([]string{"cluster", command}, strings.Fields(bad.flags)...)...)
			said = strings.TrimPrefix(said, "there is no sandbox here, so tasks can write wherever this user can\n")
			if !strings.Contains(said, bad.wanted) || strings.Count(said, "\n") != 1 || strings.Contains(said, "s3cret") {
				t.Errorf("cluster %s %s said:\n%swant one line with %q, and no secret", command, bad.flags, said, bad.wanted)
			}
		}
	}

	m.expect("the workers", m.glider("cluster", "status", "--json", "--nats", keyed.url(), "--nkey", home+"seed"), "[]")
	m.env = append(m.env, "NATS_URL=tls://me:s3cret@127.0.0.1:"+guarded.port, "NATS_CA="+cert, "NATS_CERT="+cert, "NATS_KEY="+key)
	startProcess(t, m.command("glider", "cluster", "serve", "--accept-open-server"))
	startProcess(t, m.command("glider", "cluster", "work"))
	c := &clusterRig{machine: m}
	if task := c.awaitState(c.add("echo x > out", "--allow", "out"), queue.Ready); task.Machine == "" {
		t.Error("the task names no machine")
	}
}

func TestAClusterWorkerWithNoSandboxTakesNoModelsTask(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Landlock is a part of Linux")
	}
	c := newCluster(t, "adapters: {model: {command: [sh, -c, 'echo m > m']}}", "")
	bare := &clusterWorker{machine: newMachine(t), flags: []string{"cluster", "work", "--name", "bare"}}
	bare.env = append(bare.env, "NATS_URL="+c.hub.url(), "NO_LANDLOCK=1")
	bare.start()
	bare.awaitOutput(t, "takes only shell tasks")
	model := c.glider("queue", "add", "--adapter", "model", "--allow", "m", "Write m")
	c.awaitState(c.add("echo x > out", "--allow", "out"), queue.Ready)
	c.awaitState(model, queue.Queued)

	bare.end(os.Interrupt)
	bare.sh("mkdir -p ~/.config/glider; echo 'sandbox: off' > ~/.config/glider/config.yaml")
	bare.start()
	c.awaitState(model, queue.Ready)
}
