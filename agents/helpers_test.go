package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	// These would lead Discover to the real home folder.
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		if err := os.Unsetenv(name); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

type files map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tree(t *testing.T, contents files) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range contents {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o750))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return root
}

// markdown is a file whose own header lines start on line 3.
func markdown(header string) string {
	return "---\ndescription: Helps\n" + header + "\n---\nDo the work.\n"
}

func find(t *testing.T, c Catalog, name string) Agent {
	t.Helper()
	agent, err := c.Find(name)
	must(t, err)
	return agent
}

// readOne discovers a project whose only agent file is Claude Code's a.md.
func readOne(t *testing.T, content string) (Agent, Catalog) {
	t.Helper()
	c := Discover(tree(t, files{".claude/agents/a.md": content}), "")
	return find(t, c, "a"), c
}

func wantNames(t *testing.T, c Catalog, want ...string) {
	t.Helper()
	var got []string
	for _, agent := range c.Agents {
		got = append(got, agent.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("agents = %q, want %q; problems: %v", got, want, c.Problems)
	}
}

func wantProblem(t *testing.T, c Catalog, severity Severity, file string, line int, message string) {
	t.Helper()
	if !slices.ContainsFunc(c.Problems, func(p Problem) bool {
		return p.Severity == severity && filepath.Base(p.Path) == file && p.Line == line && strings.Contains(p.Message, message)
	}) {
		t.Errorf("no %s at %s:%d with %q in %v", severity, file, line, message, c.Problems)
	}
}

func wantNoProblems(t *testing.T, c Catalog) {
	t.Helper()
	if len(c.Problems) > 0 {
		t.Errorf("unexpected problems: %v", c.Problems)
	}
}

func wantRefusal(t *testing.T, c Catalog, name, file string, line int, message string) {
	t.Helper()
	wantProblem(t, c, Error, file, line, message)
	agent, err := c.Find(name)
	if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("%s:%d: ", file, line)) || !strings.Contains(err.Error(), message) {
		t.Errorf("Find(%q) = %s, %v; want an error at %s:%d with %q", name, agent.Path, err, file, line, message)
	}
}
