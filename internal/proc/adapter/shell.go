package adapter

import "slices"

// shell runs the prompt as a script, with no model.
type shell struct{}

func (shell) Program() string { return "sh" }

func (shell) Format() Format { return FormatText }

// Command passes the script as a file: an argument is capped at 128 KiB, and on stdin `cat` would eat it.
func (s shell) Command(run Run) (Command, error) {
	script, err := run.writePrivate("script.sh", run.Script+"\n")
	if err != nil {
		return Command{}, err
	}
	return Command{Argv: slices.Concat([]string{s.Program()}, run.args, []string{script})}, nil
}
