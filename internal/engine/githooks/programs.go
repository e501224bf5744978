package githooks

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/toolchain"
	"glider/queue"
)

var fullPath = text.Pattern(`(?:~|\$HOME|\$\{HOME\})?/[\w.@+/-]+`)

// programs returns those that the user's own hooks name by their full paths, as a manager's hook file does.
func (h *Hooks) programs() (named []string) {
	home := strings.NewReplacer("~", config.Home(), "$HOME", config.Home(), "${HOME}", config.Home())
	for _, s := range h.allScripts() {
		if s.isCommitted {
			continue
		}
		for _, word := range fullPath().FindAllString(s.text, -1) {
			word = filepath.Clean(home.Replace(word))
			if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
				named = append(named, word)
			}
		}
	}
	return named
}

// missingProgram finds how shells, env and the hook managers say that there is no such program.
var missingProgram = text.Pattern(`(?m)^[^\s+-].*?: ([^\s:]+): (?:command )?not found\r?$|` +
	`^(?:\S*/)?(?:env|xargs): \W*([\w.-]+)\W*: No such file or directory|^Executable .(\S+). not found|` +
	`^Can't find (lefthook) in PATH|^.(pre-commit). not found|npx canceled due to missing packages.*?"([^"]+)"`)

// noteMissingProgram reports whether a hook failed for lack of a program, and then has its result say so.
// One that is named by a path may be the change's to bring.
func noteMissingProgram(result *queue.CheckResult) bool {
	found := missingProgram().FindStringSubmatch(result.Output)
	if found == nil {
		return false
	}
	program := cmp.Or(found[1:]...)
	if strings.Contains(program, "/") && !strings.Contains(program, "node_modules/") && program[0] != '@' {
		return false
	}
	result.Lacked = cmp.Or(result.Lacked,
		fmt.Sprintf("found no %s; install it, or have `setup` in %s do so", text.Headline(program, 60), config.File))
	return true
}

// mayCauseMissingProgram reports whether a change may have taken a program away, or brought the call of one.
func mayCauseMissingProgram(changes []git.Change, output string) bool {
	line := missingProgram().FindString(output)
	return slices.ContainsFunc(changes, func(change git.Change) bool {
		return toolchain.IsManifest(change.Path) || strings.Contains(line, string(change.Path)+":")
	})
}
