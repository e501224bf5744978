package doctor

import (
	"os"
	"path/filepath"
	"strings"

	"glider/internal/engine/project"
)

// systemLimits names what Glider cannot fix on a system.
func systemLimits(system string) []Finding {
	if system != "darwin" {
		return nil
	}
	return []Finding{
		{OK, "macOS", "no sandbox starts inside Glider's, so give `swift build` and `swift test` --disable-sandbox", ""},
		{OK, "macOS", "a shell that leaves a task's process group and its worktree can outlive the task", ""},
		{OK, "macOS", "each saved change flushes the drive, which is slower than on Linux", ""},
	}
}

func promptHooks(p *project.Project) []Finding {
	hooks, _ := os.ReadFile(filepath.Join(p.Root, ".cursor", "hooks.json"))
	if !strings.Contains(string(hooks), "glider") {
		return nil
	}
	return []Finding{{OK, "hooks", "Cursor's are for its editor and an interactive cursor-agent; " +
		"`cursor-agent -p` runs none, so a trailing flag does nothing there", ""}}
}
