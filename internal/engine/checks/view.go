package checks

import (
	"path"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/lib/fault"
	"glider/internal/lib/shell"
	"glider/internal/lib/text"
)

var (
	// stagedTool finds, in the words of one command, the tools that look at the index or at all that differs from HEAD.
	stagedTool = text.Pattern(`\b(lint-staged|nano-staged|pretty-quick|git[ -]clang-format)\b|\bjest\b.* -o\b|` +
		`--(onlyChanged|only-changed|staged|changed)($| -)|\blefthook run pre-commit\b|` +
		`\bpre-commit run( (-v|--(verbose|color\S*|show-diff-on-failure)|\w[\w-]*))*$`)
	// plainPath is a word that cannot name a commit.
	plainPath = text.Pattern(`^(\.|\./.*|.*/|.*\*.*|[^.]*\.[a-z]{1,5})$`)
)

// needs is what a check's text asks of git.
type needs struct {
	// cleanFiles is the files as the index has them, and cleanIndex the index as HEAD has it.
	cleanFiles, cleanIndex bool
	// These two judge the change.
	staged, unstaged bool
	// These two may only be there to explain why the tree was not clean.
	shownStaged, shownUnstaged bool
}

// ViewOf returns how git has to show the change to a check. definition is its command, with the scripts that it runs.
// isPath tells the project's files and folders from the names of commits.
func ViewOf(step config.Step, definition string, isPath func(string) bool) (config.View, error) {
	if step.Sees != "" {
		return step.Sees, nil
	}
	n := needsOf(definition, isPath)
	clean := n.cleanFiles || n.cleanIndex
	switch {
	case n.unstaged && clean, n.unstaged && n.staged, n.staged && n.cleanIndex:
		return "", fault.New(fault.Usage, "the check `%s` needs git to show the change in two ways at once",
			text.Headline(step.Run, 80)).
			Next("split it into two checks, compare with the start as in `git diff --check $GLIDER_BASE`, "+
				"or say which way with `sees` in %s", config.File)
	case n.unstaged:
		return config.Unstaged, nil
	case n.staged, n.shownStaged && !n.cleanIndex:
		return config.Staged, nil
	case n.shownUnstaged && !clean:
		return config.Unstaged, nil
	}
	return config.Committed, nil
}

func needsOf(definition string, isPath func(string) bool) (n needs) {
	whole, _ := shell.Read(definition) // a run of the check names what could not be read
	for _, script := range whole.Within() {
		for _, c := range script.Commands {
			if c.OnlyPrints() {
				continue
			}
			command, arguments := gitQuery(c.Words)
			if command == "" {
				n.staged = n.staged || stagedTool().MatchString(strings.Join(c.Words, " "))
				continue
			}
			n.add(command, withoutPaths(arguments, isPath), useOf(c, script))
		}
	}
	return n
}

// gitQuery returns the git command among the words, if it is one that shows the change, and its arguments.
func gitQuery(words []string) (command string, arguments []string) {
	command, arguments = gitCommand(words)
	if !slices.Contains([]string{"diff", "diff-index", "diff-files", "status", "ls-files"}, command) {
		return "", nil
	}
	return command, arguments
}

// gitCommand returns the git command among the words, or "", and its arguments.
func gitCommand(words []string) (command string, arguments []string) {
	at := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == "git" })
	if at < 0 {
		return "", nil
	}
	for at++; at < len(words) && strings.HasPrefix(words[at], "-"); at++ {
		if words[at] == "-c" || words[at] == "-C" {
			at++
		}
	}
	if at >= len(words) {
		return "", nil
	}
	return words[at], words[at+1:]
}

// withoutPaths leaves the options and the commits among git's arguments.
func withoutPaths(arguments []string, isPath func(string) bool) (rest []string) {
	for _, word := range arguments {
		switch {
		case word == "--":
			return rest
		case word == "":
		case word[0] == '-', word == "HEAD", !plainPath().MatchString(word) && !isPath(word):
			rest = append(rest, word)
		}
	}
	return rest
}

// use is what a script does with git's output.
type use int

const (
	printed use = iota
	testedForEmptiness
	filtered
	workedOn
)

// useOf follows a command's output to the end of its pipeline.
func useOf(c *shell.Command, script shell.Script) use {
	var readers []string
	output := c.Output
	for ; output != nil && output.Reader != nil; output = output.Reader.Output {
		readers = append(readers, path.Base(output.Reader.Words[0]))
	}
	isCaptured := output != nil && output.Use != nil
	runsOnEach := func(reader string) bool { return slices.Contains([]string{"xargs", "read", "parallel"}, reader) }
	filters := func(reader string) bool {
		return !slices.Contains([]string{"cat", "head", "tail", "tee", "less", "wc", "sed"}, reader)
	}
	switch {
	case isCaptured && testsEmptiness(*output.Use):
		return testedForEmptiness
	case slices.ContainsFunc(readers, runsOnEach):
		return workedOn
	case isCaptured && output.Use.Variable != "" && !slices.ContainsFunc(script.Uses[output.Use.Variable], worksOn):
		return testedForEmptiness
	case isCaptured:
		return workedOn
	case len(readers) > 0 && filters(readers[0]):
		return filtered
	}
	return printed
}

func testsEmptiness(u shell.Use) bool { return u.After == "-z" || u.After == "-n" }

// worksOn reports whether a variable is used for more than a test for emptiness or a message.
func worksOn(u shell.Use) bool {
	c := u.Command
	isMessage := c != nil && c.Output == nil && slices.Contains([]string{"echo", "printf"}, c.Words[0])
	return !isMessage && !testsEmptiness(u)
}

func (n *needs) add(command string, arguments []string, output use) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(arguments, func(argument string) bool { return slices.Contains(words, argument) })
	}
	if command == "status" {
		isForScripts := has("--porcelain", "--porcelain=v1", "--short", "-s")
		switch {
		case isForScripts && output == workedOn:
			n.staged = true
		case isForScripts:
			n.cleanIndex = true
		}
		return
	}
	// Compared with another commit, the change shows however it is held.
	isCommit := func(word string) bool {
		return !strings.HasPrefix(word, "-") && word != "HEAD"
	}
	onlyListsFiles := command == "ls-files" && !has("-m", "--modified")
	if onlyListsFiles || slices.ContainsFunc(arguments, isCommit) {
		return
	}
	wantsNone := output == testedForEmptiness || has("--exit-code", "--quiet")
	fromHead := has("HEAD", "--cached", "--staged")
	switch {
	case has("--check"), output >= filtered && !wantsNone:
		n.staged = n.staged || fromHead
		n.unstaged = n.unstaged || !fromHead
	case wantsNone:
		n.cleanIndex = n.cleanIndex || fromHead
		n.cleanFiles = n.cleanFiles || !fromHead
	default:
		n.shownStaged = n.shownStaged || fromHead
		n.shownUnstaged = n.shownUnstaged || !fromHead
	}
}
