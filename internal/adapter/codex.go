package adapter

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
)

// longestArgument stays well under Linux's 128 KiB, as macOS counts the environment in its limit too.
const longestArgument = 64 << 10

var uuidPattern = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// codex is OpenAI's Codex CLI.
type codex struct{}

func (codex) Program() string { return "codex" }

func (codex) Format() Format { return FormatCodex }

func (codex) StateFolders(home string) []string {
	return []string{stateFolder("CODEX_HOME", filepath.Join(home, ".codex"))}
}

func (c codex) Command(run Run) (Command, error) {
	if err := run.checkArguments(); err != nil {
		return Command{}, err
	}
	// Given any other text, codex would silently start a new conversation.
	if run.Session != "" && !uuidPattern.MatchString(run.Session) {
		return Command{}, fmt.Errorf("session %q is not a codex thread id", run.Session)
	}
	argv := []string{c.Program(), "exec", "--json", "-c", `approval_policy="never"`}
	argv = append(argv, codexSandbox(run)...)
	if run.Model != "" {
		argv = append(argv, "--model="+run.Model)
	}
	stdin := run.Message
	if instructions := "developer_instructions=" + tomlString(run.Briefing); len(instructions) > longestArgument {
		stdin = run.briefingAndMessage()
	} else if run.Briefing != "" {
		argv = append(argv, "-c", instructions)
	}
	if run.Session != "" {
		argv = append(argv, "resume", run.Session)
	}
	return Command{Argv: append(argv, "-"), Stdin: stdin}, nil
}

func codexSandbox(run Run) []string {
	switch {
	case run.Confined:
		// Its own sandbox cannot start inside Glider's, and every command would then fail in silence.
		return []string{"--sandbox=danger-full-access"}
	case run.ReadOnly && !run.Verifier:
		return []string{"--sandbox=read-only"}
	}
	// Tests listen on loopback, and the switch for sockets is all or nothing.
	flags := []string{"--sandbox=workspace-write", "-c", "sandbox_workspace_write.network_access=true"}
	for _, folder := range run.Writable {
		flags = append(flags, "--add-dir="+folder)
	}
	return flags
}

// tomlString quotes any text as a TOML basic string. Go's own quoting has escapes that TOML lacks.
func tomlString(s string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			out.WriteByte('\\')
			out.WriteRune(r)
		case r == '\n':
			out.WriteString(`\n`)
		case unicode.IsControl(r):
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			out.WriteRune(r)
		}
	}
	out.WriteByte('"')
	return out.String()
}
