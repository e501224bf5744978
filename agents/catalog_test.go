package agents

import (
	"errors"
	"strings"
	"testing"
)

func sampleCatalog(t *testing.T) Catalog {
	t.Helper()
	return Discover(tree(t, files{
		".cursor/agents/verifier.md":      markdown(""),
		".cursor/agents/cafe\u0301.md":    markdown(""),
		".cursor/agents/twin.md":          markdown("name: Code"),
		".claude/agents/twin.md":          markdown("name: Code Reviewer"),
		".claude/agents/verifier.md":      markdown("name: other"),
		".github/agents/janitor.agent.md": markdown("name: 'C#/.NET Janitor'"),
	}), "")
}

func TestFind(t *testing.T) {
	c := sampleCatalog(t)
	for typed, want := range map[string]string{
		" VERIFIER ": "verifier", "code   reviewer": "Code Reviewer", "janitor": "C#/.NET Janitor",
		"janitor.agent.md": "C#/.NET Janitor", "caf\u00e9": "cafe\u0301",
	} {
		if got := find(t, c, typed).Name; got != want {
			t.Errorf("Find(%q) = %q, want %q", typed, got, want)
		}
	}
}

func TestFindExplainsAFailure(t *testing.T) {
	c := sampleCatalog(t)
	for _, tt := range []struct {
		catalog       Catalog
		name, message string
		isNotFound    bool
	}{
		{c, "verifer", `did you mean "verifier"?`, true},
		{c, "zzzzzzzz", "the agents are C#/.NET Janitor, Code,", true},
		{c, "twin", "use one of these names: Code, Code Reviewer", false},
		{Catalog{}, "a", "there are no agent files", true},
	} {
		_, err := tt.catalog.Find(tt.name)
		if err == nil || !strings.Contains(err.Error(), tt.message) || errors.Is(err, ErrNotFound) != tt.isNotFound {
			t.Errorf("Find(%q) = %v, want %q", tt.name, err, tt.message)
		}
	}
}

func TestMention(t *testing.T) {
	c := sampleCatalog(t)
	for _, tt := range []struct{ prompt, name, rest string }{
		{"/verifier check the cache", "verifier", "check the cache"},
		{" /verifier\n\ncheck\n  the cache\n", "verifier", "check\n  the cache"},
		{"/verifier: check", "verifier", "check"},
		{"/verifier", "verifier", ""},
		{"/verifer check", "verifer", "check"},
		{"/code reviewer look", "code reviewer", "look"},
		{"/code reviewers", "code", "reviewers"},
		{"/C#/.NET Janitor tidy", "C#/.NET Janitor", "tidy"},
		{"/usr/bin/x --y", "", "/usr/bin/x --y"},
		{"/verifier/x", "", "/verifier/x"},
		{"verifier check", "", "verifier check"},
		{"/ verifier", "", "/ verifier"},
		{"/", "", "/"},
	} {
		if name, rest, ok := c.Mention(tt.prompt); name != tt.name || rest != tt.rest || ok != (tt.name != "") {
			t.Errorf("Mention(%q) = %q, %q, %v", tt.prompt, name, rest, ok)
		}
	}
}
