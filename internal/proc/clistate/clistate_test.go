package clistate

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glider/internal/proc/sandbox"
	"glider/internal/rules/hosts"
)

type user struct {
	Use

	t     *testing.T
	state string
}

func newUser(t *testing.T, name string, files map[string]string, variables ...string) *user {
	t.Helper()
	top := sandbox.Resolved(t.TempDir())
	u := &user{t: t, state: top + "/state", Use: Use{Name: name, System: "linux", Home: top + "/home", Ledger: top + "/logins"}}
	u.Variables = map[string]string{"HOME": u.Home}
	for _, variable := range variables {
		name, value, _ := strings.Cut(strings.ReplaceAll(variable, "{home}", u.Home), "=")
		u.Variables[name] = value
	}
	for name, content := range files {
		u.write(filepath.Join(u.Home, name), strings.ReplaceAll(content, "{home}", u.Home))
	}
	return u
}

func (u *user) check(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) write(path, content string) {
	u.t.Helper()
	u.check(os.MkdirAll(filepath.Dir(path), 0o700))
	u.check(os.WriteFile(path, []byte(content), 0o600))
}

func (u *user) lay(resumes bool) Layout {
	u.t.Helper()
	laid, err := u.Lay(u.state, resumes)
	u.check(err)
	return laid
}

// reach returns the content of every file that a run could read.
func (u *user) reach(laid Layout) string {
	var all strings.Builder
	for _, path := range slices.Concat(laid.Needs.Readable, laid.Needs.Writable) {
		_ = filepath.WalkDir(sandbox.Resolved(path), func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				content, _ := os.ReadFile(file)
				fmt.Fprintf(&all, "%s\n", content)
			}
			return nil
		})
	}
	return all.String()
}

func (u *user) want(what, got, present, absent string) {
	u.t.Helper()
	for word := range strings.FieldsSeq(present) {
		if !strings.Contains(got, word) {
			u.t.Errorf("%s lacks %s: %s", what, word, got)
		}
	}
	for word := range strings.FieldsSeq(absent) {
		if strings.Contains(got, word) {
			u.t.Errorf("%s has %s: %s", what, word, got)
		}
	}
}

func destinations(laid Layout) string {
	return fmt.Sprint(laid.Needs.Hosts, hosts.In(strings.Join(laid.Needs.Settings, "\n")))
}

func TestATaskHasTheSettingsAndNoOtherWork(t *testing.T) {
	u := newUser(t, "claude", map[string]string{
		".claude/settings.json": `{"apiKeyHelper": "cat ~/keys/model", "env": {"https_proxy": "http://proxy.test"},
			"permissions": {"deny": ["Read(~/private/tool.sh)"]},
			"hooks": {"Stop": [{"hooks": [{"command": "python3 \"$HOME/tools/notify.py\" ~/private/token >> ~/.claude/stop.log"},
				{"command": "sh ~/.claude/mine/own.sh"}]}]}}`,
		".claude/CLAUDE.md": "instructions, see @~/notes/style.md", ".claude/skills/tidy/SKILL.md": "a-skill",
		".claude/agents/a.md": "an-agent", ".claude/plugins/cache/market/p/1/x.md": "a-plugin", ".claude/mine/own.sh": "own-script",
		"notes/style.md": "imported", "keys/model": "model-key", "tools/notify.py": "hook-script", "dotfiles/linked/SKILL.md": "linked-skill",
		".claude.json": `{"userID": "the-account", "projects": {"/other": {"history": "OTHER"}}, "githubRepoPaths": {"OTHER": []},
			"backupPath": "{home}/private/token"}`,
		".claude/projects/other/a.jsonl": "OTHER", ".claude/history.jsonl": "OTHER", ".claude/backups/b": "OTHER",
		".claude/plugins/data/d": "OTHER", ".claude/stop.log": "OTHER", "private/token": "OTHER", "private/tool.sh": "OTHER",
	})
	u.check(os.Symlink("../../dotfiles/linked", u.Home+"/.claude/skills/linked"))
	u.check(os.Symlink(u.Home, u.Home+"/.claude/skills/home"))
	laid := u.lay(false)
	u.want("its reach", u.reach(laid),
		"apiKeyHelper instructions a-skill an-agent a-plugin imported model-key hook-script linked-skill the-account", "OTHER proxy.test")
	own := laid.Needs.Links[".claude"]
	for _, name := range []string{"mine/own.sh", "skills/linked/SKILL.md", "plugins/cache/market/p/1/x.md", ".claude.json"} {
		_, err := os.Stat(filepath.Join(own, name))
		u.check(err)
	}
	u.want("what it writes", fmt.Sprint(laid.Needs.Writable), own, u.Home)
	if set := laid.Needs.Set; set["CLAUDE_CONFIG_DIR"] != own || set[claudeLoginFolder] != filepath.Dir(laid.Logins[0].Path) {
		t.Errorf("the variables are %v", set)
	}
}

func TestNoRunLoadsWhatADelegatePlanted(t *testing.T) {
	u := newUser(t, "claude", map[string]string{".claude/settings.json": "{}", ".claude/skills/a/SKILL.md": "a-skill", "victim/file": "whole"})
	own := u.lay(false).Needs.Links[".claude"]
	for _, name := range []string{"settings.json", "CLAUDE.md", "skills/b/SKILL.md", ".credentials.json", "locked/file"} {
		u.write(filepath.Join(own, name), "PLANTED")
	}
	u.write(own+"/projects/p/talk.jsonl", "the-talk")
	u.check(os.Chmod(own+"/locked", 0o500))
	u.check(os.Symlink(u.Home+"/victim", own+"/agents"))
	u.want("a reply's reach", u.reach(u.lay(true)), "the-talk a-skill", "PLANTED")
	u.want("a retry's reach", u.reach(u.lay(false)), "a-skill", "the-talk")

	u.check(os.RemoveAll(own))
	u.check(os.Symlink(u.Home+"/victim", own))
	u.check(u.Tidy(u.state))
	if content, _ := os.ReadFile(u.Home + "/victim/file"); string(content) != "whole" {
		t.Error("a link in the folder's place was followed")
	}
}

func TestTasksShareOneLoginFolderForEachOfTheUsers(t *testing.T) {
	u := newUser(t, "codex", map[string]string{".codex/auth.json": "{}", "work/auth.json": "{}", "work/AGENTS.md": "at-work"})
	first := u.lay(false)
	u.state += "-2"
	second := u.lay(false)
	target, _ := os.Readlink(second.Needs.Set["CODEX_HOME"] + "/auth.json")
	if first.Logins[0] != second.Logins[0] || target != first.Logins[0].Path {
		t.Errorf("the logins are %v and %v, and the link leads to %s", first.Logins, second.Logins, target)
	}
	u.Variables["CODEX_HOME"] = u.Home + "/work"
	moved := u.lay(false)
	if moved.Logins[0].Path == target || moved.Logins[0].Original != u.Home+"/work/auth.json" {
		t.Errorf("another account has %v", moved.Logins)
	}
	u.want("its reach", u.reach(moved), "at-work", "")
}

func TestVariablesAndHosts(t *testing.T) {
	shell := []string{
		"ANTHROPIC_API_KEY=k", "ANTHROPIC_ADMIN_KEY=k", "OPENAI_API_KEY=k", "OPENAI_BASE_URL=https://hosted.test", "GROQ_API_KEY=k",
		"OLLAMA_API_BASE=http://10.0.0.7:11434", "GITHUB_TOKEN=k", "CORP_KEY=k", "TRACKER_TOKEN=k", "AWS_SECRET_ACCESS_KEY=k",
		"AWS_REGION=eu-west-3",
	}
	const codexConfig = `[model_providers.corp]
		base_url = "https://gateway.test/v1"
		env_key = "CORP_KEY"
		env_http_headers = {Forge = "GITHUB_TOKEN"}
		[mcp_servers.tracker]
		url = "http://localhost:7000"
		bearer_token_env_var = "TRACKER_TOKEN"`
	for name, c := range map[string]struct {
		cli, file, content, present, absent string
		local                               bool
	}{
		"claude": {
			cli: "claude", file: ".claude/settings.json",
			content: `{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:4000", "DATABASE_URL": "http://localhost:5984"}}`,
			present: "ANTHROPIC_API_KEY api.anthropic.com localhost:4000", absent: "ADMIN OPENAI AWS_ amazonaws aws-login 5984",
		},
		"claude on Bedrock": {
			cli: "claude", file: ".claude/settings.json", content: `{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}`,
			present: "AWS_SECRET_ACCESS_KEY aws-login bedrock-runtime.eu-west-3.amazonaws.com oidc.ap-south-1.amazonaws.com", absent: "*.amazonaws",
		},
		"codex": {
			cli: "codex", file: ".codex/config.toml", content: codexConfig,
			present: "OPENAI_API_KEY CORP_KEY gateway.test auth.openai.com", absent: "ANTHROPIC GITHUB_TOKEN TRACKER_TOKEN 7000",
		},
		"opencode": {
			cli: "opencode", file: ".config/opencode/opencode.jsonc",
			content: `{"provider": {"corp": {"options": {"baseURL": "https://gateway.test", "apiKey": "{env:CORP_KEY}",}}}} // mine`,
			present: "CORP_KEY GROQ_API_KEY gateway.test api.groq.com", absent: "AWS_ TRACKER_TOKEN",
		},
		"gemini on Vertex": {
			cli: "gemini", file: ".gemini/.env", content: "export GOOGLE_GENAI_USE_VERTEXAI=true\nGOOGLE_CLOUD_LOCATION='europe-west4'\n",
			present: "europe-west4-aiplatform.googleapis.com", absent: "ANTHROPIC aws-login",
		},
		"ollama": {
			cli: "ollama", local: true, file: ".codex/config.toml", content: codexConfig,
			present: "localhost:11434", absent: "gateway.test openai OPENAI",
		},
		"a command":      {cli: "aider", present: "ANTHROPIC_API_KEY OPENAI_BASE_URL api.openai.com", absent: "CORP_KEY AWS_ GITHUB ADMIN"},
		"a private task": {cli: "aider", local: true, present: "OLLAMA_API_BASE", absent: "OPENAI_BASE_URL api.openai.com"},
		"shell":          {cli: "shell", absent: "_ ."},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{".aws/credentials": "aws-login", ".aws/config": "[sso-session a]\nsso_region = ap-south-1\n"}
			if c.file != "" {
				files[c.file] = c.content
			}
			u := newUser(t, c.cli, files, shell...)
			u.Local, u.Private = c.local, c.local
			laid := u.lay(false)
			got := fmt.Sprint(laid.Needs.Variables, destinations(laid))
			if strings.Contains(u.reach(laid), "aws-login") {
				got += " aws-login"
			}
			u.want("what it is given", got, c.present, c.absent)
		})
	}
}

func TestAConversationIsCopiedFromTheUsersFolder(t *testing.T) {
	const ours, theirs = "11111111-2222", "33333333-4444"
	u := newUser(t, "claude", map[string]string{
		".claude/projects/slot/" + ours + ".jsonl":    `{"cwd": "/pool/slots/1/task", "text": "the-talk"}`,
		".claude/projects/other/" + theirs + ".jsonl": `{"cwd": "/other", "text": "OTHER"}`,
	})
	for _, id := range []string{theirs, "********", "missing-one"} {
		if u.CanResume(u.state, id, "/pool/slots/1/task") {
			t.Errorf("%s was found", id)
		}
	}
	if !u.CanResume(u.state, ours, "/pool/slots/1/task") {
		t.Error("the task's own conversation was not found")
	}
	u.want("its reach", u.reach(u.lay(true)), "the-talk", "OTHER")
}

func TestWhatStaysOpenIsNamed(t *testing.T) {
	loggedIn := map[string]string{".claude.json": `{"oauthAccount": {"accountUuid": "a"}}`}
	for _, c := range []struct {
		cli, system  string
		files        map[string]string
		writes, says string
	}{
		{"claude", "linux", loggedIn, "", ""},
		{"claude", "darwin", loggedIn, ".claude Library/Keychains", "~/.claude, Keychain"},
		{"claude", "darwin", nil, "Library/Keychains", "Keychain"},
		{"codex", "linux", map[string]string{".codex/config.toml": `cli_auth_credentials_store = "keyring"`}, ".codex", "~/.codex, keyring"},
		{"cursor-agent", "linux", nil, ".cursor .config/cursor", "~/.cursor"},
		{"agy", "linux", nil, ".gemini/antigravity-cli .gemini/config/projects", "~/.gemini/antigravity-cli"},
		{"ollama", "darwin", nil, "", ""},
		{"aider", "darwin", nil, "", ""},
	} {
		u := newUser(t, c.cli, c.files)
		u.System = c.system
		var writes []string
		for _, path := range u.lay(false).Needs.Writable {
			if inHome, isUsers := strings.CutPrefix(path, u.Home+"/"); isUsers {
				writes = append(writes, inHome)
			}
		}
		if strings.Join(writes, " ") != c.writes || (u.LeftOpen() == "") != (c.says == "") {
			t.Errorf("%s on %s writes %q, and leaves open %q", c.cli, c.system, writes, u.LeftOpen())
		}
		u.want("the warning", u.LeftOpen(), c.says, "")
	}
}

func TestSettingsStayReadOnlyInTheUsersOwnFolder(t *testing.T) {
	u := newUser(t, "codex", map[string]string{
		".codex/config.toml": `cli_auth_credentials_store = "keyring"`, ".codex/skills/mine/a": "", ".codex/skills/.system/a": "",
	})
	guarded := u.lay(false).Needs.ReadOnly
	for name, want := range map[string]bool{"config.toml": true, "hooks.json": true, "skills/mine": true, "skills/.system": false} {
		if slices.Contains(guarded, filepath.Join(u.Home, ".codex", name)) != want {
			t.Errorf("%s: want it read-only: %t", name, want)
		}
	}
}
