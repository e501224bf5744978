//go:build clis

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"glider/internal/lib/lock"
	"glider/internal/testkit/mockmodel"
	"glider/queue"
)

func (r *rig) unset(names ...string) {
	r.env = slices.DeleteFunc(r.env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(names, name)
	})
}

// useMaker takes the gateway away, so that the CLI asks for its maker's hosts, which the user's proxy stands in for.
func (r *rig) useMaker() *mockmodel.Maker {
	r.t.Helper()
	maker, err := r.model.StartMaker()
	r.check(err)
	r.t.Cleanup(maker.Close)
	variables, err := maker.Configure(r.home)
	r.check(err)
	r.unset("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "CODEX_OSS_BASE_URL", "OPENCODE_CONFIG_CONTENT", "CLAUDE_CONFIG_DIR", "CODEX_HOME")
	r.env = append(r.env, variables...)
	r.writeHome(".codex/config.toml", "check_for_update_on_startup = false\n[analytics]\nenabled = false\n"+
		"[features]\nenable_request_compression = false\n")
	r.writeHome(".config/opencode/opencode.json", `{"share":"disabled","model":"anthropic/claude-sonnet-4-5"}`)
	return maker
}

// logIn gives the CLI a login that is due for a refresh in the place of its key, and returns the user's file.
func (r *rig) logIn() string {
	r.t.Helper()
	r.unset("ANTHROPIC_API_KEY", "GEMINI_API_KEY")
	r.writeHome(".config/opencode/opencode.json", `{"share":"disabled","model":"openai/gpt-5.5"}`)
	file, content := mockmodel.ExpiredLogin(r.cli)
	r.writeHome(file, content)
	return filepath.Join(r.home, file)
}

func holdsToken(file string, refreshes int) bool {
	content, _ := os.ReadFile(file)
	return strings.Contains(string(content), mockmodel.RefreshToken(refreshes))
}

func TestCLIReachesItsMakerThroughTheProxy(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	for cli, host := range map[string]string{
		"claude": "api.anthropic.com", "codex": "api.openai.com", "gemini": "generativelanguage.googleapis.com",
		"opencode": "api.anthropic.com", "qwen": "dashscope.aliyuncs.com", "copilot": "gateway.example.com",
	} {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, cli, nil)
			maker := r.useMaker()
			r.env = append(r.env, map[string][]string{
				"codex": {"CODEX_API_KEY=made-up"}, "qwen": {"ANTHROPIC_BASE_URL=https://" + host},
				"copilot": {"COPILOT_PROVIDER_BASE_URL=https://" + host},
			}[cli]...)
			r.play(mockmodel.Shell(`node -e 'const proxy = new URL(process.env.HTTPS_PROXY)
				require("http").request({host: proxy.hostname, port: proxy.port, method: "CONNECT", path: "elsewhere.example.com:443"})
					.on("connect", (reply, socket) => { console.log("status", reply.statusCode); socket.destroy() }).end()' > out`),
				mockmodel.Text("Done."))
			task := r.delegate(0, "Write it", "--allow", "out")
			r.wantText("what its command was told", r.sh("git show "+string(task.Result)+":out"), "status 403")
			if hosts, models := maker.Asked(); !slices.Equal(models, []string{host}) || slices.Contains(hosts, "elsewhere.example.com") {
				t.Errorf("it reached %q, and the model at %q", hosts, models)
			}
		})
	}
}

func TestCLIRefreshesOneLoginForSeveralTasks(t *testing.T) {
	withEachCLI(t, nil, func(t *testing.T, r *rig) {
		needSandbox(t)
		maker := r.useMaker()
		login := r.logIn()
		ids := strings.Fields(r.sh("for n in 1 2 3; do glider queue add Look --read-only; done"))
		r.play(mockmodel.Text("Looked."))
		r.run(0, "glider", "work", "--drain", "--jobs", "3")
		for _, id := range ids {
			r.wantState(r.show(id), queue.Done, "")
		}
		// claude waits for its turn. codex tries, and then reads the token that another has saved.
		if granted, refused := maker.Refreshes(); granted != 1 || refused > 0 && r.cli == "claude" || !holdsToken(login, 1) {
			t.Errorf("%d refreshes were granted and %d refused, and the user has %s", granted, refused, r.sh("cat "+login))
		}
		if copies := r.sh("grep -rl made-up-refresh ~ || true"); copies != login+"\n" {
			t.Errorf("the token is left in:\n%s", copies)
		}
	})
}

func TestCLIHandsBackItsLoginWhileItRuns(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	for _, cli := range []string{"claude", "codex", "opencode"} {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, cli, nil)
			r.useMaker()
			login := r.logIn()
			r.follow(func(mockmodel.Conversation) mockmodel.Reply {
				if !eventually(func() bool { return holdsToken(login, 1) }) {
					return mockmodel.Text("The user is logged out.")
				}
				return mockmodel.Text("The user has the token.")
			})
			r.wantText("the answer", r.delegate(0, "Look", "--read-only").Answer, "The user has the token.")
		})
	}
}

func TestCLIKeepsItsLoginThroughAKill(t *testing.T) {
	withEachCLI(t, nil, func(t *testing.T, r *rig) {
		needSandbox(t)
		maker := r.useMaker()
		// The first task asks the CLI for its login, which may already refresh it.
		r.logIn()
		r.play(mockmodel.Text("Looked."))
		r.delegate(0, "Look", "--read-only")
		maker.Reset()
		login := r.logIn()
		worker := exec.Command(filepath.Join(r.home, "..", "bin", "glider"), "delegate", "--sync", "--read-only", "Look")
		worker.Dir, worker.Env = r.repo, r.env
		// With this lock held, the supervisor cannot hand the token back before it is killed.
		held := make(chan *lock.Lock, 1)
		maker.OnRefresh(func() {
			taken, _ := lock.Wait(filepath.Join(r.home, ".local", "state", "glider", "logins", "lock"))
			held <- taken
		})
		kill := sync.OnceFunc(func() {
			const withItsSupervisor = `kill -9 $0 $(cat /proc/$0/task/*/children)`
			_ = exec.Command("sh", "-c", withItsSupervisor, strconv.Itoa(worker.Process.Pid)).Run()
		})
		r.follow(func(mockmodel.Conversation) mockmodel.Reply {
			kill()
			return mockmodel.Text("Looked.")
		})
		_ = worker.Run()
		if len(held) == 0 || !holdsToken(login, 0) {
			t.Fatalf("the kill did not strand a token%s", r.logs())
		}
		(<-held).Release()
		r.wantState(r.delegate(0, "Look again", "--read-only"), queue.Done, "")
		if granted, refused := maker.Refreshes(); granted != 1 || refused != 0 || !holdsToken(login, 1) {
			t.Errorf("%d refreshes were granted and %d refused, and the user has %s", granted, refused, r.sh("cat "+login))
		}
	})
}

// A CLI may renew its token when it is only asked for its login. It must not exit before it has saved the new one.
func TestCLIKeepsItsLoginWhenAskedForIt(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	// gemini keeps its refresh token, as Google's lasts.
	for cli, renewed := range map[string]string{"claude": mockmodel.RefreshToken(1), "gemini": "id_token"} {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, cli, nil)
			maker := r.useMaker()
			login := r.logIn()
			r.writeHome(".gemini/settings.json", `{"security":{"auth":{"selectedType":"oauth-personal"}},`+
				`"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false}}`)
			maker.OnRefresh(func() { time.Sleep(3 * time.Second) })
			r.wantText("the report", r.run(0, "glider", "doctor", "--live"), "sees its login inside the sandbox")
			r.wantText("the user's login", r.sh("cat "+login), renewed)
		})
	}
}
