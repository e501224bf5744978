package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"glider/internal/data/store"
	"glider/internal/lib/lock"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

// The adapter `actor` runs the script in $HOME/open/play, with its briefing and prompt in $PROMPT.
const actorConfig = `version: 1
default_adapter: actor
adapters:
  actor: {command: [sh, -c, 'PROMPT=$(cat); . "$HOME/open/play"']}
  understudy: {command: [sh, -c, 'PROMPT=$(cat); . "$HOME/open/play"']}
`

// An mcpRig is a repository and the SDK's client, talking to a real `glider mcp` over stdio.
type mcpRig struct {
	t        *testing.T
	dir      string
	env      []string
	session  *sdk.ClientSession
	progress chan string
}

// mcpTask is a task as a client reads it. It is spelt out here, so that a renamed field fails a test.
type mcpTask struct {
	ID           string      `json:"id"`
	Adapter      string      `json:"adapter"`
	State        queue.State `json:"state"`
	Reason       string      `json:"reason"`
	Verdict      string      `json:"verdict"`
	Detail       string      `json:"detail"`
	Changed      []string    `json:"changed"`
	Violations   []string    `json:"violations"`
	CheckResults []struct {
		ExitCode int    `json:"exit_code"`
		Output   string `json:"output"`
	} `json:"check_results"`
	Rank   int    `json:"rank"`
	Commit string `json:"commit"`
	Next   string `json:"next"`
	Diff   string `json:"diff"`
	Answer string `json:"unverified_answer"`
}

func newMCPRig(t *testing.T) *mcpRig {
	t.Helper()
	testrepo.SkipIfShort(t)
	t.Parallel()
	m := &mcpRig{t: t, progress: make(chan string, 1000)}
	var err error
	m.dir, err = filepath.EvalSymlinks(t.TempDir())
	m.check(err)
	m.env, err = isolate(m.dir)
	m.check(err)
	m.write("repo/.glider/config.yaml", actorConfig)
	m.sh("git init -q && git add -A && git commit -qm Start")
	t.Cleanup(func() { awaitIdleWorker(t, filepath.Join(m.dir, "repo"), m.env) })
	m.connect("repo")
	return m
}

// awaitIdleWorker returns once the background worker has gone, which would otherwise write to a folder that is being removed.
func awaitIdleWorker(t *testing.T, repo string, env []string) {
	t.Helper()
	for _, argv := range [][]string{{"sh", "-c", `touch "$HOME/open/go"`}, {"glider", "work", "--background"}} {
		cmd := exec.Command("env", argv...)
		cmd.Dir, cmd.Env = repo, env
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Logf("%q: %v\n%s", argv, err, output)
		}
	}
	isHeld := func(name store.LockName) bool {
		return lock.Shared(filepath.Join(repo, ".git", "glider", "locks", string(name)))
	}
	eventually(func() bool { return !slices.ContainsFunc([]store.LockName{store.Standby, store.Background}, isHeld) })
}

func (m *mcpRig) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *mcpRig) write(name, content string) {
	m.t.Helper()
	path := filepath.Join(m.dir, name)
	m.check(os.MkdirAll(filepath.Dir(path), 0o777))
	m.check(os.WriteFile(path, []byte(content), 0o666))
}

func (m *mcpRig) play(script string) { m.write("home/open/play", script) }

func (m *mcpRig) turnOn(key string) {
	m.write("home/.config/glider/config.yaml", testrepo.UserConfig+"mcp: {"+key+": true}\n")
}

func (m *mcpRig) sh(script string) string {
	m.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = filepath.Join(m.dir, "repo"), m.env
	output, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// connect ends any earlier session, and starts a server in dir. Its arguments go to env.
func (m *mcpRig) connect(dir string, argv ...string) {
	m.t.Helper()
	if m.session != nil {
		m.check(m.session.Close())
	}
	if len(argv) == 0 {
		argv = []string{"glider", "mcp", "--max-wait=3m"}
	}
	cmd := exec.Command("env", argv...)
	cmd.Dir, cmd.Env = dir, m.env
	if !filepath.IsAbs(dir) {
		cmd.Dir = filepath.Join(m.dir, dir)
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "codex-mcp-client", Version: "1"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, note *sdk.ProgressNotificationClientRequest) {
			m.progress <- note.Params.Message
		},
	})
	session, err := client.Connect(m.t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	m.check(err)
	m.session = session
	m.t.Cleanup(func() { _ = session.Close() })
}

func (m *mcpRig) try(ctx context.Context, tool, arguments string) (*sdk.CallToolResult, error) {
	params := &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments), Meta: sdk.Meta{"threadId": "thread-1", "progressToken": "token"}}
	return m.session.CallTool(ctx, params)
}

// text calls a tool and returns what a model would read.
func (m *mcpRig) text(tool, arguments string, wantError bool) string {
	m.t.Helper()
	result, err := m.try(m.t.Context(), tool, arguments)
	m.check(err)
	content, _ := result.Content[0].(*sdk.TextContent)
	if result.IsError != wantError {
		m.t.Fatalf("%s %s: isError is %t: %s", tool, arguments, result.IsError, content.Text)
	}
	return content.Text
}

// call returns a tool's tasks, which must be in those states.
func (m *mcpRig) call(tool, arguments string, states ...queue.State) []mcpTask {
	m.t.Helper()
	var report struct{ Tasks []mcpTask }
	printed := m.text(tool, arguments, false)
	m.check(json.Unmarshal([]byte(printed), &report))
	if !slices.EqualFunc(report.Tasks, states, func(task mcpTask, state queue.State) bool {
		return task.State == state || state == going && task.State.InProgress()
	}) {
		m.t.Fatalf("%s %s: want %q in %s", tool, arguments, states, printed)
	}
	return report.Tasks
}

// going stands for any state of a task in progress.
const going queue.State = "going"

func (m *mcpRig) refused(tool, arguments string, wanted ...string) {
	m.t.Helper()
	m.want(m.text(tool, arguments, true), wanted...)
}

func (m *mcpRig) want(got string, wanted ...string) {
	m.t.Helper()
	for _, part := range wanted {
		if !strings.Contains(got, part) {
			m.t.Errorf("%q is not in:\n%s", part, got)
		}
	}
}

// with returns the arguments for a tool that takes this task, and more fields.
func (task mcpTask) with(fields ...string) string {
	return "{" + strings.Join(append(fields, `"id": "`+task.ID+`"`), ", ") + "}"
}
