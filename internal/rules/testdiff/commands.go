package testdiff

import (
	"path"
	"slices"
	"strings"

	"glider/internal/lib/shell"
	"glider/internal/lib/text"
)

// command is a program that shell text starts.
type command struct {
	// words has the program and its arguments, without what only starts it.
	words []string
	// written is the simple command that it is part of.
	written *shell.Command
	// isGuess is true if its program is only an argument of another, and may be no script at all.
	isGuess bool
}

// commandsOf returns what a simple command may start: its program, what find or flock is given to run,
// and a shell that is among its arguments.
func commandsOf(written *shell.Command) []command {
	return commandsFrom(written.Words, written)
}

func commandsFrom(words []string, written *shell.Command) []command {
	words = shell.Unwrap(words)
	if len(words) == 0 {
		return nil
	}
	all := []command{{words: words, written: written}}
	if written.OnlyPrints() || shell.IsShell(words[0]) {
		return all
	}
	for at := 1; at < len(words); at++ {
		// After an option, as in `shellcheck -s sh a.sh`, it is that option's value.
		isValue := strings.HasPrefix(words[at-1], "-") && words[at-1] != "--" && words[at-1] != "-exec"
		isStarted := words[at-1] == "-exec" || words[0] == "flock" && at > 1 && !strings.HasPrefix(words[at-1], "-")
		if isStarted {
			return append(all, commandsFrom(words[at:], written)...)
		}
		if shell.IsShell(words[at]) && !isValue {
			return append(all, command{words: words[at:], written: written})
		}
	}
	return all
}

// isCaptured reports whether its output goes straight on to something else,
// as it does when it is the thing under test.
func (c command) isCaptured() bool {
	output := c.written.Output
	if output == nil || output.Writer != c.written || c.written.PipesIntoShell() {
		return false
	}
	if output.Reader == nil {
		return true
	}
	reader := output.Reader
	onlyShows := reader.Output == nil && slices.Contains([]string{"cat", "head", "tail"}, reader.Words[0])
	return reader.Words[0] != "tee" && !onlyShows
}

// call returns the shell text that the command runs, also if that comes as a shell's input.
func (c command) call() shell.Call {
	call := shell.CallOf(c.words)
	isPiped := c.written.PipesIntoShell()
	switch {
	case isPiped && c.program() == "cat" && len(c.words) > 1:
		return shell.Call{File: c.words[1]}
	case isPiped && c.program() == "echo":
		return shell.Call{Text: strings.Join(c.words[1:], " ")}
	case isPiped && c.program() == "cat", call.ReadsInput:
		return shell.Call{File: c.written.InputFile, Text: c.written.Input}
	}
	return call
}

func (c command) program() string { return path.Base(c.words[0]) }

// arguments splits what follows the program into operands and the values of the flags that take one.
func (c command) arguments(valued ...string) (operands []string, values map[string]string) {
	values = map[string]string{}
	for i := 1; i < len(c.words) && c.words[i] != "--"; i++ {
		flag, value, joined := strings.Cut(c.words[i], "=")
		switch {
		case !strings.HasPrefix(flag, "-"):
			operands = append(operands, c.words[i])
		case !joined && slices.Contains(valued, flag) && i+1 < len(c.words):
			i++
			values[flag] = c.words[i]
		default:
			values[flag] = value
		}
	}
	return operands, values
}

var testRunner = text.Pattern(`^(\S*/)?(` +
	`py\.?test|jest|vitest|_?mocha|ava|tap|tape|uvu|jasmine|karma|bats|` +
	`rspec|parallel_rspec|minitest|test-unit|testrb|phpunit(\.phar)?|paratest|pest|ctest|ceedling|` +
	`tox|nox|nose2|gotestsum|ginkgo|prove|` +
	`(go|cargo|deno|bun|dotnet|swift|mix|zig|dart|flutter|bazel|playwright|hatch|ng|react-scripts)` +
	`( \S+)*? (test|nextest)|` +
	`(rake|rails)( \S+)*? (test|spec)(:\S+)?|rake$|composer( \S+)*? test|dotnet vstest|` +
	`php( \S+)*? (\S*(phpunit(\.phar)?|paratest|pest)|artisan test)|ruby( \S+)*? (-S (rspec|rake)|-r ?minitest\S*)|` +
	`(ninja|meson)( \S+)*? test|cmake( \S+)*? (--target|-t)[ =]test|` +
	`(python[\d.]*|py)( \S+)*? (-m (pytest|unittest|nose2|tox|doctest)|\S*manage\.py test)|-?m? ?unittest|` +
	`(node|tsx)( \S+)*? (--test|\S*/(jest|_?mocha|vitest)(\.\w+)?)|` +
	`mvnw?( \S+)*? (test|verify|package|install)|gradlew?( \S+)*? (\S*:)?(\w*[tT]est|check|build)|` +
	`java( \S+)*? \S*(?i:junit|testng)\S*|` +
	`(pnpm( \S+)*? (-r|--recursive)|turbo|nx|lerna)( \S+)*? test(:\S+)?` +
	`)( |$)`)

// RunsTests reports whether a definition starts something that looks like a test runner.
func RunsTests(definition string) bool {
	whole, _ := shell.Read(definition) // Unread names what could not be read
	return runsTests(whole, 0)
}

func runsTests(script shell.Script, depth int) bool {
	for _, written := range script.Commands {
		for _, c := range commandsOf(written) {
			if testRunner().MatchString(strings.Join(c.words, " ")) || c.runsTestFile() {
				return true
			}
			inner, _ := shell.Read(c.call().Text)
			if depth < deepestText && runsTests(inner, depth+1) {
				return true
			}
		}
	}
	return false
}

func (c command) runsTestFile() bool {
	if c.script() == "" || c.call().File != "" {
		return false
	}
	file := join("", c.script())
	return languageOf(file) != &shellScript && IsTestFile(file)
}

var interpreter = text.Pattern(`^(python[\d.]*|node|tsx|ts-node|bun|ruby|perl|php|java|bats)$`)

// script returns the file that the command executes, as it is written, or "".
func (c command) script() string {
	switch file := c.call().File; {
	case file != "":
		return file
	case interpreter().MatchString(c.program()):
		return c.interpreted()
	case strings.Contains(c.words[0], "/"):
		return c.words[0]
	}
	return ""
}

// interpreted returns the file that an interpreter is given, or "".
func (c command) interpreted() string {
	operands, flags := c.arguments("-r", "--require", "-I", "--import", "--loader", "-cp", "-W", "-X")
	for _, inline := range []string{"-m", "-c", "-p", "-n", "--check", "--eval"} {
		at := slices.Index(c.words, inline)
		if at > 0 && (len(operands) == 0 || at < slices.Index(c.words, operands[0])) {
			return ""
		}
	}
	_, evaluates := flags["-e"]
	if len(operands) == 0 || evaluates {
		return ""
	}
	return operands[0]
}
