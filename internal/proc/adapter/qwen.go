package adapter

import "slices"

// qwen is Alibaba's Qwen Code.
type qwen struct{}

func (qwen) Program() string { return "qwen" }

func (qwen) Format() Format { return FormatACP }

func (q qwen) Command(run Run) (Command, error) {
	if err := run.checkArguments(); err != nil {
		return Command{}, err
	}
	argv := slices.Concat([]string{q.Program(), "--include-directories=" + run.Private}, option("--model", run.Model),
		run.args)
	if run.interactive {
		return run.opening(argv, "--prompt-interactive=", run.promptWithBriefing())
	}
	// In the mode that it starts in, a model decides what may run, and Glider is not asked.
	return run.bridged(append(argv, "--acp", "--approval-mode=default"), "")
}
