package agents

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"glider/verify"
)

func TestEveryFieldIsRead(t *testing.T) {
	got, c := readOne(t, `---
name: Test Writer
description: >-
  Writes
  tests
model: 4.10
is_background: yes
adapter: codex
allowed_paths: [./tests/, "app/[id]", tests]
checks:
  - go test ./a,./b
---

Write tests.

---
Then stop.
`)
	want := Agent{
		Name: "Test Writer", Description: "Writes tests", Model: "4.10", IsBackground: true, Path: got.Path,
		Level: "project", Vendor: "claude", Adapter: "codex", AllowedPaths: []verify.Pattern{"tests", "app/[id]"},
		Checks: []string{"go test ./a,./b"}, Shadows: []string{}, Prompt: "Write tests.\n\n---\nThen stop.",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	wantNoProblems(t, c)
}

var restrictedFiles = map[string]string{
	"plain":               "---\nreadonly: true\nallowed_paths: [src]\n---\nGo.",
	"BOM and CRLF":        "\uFEFF---\r\nreadonly: true\r\nallowed_paths:\r\n- src\r\n---\r\nGo.",
	"camel case":          "---\nreadOnly: True\nallowedPaths: src\n---\nGo.",
	"snake case":          "---\nREAD_ONLY: 1\nAllowed_Paths: src\n---\nGo.",
	"hyphens":             "---\nread-only: yes\nallowed-paths: src\n---\nGo.",
	"quoted":              "---\n\"readonly\": \"true\"\n'allowed_paths': ['src']\n---\nGo.",
	"curly quotes":        "---\nreadonly: “true”\nallowed_paths: src\n---\nGo.",
	"trailing spaces":     "\n \n--- \nreadonly: true \t\nallowed_paths: src \n---\t\nGo.",
	"comments":            "---\n# a: b: c\nreadonly: true # yes\nallowed_paths: src # only\ndescription: a: b\n---\nGo.",
	"long fences":         "-----\nreadonly: true\nallowed_paths: src\n----------\nGo.",
	"all indented":        "  ---\n  readonly: true\n  allowed_paths: src\n  ---\nGo.",
	"closing indented":    "---\nreadonly: true\nallowed_paths: src\n  ---\nGo.",
	"fence in a value":    "---\ndescription: |\n  a\n  ---\n  b\nreadonly: true\nallowed_paths: src\n---\nGo.",
	"colon in a value":    "---\ndescription: Use when: asked\nreadonly: true\nallowed_paths:\n  - src\n---\nGo.",
	"examples":            "---\ndescription: Hi\n<example>\nuser: x\nreadonly: false\n</example>\nreadonly: true\nallowed_paths: src\n---\nGo.",
	"unclosed example":    "---\ndescription: Hi\n<example>\nuser: x\nreadonly: true\nallowed_paths: src\n---\nGo.",
	"unclosed quote":      "---\ndescription: \"Hi\nreadonly: true\nallowed_paths: src\n---\nGo.",
	"no space":            "---\nreadonly:true\nallowed_paths:[src]\n---\nGo.",
	"equals signs":        "---\nreadonly = true\nallowed_paths = [\"src\"]\n---\nGo.",
	"no-break spaces":     "---\nreadonly:\u00a0true\nallowed_paths:\n\u00a0\u00a0- src\n---\nGo.",
	"zero-width space":    "\u200b---\n\u200breadonly: true\nallowed_paths: src\n---\nGo.",
	"tabs":                "---\nreadonly:\ttrue\nallowed_paths:\n\t- src\n---\nGo.",
	"repeated":            "---\nreadonly: true\nallowed_paths: src\nreadonly: false\n---\nGo.",
	"alias":               "---\nx: &on true\nreadonly: *on\nallowed_paths: src\n---\nGo.",
	"JSON":                "---\n{\"readonly\": true, \"allowed_paths\": [\"src\"]}\n---\nGo.",
	"dots in description": "---\ndescription: Hi\n...\nreadonly: true\nallowed_paths: src\n---\nGo.",
}

func TestRestrictionsSurviveHowPeopleWriteThem(t *testing.T) {
	for name, content := range restrictedFiles {
		t.Run(name, func(t *testing.T) {
			got, _ := readOne(t, content)
			if !got.ReadOnly || !slices.Equal(got.AllowedPaths, []verify.Pattern{"src"}) || got.Prompt != "Go." {
				t.Errorf("got %+v", got)
			}
		})
	}
}

var brokenFiles = []struct {
	content string
	line    int
	message string
}{
	{markdown("readonly: maybe"), 3, `readonly is "maybe"; write true or false`},
	{markdown("readonly:"), 3, "write true or false"},
	{markdown("readonly: [true]"), 3, "write true or false"},
	{markdown("readony: true"), 3, `did you mean "readonly"?`},
	{markdown("allowed_path: src"), 3, `did you mean "allowed_paths"?`},
	{markdown("allowed_paths:\n  - src\n  - lib/**.go"), 5, "inside a name"},
	{markdown("allowed_paths: [*.go]"), 3, "in quotes"},
	{markdown("allowed_paths: ../up"), 3, "leaves the repository"},
	{markdown("allowed_paths: []"), 3, "is empty"},
	{markdown("allowed_paths: ','"), 3, "a path is empty"},
	{markdown("allowed_paths: [src"), 3, "not valid YAML"},
	{markdown("allowed_paths: {src: yes}"), 3, "must be a list"},
	{markdown("allowed_paths: src\nallowedPaths: ."), 4, "already set on line 3"},
	{markdown("checks:\n  - echo a: b"), 4, "put it in quotes"},
	{markdown("name: [a, b]"), 3, "one line of text"},
	{markdown("  readonly: true"), 3, "part of the value above"},
	{markdown("metadata:\n  allowed_paths: [src]"), 4, "part of the value above"},
	{markdown("model: opus\n\nYou are careful."), 5, "close the header above it"},
	{markdown("---\nreadonly: true"), 4, "move it into the header"},
	{"---\ndescription: |\n  Helps\n  readonly: true\n---\n", 4, "part of the value above"},
	{"\n---\nreadonly: true\nGo.\n```\nname: other\n", 2, "never closed"},
	{"---", 1, "never closed"},
	{"# Title\n---\nreadonly: true\n---\n", 3, "outside a header"},
	{"```md\n---\nReadOnly: true\n---\n```\n", 3, "outside a header"},
	{"+++\nreadonly = true\n+++\n", 2, "outside a header"},
	{markdown("x: caf\xe9"), 1, "not UTF-8"},
	{"-\x00-\x00-\x00\n\x00", 1, "NUL bytes"},
}

func TestABrokenWinnerIsRefusedAndHidesOnlyItsOwnName(t *testing.T) {
	for _, tt := range brokenFiles {
		t.Run(tt.message, func(t *testing.T) {
			c := Discover(tree(t, files{
				".cursor/agents/a.md": tt.content, ".cursor/agents/b.md": markdown(""), ".claude/agents/a.md": markdown(""),
			}), "")
			wantRefusal(t, c, "a", "a.md", tt.line, tt.message)
			wantNames(t, c, "b")
			if _, err := c.Find("a"); errors.Is(err, ErrNotFound) {
				t.Error("a broken agent is reported as not found")
			}
		})
	}
}

func TestABrokenFileClaimsTheNameInItsHeader(t *testing.T) {
	for message, content := range map[string]string{
		"never closed": "---\nname: \"Audit Bot\"\n",
		"not UTF-8":    "---\r\ndescription: caf\xe9\r\nname: Audit Bot\r\n---\r\n",
		"1 MiB":        markdown("name: Audit Bot") + strings.Repeat("x", maxFileSize),
	} {
		c := Discover(tree(t, files{".cursor/agents/x.md": content, ".claude/agents/y.md": markdown("name: audit bot")}), "")
		wantRefusal(t, c, "Audit Bot", "x.md", 1, message)
	}
}

func TestWarningsLeaveTheAgentUsable(t *testing.T) {
	for _, tt := range []struct {
		content, description string
		line                 int
		message              string
	}{
		{"---\ndescription: Use when: asked\n---\n", "Use when: asked", 2, "not valid YAML"},
		{"---\ndescription: \"Say \"hi\" twice\"\n---\n", `Say "hi" twice`, 2, "not valid YAML"},
		{"---\ndescription: |\nOne\nContext: two\nuser: three\ncolor: red\n---\n", "One\nContext: two\nuser: three", 2, "not valid YAML"},
		{"---\ndescription: Fixes bug #12\n---\n", "Fixes bug", 2, `"#12" is a comment`},
		{"---\n---\n", "", 1, "no description"},
		{markdown("description: Again"), "Again", 3, "already set on line 2"},
		{markdown("modl: opus"), "Helps", 3, `did you mean "model"?`},
		{markdown("is_background: often"), "Helps", 3, "neither true nor false"},
		{markdown("permissionMode: plna"), "Helps", 3, "write one of plan"},
		{markdown("permissionMode: plan\nreadonly: false"), "Helps", 4, "read-only because of line 3"},
	} {
		t.Run(tt.message, func(t *testing.T) {
			got, c := readOne(t, tt.content)
			wantProblem(t, c, Warning, "a.md", tt.line, tt.message)
			if got.Description != tt.description {
				t.Errorf("description = %q, want %q", got.Description, tt.description)
			}
		})
	}
}

func TestTextThatOnlyResemblesARestrictionIsLeftAlone(t *testing.T) {
	for _, content := range []string{
		markdown("mode: subagent\nallowedTools: Read\nallowed_hosts: [a]\nreason: x\ntype: y"),
		markdown("mcpServers:\n  db:\n    readOnly: true"),
		markdown("") + "Allowed paths: any\nRead-only: never\n```yaml\nreadonly: true\n```\n",
	} {
		got, c := readOne(t, content)
		wantNoProblems(t, c)
		if got.ReadOnly {
			t.Errorf("%q is read-only", content)
		}
	}
}

func TestChecksAreKeptAsWritten(t *testing.T) {
	for header, want := range map[string][]string{
		"checks: go test ./a, ./b":             {"go test ./a, ./b"},
		"checks: [make, 'make lint']":          {"make", "make lint"},
		"checks:\n  - true\n  - ! grep TODO a": {"true", "! grep TODO a"},
		"checks: ! grep TODO a":                {"! grep TODO a"},
		"checks:":                              {},
	} {
		if got, _ := readOne(t, markdown(header)); !slices.Equal(got.Checks, want) {
			t.Errorf("%q gave %q, want %q", header, got.Checks, want)
		}
	}
}

func TestWhatCountsAsReadOnly(t *testing.T) {
	const rule = "\n  - {action: %s, resource: '%s', effect: %s}"
	denyBoth := "permissions:" + fmt.Sprintf(rule, "edit", "*", "deny") + fmt.Sprintf(rule, "shell", "*", "deny")
	for want, headers := range map[bool][]string{
		true: {
			"permissionMode: plan", "tools: []", "tools: Read, Grep, WebFetch(domain:a, b)", "tools: Read Glob",
			"tools: [read_file, grep_search]", "tools: [read/readFile, search]",
			"tools: Read, Bash\ndisallowedTools: Bash", "disallowedTools: [Write, Edit, Bash]",
			"tools: {write: false, bash: false}", "tools: {'*': false, read: true}",
			"permission: deny", "permission: {edit: deny, bash: {'*': deny}}", denyBoth,
		},
		false: {
			"", "readonly: false", "readonly: false\ntools: Read", "tools:", "tools: *", "tools: Read, Bash(git diff:*)",
			"tools: Read, Agent(a, b)", "tools: Read, mcp__db__query", "tools: [read, edit/editFiles]",
			"disallowedTools: Write, Edit", "disallowedTools: Write, Edit, Bash(rm *)", "allowed-tools: Read",
			"tools: {write: false}", "permission: {edit: deny, bash: ask}",
			"permission: {edit: deny, bash: {'*': deny, 'git *': allow}}", "permission: {edit: {'*.env': deny}, bash: deny}",
			denyBoth + fmt.Sprintf(rule, "edit", "docs/*", "allow"),
		},
	} {
		for _, header := range headers {
			if got, _ := readOne(t, markdown(header)); got.ReadOnly != want {
				t.Errorf("%q: read-only = %v, want %v", header, got.ReadOnly, want)
			}
		}
	}
}
