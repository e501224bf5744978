package runner

import (
	"os"
	"strings"

	"glider/internal/data/config"
	"glider/internal/proc/adapter"
	"glider/internal/proc/hermetic"
)

// needsOf returns what a CLI must have of the user's. Where there is no sandbox, only its Variables count.
func (r *Runner) needsOf(name string, cli adapter.Adapter) (hermetic.Needs, error) {
	needs := hermetic.Needs{Writable: cli.StateFolders(config.Home())}
	for _, folder := range needs.Writable {
		_ = os.MkdirAll(folder, 0o700) // if it cannot be made, the CLI will say so
	}
	if !adapter.IsShell(name) {
		needs.Variables = strings.Fields("ANTHROPIC_* CLAUDE_* OPENAI_* CODEX_* GEMINI_* GOOGLE_* OPENCODE_* COPILOT_*")
	}
	return needs, nil
}
