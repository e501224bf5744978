package toolchain

import (
	"slices"
	"strings"
)

// Each worktree gets an environment of its own. The user's would import their checkout, through its editable install.
const (
	// Before Python 3.13, an environment does not tell git to ignore it.
	makeVenv = "python3 -m venv .venv && echo '*' > .venv/.gitignore"
	// Tests may run the project's own commands, so its bin folder has to be on PATH.
	inVenv     = ". .venv/bin/activate && "
	pipInstall = ".venv/bin/python -m pip install"
	// The report goes where git ignores it.
	pytestReport = ".venv/junit.xml"
)

func suggestPython(t tree) Suggestion {
	files := requirementFiles(t)
	isPython := len(files) > 0 || t.has("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
	if !isPython && !t.has(condaFiles...) {
		return Suggestion{}
	}
	manifest := readPyproject(t)
	extras, groups := forTestsOf(manifest.extras(t)), forTestsOf(manifest.Groups)
	suggest := func(manager string, setup []string, installed string) Suggestion {
		checks := pythonChecks(t, files, inVenv)
		for i, check := range checks {
			checks[i] = withPytestCoverage(t, check, installed)
		}
		return Suggestion{Name: "Python (" + manager + ")", Setup: setup, Checks: checks}
	}
	switch {
	case t.has("uv.lock"):
		return suggest("uv", uvSetup(t, manifest), extras+groups)
	case t.has("poetry.lock"), manifest.Tool.Poetry != nil:
		return suggest("Poetry", poetrySetup(t, manifest), extras+forTestsOf(manifest.poetryGroups(false)))
	case manifest.Tool.UV != nil && (manifest.Project != nil || manifest.Tool.UV.Workspace != nil):
		return suggest("uv", uvSetup(t, manifest), extras+groups)
	case usesConda(t, isPython):
		checks := pythonChecks(t, files, inCondaEnvironment)
		return Suggestion{Name: "Python (conda)", Setup: condaSetup(t, manifest), Checks: checks}
	}
	return suggest("pip", pipSetup(t, manifest, files), extras+groups+t.readAll(files...))
}

func pythonChecks(t tree, requirementFiles []string, activate string) []Check {
	others := otherPythonProjects(t)
	declared := t.readAll("pyproject.toml", "environment.y*ml")
	for _, file := range requirementFiles {
		declared += t.read(file)
	}
	// pytest cannot run Django's tests without a plugin.
	isPlainDjango := strings.Contains(t.read("manage.py"), "django") && !strings.Contains(declared, "pytest-django")
	switch {
	case isPlainDjango && t.hasAnywhere("test*.py"):
		return []Check{{Run: activate + "python manage.py test"}}
	case t.hasOutside(others, "test_*.py", "*_test.py", "conftest.py", "pytest.ini"):
		run := command(activate+"python -m pytest --junitxml="+pytestReport, flagEach("--ignore", others)...)
		return []Check{{Run: run, Report: pytestReport}}
	}
	return nil
}

// isInPythonProject is false for a folder that is installed by itself, and has its own tests.
func isInPythonProject(t tree, folder string) bool {
	inner := t.sub(folder)
	if inner.has("uv.lock", "poetry.lock") {
		return false
	}
	if uv := readPyproject(t).Tool.UV; uv != nil && uv.Workspace != nil {
		return true
	}
	// A package may have a module that is called setup.
	return inner.has("__init__.py") || !readPyproject(inner).isInstallable(inner)
}

// otherPythonProjects returns the folders whose tests need another environment than the tree's.
func otherPythonProjects(t tree) (folders []string) {
	for _, inner := range t.subfolders() {
		folder, _ := t.pathTo(inner)
		isInOne := slices.ContainsFunc(folders, func(outer string) bool { return strings.HasPrefix(folder, outer+"/") })
		if !isInOne && !isInPythonProject(t, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// requirementFiles returns the project's own requirements, and those for its tests or else for its developers.
func requirementFiles(t tree) []string {
	files := t.glob("requirements.txt", "requirements/base.txt")
	forTests := t.glob(
		"requirements?test.txt", "requirements?tests.txt", "requirements?testing.txt", "test?requirements.txt",
		"requirements/test.txt", "requirements/tests.txt", "requirements/testing.txt",
		"test/requirements.txt", "tests/requirements.txt",
	)
	if len(forTests) > 0 {
		return append(files, forTests...)
	}
	return append(files, t.glob("requirements?dev.txt", "dev?requirements.txt", "requirements/dev.txt")...)
}

func uvSetup(t tree, manifest pyproject) []string {
	extras := manifest.extras(t)
	groupNames, extraNames := forTests(manifest.Groups), forTests(extras)
	arguments := append(flagEach("--group", groupNames), flagEach("--extra", extraNames)...)
	if manifest.Tool.UV != nil && manifest.Tool.UV.Workspace != nil {
		arguments = append(arguments, "--all-packages")
	}
	setup := []string{command("uv sync --locked", arguments...)}
	if !t.has("uv.lock") {
		setup = []string{command("uv sync", arguments...) + " && rm uv.lock"}
	}
	if anyHasPytest(manifest.Groups, groupNames) || anyHasPytest(extras, extraNames) {
		return setup
	}
	// This does nothing if pytest came in some other way.
	return append(setup, "uv pip install --python .venv pytest")
}

func poetrySetup(t tree, manifest pyproject) []string {
	groups, extras := forTests(manifest.poetryGroups(true)), forTests(manifest.extras(t))
	// Poetry installs into the active environment.
	install := command(inVenv+"poetry install --no-interaction",
		append(flagEach("--with", groups), flagEach("--extras", extras)...)...)
	if !t.has("poetry.lock") {
		install += " && rm poetry.lock"
	}
	return []string{makeVenv, install, pipInstall + " pytest"}
}

func pipSetup(t tree, manifest pyproject, requirementFiles []string) []string {
	setup := []string{makeVenv}
	// These get a command of their own, as a file with hashes allows nothing beside it that has none.
	if len(requirementFiles) > 0 {
		setup = append(setup, command(pipInstall, flagEach("-r", requirementFiles)...))
	}
	var arguments []string
	if manifest.isInstallable(t) {
		arguments = []string{"-e", withExtras(".", forTests(manifest.extras(t)))}
	}
	groups := forTests(manifest.Groups)
	if len(groups) > 0 {
		// That release brought --group.
		setup = append(setup, command(pipInstall, "pip>=25.1"))
	}
	arguments = append(arguments, flagEach("--group", groups)...)
	return append(setup, command(pipInstall, append(arguments, "pytest")...))
}

func withExtras(project string, extras []string) string {
	if len(extras) == 0 {
		return project
	}
	return project + "[" + strings.Join(extras, ",") + "]"
}
