package adapter

import (
	"path/filepath"
	"regexp"

	"glider/internal/lib/text"
)

// IsOwnProgram reports whether program is that of the built-in adapter of that name, whose flags Glider knows.
func IsOwnProgram(base, program string) bool {
	cli, isBuiltIn := builtIn[base]
	return isBuiltIn && cli.Program() == filepath.Base(program)
}

// LoginQuery asks a CLI whether it has a login, and reaches no model.
type LoginQuery struct {
	Args []string
	// LogIn is the command with which the user logs in.
	LogIn string
	// yes is for a CLI that exits 0 either way.
	yes func() *regexp.Regexp
}

var loginQueries = map[string]LoginQuery{
	"claude": {Args: []string{"auth", "status", "--text"}, LogIn: "claude auth login"},
	"codex":  {Args: []string{"login", "status"}, LogIn: "codex login"},
	// It has no such command, and looks for a login before it lists. --list-sessions would have a model sum one up.
	"gemini": {Args: []string{"--skip-trust", "--list-extensions"}, LogIn: "gemini"},
	"opencode": {
		Args: []string{"auth", "list"}, LogIn: "opencode auth login",
		yes: text.Pattern(`\b[1-9]\d* (credential|environment variable)`),
	},
	"cursor-agent": {
		Args: []string{"status"}, LogIn: "cursor-agent login", yes: text.Pattern(`(?i)logged in as|login successful`),
	},
}

// LoginQueryOf returns the query of a built-in adapter, if its CLI has one.
func LoginQueryOf(base string) (LoginQuery, bool) {
	query, known := loginQueries[base]
	return query, known
}

// SaysYes reads the CLI's answer.
func (q LoginQuery) SaysYes(exitCode int, output string) bool {
	return exitCode == 0 && (q.yes == nil || q.yes().MatchString(output))
}
