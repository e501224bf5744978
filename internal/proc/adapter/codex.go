package adapter

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"glider/internal/lib/text"
)

// longestArgument stays well under Linux's 128 KiB, as macOS counts the environment in its limit too.
const longestArgument = 64 << 10

var uuidPattern = text.Pattern(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// codex is OpenAI's Codex CLI.
type codex struct{}

func (codex) Program() string { return "codex" }

func (codex) Format() Format { return FormatCodex }

func (c codex) Command(run Run) (Command, error) {
	if err := run.checkArguments(); err != nil {
		return Command{}, err
	}
	// Given any other text, codex would silently start a new conversation.
	if run.Session != "" && !uuidPattern().MatchString(run.Session) {
		return Command{}, fmt.Errorf("session %q is not a codex thread id", run.Session)
	}
	argv := []string{c.Program(), "exec", "--json", "-c", `approval_policy="never"`}
	if run.interactive {
		// Its daemon would run the commands outside the sandbox, and outlive the task.
		argv = []string{c.Program(), "--no-daemon"}
	}
	// A login shell resets PATH, and the delegate would lose the tools that the checks run with.
	argv = append(argv, "-c", "allow_login_shell=false")
	argv = append(argv, codexSandbox(run)...)
	if run.Verifier {
		// A repository's skills reach the model even when it is not trusted.
		argv = append(argv, "-c", distrust(run.Worktree), "-c", "skills.include_instructions=false")
	}
	if run.Model != "" {
		argv = append(argv, "--model="+run.Model)
	}
	stdin := run.Message
	if instructions := "developer_instructions=" + tomlString(run.Briefing); len(instructions) > longestArgument {
		stdin = run.briefingAndMessage()
	} else if run.Briefing != "" {
		argv = append(argv, "-c", instructions)
	}
	argv = append(argv, run.args...)
	if run.Session != "" {
		argv = append(argv, "resume", run.Session)
	}
	if run.interactive {
		return run.opening(append(argv, "--"), "", stdin)
	}
	return Command{Argv: append(argv, "-"), Stdin: stdin}, nil
}

// distrust keeps codex from loading the worktree's config, hooks and MCP servers, which it does
// when the user trusts the main checkout. The value is a table because a dotted key splits at a path's dots.
func distrust(worktree string) string {
	paths := []string{worktree}
	if resolved, err := filepath.EvalSymlinks(worktree); err == nil && resolved != worktree {
		paths = append(paths, resolved)
	}
	for i, path := range paths {
		paths[i] = tomlString(path) + `={trust_level="untrusted"}`
	}
	return "projects={" + strings.Join(paths, ",") + "}"
}

// codexSandbox is the only limit on edits, as codex has no switch for its patch tool.
// A verifier's tests need to write, so its edits are left for the gate to catch.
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
