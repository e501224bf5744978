package adapter

import (
	"encoding/json"
	"fmt"
	"slices"
)

// agy is Google's Antigravity CLI. It is built from its documentation, and has never been run.
type agy struct{}

func (agy) Program() string { return "agy" }

func (agy) Format() Format { return FormatAgy }

func (a agy) Command(run Run) (Command, error) {
	if err := run.checkArguments(); err != nil {
		return Command{}, err
	}
	// Unless the worktree is added, it works in a scratch folder of its own.
	argv := []string{a.Program(), "--add-dir=" + run.Worktree, "--add-dir=" + run.Private}
	argv = slices.Concat(argv, option("--model", run.Model), option("--conversation", run.Session))
	if run.interactive {
		return run.opening(append(argv, run.args...), "--prompt-interactive=", run.promptWithBriefing())
	}
	// The supervisor owns the time-out, and older versions would give up after five minutes.
	argv = append(argv, "--input-format=stream-json", "--output-format=stream-json", "--print-timeout=720h")
	// It approves everything or nothing. A verifier needs commands, so its edits are left for the gate to catch.
	if !run.ReadOnly || run.Verifier {
		argv = append(argv, "--dangerously-skip-permissions")
	}
	prompt, err := json.Marshal(run.promptWithBriefing())
	return Command{
		Argv: append(argv, run.args...), Stdin: fmt.Sprintf(`{"event":"user","message":{"content":%s}}`+"\n", prompt),
	}, err
}
