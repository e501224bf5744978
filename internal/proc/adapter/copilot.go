package adapter

import "slices"

// copilot is GitHub's Copilot CLI.
type copilot struct{}

func (copilot) Program() string { return "copilot" }

func (copilot) Format() Format { return FormatACP }

func (c copilot) Command(run Run) (Command, error) {
	if err := run.checkArguments(); err != nil {
		return Command{}, err
	}
	argv := slices.Concat([]string{c.Program(), "--add-dir=" + run.Private}, option("--model", run.Model), run.args)
	if run.interactive {
		return run.opening(argv, "--interactive=", run.promptWithBriefing())
	}
	if run.Verifier {
		argv = append(argv, "--no-custom-instructions")
	}
	return run.bridged(append(argv, "--acp", "--stdio"), "")
}
