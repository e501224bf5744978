package adapter

import (
	"slices"
	"strconv"
	"strings"
)

var (
	claudeReadingTools = []string{"Read", "Grep", "Glob"}
	claudeEditingTools = []string{"Edit", "MultiEdit", "Write", "NotebookEdit"}
)

// claude is Anthropic's Claude Code.
type claude struct{}

func (claude) Program() string { return "claude" }

func (claude) Format() Format { return FormatClaude }

func (c claude) Command(run Run) (Command, error) {
	if err := run.checkArguments(); err != nil {
		return Command{}, err
	}
	briefing, err := run.writePrivate("system-prompt.md", run.Briefing)
	if err != nil {
		return Command{}, err
	}
	argv := []string{c.Program(), "--append-system-prompt-file=" + briefing}
	if !run.interactive {
		argv = append(argv, "-p", "--output-format=stream-json", "--verbose")
	}
	if !run.interactive && run.MaxUSD > 0 {
		argv = append(argv, "--max-budget-usd="+strconv.FormatFloat(run.MaxUSD, 'f', -1, 64))
	}
	settings, err := claudeSettingsFlag(run)
	if err != nil {
		return Command{}, err
	}
	argv = slices.Concat(argv, claudePermissions(run), settings)
	// Without this, reading a file that the briefing names in the private folder is denied.
	argv = append(argv, "--add-dir="+run.Private)
	if run.Verifier {
		argv = append(argv, "--setting-sources=user", "--strict-mcp-config")
	}
	argv = slices.Concat(argv, option("--model", run.Model), option("--resume", run.Session), run.args)
	if run.interactive {
		return run.opening(append(argv, "--"), "", run.Message)
	}
	command := Command{Argv: argv, Stdin: run.Message}
	if claudeKeyChoice(run.getenv) == keyRejected {
		command.Env = append(command.Env, claudeKey+"=")
	}
	return command, nil
}

// claudePermissions avoids bypassPermissions, which claude refuses to root.
func claudePermissions(run Run) []string {
	if run.mayEdit() && run.interactive {
		return option("--allowedTools", strings.Join(run.GrantedTools, ","))
	}
	if run.mayEdit() {
		allowed := append([]string{"Bash"}, run.GrantedTools...)
		return []string{"--permission-mode=acceptEdits", "--allowedTools=" + strings.Join(allowed, ",")}
	}
	var allowed []string
	if run.mayRunCommands() {
		allowed = append(allowed, "Bash")
	}
	allowed = append(allowed, run.GrantedTools...)
	offered := slices.Clone(claudeReadingTools)
	denied := slices.Clone(claudeEditingTools)
	if !run.mayRunCommands() {
		denied = append(denied, "Bash")
	}
	for _, rule := range allowed {
		if tool, _, _ := strings.Cut(rule, "("); !slices.Contains(offered, tool) && !slices.Contains(denied, tool) {
			offered = append(offered, tool)
		}
	}
	// A denial outranks every grant, the user's own settings included.
	flags := []string{
		"--permission-mode=dontAsk", "--tools=" + strings.Join(offered, ","),
		"--disallowedTools=" + strings.Join(denied, ","),
	}
	if len(allowed) > 0 {
		flags = append(flags, "--allowedTools="+strings.Join(allowed, ","))
	}
	return flags
}
