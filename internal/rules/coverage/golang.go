package coverage

import (
	"maps"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

// mostPackages is the largest project that is measured whole. Go lists each measured package again for each one
// that it tests, so the cost grows with the square of their number.
const mostPackages = 40

var hiddenFromGo = text.Pattern(`(^|/)(testdata|vendor|[._][^/]*)/`)

func isHiddenFromGo(file verify.Path) bool { return hiddenFromGo().MatchString(string(file)) }

// GoPackages returns the patterns for -coverpkg: all of a small project, and the changed packages of a large one.
// A line then counts whichever package's test runs it.
func GoPackages(tree Tree, changed []verify.Path) []string {
	modules := Modules(tree)
	var patterns []string
	if len(goFolders(tree.Paths())) <= mostPackages {
		for _, module := range modules {
			patterns = append(patterns, module+"/...")
		}
		return slices.Compact(slices.Sorted(slices.Values(patterns)))
	}
	for _, folder := range goFolders(changed) {
		if top, found := moduleOf(modules, folder+"/."); found {
			inside := strings.TrimPrefix(string(folder)+"/", string(top)+"/")
			patterns = append(patterns, path.Join(modules[top], inside))
		}
	}
	return patterns
}

func goFolders(files []verify.Path) []verify.Path {
	folders := map[verify.Path]bool{}
	for _, file := range files {
		if isGo(file) && !isHiddenFromGo(file) {
			folders[folderOf(file)] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// moduleOf returns the folder of the module that holds a file.
func moduleOf(modules map[verify.Path]string, file verify.Path) (folder verify.Path, found bool) {
	for _, folder := range above(file) {
		if modules[folder] != "" {
			return folder, true
		}
	}
	return verify.Root, false
}
