package githooks

import (
	"path"
	"slices"
	"strings"
	"sync"

	"glider/internal/lib/text"
	"glider/verify"
)

var (
	importLine = text.Pattern(`(?m)^.*\b(import|from|require|require_relative|use)\b.*$`)
	moduleName = text.Pattern(`[\w-]+`)
	moduleFile = text.Pattern(`\.(py|[cm]?[jt]s|rb|p[lm]|php)$`)
)

// withImports adds the modules that the scripts load from their own folders, through any others.
// Those beside a script at the top are left out, as there they cannot be told from the project's code.
func (h *Hooks) withImports(used []verify.Path) []verify.Path {
	all := sync.OnceValue(h.start.Paths)
	for i := 0; i < len(used); i++ {
		folder := parentOf(used[i])
		if folder == verify.Root || !moduleFile().MatchString(string(used[i])) {
			continue
		}
		lines := importLine().FindAllString(h.start.file(used[i]).content, -1)
		named := moduleName().FindAllString(strings.Join(lines, "\n"), -1)
		for _, other := range all() {
			below, isBelow := strings.CutPrefix(string(other), string(folder)+"/")
			if !isBelow || !moduleFile().MatchString(below) || slices.Contains(used, other) {
				continue
			}
			module, _, _ := strings.Cut(strings.TrimSuffix(below, path.Ext(below)), "/")
			if slices.Contains(named, module) {
				used = append(used, other)
			}
		}
	}
	return used
}
