package adapter

import (
	"fmt"
	"slices"

	"glider/internal/lib/text"
)

// A placeholder is a whole argument or a flag's whole value, so that a task's text never becomes part of a script.
var placeholder = text.Pattern(`^(-[\w-]+=)?\{(prompt|prompt_file|model)\}$`)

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

func (c custom) Command(run Run) (Command, error) {
	if c.Program() == "" {
		return Command{}, fmt.Errorf("adapter %q has no command", c.name)
	}
	prompt := run.briefingAndMessage()
	file, err := run.writePrivate(promptFile, prompt)
	if err != nil {
		return Command{}, err
	}
	values := map[string]string{"prompt": promptArgument(prompt, file), "prompt_file": file, "model": run.Model}
	command := Command{Argv: slices.Concat(c.argv, run.args), Env: []string{"GLIDER_PROMPT_FILE=" + file}, Stdin: prompt}
	for i, argument := range command.Argv {
		match := placeholder().FindStringSubmatch(argument)
		if match == nil {
			continue
		}
		if match[2] == "model" && run.Model == "" {
			return Command{}, errNoModel(c.name)
		}
		if err := checkArgument("model", run.Model); err != nil {
			return Command{}, err
		}
		command.Argv[i] = match[1] + values[match[2]]
	}
	return command, nil
}

func errNoModel(name string) error {
	return fmt.Errorf("adapter %q needs a model; pass --model, or give it `model: NAME` in the config", name)
}
