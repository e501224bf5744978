package githooks

import (
	"encoding/json"
	"path"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/testdiff"
	"glider/verify"
)

var (
	// managerConfig says which commands a hook manager runs.
	managerConfig = text.Pattern(`^(\.config/)?\.?lefthook(-local)?\.\w+$|^\.pre-commit-config[\w.-]*\.ya?ml$`)
	// toolSettings are those of the tools that are made for hooks. A linter's are the project's code, as for a check.
	toolSettings = text.Pattern(`(^|/)(\.lefthook(-local)?/.*|\.huskyrc.*|\.overcommit\.yml|\.?simple-git-hooks\.\w+|` +
		`\.lintstagedrc.*|lint-staged\.config\.\w+|\.?nano-staged\.\w+|\.commitlintrc.*|commitlint\.config\.\w+|\.gitlint|` +
		`\.gitleaks\.toml|\.gitleaksignore|\.gitallowed|\.talismanrc|\.secretlint(rc.*|ignore))$`)
	packageKeys = []string{"scripts", "lint-staged", "nano-staged", "commitlint", "simple-git-hooks", "husky"}
)

// pinned returns the changes that the hooks must not be run with: those to their own scripts and settings.
func (h *Hooks) pinned(changes []git.Change) []git.Change {
	if len(changes) == 0 {
		return nil
	}
	used := h.usedFiles()
	return slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool {
		name := string(change.Path)
		// A file in the place of a folder takes away all that was in it.
		isUsed := h.isAtHome(change.Path) || slices.ContainsFunc(used, change.Path.Contains)
		return !isUsed && !managerConfig().MatchString(name) && !toolSettings().MatchString(name) &&
			!h.changesPackageKeys(change)
	})
}

// usedFiles returns the files that the hooks run, through any others. Tests are left to the gate's own rules for them.
func (h *Hooks) usedFiles() []verify.Path {
	used := []verify.Path{h.folder}
	commands := h.managersCommands()
	for _, s := range h.allScripts() {
		commands = append(commands, s.text)
		if s.path != "" {
			used = append(used, s.path)
		}
	}
	for _, command := range commands {
		check := testdiff.Check{Command: fromTop().ReplaceAllString(command, ".")}
		used = append(used, slices.DeleteFunc(testdiff.Scripts(h.start, check), testdiff.IsTestFile)...)
		if runsMake().MatchString(testdiff.Definition(h.start, check)) {
			used = append(used, recipeFiles...)
		}
	}
	return h.withImports(used)
}

var (
	// fromTop is how a hook spells the top of the worktree.
	fromTop     = text.Pattern(`\$\(git rev-parse --show-toplevel\)|\$\(dirname (-- )?"?\$0"?\)"?/\.\.(/\.\.)?`)
	runsMake    = text.Pattern(`(?m)(^|[;&|] *|exec )\s*(g?make|just|task)\b`)
	recipeFiles = []verify.Path{"Makefile", "makefile", "GNUmakefile", "justfile", "Justfile", "Taskfile.yml"}
)

// managersCommands returns the commands in the start's configs of hook managers.
func (h *Hooks) managersCommands() (commands []string) {
	for _, name := range h.start.Paths() {
		if !managerConfig().MatchString(string(name)) {
			continue
		}
		var config any
		_ = yaml.Unmarshal([]byte(h.start.file(name).content), &config) // the manager reports one that it cannot read
		commands = append(commands, commandsIn(config)...)
	}
	return commands
}

func commandsIn(node any) (commands []string) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			commands = append(commands, commandsIn(item)...)
		}
	case map[string]any:
		for key, value := range node {
			if command, isText := value.(string); isText && (key == "run" || key == "entry") {
				commands = append(commands, command)
			}
			commands = append(commands, commandsIn(value)...)
		}
	}
	return commands
}

// changesPackageKeys is true of a change to what a package.json tells hooks to run. A new dependency is none.
func (h *Hooks) changesPackageKeys(change git.Change) bool {
	if path.Base(string(change.Path)) != "package.json" || change.Before.Kind() != verify.File {
		return false
	}
	var before, after map[string]any
	if json.Unmarshal([]byte(h.start.fileOf(change.Before).content), &before) != nil {
		return false
	}
	// One that the change has broken or deleted is for the hooks to find.
	if json.Unmarshal([]byte(h.start.fileOf(change.After).content), &after) != nil {
		return false
	}
	return slices.ContainsFunc(packageKeys, func(key string) bool {
		return before[key] != nil && !reflect.DeepEqual(before[key], after[key])
	})
}
