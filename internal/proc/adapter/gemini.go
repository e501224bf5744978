package adapter

import (
	"fmt"
	"slices"
	"strings"
)

const geminiShell = "run_shell_command"

// Leaving plan mode switches gemini to approving everything, so its two tools count as editing.
var geminiEditingTools = []string{"write_file", "replace", "enter_plan_mode", "exit_plan_mode"}

// gemini is Google's Gemini CLI.
type gemini struct{}

func (gemini) Program() string { return "gemini" }

func (gemini) Format() Format { return FormatGemini }

func (g gemini) Command(run Run) (Command, error) {
	if err := run.checkArguments(); err != nil {
		return Command{}, err
	}
	argv := []string{g.Program(), "--skip-trust", "--include-directories=" + run.Private}
	if !run.interactive {
		argv = append(argv, "--output-format=stream-json", "--approval-mode=yolo")
	}
	if policy := geminiPolicy(run); policy != "" {
		file, err := run.writePrivate("policy.toml", policy)
		if err != nil {
			return Command{}, err
		}
		// Of two rules with the same priority, the first holds.
		for _, path := range append([]string{file}, geminiPolicyPaths(run.getenv)...) {
			argv = append(argv, "--policy="+path)
		}
	}
	argv = slices.Concat(argv, option("--model", run.Model), option("--resume", run.Session), run.args)
	if run.interactive {
		// It starts on the prompt before the user has trusted the included folder.
		return run.opening(argv, "--prompt-interactive=", run.promptWithBriefing())
	}
	// gemini adds the GEMINI.md of an included folder to its context.
	_, err := run.writePrivate("GEMINI.md", run.Briefing)
	return Command{Argv: argv, Stdin: run.Message}, err
}

// geminiPolicy is the only read-only mode that holds: the model can leave plan mode by itself.
func geminiPolicy(run Run) string {
	var denied []string
	if !run.mayEdit() {
		denied = slices.Clone(geminiEditingTools)
	}
	if !run.mayRunCommands() {
		denied = append(denied, geminiShell)
	}
	const highestPriority = 999
	return geminiRule(denied, "deny", highestPriority) + geminiRule(run.GrantedTools, "allow", highestPriority-1)
}

func geminiRule(tools []string, decision string, priority int) string {
	if len(tools) == 0 {
		return ""
	}
	var quoted []string
	for _, tool := range tools {
		quoted = append(quoted, tomlString(tool))
	}
	return fmt.Sprintf("[[rule]]\ntoolName = [%s]\ndecision = %q\npriority = %d\n",
		strings.Join(quoted, ", "), decision, priority)
}
