package adapter

import (
	"fmt"
	"slices"
)

// custom is a command from the config. It reads the briefing and the message, and prints its answer.
type custom struct {
	name string
	argv []string
}

func (c custom) Program() string {
	if len(c.argv) == 0 {
		return ""
	}
	return c.argv[0]
}

func (custom) Format() Format { return FormatText }

func (custom) StateFolders(string) []string { return nil }

func (c custom) Command(run Run) (Command, error) {
	if c.Program() == "" {
		return Command{}, fmt.Errorf("adapter %q has no command", c.name)
	}
	return Command{Argv: slices.Clone(c.argv), Stdin: run.briefingAndMessage()}, nil
}
