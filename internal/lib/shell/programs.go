package shell

import (
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

var (
	shellName  = text.Pattern(`^((a|ba|da|k|mk|z)?sh|\$\{(SHELL|BASH)\})$`)
	assignment = text.Pattern(`^\w+=`)
	// wrapper finds the programs that start the command after them, and their options.
	wrapper = text.Pattern(`^(exec|env|time|command|builtin|nice|nohup|setsid|stdbuf|sudo|timeout|xargs|xvfb-run|` +
		`ionice|chronic|retry|cross-env|dotenv|npx|pnpx|bunx|uvx|corepack|nyc|c8|\d[\d.]*[smh]?)$`)
	optionWithValue = text.Pattern(`^(env (-u|--unset)|exec -a|sudo -[ug]|timeout (-s|--signal)|xargs -[Iad]|` +
		`dotenv -e|stdbuf -[ioe]|npx (-p|--package)|conda (-n|--name)|` +
		`uvx? (-p|--(python|with|with-requirements|from|extra|group|package|project|env-file)))$`)
	environmentTool = text.Pattern(`^((uv|poetry|pipenv|pdm|hatch|rye|coverage|bundle|conda|pixi) (run|exec)|` +
		`(pnpm|npm|yarn|mise|asdf) (exec|dlx)|nix develop)$`)
)

// IsShell reports whether a word names a shell.
func IsShell(word string) bool { return shellName().MatchString(path.Base(word)) }

// OnlyPrints reports whether the command's words and input are text, and start nothing.
func (c *Command) OnlyPrints() bool {
	prints := slices.Contains([]string{"echo", "printf", "cat", "grep", ":"}, c.Words[0])
	return prints && !c.PipesIntoShell()
}

// PipesIntoShell reports whether a shell runs what the command prints, through a pipe or as in eval "$(cat a)".
func (c *Command) PipesIntoShell() bool {
	if c.Output == nil {
		return false
	}
	if use := c.Output.Use; use != nil && use.Command != nil {
		call := CallOf(Unwrap(use.Command.Words))
		return call.Text == Unknown || call.File == Unknown
	}
	if c.Output.Reader == nil {
		return false
	}
	reader := c.Output.Reader
	words := Unwrap(reader.Words)
	// xargs gives the shell arguments, and no script.
	return len(words) > 0 && IsShell(words[0]) && reader.Words[0] != "xargs" && CallOf(words) == Call{ReadsInput: true}
}

// Unwrap drops the words that only start the rest, such as `env A=1` and `uv run`. It may leave none.
func Unwrap(words []string) []string {
	last := ""
	for len(words) > 0 {
		switch {
		case wrapper().MatchString(path.Base(words[0])) && !isRelativePath(words[0]):
			last = path.Base(words[0])
			words = words[1:]
		case len(words) > 1 && optionWithValue().MatchString(last+" "+words[0]):
			words = words[2:]
		case assignment().MatchString(words[0]) || strings.HasPrefix(words[0], "-"):
			words = words[1:]
		case len(words) > 2 && environmentTool().MatchString(words[0]+" "+words[1]):
			last = words[0]
			words = words[2:]
		case last == "timeout" && strings.HasPrefix(words[0], "${"): // the limit
			last = ""
			words = words[1:]
		default:
			return words
		}
	}
	return nil
}

// isRelativePath tells a script of the project, such as ./env, from the program of that name.
func isRelativePath(word string) bool { return strings.Contains(word, "/") && !path.IsAbs(word) }

// Call is the shell text that a command runs. At most one field is set.
type Call struct {
	File       string
	Text       string
	ReadsInput bool
}

// CallOf returns what a shell, `source`, `eval` or `trap` runs, given the words from its name on.
func CallOf(words []string) Call {
	switch {
	case len(words) == 0:
		return Call{}
	case IsShell(words[0]):
		return callOfShell(words[1:])
	}
	operands := words[1:]
	if len(operands) > 0 && operands[0] == "--" {
		operands = operands[1:]
	}
	if len(operands) == 0 {
		return Call{}
	}
	switch words[0] {
	case ".", "source":
		return Call{File: operands[0]}
	case "eval":
		return Call{Text: strings.Join(operands, " ")}
	case "trap":
		return Call{Text: operands[0]}
	}
	return Call{}
}

func callOfShell(arguments []string) Call {
	letters := ""
	for len(arguments) > 0 && strings.IndexAny(arguments[0], "-+") == 0 {
		option := arguments[0]
		arguments = arguments[1:]
		isLong := strings.HasPrefix(option, "--")
		if !isLong && option[0] == '-' {
			letters += option
		}
		namesSetting := !isLong && strings.ContainsAny(option, "oO")
		if namesSetting || option == "--rcfile" {
			arguments = arguments[min(1, len(arguments)):]
		}
	}
	switch {
	case strings.Contains(letters, "n"): // only checks the syntax
		return Call{}
	case len(arguments) > 0 && strings.Contains(letters, "c"):
		return Call{Text: arguments[0]}
	case len(arguments) == 0 || strings.Contains(letters, "s"):
		return Call{ReadsInput: true}
	}
	return Call{File: arguments[0]}
}

// Within returns the script and those that its commands may be given as text, as in `sh -c 'a b'` or `ssh host 'a b'`.
func (s Script) Within() []Script {
	const deepest = 4
	return s.within(deepest)
}

func (s Script) within(depth int) []Script {
	all := []Script{s}
	if depth == 0 {
		return all
	}
	for _, c := range s.Commands {
		if c.OnlyPrints() {
			continue
		}
		for _, given := range append(slices.Clone(c.Words[1:]), c.Input) {
			if strings.ContainsAny(given, " \t\n|;") {
				inner, _ := Read(given) // it may be no script at all
				all = append(all, inner.within(depth-1)...)
			}
		}
	}
	return all
}
