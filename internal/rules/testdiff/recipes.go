package testdiff

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"glider/internal/lib/shell"
	"glider/internal/lib/text"
	"glider/verify"
)

// makefile is a Makefile or a justfile, with what it includes.
type makefile struct {
	folder    verify.Path
	file      verify.Path
	files     []verify.Path
	first     string
	rules     map[string]*rule
	variables map[string]piece
}

type rule struct {
	file   verify.Path
	needs  []string
	recipe []string
}

var (
	makeVariable  = text.Pattern(`^(?:(?:export|override) +)*([\w.-]+)\s*(?:[:+?!]|::)?=\s*(.*)`)
	makeRule      = text.Pattern(`^@?([^\s:=][^:=]*)::?([^;]*)(?:;(.*))?`)
	makeInclude   = text.Pattern(`^[-s]?include +(.*)`)
	makeReference = text.Pattern(`\$\$|\$[({]([\w.-]+)[)}]|\{\{ *(\w+) *\}\}`)
	notATarget    = text.Pattern(`=|^\d+$`) // a variable, or the number after -j
	// makeOnly finds an escaped $, and what is left of make's and just's own syntax once the variables are put in.
	makeOnly      = text.Pattern(`\$[$@<^*?+|%]|\$\([@<^*?+%][DF]\)|\{\{.*?\}\}`)
	makeDirective = text.Pattern(`^((else +)?ifn?(eq|def)\b|(else|endif)$)`)
	// makeFolders finds a variable or a function in the value of PATH.
	makeFolders  = text.Pattern(`\$\((\w+)[^)]*\)`)
	makeDefaults = map[string]string{"SHELL": "sh", "CURDIR": ".", "PWD": "."}
	// These change how every recipe runs.
	makeGlobals = []string{"SHELL", ".SHELLFLAGS", "MAKEFLAGS", ".DEFAULT_GOAL"}
)

func (d *definition) followMake(c command, folder verify.Path) {
	targets, flags := c.arguments("-C", "--directory", "-f", "--file")
	m := &makefile{rules: map[string]*rule{}, variables: map[string]piece{}}
	m.folder = join(folder, cmp.Or(flags["-C"], flags["--directory"]))
	names := []string{cmp.Or(flags["-f"], flags["--file"], "GNUmakefile"), "makefile", "Makefile"}
	if c.program() == "just" {
		names = []string{"justfile", "Justfile", ".justfile"}
	}
	at := slices.IndexFunc(names, func(name string) bool { return d.readMakefile(m, join(m.folder, name)) })
	if at < 0 {
		return
	}
	m.file = join(m.folder, names[at])
	targets = slices.DeleteFunc(targets, notATarget().MatchString)
	if len(targets) == 0 {
		targets = []string{cmp.Or(m.variables[".DEFAULT_GOAL"].text, m.first)}
	}
	if search, isSet := m.variables["PATH"]; isSet {
		d.addToPath(makeFolders().ReplaceAllString(search.text, "$${$1}"), place{folder: m.folder})
	}
	for _, target := range targets {
		d.followRule(m, target)
	}
	for _, name := range makeGlobals {
		d.expand(m, "$("+name+")", 0)
	}
	for _, special := range []string{".IGNORE", ".ONESHELL"} {
		p := piece{file: m.file, entry: "the " + special + " target"}
		if m.rules[special] != nil {
			p.text = special + ":"
		}
		d.add(p)
	}
}

func (d *definition) readMakefile(m *makefile, file verify.Path) bool {
	content, ok := d.read(file)
	if !ok || slices.Contains(m.files, file) {
		return false
	}
	m.files = append(m.files, file)
	var current []*rule
	for line := range strings.Lines(strings.ReplaceAll(content, "\\\n", " ")) {
		indented := line[0] == '\t' || line[0] == ' ' && !makeVariable().MatchString(strings.TrimSpace(line))
		step := strings.TrimSpace(line)
		line = strings.TrimSpace(shellScript.read(line).plain)
		variable, head := makeVariable().FindStringSubmatch(line), makeRule().FindStringSubmatch(line)
		switch {
		case line == "":
		case indented && current != nil:
			for _, r := range current {
				r.recipe = append(r.recipe, step)
			}
		case variable != nil:
			value := strings.TrimSpace(m.variables[variable[1]].text + " " + variable[2])
			m.variables[variable[1]] = piece{file: file, text: value}
		case head != nil:
			current = m.addRule(file, head)
		case makeInclude().MatchString(line):
			for _, name := range strings.Fields(line)[1:] {
				d.readMakefile(m, join(m.folder, name))
			}
		}
	}
	return true
}

func (m *makefile) addRule(file verify.Path, head []string) (rules []*rule) {
	for _, target := range strings.Fields(head[1]) {
		if m.first == "" && target[0] != '.' {
			m.first = target
		}
		r := cmp.Or(m.rules[target], &rule{file: file})
		r.needs = append(r.needs, strings.Fields(head[2])...)
		r.recipe = append(r.recipe, lines(head[3])...)
		m.rules[target] = r
		rules = append(rules, r)
	}
	return rules
}

func (d *definition) followRule(m *makefile, target string) {
	r := m.rules[target]
	if r == nil {
		return
	}
	p := piece{file: r.file, entry: `the "` + target + `" target`, text: r.written()}
	if !d.add(p) {
		return
	}
	for need := range strings.FieldsSeq(d.expand(m, strings.Join(r.needs, " "), 0)) {
		// How a file is built is the project's business, and not the check's.
		if !strings.ContainsAny(need, "./%") {
			d.followRule(m, need)
		}
	}
	var steps []string
	for _, line := range r.recipe {
		steps = append(steps, asShell(d.expand(m, strings.TrimLeft(line, "@+-"), 0)))
	}
	for _, script := range scriptsOf(steps) {
		d.follow(script, place{name: p.name(), folder: m.folder})
	}
}

// asShell returns a line of a recipe as the shell gets it.
func asShell(line string) string {
	return makeOnly().ReplaceAllStringFunc(line, func(found string) string {
		if found == "$$" {
			return "$"
		}
		return shell.Unknown
	})
}

// scriptsOf returns the scripts of a recipe. As a rule each line is one. Lines that only parse together are
// for a single shell, as under .ONESHELL or just's #!.
func scriptsOf(steps []string) []string {
	isBroken := func(script string) bool {
		_, err := shell.Read(script)
		return err != nil
	}
	whole := strings.Join(steps, "\n")
	if slices.ContainsFunc(steps, isBroken) && !isBroken(whole) {
		return []string{whole}
	}
	return slices.DeleteFunc(steps, makeDirective().MatchString)
}

// withoutComment cuts the shell's comment off a line of a recipe. A line that does not parse stays whole.
func withoutComment(line string) string {
	script, err := shell.Read(strings.ReplaceAll(line, "$$", " $"))
	if err != nil {
		return line
	}
	return line[:len(strings.TrimRight(script.Text, " "))]
}

func (r *rule) written() string {
	var all []string
	for _, need := range r.needs {
		if !strings.ContainsAny(need, "./%") {
			all = append(all, "needs "+need)
		}
	}
	for _, line := range r.recipe {
		all = append(all, withoutComment(strings.TrimPrefix(line, "@")))
	}
	return strings.Join(all, "\n")
}

// expand puts in the values of variables, each of which becomes a piece.
func (d *definition) expand(m *makefile, written string, depth int) string {
	const deepest, longest = 6, 16 << 10
	return makeReference().ReplaceAllStringFunc(written, func(reference string) string {
		if reference == "$$" {
			return reference
		}
		name := strings.Trim(reference, "$(){} ")
		if name == "MAKE" {
			return "make"
		}
		variable := m.variables[name]
		d.add(piece{file: cmp.Or(variable.file, m.file), entry: "the variable " + name, text: variable.text})
		if variable.text == "" {
			return makeDefaults[name]
		}
		if depth == deepest || strings.Contains(variable.text, reference) {
			return variable.text
		}
		return text.Clip(d.expand(m, variable.text, depth+1), longest)
	})
}

func (d *definition) followTask(c command, folder verify.Path) {
	names, _ := c.arguments()
	if len(names) == 0 {
		names = []string{"default"}
	}
	for _, name := range []string{"Taskfile.yml", "Taskfile.yaml"} {
		file := join(folder, name)
		content, ok := d.read(file)
		var parsed struct {
			Tasks map[string]any `yaml:"tasks"`
		}
		if ok && yaml.Unmarshal([]byte(content), &parsed) == nil {
			d.followTasks(file, parsed.Tasks, names)
			return
		}
	}
}

var (
	taskProse    = text.Pattern(`^(desc|summary) =`)
	taskTemplate = text.Pattern(`\{\{.*?\}\}`)
)

func (d *definition) followTasks(file verify.Path, tasks map[string]any, names []string) {
	for _, name := range names {
		settings := slices.DeleteFunc(flatten("", tasks[name]), taskProse().MatchString)
		p := piece{file: file, entry: `the "` + name + `" task`, text: strings.Join(settings, "\n")}
		if tasks[name] == nil || !d.add(p) {
			continue
		}
		at := place{name: p.name(), folder: folderOf(file)}
		if task, ok := tasks[name].(map[string]any); ok {
			dir, _ := task["dir"].(string)
			at = at.within(taskTemplate().ReplaceAllLiteralString(dir, shell.Unknown))
		}
		for _, step := range taskSteps(tasks[name]) {
			d.followTasks(file, tasks, []string{step})
			d.follow(taskTemplate().ReplaceAllLiteralString(step, shell.Unknown), at)
		}
	}
}

// taskSteps returns the commands of a task, and the names of the tasks that it starts.
func taskSteps(value any) (steps []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			steps = append(steps, taskSteps(item)...)
		}
	case map[string]any:
		for _, key := range []string{"deps", "cmd", "cmds", "task", "defer"} {
			steps = append(steps, taskSteps(value[key])...)
		}
	}
	return steps
}
