package adapter

import (
	"encoding/json"
	"fmt"
	"slices"
)

// BridgeCommand is the hidden command of Glider that speaks the Agent Client Protocol to the program in its arguments.
// It reads an ACPTurn on stdin, and prints an ACPEvent on each line.
const BridgeCommand = "__acp"

// ACPTurn is one prompt for an agent that speaks the protocol, and what it may do for it.
type ACPTurn struct {
	Worktree string
	Prompt   string
	// Session is the conversation to resume, or "".
	Session string
	// Model is to be chosen through the protocol. It is "" if the command line names it.
	Model                   string
	MayEdit, MayRunCommands bool
	// Granted holds kinds of tool, and names of tools.
	Granted []string
}

// acpAgent is a command from the config that speaks the Agent Client Protocol.
type acpAgent struct {
	name string
	argv []string
}

func (a acpAgent) Program() string { return a.argv[0] }

func (acpAgent) Format() Format { return FormatACP }

func (a acpAgent) Command(run Run) (Command, error) {
	if err := run.checkArguments(); err != nil {
		return Command{}, err
	}
	argv, model := slices.Concat(a.argv, run.args), run.Model
	for i, argument := range argv {
		match := placeholder().FindStringSubmatch(argument)
		switch {
		case match == nil:
		case match[2] != "model":
			return Command{}, fmt.Errorf("adapter %q gets its prompt through the protocol; take {%s} out of its arguments",
				a.name, match[2])
		case run.Model == "":
			return Command{}, errNoModel(a.name)
		default:
			argv[i], model = match[1]+run.Model, ""
		}
	}
	return run.bridged(argv, model)
}

// bridged is the command for an agent that speaks the protocol, which has no place for a system prompt.
func (r Run) bridged(argv []string, model string) (Command, error) {
	turn, err := json.Marshal(ACPTurn{
		Worktree: r.Worktree, Prompt: r.promptWithBriefing(), Session: r.Session, Model: model,
		MayEdit: r.mayEdit(), MayRunCommands: r.mayRunCommands(), Granted: r.GrantedTools,
	})
	return Command{Argv: argv, Stdin: string(turn), Through: BridgeCommand}, err
}
