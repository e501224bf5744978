package toolchain

import (
	"path"

	"glider/internal/lib/text"
)

var (
	mixDependency = text.Pattern(`\{\s*:\w+\s*,\s*("|git(hub)?:)`)
	mixUmbrella   = text.Pattern(`apps_path:\s*"([^"]+)"`)
)

func suggestElixir(t tree) Suggestion {
	if !t.has("mix.exs") || !t.hasAnywhere("*_test.exs") {
		return Suggestion{}
	}
	run := "mix test"
	if !t.ignores("_build") {
		run = inBuildFolder + `MIX_BUILD_ROOT="$PWD/` + buildFolder + `" ` + run
	}
	suggestion := Suggestion{Name: "Elixir", Checks: []Check{{Run: run}}}
	if mixDependency().MatchString(t.readAll("mix.exs", "*/*/mix.exs")) {
		suggestion.Setup = []string{"mix deps.get --only test"}
	}
	return suggestion
}

func isInUmbrella(t tree, folder string) bool {
	apps := mixUmbrella().FindStringSubmatch(t.read("mix.exs"))
	return apps != nil && path.Clean(apps[1]) == path.Dir(folder)
}
