package scaffold

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"glider/internal/data/config"
	"glider/internal/rules/toolchain"
)

func TestConfigHoldsAnyCommand(t *testing.T) {
	for _, command := range []string{
		"go test ./...", "true", "1.0", "echo a: b", "echo a #b", "[ -f a ]", "{ a; }", "! grep x", "*", "- a", "&a", "a\n\tb",
		`"$A" '\n'`, "echo é \x1b \u2028", ". .venv/bin/activate && pip install -e '.[a,b]'", "{{.}}",
	} {
		root := t.TempDir()
		checks := []toolchain.Check{{Run: command}, {Run: command, Report: "**/TEST-*.xml", Coverage: "**/*.info"}}
		suggestion := toolchain.Suggestion{Setup: []string{command}, Checks: checks}
		_, err := write(filepath.Join(root, config.File), "config.yaml", stepsOf([]toolchain.Suggestion{suggestion}))
		if err != nil {
			t.Fatal(err)
		}
		got, err := config.Source{Root: root}.LoadShared()
		if err != nil {
			t.Fatalf("%q: %v", command, err)
		}
		reported := toolchain.Check{Run: got.Checks[1].Run, Report: got.Checks[1].Report, Coverage: got.Checks[1].Coverage}
		if got.Setup[0].Run != command || got.Checks[0].Run != command || reported != checks[1] {
			t.Errorf("%q came back as %+v and %+v", command, got.Setup, got.Checks)
		}
	}
}

func TestConfigHoldsAnyFolder(t *testing.T) {
	for _, folder := range []string{"web", "apps/my app", "1.0", "no", "a,b", "a: b", "a #b", "@acme/é", "{a}"} {
		root := t.TempDir()
		if err := os.MkdirAll(filepath.Join(root, folder), 0o755); err != nil {
			t.Fatal(err)
		}
		suggestion := toolchain.Suggestion{
			Dir: folder, Paths: []string{folder, "shared"}, Setup: []string{"a"}, Checks: []toolchain.Check{{Run: "b"}},
		}
		_, err := write(filepath.Join(root, config.File), "config.yaml", stepsOf([]toolchain.Suggestion{suggestion}))
		if err != nil {
			t.Fatal(err)
		}
		got, err := config.Source{Root: root}.LoadShared()
		if err != nil {
			t.Fatalf("%q: %v", folder, err)
		}
		for _, step := range []config.Step{got.Setup[0], got.Checks[0]} {
			if string(step.Dir) != folder || fmt.Sprintf("%q", step.Paths) != fmt.Sprintf("%q", suggestion.Paths) {
				t.Errorf("%q came back as %+v", folder, step)
			}
		}
	}
}
