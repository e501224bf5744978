package hermetic

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/proc/sandbox"
)

// sharedOutput names the variables that give every tree one folder for what is built from its sources.
var sharedOutput = []string{
	"CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR", "UV_PROJECT_ENVIRONMENT", "PYTHONPYCACHEPREFIX",
	"COVERAGE_FILE", "MYPY_CACHE_DIR", "MIX_BUILD_ROOT", "MIX_BUILD_PATH", "TOX_WORK_DIR",
}

func (p Place) whyDropped(name, value string) string {
	switch {
	case slices.Contains(sharedOutput, name) && (filepath.IsAbs(value) || strings.HasPrefix(value, "..")):
		return "trees would share what is built there"
	case name == "VIRTUAL_ENV" && p.Setup != "":
		return "setup would install into your own environment"
	case name == "COMPOSE_PROJECT_NAME":
		return "trees would share their containers"
	case name == "BASH_ENV" && strings.Contains(value, "direnv"), name == "DIRENV_DIFF", name == "DIRENV_WATCHES":
		return "it would bring back the checkout's variables"
	}
	return ""
}

// SetTemp gives the command a temp folder.
func (e *Environment) SetTemp(temp string) {
	e.Set("TMPDIR", temp)
	e.Set("GOTMPDIR", temp)
	e.Set("CLAUDE_CODE_TMPDIR", temp) // on macOS claude would use /tmp
	e.Set("TMPPREFIX", filepath.Join(temp, "zsh"))
}

func javaProperty(name, value string) string {
	if strings.Contains(value, " ") {
		value = strconv.Quote(value)
	}
	return "-D" + name + "=" + value
}

// FitTools points the tools that would not work in the sandbox, or would share files between trees,
// at the command's own folders. dir is where the command runs.
func (e *Environment) FitTools(dir, pnpmStore string) {
	e.Append("JAVA_TOOL_OPTIONS", javaProperty("java.io.tmpdir", e.Get("TMPDIR")))
	// The user's own daemon would do the work outside the sandbox.
	e.Append("GRADLE_OPTS", "-Dorg.gradle.daemon=false")
	if link := e.Get("UV_LINK_MODE"); link != "clone" {
		e.Set("UV_LINK_MODE", "copy")
	}
	// npm warns of these, so they are only for a project that has pnpm. Which prefix it reads depends on its version.
	if e.hasAbove(dir, "pnpm-lock.yaml") || e.hasAbove(dir, "pnpm-workspace.yaml") ||
		strings.Contains(e.place.Setup, "pnpm") {
		for _, prefix := range []string{"npm_config_", "pnpm_config_"} {
			e.Set(prefix+"store_dir", pnpmStore)
			e.Set(prefix+"package_import_method", "clone-or-copy")
		}
	}
	// These would keep the environment outside the worktree, where only the command that made it has it.
	if e.hasAbove(dir, "poetry.lock") || strings.Contains(e.place.Setup, "poetry") {
		e.Set("POETRY_VIRTUALENVS_IN_PROJECT", "true")
	}
	if e.hasAbove(dir, "Pipfile") {
		e.Set("PIPENV_VENV_IN_PROJECT", "1")
	}
	cargo, _ := os.ReadFile(filepath.Join(cmp.Or(e.Get("CARGO_HOME"), filepath.Join(e.place.Home, ".cargo")),
		"config.toml"))
	if strings.Contains(string(cargo), "target-dir") {
		e.Set("CARGO_TARGET_DIR", filepath.Join(e.place.Worktree, "target"))
	}
}

func (e *Environment) hasAbove(dir, name string) bool {
	for ; sandbox.Contains(e.place.Worktree, dir); dir = filepath.Dir(dir) {
		if durable.Exists(filepath.Join(dir, name)) {
			return true
		}
	}
	return false
}

// FitGoTests makes `go test`, and no other go command, name each test and run it afresh. Otherwise a package that exits
// early prints a plain "ok", and a cached pass answers for a program that a test builds from other sources.
func (e *Environment) FitGoTests() {
	flags := e.goSetting("GOFLAGS")
	if !strings.Contains(flags, "-test.v") && !strings.Contains(flags, "-json") {
		flags += " -test.v=true"
	}
	if !strings.Contains(flags, "count=") {
		flags += " -count=1"
	}
	e.values["GOFLAGS"] = strings.TrimSpace(flags)
}
