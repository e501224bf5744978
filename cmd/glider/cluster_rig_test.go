package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"glider/queue"
)

// natsServer is the real server, which go.mod names as a tool. It is a process of its own, so that a test can kill it.
var natsServer = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "tool", "-n", "nats-server").Output() })

// process is one that a test started, and ends by its id.
type process struct {
	cmd *exec.Cmd
	log string
}

func startProcess(tb testing.TB, cmd *exec.Cmd) *process {
	tb.Helper()
	log, err := os.Create(filepath.Join(tb.TempDir(), "output"))
	if err != nil {
		tb.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	p := &process{cmd, log.Name()}
	tb.Cleanup(func() {
		p.end(os.Interrupt)
		if tb.Failed() || strings.Contains(p.output(), "DATA RACE") {
			tb.Errorf("%q printed:\n%s", cmd.Args, p.output()[max(0, len(p.output())-4000):])
		}
	})
	return p
}

func (p *process) end(signal os.Signal) { _, _ = p.cmd.Process.Signal(signal), p.cmd.Wait() }

func (p *process) output() string {
	content, _ := os.ReadFile(p.log)
	return string(content)
}

func await(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	if !eventually(holds) {
		tb.Fatalf("it never came about that %s", what)
	}
}

func (p *process) awaitOutput(tb testing.TB, wanted string) {
	tb.Helper()
	await(tb, "it printed "+wanted, func() bool { return strings.Contains(p.output(), wanted) })
}

// hub is a NATS server on loopback.
type hub struct {
	*process
	tb        testing.TB
	port, dir string
	flags     []string
}

func startHub(tb testing.TB, flags ...string) *hub {
	tb.Helper()
	h := &hub{tb: tb, port: "-1", dir: tb.TempDir(), flags: flags}
	h.start()
	return h
}

// start keeps the port and the storage of any earlier run.
func (h *hub) start() {
	h.tb.Helper()
	binary, err := natsServer()
	if err != nil {
		h.tb.Fatalf("go tool nats-server: %v", err)
	}
	cmd := exec.Command(strings.TrimSpace(string(binary)), append([]string{"--addr", "127.0.0.1", "--port", h.port, "--store_dir", h.dir}, h.flags...)...)
	cmd.Env = []string{}
	h.process = startProcess(h.tb, cmd)
	h.awaitOutput(h.tb, "Server is ready")
	h.port = regexp.MustCompile(`client connections on 127.0.0.1:(\d+)`).FindStringSubmatch(h.output())[1]
}

func (h *hub) url() string { return "nats://127.0.0.1:" + h.port }

// clusterRig is a primary with a repository, a server, and whatever workers a test adds.
type clusterRig struct {
	*machine
	hub   *hub
	serve *process
}

// newCluster commits what the script makes. A worker that is not heard for three seconds is silent.
func newCluster(t *testing.T, config, script string) *clusterRig {
	t.Helper()
	t.Parallel()
	c := &clusterRig{machine: newMachine(t), hub: startHub(t, "-js")}
	c.sh("mkdir .glider && cat > .glider/config.yaml <<'END'\n" + config + "\nEND\n" + script + "\ngit add -A && git commit -qm Start")
	c.startServing()
	return c
}

const impatient = "cluster: {silence: 3s}"

func (c *clusterRig) startServing() {
	c.t.Helper()
	c.serve = startProcess(c.t, c.command("glider", "cluster", "serve", "--nats", c.hub.url()))
	c.serve.awaitOutput(c.t, "serving this queue")
}

// clusterWorker has a home of its own, and no clone.
type clusterWorker struct {
	*machine
	*process
	flags []string
}

// addWorker runs prepare in the worker's home, and starts it.
func (c *clusterRig) addWorker(name, prepare string, flags ...string) *clusterWorker {
	c.t.Helper()
	w := &clusterWorker{machine: newMachine(c.t), flags: append([]string{"cluster", "work", "--name", name}, flags...)}
	w.env = append(w.env, "NATS_URL="+c.hub.url())
	w.sh("rm -rf .git; cd; " + prepare)
	w.start()
	return w
}

func (w *clusterWorker) start() {
	w.t.Helper()
	w.process = startProcess(w.t, w.command("glider", w.flags...))
	w.awaitOutput(w.t, "is waiting for tasks")
}

// onceHeld is the start of a shell task that notes its run on its machine, and waits there for the file ~/open/go.
const onceHeld = `echo "$GLIDER_TASK" >> ~/open/runs; ` + hold

func (w *clusterWorker) awaitRuns(ids ...string) {
	w.t.Helper()
	await(w.t, "the worker ran "+strings.Join(ids, " "), func() bool { return slices.Equal(w.runs(), ids) })
}

// keptResults returns the folders of the results that the worker has not been told are settled.
func (w *clusterWorker) keptResults() (folders []string) {
	results, _ := filepath.Glob(filepath.Join(w.dir, "home/.local/state/glider/cluster/*/primaries/*/leases/*/return.json"))
	for _, result := range results {
		folders = append(folders, filepath.Dir(result))
	}
	return folders
}

func (w *clusterWorker) awaitKept(results int) []string {
	w.t.Helper()
	await(w.t, "the worker kept as many results as it should", func() bool { return len(w.keptResults()) == results })
	return w.keptResults()
}

// inMirror runs a script in the worker's cached repository.
func (w *clusterWorker) inMirror(script string) string {
	w.t.Helper()
	return w.sh("cd ~/.local/state/glider/cluster/*/primaries/*/cluster.git; " + script)
}

func (c *clusterRig) add(script string, flags ...string) string {
	c.t.Helper()
	return c.glider(append([]string{"queue", "add", "--adapter", "shell", script}, flags...)...)
}

func (c *clusterRig) task(id string) (task queue.Task) {
	c.t.Helper()
	if err := json.Unmarshal([]byte(c.glider("queue", "show", "--json", id)), &task); err != nil {
		c.t.Fatal(err)
	}
	return task
}

// awaitState fails at once if the task has ended otherwise. On a slow machine it may be an orphan on its way.
func (c *clusterRig) awaitState(id string, state queue.State) (task queue.Task) {
	c.t.Helper()
	eventually(func() bool {
		task = c.task(id)
		return task.State == state || !task.State.InProgress() && task.State != queue.Orphaned
	})
	if task.State != state {
		c.t.Fatalf("task %s is %s (%s %s), want %s", id, task.State, task.Reason, task.Detail, state)
	}
	return task
}

// fails returns all that a command prints, which has to exit with that code.
func (m *machine) fails(code int, args ...string) string {
	m.t.Helper()
	cmd := m.command("glider", args...)
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		m.t.Fatalf("glider %q exited with %d, want %d:\n%s", args, cmd.ProcessState.ExitCode(), code, output)
	}
	return string(output)
}

func (m *machine) expectIn(what, got string, wanted ...string) {
	m.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			m.t.Fatalf("%s lacks %q:\n%s", what, want, got)
		}
	}
}

// landsOnce merges a task that appends one line to the file out.
func (c *clusterRig) landsOnce(id, line string) {
	c.t.Helper()
	c.awaitState(id, queue.Ready)
	c.glider("merge", id)
	c.expect("the file", c.sh("cat out"), line)
	c.expect("the task's commits", c.sh("git fsck --no-dangling --strict; git log --format=%B | grep -c 'Glider-Task: "+id+"'"), "1")
}
