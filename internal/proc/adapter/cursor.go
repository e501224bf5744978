package adapter

import "slices"

// cursor is Cursor's CLI. It is built from its documentation, and has never been run.
type cursor struct{}

func (cursor) Program() string { return "cursor-agent" }

func (cursor) Format() Format { return FormatCursor }

func (c cursor) Command(run Run) (Command, error) {
	if err := run.checkArguments(); err != nil {
		return Command{}, err
	}
	argv := []string{c.Program(), "--workspace=" + run.Worktree}
	if !run.interactive {
		// Without trust, a new worktree hangs or is refused with exit 0.
		argv = append(argv, "--print", "--output-format=stream-json", "--trust")
	}
	// It has no switch for one tool. A verifier needs commands, so its edits are left for the gate to catch.
	if run.ReadOnly && !run.Verifier {
		argv = append(argv, "--mode=ask")
	} else if !run.interactive {
		argv = append(argv, "--force")
	}
	if run.Confined {
		argv = append(argv, "--sandbox=disabled")
	}
	argv = slices.Concat(argv, option("--model", run.Model), option("--resume", run.Session), run.args)
	if run.interactive {
		return run.opening(append(argv, "--"), "", run.promptWithBriefing())
	}
	return Command{Argv: argv, Stdin: run.promptWithBriefing()}, nil
}
