package toolchain

import (
	"slices"

	"glider/internal/lib/text"
)

// conda's environments have no script that sh can source.
const inCondaEnvironment = `export PATH="$PWD/.venv/bin:$PATH" CONDA_PREFIX="$PWD/.venv" && `

var (
	condaFiles  = []string{"environment.yml", "environment.yaml"}
	condaPytest = text.Pattern(`(?m)^\s*-\s*["']?([\w-]+::)?pytest\b|[\[,]\s*pytest\b`)
)

// usesConda is false for a project that pip can install, and whose environment is for something other than its tests.
func usesConda(t tree, hasOtherManifest bool) bool {
	file := t.first(condaFiles...)
	return file != "" && (!hasOtherManifest || condaPytest().MatchString(t.read(file)))
}

func condaSetup(t tree, manifest pyproject) []string {
	programs := []string{"conda", "mamba", "micromamba"}
	program := programs[max(0, slices.IndexFunc(programs, t.isInstalled))]
	file := t.first(condaFiles...)
	setup := []string{
		command(program+" env create --quiet --yes --prefix ./.venv --file", file) + " && echo '*' > .venv/.gitignore",
	}
	if !condaPytest().MatchString(t.read(file)) {
		setup = append(setup, pipInstall+" pytest")
	}
	if manifest.isInstallable(t) {
		setup = append(setup, pipInstall+" --no-deps -e .")
	}
	return setup
}
