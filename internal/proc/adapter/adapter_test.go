package adapter

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const threadID = "01a2ad04-26ac-7862-8f23-2f36c3e673fc"

func commandFor(t *testing.T, name string, run Run) Command {
	t.Helper()
	run.Private = t.TempDir()
	command, err := builtIn[name].Command(run)
	if err != nil {
		t.Fatal(err)
	}
	return command
}

// flagValue returns what follows prefix in the first argument that has it, or "".
func flagValue(command Command, prefix string) string {
	for _, argument := range command.Argv {
		if value, ok := strings.CutPrefix(argument, prefix); ok {
			return value
		}
	}
	return ""
}

func TestConfiguredAdaptersWinOverBuiltIns(t *testing.T) {
	configured := map[string][]string{"claude": {"wrapper", "--fast"}, "aider": {"aider"}}
	if got, want := Names(configured), []string{"agy", "aider", "claude", "codex", "copilot", "cursor-agent", "gemini", "ollama", "opencode", "qwen", "shell"}; !slices.Equal(got, want) {
		t.Errorf("names = %q, want %q", got, want)
	}
	adapter := Template{Base: "claude", Command: configured["claude"]}.Adapter()
	command, err := adapter.Command(Run{Private: t.TempDir(), Briefing: "Be brief.\n", Message: "Task: go"})
	if err != nil || !slices.Equal(command.Argv, configured["claude"]) || command.Stdin != "Be brief.\n\nTask: go" {
		t.Errorf("command = %+v, %v", command, err)
	}
	if adapter.Program() != "wrapper" || adapter.Format() != FormatText {
		t.Errorf("program = %q, format = %q", adapter.Program(), adapter.Format())
	}
}

func TestConfiguredAdapterNeedsACommand(t *testing.T) {
	adapter := Template{Base: "empty", Command: []string{}}.Adapter()
	if _, err := adapter.Command(Run{}); err == nil {
		t.Error("an empty command was accepted")
	}
}

func TestValuesThatLookLikeFlagsAreRefused(t *testing.T) {
	for _, name := range append(Hosted, "agy", "ollama") {
		for _, run := range []Run{{Model: "--help"}, {Session: "--last"}, {Model: "a\x00b"}, {GrantedTools: []string{"-x"}}} {
			run.Private = t.TempDir()
			if command, err := builtIn[name].Command(run); err == nil {
				t.Errorf("%s accepted %q", name, command.Argv)
			}
		}
	}
}

func TestShellRunsALongScriptThatReadsStdin(t *testing.T) {
	command := commandFor(t, "shell", Run{Script: "cat\n# " + strings.Repeat("x", 200<<10) + "\necho after", Message: "unused"})
	process := exec.CommandContext(t.Context(), command.Argv[0], command.Argv[1:]...)
	process.Stdin = strings.NewReader(command.Stdin)
	if output, err := process.CombinedOutput(); err != nil || string(output) != "after\n" {
		t.Errorf("output = %.80q, %v", output, err)
	}
}

func TestFilesNeedAPrivateFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"claude", "shell"} {
		for _, private := range []string{"", filepath.Join(t.TempDir(), "missing")} {
			if _, err := builtIn[name].Command(Run{Private: private}); err == nil {
				t.Errorf("%s accepted the private folder %q", name, private)
			}
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) > 0 {
		t.Errorf("wrote %v in the current folder", entries)
	}
}
