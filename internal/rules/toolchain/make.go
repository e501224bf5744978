package toolchain

import (
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

// In the order in which make looks for them.
var makefiles = []string{"GNUmakefile", "makefile", "Makefile"}

var (
	makeRule    = text.Pattern(`(?m)^([^\s:=#][^:=#\n]*)::?(?:[^:=]|$)`)
	makeComment = text.Pattern(`(?m)^\s*#.*`)
	fileName    = text.Pattern(`[\w./-]+`)
	bareWord    = text.Pattern(`[a-z0-9]+`)
)

// suggestMake suggests the Makefile's tests, unless they may be those of the projects that are already found.
func suggestMake(t tree, found []project) Suggestion {
	makefile := makeComment().ReplaceAllString(t.read(t.first(makefiles...)), "")
	var targets []string
	for _, rule := range makeRule().FindAllStringSubmatch(makefile, -1) {
		targets = append(targets, strings.Fields(rule[1])...)
	}
	for _, target := range []string{"test", "tests", "check"} {
		if slices.Contains(targets, target) && !isOutranked(t, makefile, found) {
			return Suggestion{Name: "Make", Checks: []Check{{Run: "make " + target}}}
		}
	}
	return Suggestion{}
}

func isOutranked(t tree, makefile string, found []project) bool {
	var here, below []string
	for _, other := range found {
		if _, isPart := other.pathTo(t); isPart {
			return true
		}
		if other.dir == t.dir {
			here = append(here, other.known.programs...)
		}
		if inside, isBelow := t.pathTo(other.tree); isBelow {
			below = append(below, other.known.programs...)
			below = append(below, bareWord().FindString(strings.ToLower(inside)))
		}
	}
	// One that compiles has a program of its own, of which the projects below it say nothing.
	return mentions(t, makefile, here) || mentions(t, makefile, below) && !mentions(t, makefile, compilers)
}

// mentions looks in the whole Makefile, and in the scripts that it names, as a recipe seldom spells its program out.
func mentions(t tree, makefile string, programs []string) bool {
	texts := []string{makefile}
	for _, name := range fileName().FindAllString(makefile, -1) {
		if slices.Contains([]string{"", ".sh", ".bash", ".mk"}, path.Ext(name)) {
			texts = append(texts, makeComment().ReplaceAllString(t.read(path.Clean(name)), ""))
		}
	}
	words := bareWord().FindAllString(strings.ToLower(strings.Join(texts, "\n")), -1)
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(programs, word) })
}
