package agents

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"glider/verify"
)

const sampleTOML = "\uFEFF" + `name = "Explorer"
description = "Explores"
model = "gpt-5.4"
sandbox_mode = "read-only"
allowed_paths = ["src"]
checks = ["make"]
mcp_servers.db.command = "db"
developer_instructions = """
Look around.
"""
`

func TestCodexFile(t *testing.T) {
	c := Discover(tree(t, files{".codex/agents/explorer.toml": sampleTOML, ".codex/agents/explorer.md": markdown("")}), "")
	got := find(t, c, "explorer")
	want := Agent{
		Name: "Explorer", Description: "Explores", Model: "gpt-5.4", ReadOnly: true, Path: got.Path, Level: "project",
		Vendor: "codex", AllowedPaths: []verify.Pattern{"src"}, Checks: []string{"make"}, Shadows: got.Shadows, Prompt: "Look around.",
	}
	if !reflect.DeepEqual(got, want) || len(got.Shadows) != 1 {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestAnEmptyCodexFileIsNotAnAgent(t *testing.T) {
	c := Discover(tree(t, files{".codex/agents/a.toml": "# later\n"}), "")
	wantNames(t, c)
	wantProblem(t, c, Warning, "a.toml", 1, "is empty")
}

func TestBrokenCodexFile(t *testing.T) {
	for content, message := range map[string]string{
		"name = 'a'\n\nmodel = gpt":                            "not valid TOML",
		"name = 'a'\n\nsandbox_mode = 'read-onyl'":             "write one of read-only",
		"name = 'a'\n\nallowed_paths = ['src/**.go']":          "inside a name",
		"name = 'a'\n[mcp_servers.db]\nallowed_paths = ['x']":  "move it above the first table",
		"name = 'a'\n[features]\nsandbox_mode = \"read-only\"": "move it above the first table",
	} {
		c := Discover(tree(t, files{".codex/agents/x.toml": content, ".gemini/agents/a.md": markdown("")}), "")
		wantRefusal(t, c, "a", "x.toml", 3, message)
	}
}

func TestCodexRoles(t *testing.T) {
	c := Discover(tree(t, files{
		".codex/config.toml": `[agents]
max_threads = 4
[agents.missing]
config_file = "agents/missing.toml"
[agents.misplaced]
config_file = ".codex/agents/m.toml"
[agents.auditor]
description = "From the role"
config_file = "agents/strict.toml"
[agents.renamed]
description = "From the role"
config_file = "roles/own.toml"
[agents.bare]
description = "From the role"
`,
		".codex/agents/strict.toml": "sandbox_mode = 'read-only'",
		".codex/agents/m.toml":      "description = 'From the file'",
		".codex/roles/own.toml":     "name = 'own'\ndescription = 'From the file'",
	}), "")
	wantNames(t, c, "auditor", "bare", "misplaced", "own")
	wantRefusal(t, c, "missing", "config.toml", 4, "does not exist")
	wantProblem(t, c, Warning, "config.toml", 6, "will not find it")
	for name, description := range map[string]string{"auditor": "From the role", "bare": "From the role", "own": "From the file"} {
		if got := find(t, c, name); got.Description != description || got.ReadOnly != (name == "auditor") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestABrokenCodexConfigFailsOnlyItsRoles(t *testing.T) {
	c := Discover(tree(t, files{
		".codex/config.toml": "[agents.\"a\"]\nconfig_file = \n", ".codex/agents/explorer.toml": sampleTOML, ".gemini/agents/a.md": markdown(""),
	}), "")
	wantRefusal(t, c, "a", "config.toml", 2, "not valid TOML")
	wantNames(t, c, "Explorer")
}

func TestCodexFileWithTooManyKeysIsRefused(t *testing.T) {
	for _, layout := range [][3]string{{"", "k%d=1\n", ""}, {"", "[k%d]\n", ""}, {"t={", "k%d=1,", "z=1}"}} {
		var keys strings.Builder
		for i := range 100_000 {
			fmt.Fprintf(&keys, layout[1], i)
		}
		c := Discover(tree(t, files{".codex/agents/a.toml": layout[0] + keys.String() + layout[2]}), "")
		wantRefusal(t, c, "a", "a.toml", 1, "more than 20000 keys")
	}
}

func TestCodexFileWithPastedCharactersNamesThem(t *testing.T) {
	c := Discover(tree(t, files{".codex/agents/a.toml": "name = \"a\"\nmodel =\u00a0\"x\"\n"}), "")
	wantRefusal(t, c, "a", "a.toml", 2, "no-break space")
}
