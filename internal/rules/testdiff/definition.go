package testdiff

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/shell"
	"glider/internal/lib/text"
	"glider/verify"
)

// Definition returns a check's command and the text of what it runs: shell scripts, package scripts and recipes.
func Definition(t Tree, check Check) string {
	t = remember(t)
	return define(t, check, t.Paths).text()
}

// Scripts returns the files of the tree that a check executes as scripts, and not those that it only reads.
func Scripts(t Tree, check Check) []verify.Path {
	t = remember(t)
	d := define(t, check, t.Paths)
	return distinct(append(d.scripts, d.subjects...))
}

// Unread is shell text of a check that does not parse.
type Unread struct {
	// Name is a file, a part of one, or "its command".
	Name  string
	Cause string
}

// UnreadIn returns what cannot be read of a check on either side of a change.
// Every file that such text names counts as part of the check.
func UnreadIn(c Change, check Check) (all []Unread) {
	c = c.remembering()
	before, after := c.definitionIn(c.Before, check), define(c.After, check, c.After.Paths)
	for _, unread := range slices.Concat(after.unread, before.unread) {
		if !slices.ContainsFunc(all, func(known Unread) bool { return known.Name == unread.Name }) {
			all = append(all, unread)
		}
	}
	return all
}

// piece is one part of what a check is.
type piece struct {
	file  verify.Path
	entry string // such as `the "test" script`; empty for a whole file
	text  string
	runs  bool // the text is shell commands
}

// name tells the user which piece it is.
func (p piece) name() string {
	if p.entry == "" {
		return string(p.file)
	}
	return p.entry + " of " + string(p.file)
}

// definition is what a check turns out to be in one tree.
type definition struct {
	tree   Tree
	check  Check
	paths  func() []verify.Path // where to look for the packages of a workspace
	pieces []piece
	texts  []string // the command, the scripts and the recipes, without comments
	unread []Unread
	// subjects are the scripts whose output is captured, and scripts are the others.
	scripts, subjects []verify.Path
	launchers         map[string]bool      // the shell functions that run their arguments
	functions         map[string]bool      // all the shell functions
	searched          []verify.Path        // the folders on PATH
	asked             map[verify.Path]bool // the files that were looked for, found or not
	leadsToTests      map[verify.Path]bool // for each script that has been asked, whether it runs tests
}

func define(tree Tree, check Check, paths func() []verify.Path) *definition {
	d := &definition{tree: tree, check: check, paths: paths}
	d.launchers = map[string]bool{}
	d.functions = map[string]bool{}
	d.asked = map[verify.Path]bool{}
	d.leadsToTests = map[verify.Path]bool{}
	d.follow(check.Command, place{name: "its command", folder: check.folder()})
	return d
}

// text leaves an empty line after each script, so that none continues in the next.
func (d *definition) text() string { return strings.Join(d.texts, "\n\n") }

func (d *definition) read(file verify.Path) (string, bool) {
	if !isInside(file) || file == verify.Root {
		return "", false
	}
	d.asked[file] = true
	return d.tree.Read(file)
}

// add is false for a piece that is there already, which ends a cycle.
func (d *definition) add(p piece) bool {
	_, known := d.find(p)
	if !known {
		d.pieces = append(d.pieces, p)
	}
	return !known
}

func (d *definition) find(like piece) (piece, bool) {
	at := slices.IndexFunc(d.pieces, func(p piece) bool { return p.file == like.file && p.entry == like.entry })
	if at < 0 {
		return piece{}, false
	}
	return d.pieces[at], true
}

// deepestText is how many levels of text inside text are followed, as in sh -c "sh -c 'a'".
const deepestText = 8

// follow adds what some shell text runs.
func (d *definition) follow(source string, start place) {
	script, err := shell.Read(source)
	if start.depth > deepestText {
		script.Commands = nil
		err = errors.New("it has scripts nested too deeply")
	}
	if start.depth == 0 {
		d.texts = append(d.texts, script.Text)
	}
	places := placesOf(script, start)
	d.notePath(script, start.besides(places))
	for _, written := range script.Commands {
		d.functions[written.Function] = true
		if written.Function != "" && runsArguments(written) {
			d.launchers[written.Function] = true
		}
	}
	for i, written := range script.Commands {
		for _, c := range readingsOf(append(commandsOf(written), d.launched(written)...), script) {
			d.followCommand(c, places[i])
			for _, guess := range d.guesses(c) {
				d.followCommand(guess, places[i])
			}
		}
	}
	if err != nil {
		d.unread = append(d.unread, Unread{Name: start.name, Cause: err.Error()})
		d.followNames(source, start.besides(places))
	}
}

var ownArguments = text.Pattern(`^\$\{[@*1-9]\}$`)

func runsArguments(written *shell.Command) bool {
	return slices.ContainsFunc(commandsOf(written), func(c command) bool {
		return ownArguments().MatchString(c.words[0]) || ownArguments().MatchString(c.call().Text)
	})
}

// launched returns what a call of a function that runs its arguments may start. A label may come first.
func (d *definition) launched(written *shell.Command) (all []command) {
	const mostLabels = 2
	if !d.launchers[written.Words[0]] {
		return nil
	}
	for at := 1; at < min(len(written.Words), mostLabels+2); at++ {
		if words := shell.Unwrap(written.Words[at:]); len(words) > 0 {
			all = append(all, command{words: words, written: written})
		}
	}
	return all
}

func (d *definition) followCommand(c command, at place) {
	d.followSearched(c, at)
	switch program := c.program(); {
	case c.isGuess:
		d.followScript(c, at)
	case c.call().Text != "":
		at.depth++
		d.follow(c.call().Text, at)
	case packageManager().MatchString(program):
		d.followPackages(c, at.folder)
	case program == "make" || program == "gmake" || program == "just":
		d.followMake(c, at.folder)
	case program == "task":
		d.followTask(c, at.folder)
	default:
		d.followScript(c, at)
		d.followSettings(c, at)
	}
}

// followNames adds every file that unread text names, since it may run any of them.
func (d *definition) followNames(source string, at place) {
	files := map[verify.Path]bool{}
	for _, file := range d.tree.Paths() {
		files[file] = true
	}
	for _, name := range shell.Names(source) {
		for _, file := range at.candidates(name) {
			if !files[file] {
				continue
			}
			content, ok := d.read(file)
			if !ok {
				continue
			}
			p := scriptPiece(file, content, false)
			if p.runs {
				d.scripts = append(d.scripts, file)
			}
			d.addScript(p, content, at)
		}
	}
}

var (
	shellShebang = text.Pattern(`^#!.*?\b(ba|da|z|k)?sh\b`)
	toolingName  = text.Pattern(`(?i)(^|[/_.-])(tests?|checks?|ci|lint|` +
		`verify|validate|smoke|gate|runtests|gradlew|mvnw)($|[/_.-])`)
	productName = text.Pattern(`(^|/)(src|lib|app|cmd|bin)/`)
)

func (d *definition) followScript(c command, at place) {
	written := c.script()
	if written == "" {
		return
	}
	for _, file := range at.candidates(written) {
		isFound := false
		for _, match := range d.matches(file) {
			if c.isGuess && !mayBeGuessed(match) {
				continue
			}
			content, ok := d.read(match)
			if !ok || c.isGuess && !isScript(match, content) {
				continue
			}
			d.followFile(c, match, content, at)
			isFound = true
		}
		// A variable may hold any of the folders.
		if isFound && !unknownFolder().MatchString(written) {
			return
		}
	}
}

// matches returns the file of that name, and those that it stands for as a glob.
// Tests that a glob finds are left to the rules for tests, as are those that a runner finds.
func (d *definition) matches(glob verify.Path) []verify.Path {
	files := []verify.Path{glob}
	if !strings.ContainsAny(string(glob), "*?[") {
		return files
	}
	for _, file := range d.tree.Paths() {
		if isMatch, _ := path.Match(string(glob), string(file)); isMatch && !IsTestFile(file) {
			files = append(files, file)
		}
	}
	return files
}

func (d *definition) followFile(c command, file verify.Path, content string, at place) {
	if c.isCaptured() {
		d.subjects = append(d.subjects, file)
	} else {
		d.scripts = append(d.scripts, file)
	}
	isProgram := c.script() == c.words[0]
	// The shell itself runs a program that names no interpreter.
	fallsToShell := isProgram && !strings.HasPrefix(content, "#!") && languageOf(file) == nil
	p := scriptPiece(file, content, c.call().File != "" || fallsToShell)
	if !d.judges(p, content, c, at) {
		return
	}
	d.addScript(p, content, at)
	if isProgram && p.runs {
		d.add(piece{file: file, entry: "the #! line", text: oddInterpreter(content)})
	}
}

// scriptPiece returns a whole file. A shell script loses its comments, unless it does not parse.
func scriptPiece(file verify.Path, content string, givenToShell bool) piece {
	p := piece{file: file, text: content}
	p.runs = givenToShell || languageOf(file) == &shellScript || shellShebang().MatchString(content)
	if !p.runs {
		return p
	}
	if script, err := shell.Read(content); err == nil {
		p.text = script.Text
	}
	p.text = strings.Join(lines(p.text), "\n")
	return p
}

func (d *definition) addScript(p piece, content string, at place) {
	if d.add(p) && p.runs {
		d.follow(content, place{name: p.name(), folder: at.folder, others: at.others, script: p.file})
	}
}

// oddInterpreter returns what a script's #! line has besides the name of a shell, such as -e or another program.
func oddInterpreter(content string) string {
	first, _, _ := strings.Cut(content, "\n")
	if !strings.HasPrefix(first, "#!") {
		return ""
	}
	return strings.TrimSpace(usualInterpreter().ReplaceAllString(first, ""))
}

var usualInterpreter = text.Pattern(`^#! *(\S*/env +(-S +)?|\S*/)(ba|da|z|k)?sh( |$)`)

// judges tells a script that does the checking from a program that is being checked.
func (d *definition) judges(p piece, content string, c command, at place) bool {
	lang := languageOf(p.file)
	switch {
	case toolingName().MatchString(string(p.file)) || IsTestFile(p.file) || c.words[0] == "." || c.words[0] == "source":
		return true
	case c.isCaptured() || productName().MatchString(string(p.file)):
		return p.runs && d.runsTests(p.file, content, at)
	case p.runs:
		return at.script == "" || !IsTestFile(at.script) || d.runsTests(p.file, content, at)
	}
	return lang != nil && statedAssertion().MatchString(lang.read(p.text).bare)
}

// runsTests reports whether a shell script starts a test runner, by itself or through others. It adds no piece.
func (d *definition) runsTests(file verify.Path, content string, at place) bool {
	if runs, isKnown := d.leadsToTests[file]; isKnown {
		return runs
	}
	d.leadsToTests[file] = false // ends a cycle
	trial := &definition{
		tree: d.tree, check: d.check, paths: d.paths, searched: slices.Clone(d.searched),
		launchers: maps.Clone(d.launchers), functions: maps.Clone(d.functions), asked: d.asked, leadsToTests: d.leadsToTests,
	}
	trial.follow(content, place{folder: at.folder, others: at.others, script: file})
	d.leadsToTests[file] = RunsTests(trial.text())
	return d.leadsToTests[file]
}

var (
	statedAssertion = text.Pattern(`\bassert`)
	configurable    = text.Pattern(`^(jest|vitest|_?mocha|pytest|python[\d.]*|playwright|ava|` +
		`eslint|golangci-lint|ruff|mypy)$`)
)

// followSettings adds a config file that the command names.
func (d *definition) followSettings(c command, at place) {
	if !configurable().MatchString(c.program()) {
		return
	}
	flags := []string{"-c", "--config", "--config-file", "--opts"}
	_, values := c.arguments(flags...)
	for _, flag := range flags {
		file := at.candidates(values[flag])[0]
		if values[flag] == "" || strings.Contains(values[flag], " ") || hasSettings(file) {
			continue
		}
		content, ok := d.read(file)
		if ok {
			d.add(piece{file: file, entry: "the config", text: strings.Join(wholeFile(file, content), "\n")})
		}
	}
}
