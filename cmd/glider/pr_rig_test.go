package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"glider/internal/testkit/forgetest"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

// team is a user's clone of a repository on a forge, and a reviewer's beside it.
type team struct {
	*machine

	site forgetest.Site
}

// The adapter bot keeps what it is told, and runs the script that the test has left for its task.
const teamProject = `mkdir .glider src docs; seq 20 > src/a; seq 20 > src/b; echo docs > docs/guide
cat > .glider/config.yaml <<'END'
checks: ['! grep -r broken src', '! { test -e src/strict && grep -r lax src; }']
adapters:
  bot:
    local: true
    command: [sh, -ec, 'cat > ~/open/told-$GLIDER_TASK; echo $GLIDER_TASK >> ~/open/runs; sh -e ~/open/do-$GLIDER_TASK']
END
git add .; git commit -qm Start
`

func newTeam(t *testing.T, site forgetest.Site) *team {
	t.Helper()
	m := &team{machine: newMachine(t), site: site}
	m.env = append(m.env, site.Env()...)
	m.sh(teamProject + m.joinForge())
	return m
}

// joinForge returns a script that pushes main, and gives the reviewer a clone.
func (m *team) joinForge() string {
	script := fmt.Sprintf(`git remote add origin %s; git remote add signed-in %s; git push -q signed-in main; git clone -q %s ../theirs`,
		m.site.CloneURL(), m.site.URLAs(forgetest.Writer, m.site.CloneURL()), m.site.URLAs(forgetest.Reviewer, m.site.CloneURL()))
	for key, value := range m.site.GitConfig() {
		script += fmt.Sprintf("; git config %s %s", key, value)
	}
	return script
}

// add queues a task whose delegate runs the script.
func (m *team) add(script string, args ...string) string {
	m.t.Helper()
	id := m.glider(append([]string{"queue", "add", "--adapter", "bot"}, args...)...)
	m.next(id, script)
	return id
}

// ready is add for one task that may change src, and is run at once.
func (m *team) ready(script string, args ...string) string {
	m.t.Helper()
	id := m.add(script, append(args, "--allow", "src", "Change the source")...)
	m.glider("work", "--drain")
	return id
}

// opened is ready for a task that then has its request, whose number it also returns.
func (m *team) opened(script string) (string, int) {
	m.t.Helper()
	id := m.ready(script)
	m.glider("pr", "open", id)
	return id, m.task(id).PullRequest.Number
}

func (m *team) next(id, script string) {
	m.t.Helper()
	if err := os.WriteFile(filepath.Join(m.dir, "home", "open", "do-"+id), []byte(script), 0o666); err != nil {
		m.t.Fatal(err)
	}
}

func (m *team) told(id string) string { return m.sh("cat ~/open/told-" + id) }

func (m *team) task(id string) (task queue.Task) {
	m.t.Helper()
	if err := json.Unmarshal([]byte(m.glider("queue", "show", "--json", id)), &task); err != nil {
		m.t.Fatal(err)
	}
	return task
}

func (m *team) number(id string) int { return m.task(id).PullRequest.Number }

// exits runs Glider, and returns all that it printed.
func (m *team) exits(code int, args ...string) string {
	m.t.Helper()
	cmd := m.command("glider", args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		m.t.Fatalf("glider %q exits %d, want %d:\n%s", args, cmd.ProcessState.ExitCode(), code, out)
	}
	return string(out)
}

func (m *team) sync(code int, args ...string) string {
	m.t.Helper()
	return m.exits(code, append([]string{"pr", "sync"}, args...)...)
}

// watch runs `pr sync --watch` until the function that it returns presses Ctrl-C.
func (m *team) watch(args ...string) (stop func()) {
	m.t.Helper()
	cmd := m.command("glider", append([]string{"pr", "sync", "--watch", "--interval", "100ms"}, args...)...)
	if err := cmd.Start(); err != nil {
		m.t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
	m.t.Cleanup(stop)
	return stop
}

func (m *team) await(what string, isSo func() bool) {
	m.t.Helper()
	for limit := time.Now().Add(2 * time.Minute); !isSo(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(limit) {
			m.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// on runs a script in the reviewer's clone, on a branch as the forge has it.
func (m *team) on(branch, script string) string {
	m.t.Helper()
	return m.sh(fmt.Sprintf("cd ../theirs; git fetch -q --prune; git checkout -qB %[1]s origin/%[1]s; %s", branch, script))
}

// pushTo has the reviewer commit what the script does, and returns that commit.
func (m *team) pushTo(branch, script string) string {
	m.t.Helper()
	return m.on(branch, script+"; git add -A; git commit -qm Theirs; git push -q origin HEAD; git rev-parse HEAD")
}

// subjects returns those of the commits that a branch adds to its base.
func (m *team) subjects(branch, base string) string {
	m.t.Helper()
	return m.on(branch, "git log --reverse --first-parent --format=%s origin/"+base+"..")
}

func (m *team) has(what, got string, parts ...string) {
	m.t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			m.t.Fatalf("%s lacks %q:\n%s", what, part, got)
		}
	}
}

func (m *team) lacks(what, got string, parts ...string) {
	m.t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			m.t.Fatalf("%s has %q:\n%s", what, part, got)
		}
	}
}

func (m *team) wantRuns(n int) {
	m.t.Helper()
	if runs := m.runs(); len(runs) != n {
		m.t.Fatalf("delegates ran for %q, want %d runs", runs, n)
	}
}

func (m *team) wantState(id string, state queue.State) {
	m.t.Helper()
	if task := m.task(id); task.State != state {
		m.t.Fatalf("task %s is %s (%s), want %s", id, task.State, task.Detail, state)
	}
}

func (m *team) onlyRequest() forgetest.Request {
	m.t.Helper()
	requests := m.site.Requests()
	if len(requests) != 1 {
		m.t.Fatalf("there are %d requests, want 1: %+v", len(requests), requests)
	}
	return requests[0]
}

func branchOf(id string) string { return "glider/" + id }

// tellStories runs each story, or those named, on a fresh site.
func tellStories[S forgetest.Site](t *testing.T, newSite func(testing.TB) S, only ...string) {
	t.Helper()
	testrepo.SkipIfShort(t)
	for name, story := range requestStories {
		if len(only) > 0 && !strings.Contains(" "+strings.Join(only, " ")+" ", " "+name+" ") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t, newSite(t))
			story(m)
			m.glider("doctor")
		})
	}
}
