//go:build clis

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"glider/internal/testkit/mockmodel"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

// cliFolder is where `task test:clis` installs the CLIs. Tests run no other copy.
var cliFolder, _ = filepath.Abs("../../.tools/clis")

var builtGlider = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(cliFolder, "glider")
	if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return binary, nil
})

// A rig is a user's machine in a scratch folder: a repository, a home, Glider, one real CLI and a scripted model.
type rig struct {
	t *testing.T
	// cli is the only agent CLI on PATH, and so the one that Glider picks.
	cli        string
	repo, home string
	env        []string
	model      *mockmodel.Server

	mutex  sync.Mutex
	script mockmodel.Script
}

// withEachCLI runs test once for each CLI, in a repository that holds files.
func withEachCLI(t *testing.T, files map[string]string, test func(*testing.T, *rig)) {
	t.Helper()
	t.Parallel()
	for _, cli := range []string{"claude", "codex"} {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, cli, files))
		})
	}
}

func newRig(t *testing.T, cli string, files map[string]string) *rig {
	t.Helper()
	r := &rig{t: t, cli: cli, script: mockmodel.Steps(mockmodel.Text("Nothing was scripted."))}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	r.check(err)
	r.repo, r.home = filepath.Join(dir, "repo"), filepath.Join(dir, "home")
	r.model = mockmodel.Start(func(c mockmodel.Conversation) mockmodel.Reply {
		r.mutex.Lock()
		script := r.script
		r.mutex.Unlock()
		return script(c)
	})
	t.Cleanup(r.model.Close)
	r.install(dir)
	all := map[string]string{"README.md": "# Sample\n"}
	maps.Copy(all, files)
	r.check(os.Mkdir(r.repo, 0o777))
	r.sh("go telemetry off && git init -q")
	r.commit(all)
	return r
}

func (r *rig) install(dir string) {
	r.t.Helper()
	folder := cliFolder
	if slices.Contains(acpCLIs, r.cli) {
		folder = acpFolder
	}
	program := filepath.Join(folder, "node_modules", ".bin", r.cli)
	if _, err := os.Stat(program); err != nil {
		r.t.Fatalf("%v; run `task test:clis`, which installs it", err)
	}
	glider, err := builtGlider()
	r.check(err)
	env, err := isolate(dir, "bash", "go", "node")
	r.check(err)
	r.check(os.Remove(filepath.Join(dir, "bin", "glider")))
	r.check(os.Symlink(glider, filepath.Join(dir, "bin", "glider")))
	r.check(os.Symlink(program, filepath.Join(dir, "bin", r.cli)))
	modelEnv, err := r.model.Configure(r.home)
	r.check(err)
	r.env = append(append(env, modelEnv...), "GOPROXY=off", "GOTOOLCHAIN=local")
	// The CLIs have to work with no sandbox setting.
	r.check(os.Remove(filepath.Join(r.home, ".config", "glider", "config.yaml")))
}

// openFolder lets tasks write to ~/open, for a test that has to see a write outside the worktree.
func (r *rig) openFolder() {
	r.t.Helper()
	r.check(testrepo.OpenFolder(r.home))
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// play sets the model's moves, one for each tool result.
func (r *rig) play(first mockmodel.Reply, rest ...mockmodel.Reply) {
	r.follow(mockmodel.Steps(first, rest...))
}

func (r *rig) follow(script mockmodel.Script) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.script = script
}

func (r *rig) commit(files map[string]string) {
	r.t.Helper()
	for name, content := range files {
		path := filepath.Join(r.repo, name)
		r.check(os.MkdirAll(filepath.Dir(path), 0o777))
		r.check(os.WriteFile(path, []byte(content), 0o666))
	}
	r.sh("git add -A && git commit -qm 'Add files'")
}

// sh runs a script in the repository, which must succeed, and returns its stdout.
func (r *rig) sh(script string) string {
	r.t.Helper()
	return r.run(0, "sh", "-ec", script)
}

// run runs a program from the rig's PATH in the repository, and returns its stdout.
func (r *rig) run(wantCode int, argv ...string) string {
	r.t.Helper()
	// The limit is there to end a hung test, and measures nothing.
	ctx, cancel := context.WithTimeout(r.t.Context(), 4*time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, "env", argv...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.repo, r.env, &stdout, &stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 20*time.Second
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != wantCode {
		r.t.Fatalf("%q: %v, want exit code %d\n%s%s%s", argv, err, wantCode, &stdout, &stderr, r.logs())
	}
	return stdout.String()
}

// delegate runs a task to its end with `glider delegate --sync`.
func (r *rig) delegate(wantCode int, args ...string) *queue.Task {
	r.t.Helper()
	return r.decode(r.run(wantCode, append([]string{"glider", "delegate", "--sync", "--json"}, args...)...))
}

func (r *rig) show(id string) *queue.Task {
	r.t.Helper()
	return r.decode(r.run(0, "glider", "queue", "show", "--json", id))
}

func (r *rig) decode(printed string) *queue.Task {
	r.t.Helper()
	task := &queue.Task{}
	r.check(json.Unmarshal([]byte(printed), task))
	return task
}

func (r *rig) wantState(task *queue.Task, state queue.State, reason queue.Reason) {
	r.t.Helper()
	if task.State != state || task.Reason != reason {
		r.t.Fatalf("the task is %s %q (%s), want %s %q%s", task.State, task.Reason, task.Detail, state, reason, r.logs())
	}
}

func (r *rig) wantText(what, got string, wanted ...string) {
	r.t.Helper()
	for _, part := range wanted {
		if !strings.Contains(got, part) {
			r.t.Errorf("%s lacks %s:\n%s", what, strconv.Quote(part), got[max(0, len(got)-4000):])
		}
	}
}

// lastTurn is the latest request that offered tools, which a CLI's side requests do not.
func (r *rig) lastTurn() mockmodel.Request {
	r.t.Helper()
	requests := r.model.Requests()
	for i := len(requests) - 1; i >= 0; i-- {
		if len(requests[i].Tools) > 0 {
			return requests[i]
		}
	}
	r.t.Fatalf("the model was never asked%s", r.logs())
	return mockmodel.Request{}
}

func (r *rig) logs() string {
	var all strings.Builder
	files, _ := filepath.Glob(filepath.Join(r.repo, ".glider", "queue", "tasks", "*", "*.log"))
	for _, file := range files {
		log, _ := os.ReadFile(file)
		fmt.Fprintf(&all, "\n--- %s\n%s", file, log)
	}
	return all.String()
}
