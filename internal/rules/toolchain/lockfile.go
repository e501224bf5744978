package toolchain

import (
	"io/fs"
	"path"
	"slices"

	"glider/verify"
)

// Not *.lock, which people also write by hand.
var lockfiles = []string{
	"go.sum", "go.work.sum", "Gopkg.lock",
	"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "deno.lock",
	"poetry.lock", "uv.lock", "pdm.lock", "Pipfile.lock", "pylock.toml", "pylock.*.toml", "pixi.lock", "conda-lock.yml",
	"Cargo.lock", "Gemfile.lock", "composer.lock", "mix.lock", "Podfile.lock", "Package.resolved", "pubspec.lock",
	"packages.lock.json", "gradle.lockfile", "MODULE.bazel.lock", "flake.lock", ".terraform.lock.hcl",
}

// IsLockfile reports whether a package manager writes the file, to pin dependencies.
func IsLockfile(file verify.Path) bool { return matchesAny(lockfiles, path.Base(string(file))) }

// pinnedBy has the lockfiles that change with each manifest's dependencies.
var pinnedBy = map[string][]string{
	"go.mod": {"go.sum"},
	"package.json": {
		"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "deno.lock",
	},
	"deno.json*":       {"deno.lock"},
	"pyproject.toml":   {"uv.lock", "poetry.lock", "pdm.lock", "pixi.lock"},
	"Pipfile":          {"Pipfile.lock"},
	"environment.y*ml": {"conda-lock.yml"},
	"Cargo.toml":       {"Cargo.lock"},
	"Gemfile":          {"Gemfile.lock"},
	"*.gemspec":        {"Gemfile.lock"},
	"composer.json":    {"composer.lock"},
	"mix.exs":          {"mix.lock"},
	"*.*proj":          {"packages.lock.json"},
	"build.gradle*":    {"gradle.lockfile"},
	"Podfile":          {"Podfile.lock"},
	"Package.swift":    {"Package.resolved"},
	"pubspec.yaml":     {"pubspec.lock"},
}

// LockfilesOf returns those that pin a manifest's dependencies: the ones beside it, or else its workspace's.
func LockfilesOf(root fs.FS, manifest verify.Path) (found []verify.Path) {
	var names []string
	for pattern, lockfiles := range pinnedBy {
		if matches(pattern, path.Base(string(manifest))) {
			names = lockfiles
		}
	}
	if len(names) == 0 {
		return nil
	}
	own := tree{root: root}.at(path.Dir(string(manifest)))
	if !own.has(path.Base(string(manifest))) {
		return nil
	}
	for _, folder := range slices.Backward(own.andAbove()) {
		if inside, isAbove := folder.pathTo(own); isAbove && !sharesLockfile(folder, inside, path.Base(string(manifest))) {
			continue
		}
		for _, name := range folder.glob(names...) {
			found = append(found, verify.Path(path.Join(folder.dir, name)))
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

func sharesLockfile(outer tree, folder, manifest string) bool {
	// Each module of a Go workspace has its own.
	return manifest != "go.mod" && slices.ContainsFunc(toolchains, func(known toolchain) bool {
		return matchesAny(known.manifests, manifest) && known.covers != nil && known.covers(outer, folder)
	})
}
