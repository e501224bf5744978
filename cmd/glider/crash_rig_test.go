package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"glider/internal/testkit/testrepo"
	"glider/queue"
)

// machine is an isolated home with one repository, for tests that Go drives.
type machine struct {
	t   testing.TB
	dir string
	env []string
}

func newMachine(tb testing.TB, extraPrograms ...string) *machine {
	tb.Helper()
	testrepo.SkipIfShort(tb)
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	m := &machine{t: tb, dir: filepath.Join(dir, "machine")}
	if m.env, err = isolate(m.dir, extraPrograms...); err != nil {
		tb.Fatal(err)
	}
	if err := os.Mkdir(filepath.Join(m.dir, "repo"), 0o777); err != nil {
		tb.Fatal(err)
	}
	m.sh("git init -q --template=")
	return m
}

// command runs in the repository. The program is found on the machine's own PATH.
func (m *machine) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(m.dir, "bin", program), args...)
	cmd.Dir, cmd.Env = filepath.Join(m.dir, "repo"), append([]string{}, m.env...)
	return cmd
}

// run returns the trimmed stdout of a command that has to succeed.
func (m *machine) run(program string, args ...string) string {
	m.t.Helper()
	var stderr strings.Builder
	cmd := m.command(program, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		m.t.Fatalf("%s %q: %v\n%s%s", program, args, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

func (m *machine) sh(script string) string {
	m.t.Helper()
	return m.run("sh", "-exc", script)
}

func (m *machine) glider(args ...string) string {
	m.t.Helper()
	return m.run("glider", args...)
}

func (m *machine) tasks() []queue.Task {
	m.t.Helper()
	var tasks []queue.Task
	if err := json.Unmarshal([]byte(m.glider("queue", "list", "--json")), &tasks); err != nil {
		m.t.Fatal(err)
	}
	return tasks
}

func (m *machine) onlyTask() queue.Task {
	m.t.Helper()
	tasks := m.tasks()
	if len(tasks) != 1 {
		m.t.Fatalf("the queue has %d tasks, want 1", len(tasks))
	}
	return tasks[0]
}

// runs returns the lines that delegates have added to ~/open/runs.
func (m *machine) runs() []string {
	content, _ := os.ReadFile(filepath.Join(m.dir, "home", "open", "runs"))
	return strings.Fields(string(content))
}

func (m *machine) expect(what, got, want string) {
	m.t.Helper()
	if got != want {
		m.t.Fatalf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}

// save returns a function that puts the machine's files back as they are now.
func (m *machine) save() (restore func()) {
	saved := m.dir + ".saved"
	m.run("cp", "-pPR", m.dir, saved)
	return func() {
		if err := os.RemoveAll(m.dir); err != nil {
			m.t.Fatal(err)
		}
		if out, err := exec.Command("cp", "-pPR", saved, m.dir).CombinedOutput(); err != nil {
			m.t.Fatalf("%v: %s", err, out)
		}
	}
}
