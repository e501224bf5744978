package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"glider/internal/lib/fault"
	"glider/queue"
	"glider/verify"
)

// load reads the files under a scratch folder, which is both the home and the checkout.
func load(t *testing.T, files map[string]string) (Config, error) {
	t.Helper()
	root := t.TempDir()
	t.Setenv("HOME", root)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("XDG_STATE_HOME", "")
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Load(root)
}

func TestDefaultWorktreesHaveAPlainPath(t *testing.T) {
	for _, c := range []struct{ home, state, want string }{
		{"/home/ann", "", "/home/ann/glider-worktrees"},
		{"/home/ann", "/home/ann/.state", "/home/ann/glider-worktrees"},
		{"/home/ann", "/scratch/state", "/scratch/state/glider"},
		{"/Users/Ann Lee", "/scratch/state", "/scratch/state/glider"},
	} {
		t.Setenv("HOME", c.home)
		t.Setenv("XDG_STATE_HOME", c.state)
		if got := defaultWorktrees(); got != c.want {
			t.Errorf("with %q and %q: got %s, want %s", c.home, c.state, got, c.want)
		}
	}
	t.Setenv("XDG_STATE_HOME", "")
	if got := defaultWorktrees(); !IsPlainPath(got) {
		t.Errorf("with a space in the home folder: got %s", got)
	}
}

func TestDefaults(t *testing.T) {
	for _, files := range []map[string]string{nil, {File: ""}, {File: "# later\n"}, {File: "---\nversion: 1\nchecks:\njobs:\n"}} {
		got, err := load(t, files)
		if err != nil || got.Jobs != 3 || got.Timeout.String() != "30m" || got.DefaultAdapter != "auto" || got.Sandbox.Mode != SandboxAuto ||
			got.Worktrees != filepath.Join(Home(), "glider-worktrees") {
			t.Errorf("%q gave %+v, %v", files, got, err)
		}
	}
}

func TestTheProjectOverridesTheUser(t *testing.T) {
	got, err := load(t, map[string]string{
		".config/glider/config.yaml": "jobs: 8\nchecks: [mine]\nsandbox: {mode: required}\nadapters: {a: {command: a}}\n",
		File:                         "checks: [ours]\nsandbox: {writable: ~/out}\nadapters: {b: {command: [b, -x]}}\n",
	})
	want := defaults()
	want.Jobs, want.Checks = 8, []Step{{Run: "ours"}}
	want.Sandbox = Sandbox{Mode: SandboxRequired, Writable: []string{filepath.Join(Home(), "out")}}
	want.UsersMode = SandboxRequired
	want.Adapters = map[string]Adapter{"a": {Command: []string{"a"}}, "b": {Command: []string{"b", "-x"}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
	}
}

func TestSpellingIsForgiven(t *testing.T) {
	got, err := load(t, map[string]string{"a,b": "", File: "\uFEFFJobs: '2'\r\nwait-for-review: yes\r\nsandbox: off\r\nprotected:\u00a0./db/\r\nkeep: a,b\r\n" +
		"checks:\r\n- true\r\n- {run: make, paths: web, dir: web/, timeout: 1h 30m}\r\n"})
	want := defaults()
	want.Jobs, want.WaitForReview, want.Sandbox.Mode, want.Protected, want.Keep = 2, true, SandboxOff, []Pattern{"db"}, []Path{"a,b"}
	want.Checks = []Step{{Run: "true"}, {Run: "make", Paths: []Pattern{"web"}, Dir: "web", Timeout: queue.Duration(90 * time.Minute)}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"jobs: 2\ntimout: 1m":                                 `line 2: unknown key "timout"; did you mean "timeout"?`,
		"checks: [{run: a, path: b}]":                         `did you mean "paths"?`,
		"checks: [a]\nchecks: [b]":                            "already set on line 1",
		"version: 2\nnew_key: 1":                              "upgrade Glider",
		"jobs: 0":                                             "1 or more",
		"jobs: 2.5":                                           "whole number",
		"timeout: 30":                                         "with a unit",
		"sandbox: {mode: on}":                                 "auto, required, off",
		"keep: [db/*]":                                        "is a glob",
		"checks: [{run: a, dir: web/*}]":                      "is a glob",
		"protected: [*.sql]":                                  "put a glob in quotes",
		"protected:\n- **/keys":                               "put a glob in quotes",
		"protected: *rc":                                      "put a glob in quotes",
		"protected: [db/?.sql]":                               "put a glob in quotes",
		"protected: ['*.{a,b}']":                              "braces are plain",
		"protected: db, secrets":                              "write a list as [db, secrets]",
		"checks:\n- run: a\n  paths: web,api":                 "has a comma",
		"checks: [{run: a, dir: ..}]":                         "leaves the repository",
		"checks: [{dir: web}]":                                "no command",
		"checks:\n- ! grep TODO a":                            "starts with !",
		"checks:\n- echo a: b":                                "put quotes around",
		"checks:\n\t- a":                                      "not tabs",
		"```yaml\njobs: 2\n```":                               "Markdown code block",
		"jobs: 2\n---\nchecks: [a]":                           "after a line of ---",
		"adapters: {claud: {model: m}}":                       `did you mean "claude"`,
		"adapters: {'claude:fast': {}}":                       "templates",
		"adapters: {claude: {default: fast}}":                 `no template "fast"`,
		"adapters: {claude: {writable: here}}":                "relative",
		"adapters: {claude: {templates: {a: {command: []}}}}": "claude:a has no command",
		"adapters: {a: {}}":                                   "no command",
		"worktrees: here":                                     "is relative",
		"keep:\n" + strings.Repeat("- a\n", 1e5):              "more than 10000",
		strings.Repeat("jobs: 1\n", 1e5):                      "more than 10000",
		"# " + strings.Repeat("a", MaxSize):                   "larger than the limit",
	} {
		_, err := load(t, map[string]string{File: content})
		if fault.CodeOf(err) != fault.Usage || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), File) {
			t.Errorf("%.60q gave %v, want %q", content, err, want)
		}
	}
}

func TestAMisnamedFileIsNotIgnored(t *testing.T) {
	if _, err := load(t, map[string]string{".glider/config.yml": "checks: [a]"}); !strings.Contains(fault.NextStep(err), "rename") {
		t.Errorf("got %v", err)
	}
}

func TestStepsFor(t *testing.T) {
	steps := []Step{{Run: "always"}, {Run: "web", Paths: []Pattern{"web"}}}
	for touched, want := range map[verify.Path]int{"web/a": 2, "web": 2, ".": 2, "website/a": 1} {
		if got := StepsFor(steps, []verify.Path{touched}); !reflect.DeepEqual(got, steps[:want]) {
			t.Errorf("a change to %s runs %v", touched, got)
		}
	}
}

func TestAProjectCannotLowerTheSandboxThatTheUserRequires(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if err := os.MkdirAll(filepath.Dir(UserFile()), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ user, project, want SandboxMode }{
		{SandboxRequired, SandboxOff, SandboxRequired},
		{SandboxRequired, SandboxAuto, SandboxRequired},
		{SandboxAuto, SandboxOff, SandboxOff},
		{SandboxOff, SandboxRequired, SandboxRequired},
	} {
		if err := os.WriteFile(UserFile(), []byte("sandbox: "+c.user), 0o666); err != nil {
			t.Fatal(err)
		}
		got, err := Source{Root: t.TempDir(), Name: "a commit", Content: "sandbox: " + string(c.project)}.Load()
		if err != nil || got.Sandbox.Mode != c.want || got.UsersMode != c.user {
			t.Errorf("%v: got %s, the user's %s, %v", c, got.Sandbox.Mode, got.UsersMode, err)
		}
	}
}
