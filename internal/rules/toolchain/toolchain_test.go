package toolchain

import (
	"slices"
	"testing"

	"glider/verify"
)

func TestKindsOfFile(t *testing.T) {
	type kind struct{ manifest, source bool }
	for want, files := range map[kind][]verify.Path{
		{source: true}: {
			"main.go", "a/b_test.go", "src/lib.rs", "lib/x.js", "src/App.tsx", "src/config.js", "src/config.py", "a.c", "a.hpp",
			"A.cs", "a.rb", "a.php", "A.kt", "A.swift", "A.java", "plot.R", "greet.sh", "app.config.php",
		},
		{manifest: true}: {
			"go.mod", "web/package.json", "bun.lockb", "requirements-dev.txt", "dev-requirements.txt", "requirements/ci.txt",
			"setup.py", "app/build.gradle.kts", "mix.exs", "Taskfile.yml", "Taskfile.yaml", "Makefile", "patches/a.patch",
		},
		{}: {
			"README.md", "go", "notes.txt", "package.json.bak", "requirements/why.md", "tests/conftest.py", "build.rs",
			"jest.config.js", "vite.config.mts", "webpack.config.prod.js", "karma.conf.js", ".eslintrc.js", ".mocharc.cjs",
			".pnp.cjs", ".yarn/releases/yarn-4.cjs", "Package.swift",
		},
	} {
		for _, file := range files {
			got := kind{IsManifest(file), IsSource(file)}
			if got != want {
				t.Errorf("%s is %+v, want %+v", file, got, want)
			}
		}
	}
}

func TestKeptFolders(t *testing.T) {
	got := slices.Sorted(slices.Values(KeptFolders()))
	want := []verify.Path{".bundle", ".husky/_", ".venv", ".yarn", "Pods", "deps", "node_modules", "vendor", "venv"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
