package agents

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestPrecedence(t *testing.T) {
	order := []struct {
		path   string
		level  Level
		vendor Vendor
	}{
		{"p/.cursor/agents/a.md", "project", "cursor"},
		{"p/.claude/agents/team/A.MD", "project", "claude"},
		{"p/.codex/agents/a.md", "project", "codex"},
		{"p/.gemini/agents/a.md", "project", "gemini"},
		{"p/.opencode/agent/a.md", "project", "opencode"},
		{"p/.github/agents/a.agent.md", "project", "copilot"},
		{"h/.cursor/agents/a.md", "user", "cursor"},
		{"h/.claude/agents/a.md", "user", "claude"},
		{"h/.codex/agents/a.md", "user", "codex"},
		{"h/.gemini/agents/a.md", "user", "gemini"},
		{"h/.config/opencode/agents/a.md", "user", "opencode"},
		{"h/.copilot/agents/a.md", "user", "copilot"},
	}
	contents := files{}
	for _, each := range order {
		contents[each.path] = markdown("")
	}
	root := tree(t, contents)
	var paths []string
	for _, each := range order {
		paths = append(paths, filepath.Join(root, each.path))
	}
	for i, want := range order {
		c := Discover(filepath.Join(root, "p"), filepath.Join(root, "h"))
		got := find(t, c, "a")
		if got.Path != paths[i] || got.Level != want.level || got.Vendor != want.vendor || !slices.Equal(got.Shadows, paths[i+1:]) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		wantNoProblems(t, c)
		must(t, os.Remove(paths[i]))
	}
}

func TestEnvironmentMovesOnlyTheUserLevel(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", tree(t, files{"agents/moved.md": markdown("")}))
	t.Setenv("CODEX_HOME", tree(t, files{"config.toml": "[agents.role]\ndescription = 'Helps'"}))
	root := tree(t, files{".claude/agents/usual.md": markdown("")})
	wantNames(t, Discover("", root), "moved", "role")
	wantNames(t, Discover(root, ""), "usual")
}

func TestAProjectInTheHomeFolderIsReadOnce(t *testing.T) {
	root := tree(t, files{".claude/agents/a.md": "---\n---\n", ".codex/config.toml": "[agents.b]\ndescription = 'Helps'"})
	alias := filepath.Join(t.TempDir(), "home")
	must(t, os.Symlink(root, alias))
	c := Discover(root, alias)
	wantNames(t, c, "a", "b")
	for _, agent := range c.Agents {
		if agent.Level != "project" || len(agent.Shadows) > 0 || len(c.Problems) != 1 {
			t.Errorf("got %+v with %v", agent, c.Problems)
		}
	}
}

func TestLinksAndOddFiles(t *testing.T) {
	root := tree(t, files{
		".claude/agents/plain.md": markdown(""), ".claude/agents/._plain.md": "\x00", ".claude/agents/x.txt": "",
		".claude/commands/command.md": markdown(""), "shared/one.md": markdown(""), "team/two.md": markdown(""),
		".gemini/agents/_draft.md": markdown(""), ".cursor": "a file",
	})
	dir := filepath.Join(root, ".claude/agents")
	for name, target := range map[string]string{
		"linked.md": "../../shared/one.md", "team": "../../team", "self": ".", "up": "..", "top": "../..",
		"dangling.md": "gone.md", "loop.md": "loop.md", "lost": "gone", ".#plain.md": "lock",
	} {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe.md"), 0o600))
	c := Discover(root, "")
	wantNames(t, c, "linked", "plain", "two")
	wantRefusal(t, c, "dangling", "dangling.md", 1, "leads nowhere")
	wantRefusal(t, c, "loop", "loop.md", 1, "leads nowhere")
	wantRefusal(t, c, "pipe", "pipe.md", 1, "not a regular file")
	wantProblem(t, c, Warning, "lost", 1, "leads nowhere")
	if got := find(t, c, "two").Path; got != filepath.Join(dir, "team/two.md") || len(c.Problems) != 4 {
		t.Errorf("path %s, problems %v", got, c.Problems)
	}
}

func TestDocumentsAreNotAgents(t *testing.T) {
	c := Discover(tree(t, files{
		".claude/agents/README.md": "name: how to name one", ".claude/agents/README_CN.md": "readonly: true",
		".cursor/agents/readme.md": markdown(""), ".cursor/agents/readme-writer.md": markdown(""),
		".claude/agents/notes.md": "# Notes\nName: Ada\n```\n---\nname: sample\n---\n```\n",
	}), "")
	wantNames(t, c, "readme-writer")
	wantProblem(t, c, Warning, "notes.md", 1, "no header")
	if _, err := c.Find("notes"); len(c.Problems) != 1 || err == nil || !strings.Contains(err.Error(), "no header") {
		t.Errorf("error %v, problems %v", err, c.Problems)
	}
}

func TestTheFileNamedAfterItsAgentWinsInOneFolder(t *testing.T) {
	c := Discover(tree(t, files{".claude/agents/copy.md": markdown("name: z"), ".claude/agents/z.md": markdown("")}), "")
	wantProblem(t, c, Warning, "copy.md", 3, "is taken by")
	if got := find(t, c, "z").Path; filepath.Base(got) != "z.md" {
		t.Errorf("winner = %s", got)
	}
}

func TestABrokenLoserDoesNotBlockTheWinner(t *testing.T) {
	c := Discover(tree(t, files{".cursor/agents/a.md": markdown(""), ".claude/agents/a.md": markdown("readonly: maybe")}), "")
	wantNames(t, c, "a")
	wantProblem(t, c, Error, "a.md", 3, "true or false")
}

func TestJSONHasDefaultsAndEmptyLists(t *testing.T) {
	t.Chdir(tree(t, files{".cursor/agents/a.md": markdown("")}))
	got, err := json.Marshal(Discover(".", ""))
	must(t, err)
	const want = `{"agents":[{"name":"a","description":"Helps","model":"inherit","readonly":false,"is_background":false,` +
		`"path":".cursor/agents/a.md","level":"project","vendor":"cursor","adapter":"","allowed_paths":[],"checks":[],` +
		`"shadows":[]}],"problems":[]}`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
