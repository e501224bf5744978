package toolchain

import (
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

var (
	goComment = text.Pattern(`//.*`)
	goUse     = text.Pattern(`(?m)^\s*use\b\s*(?:\(([^)]*)\)|(.*))`)
)

func suggestGo(t tree) Suggestion {
	// ./... stops at the edge of a module, so each module of a workspace is named.
	var packages []string
	for _, folder := range append([]string{"."}, workspaceModules(t.read("go.work"))...) {
		if t.has(path.Join(folder, "go.mod")) {
			packages = append(packages, "./"+path.Join(folder, "..."))
		}
	}
	// A module in a subfolder that has no tests often only pins tools.
	if len(packages) == 0 || !t.isTop() && !t.hasAnywhere("*_test.go") {
		return Suggestion{}
	}
	slices.Sort(packages)
	run := command("go test", slices.Compact(packages)...)
	// Go refuses a module that lies in a workspace and is no member of it.
	if !t.has("go.work") && slices.ContainsFunc(t.andAbove(), func(above tree) bool { return above.has("go.work") }) {
		run = "GOWORK=off " + run
	}
	return Suggestion{Name: "Go", Checks: []Check{{Run: run}}}
}

func isInGoWorkspace(t tree, folder string) bool {
	isFolder := func(module string) bool { return path.Clean(module) == folder }
	return slices.ContainsFunc(workspaceModules(t.read("go.work")), isFolder)
}

func workspaceModules(goWork string) []string {
	var folders []string
	for _, use := range goUse().FindAllStringSubmatch(goComment().ReplaceAllString(goWork, ""), -1) {
		for line := range strings.Lines(use[1] + use[2]) {
			folders = append(folders, strings.Trim(line, " \t\n\"`"))
		}
	}
	return folders
}
