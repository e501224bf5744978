package toolchain

import (
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

var (
	dotnetProjects  = []string{"*.csproj", "*.fsproj", "*.vbproj"}
	dotnetSolutions = []string{"*.sln", "*.slnx"}
	dotnetTests     = text.Pattern(`(?i)"(Microsoft\.NET\.Test\.Sdk|xunit(\.v3)?|NUnit|MSTest[\w./]*|TUnit)"|` +
		`<IsTestProject>\s*true`)
)

func suggestDotnet(t tree) Suggestion {
	suggestion := Suggestion{Name: ".NET"}
	for _, target := range dotnetTargets(t) {
		// A build server that was started elsewhere would work outside the sandbox.
		run := command("dotnet test", "./"+target, "--disable-build-servers")
		if !t.ignores("obj") {
			run = inBuildFolder + run + " --artifacts-path " + buildFolder
		}
		suggestion.Checks = append(suggestion.Checks, Check{Run: run})
	}
	return suggestion
}

// dotnetTargets returns the solution that has the most test projects, or else the test projects that lie near.
func dotnetTargets(t tree) []string {
	solutions := t.glob(dotnetSolutions...)
	if len(solutions) == 0 {
		near := t.glob("*proj", "test/*proj", "tests/*proj", "test/*/*proj", "tests/*/*proj")
		return slices.DeleteFunc(near, func(file string) bool { return !isDotnetTest(t, file) })
	}
	var best []string
	most := 0
	for _, solution := range solutions {
		listed, count := strings.ReplaceAll(t.read(solution), `\`, "/"), 0
		for file := range t.files() {
			if isDotnetTest(t, file) && strings.Contains(strings.ToLower(listed), strings.ToLower(file)) {
				count++
			}
		}
		if count > most {
			best, most = []string{solution}, count
		}
	}
	return best
}

// isDotnetTest also goes by the name, as a shared file often names the test packages.
func isDotnetTest(t tree, file string) bool {
	name := path.Base(file)
	return matchesAny(dotnetProjects, name) &&
		(matchesAny([]string{"*Tests.*proj", "*.Test.*proj"}, name) || dotnetTests().MatchString(t.read(file)))
}

func isInSolution(t tree, folder string) bool {
	listed := strings.ReplaceAll(t.readAll(dotnetSolutions...), `\`, "/")
	return strings.Contains(strings.ToLower(listed), `"`+strings.ToLower(folder)+"/")
}
