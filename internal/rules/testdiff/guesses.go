package testdiff

import (
	"path"
	"slices"
	"strings"

	"glider/internal/lib/shell"
	"glider/internal/lib/text"
	"glider/verify"
)

// Any program may be a wrapper, and start what its arguments name, unless it is known only to read them.

var (
	onlyReads = text.Pattern(`^(test|\[|cd|pushd|set|shift|export|read|return|exit|which|type|hash|dirname|basename|` +
		`realpath|readlink|ls|stat|file|wc|head|tail|sort|uniq|cut|tr|tee|diff|cmp|sed|awk|[ef]grep|rg|find|git|` +
		`cp|mv|rm|ln|install|mkdir|touch|chmod|tar|zip|\w+sum|apt|apt-get|apk|brew|pip3?|go|gofmt|cargo|` +
		`shellcheck|shfmt|shellharden|checkbashisms|bashate|codespell|typos|prettier|eslint|biome|tsc|` +
		`ruff|black|isort|flake8|pylint|mypy|pyright|rubocop)$`)
	recipeRunner = text.Pattern(`^(g?make|just|task)$`)
)

// guesses returns what the command would start if its program were a wrapper.
func (d *definition) guesses(c command) (all []command) {
	const mostWords = 32
	arguments := d.argumentsToGuessAt(c)
	if len(arguments) == 0 || onlyReads().MatchString(arguments[0]) {
		return nil
	}
	// An argument may be a whole command, or an option with its value.
	words := shell.Parts(strings.Join(arguments, " "))
	for at, word := range words {
		switch {
		case strings.HasPrefix(word, "-"):
		case isStarter(path.Base(word)):
			all = append(all, command{words: words[at:min(len(words), at+mostWords)], written: c.written})
		case strings.Contains(word, "/"):
			all = append(all, command{words: []string{word}, written: c.written, isGuess: true})
		default:
			all = append(all, command{words: []string{"./" + word}, written: c.written, isGuess: true})
		}
	}
	return all
}

// isStarter reports whether Glider knows how to follow a program to what it runs.
func isStarter(program string) bool {
	return shell.IsShell(program) || interpreter().MatchString(program) ||
		packageManager().MatchString(program) || recipeRunner().MatchString(program)
}

// argumentsToGuessAt returns the arguments of a program or a script of which Glider does not know what it does.
func (d *definition) argumentsToGuessAt(c command) []string {
	program := c.program()
	if at := slices.Index(c.words, c.script()); at >= 0 && !path.IsAbs(c.script()) {
		return c.words[at+1:]
	}
	isFollowed := isStarter(program) || d.functions[program] || c.call() != shell.Call{}
	runsTests := testRunner().MatchString(strings.Join(c.words, " "))
	if isFollowed || runsTests || onlyReads().MatchString(program) || c.written.OnlyPrints() {
		return nil
	}
	return c.words[1:]
}

// mayBeGuessed tells by its name whether a wrapper's argument is worth reading as a script.
func mayBeGuessed(file verify.Path) bool {
	return languageOf(file) == &shellScript || path.Ext(string(file)) == "" || toolingName().MatchString(string(file))
}

// isScript tells a wrapper's script from its data.
func isScript(file verify.Path, content string) bool {
	return languageOf(file) == &shellScript || strings.HasPrefix(content, "#!")
}
