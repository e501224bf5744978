// Package toolchain is what Glider knows of languages and their build tools. It reads files and runs nothing.
package toolchain

import (
	"path"
	"slices"

	"glider/verify"
)

// Suggestion is how to prepare and test a project of one toolchain in a fresh worktree.
type Suggestion struct {
	Name string
	// Dir is the project's folder, or "" for the top. Paths are what its checks depend on, or nil for everything.
	Dir    string
	Paths  []string
	Setup  []string
	Checks []Check
}

// Check is a command that runs tests.
type Check struct {
	Run string
	// Report is a glob of the JUnit XML files that it writes, from the check's folder, or "". It may hold * and **.
	Report string
	// Coverage is the same for its coverage reports.
	Coverage string
}

type toolchain struct {
	// suggest returns no checks for a project that has no tests of this kind.
	suggest func(tree) Suggestion
	// covers reports whether the checks of a project also run the tests of one in that folder of it. nil is for never.
	covers func(outer tree, folder string) bool
	// programs are the words by which a Makefile would run the same tests.
	programs []string
	// manifests are patterns for the names of the files that its package manager reads.
	manifests []string
	// kept are the folders into which it installs dependencies.
	kept []verify.Path
}

var toolchains = []toolchain{
	{
		suggest:   suggestGo,
		covers:    isInGoWorkspace,
		programs:  []string{"go", "gotest", "gotestsum", "richgo", "ginkgo"},
		manifests: []string{"go.mod", "go.sum", "go.work", "go.work.sum"},
		kept:      []verify.Path{"vendor"},
	},
	{
		suggest:  suggestNode,
		covers:   isInNodeWorkspace,
		programs: []string{"node", "npm", "npx", "pnpm", "yarn", "bun", "jest", "mocha", "vitest"},
		manifests: []string{
			"package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc", ".nvmrc", ".node-version", "*.patch",
			"yarn.lock", ".yarnrc*", "pnpm-lock.yaml", "pnpm-workspace.yaml", ".pnpmfile.*",
			"bun.lock*", "bunfig.toml",
		},
		kept: []verify.Path{"node_modules", ".yarn", ".husky/_"},
	},
	{
		suggest:   suggestDeno,
		covers:    isDenoWorkspace,
		programs:  []string{"deno"},
		manifests: []string{"deno.json*", "deno.lock"},
	},
	{
		suggest:  suggestPython,
		covers:   isInPythonProject,
		programs: []string{"python", "python3", "pytest", "tox", "nox", "uv", "poetry", "hatch", "coverage"},
		manifests: []string{
			"pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "constraints*.txt", "Pipfile*",
			"poetry.lock", "poetry.toml", "uv.lock", "uv.toml", ".python-version", "environment.yml", "environment.yaml",
		},
		kept: []verify.Path{".venv", "venv"},
	},
	{
		suggest:   suggestRust,
		covers:    isInCargoWorkspace,
		programs:  []string{"cargo"},
		manifests: []string{"Cargo.toml", "Cargo.lock", "rust-toolchain", "rust-toolchain.toml"},
	},
	{
		suggest:   suggestJava,
		covers:    isJavaModule,
		programs:  []string{"mvn", "mvnw", "gradle", "gradlew"},
		manifests: []string{"pom.xml", "*.gradle", "*.gradle.kts", "gradle.properties", "*.versions.toml"},
	},
	{
		suggest:   suggestNative,
		covers:    coversAll,
		programs:  append([]string{"cmake", "ctest", "meson", "ninja"}, compilers...),
		manifests: []string{"CMakeLists.txt", "meson.build", "meson.options", "meson_options.txt"},
	},
	{
		suggest:   suggestRuby,
		programs:  []string{"ruby", "rake", "rspec", "bundle", "rails"},
		manifests: []string{"Gemfile*", "*.gemspec", ".ruby-version"},
		kept:      []verify.Path{".bundle"},
	},
	{
		suggest:   suggestPHP,
		programs:  []string{"php", "phpunit", "pest", "composer"},
		manifests: []string{"composer.json", "composer.lock"},
	},
	{
		suggest:   suggestElixir,
		covers:    isInUmbrella,
		programs:  []string{"mix"},
		manifests: []string{"mix.exs", "mix.lock"},
		kept:      []verify.Path{"deps"},
	},
	{
		suggest:   suggestDotnet,
		covers:    isInSolution,
		programs:  []string{"dotnet"},
		manifests: slices.Concat(dotnetProjects, dotnetSolutions, []string{"Directory.*.props", "global.json"}),
	},
	// CocoaPods gets warm worktrees, and no suggestions.
	{manifests: []string{"Podfile*"}, kept: []verify.Path{"Pods"}},
	// Task runners and version managers serve any language.
	{manifests: append([]string{"Taskfile.y*ml", "justfile", ".tool-versions", "mise.toml"}, makefiles...)},
}

// IsManifest reports whether a package manager reads the file, so that setup has to run again when it changes.
func IsManifest(file verify.Path) bool {
	folder, name := path.Split(string(file))
	if path.Base(folder) == "requirements" && path.Ext(name) == ".txt" {
		return true
	}
	return slices.ContainsFunc(toolchains, func(known toolchain) bool { return matchesAny(known.manifests, name) })
}

// KeptFolders returns the names of the folders that package managers install dependencies into.
func KeptFolders() []verify.Path {
	var folders []verify.Path
	for _, known := range toolchains {
		folders = append(folders, known.kept...)
	}
	return folders
}
