// Package toolchain is what Glider knows of languages and their build tools. It reads files and runs nothing.
package toolchain

import (
	"io/fs"
	"path"
	"slices"

	"glider/verify"
)

// Suggestion is how to prepare and test a project of one toolchain in a fresh worktree.
type Suggestion struct {
	Name   string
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
		programs:  []string{"go", "gotest", "gotestsum", "richgo", "ginkgo"},
		manifests: []string{"go.mod", "go.sum", "go.work", "go.work.sum"},
		kept:      []verify.Path{"vendor"},
	},
	{
		suggest:  suggestNode,
		programs: []string{"node", "npm", "npx", "pnpm", "yarn", "jest", "mocha", "vitest"},
		manifests: []string{
			"package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc", ".nvmrc", ".node-version", "*.patch",
			"yarn.lock", ".yarnrc*", "pnpm-lock.yaml", "pnpm-workspace.yaml", ".pnpmfile.*",
			"bun.lock*", "deno.json*", "deno.lock",
		},
		kept: []verify.Path{"node_modules", ".yarn"},
	},
	{
		suggest:  suggestPython,
		programs: []string{"python", "python3", "pytest", "tox", "nox", "uv", "poetry", "hatch", "coverage"},
		manifests: []string{
			"pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "constraints*.txt", "Pipfile*",
			"poetry.lock", "poetry.toml", "uv.lock", "uv.toml", ".python-version",
		},
		kept: []verify.Path{".venv", "venv"},
	},
	{
		suggest:   suggestRust,
		programs:  []string{"cargo"},
		manifests: []string{"Cargo.toml", "Cargo.lock", "rust-toolchain", "rust-toolchain.toml"},
	},
	{
		suggest:   suggestJava,
		programs:  []string{"mvn", "mvnw", "gradle", "gradlew"},
		manifests: []string{"pom.xml", "*.gradle", "*.gradle.kts", "gradle.properties", "*.versions.toml"},
	},
	// Ruby, PHP, Elixir, CocoaPods and .NET get warm worktrees, and no suggestions.
	{manifests: []string{"Gemfile*", "*.gemspec"}, kept: []verify.Path{".bundle"}},
	{manifests: []string{"composer.json", "composer.lock"}},
	{manifests: []string{"mix.exs", "mix.lock"}, kept: []verify.Path{"deps"}},
	{manifests: []string{"Podfile*"}, kept: []verify.Path{"Pods"}},
	{manifests: []string{"*.csproj"}},
	// Task runners and version managers serve any language.
	{manifests: append([]string{"Taskfile.y*ml", "justfile", ".tool-versions", "mise.toml"}, makefiles...)},
}

// Detect returns a suggestion for each toolchain that has tests at the top of root. Each has at least one check.
func Detect(root fs.FS) []Suggestion {
	var found []Suggestion
	var programs []string
	for _, known := range toolchains {
		if known.suggest == nil {
			continue
		}
		suggestion := known.suggest(tree{root})
		if len(suggestion.Checks) > 0 {
			found = append(found, suggestion)
			programs = append(programs, known.programs...)
		}
	}
	suggestion := suggestMake(tree{root}, programs)
	if len(suggestion.Checks) > 0 {
		found = append(found, suggestion)
	}
	return found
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
