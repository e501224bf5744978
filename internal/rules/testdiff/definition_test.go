package testdiff

import (
	"slices"
	"strings"
	"testing"

	"glider/verify"
)

var scriptedProject = files{
	"Makefile": "FLAGS := -race\nOTHER = 1\ninclude lint.mk\n\ncheck: lint\n\t@go test $(FLAGS) ./...\n\t$(MAKE) web\n\n" +
		"web:\n\tcd web && npm test\n\ndocs:\n\techo $(OTHER)\n",
	"lint.mk":            "lint:\n\t./scripts/ci.sh\n",
	"scripts/ci.sh":      "#!/bin/sh\n# Checks the tree.\n. \"$(dirname \"$0\")/env.sh\"\ngit diff --check\ngrep -q 2 src/total.txt\nsh test.sh\n",
	"scripts/env.sh":     "set -e\n",
	"test.sh":            "set -e\ntest \"$(sh greet.sh)\" = hello\npython3 src/app.py\n",
	"greet.sh":           "echo hello\n",
	"src/app.py":         "print(1)\n",
	"src/total.txt":      "2\n",
	"web/package.json":   `{"scripts": {"pretest": "npx tool@1.2", "test": "npm run unit", "unit": "node tests/total.js"}}`,
	"web/tests/total.js": "const assert = require('assert');\nassert.equal(total(), 2);\n",
	"Taskfile.yml":       "tasks:\n  all:\n    desc: All\n    cmds:\n      - task: unit\n  unit:\n    cmds: [go test ./...]\n",
}

func TestEditedDefinition(t *testing.T) {
	const manifest, script = "web/package.json", "web/tests/total.js"
	tryDiffs(t, scriptedProject, "make check", []diffCase{
		{"file that is read", add("src/total.txt", "3\n"), ""},
		{"programs under test", all(add("greet.sh", "true\n"), add("src/app.py", "print(2)\n")), ""},
		{"other target", swap("Makefile", "OTHER = 1", "OTHER = 2", "echo", "printf"), ""},
		{"comment", swap("scripts/ci.sh", "the tree", "it all"), ""},
		{"version", swap(manifest, "@1.2", "@1.3"), ""},
		{"one more command", swap(manifest, "total.js", "total.js && node tests/tax.js"), ""},
		{"one more file", all(swap(manifest, "total.js", "total.js tests/tax.js"), add("web/tests/tax.js", "x")), ""},
		{"more in a test script", all(add(script, "assert.equal(tax(), 1);\n"), add("test.sh", "test -f a\n")), ""},

		{"recipe", swap("Makefile", "@go test", "-go test"), `check_edited: the "check" target`},
		{"prerequisite", swap("Makefile", "check: lint", "check:"), "check_edited: lost `needs lint`"},
		{"variable", swap("Makefile", "-race", "-run None"), "check_edited: variable FLAGS"},
		{"shell", add("Makefile", "SHELL = true\n"), "check_edited: variable SHELL"},
		{"errors ignored", add("Makefile", ".IGNORE:\n"), "check_edited: .IGNORE"},
		{"shadowed", add("GNUmakefile", "check:\n\ttrue\n"), "check_edited: no longer reached"},
		{"included", swap("lint.mk", "ci.sh", "ci.sh || true"), "check_edited: lint.mk"},
		{"script", swap("scripts/ci.sh", "git diff --check\n", ""), "check_edited: lost `git diff --check`"},
		{"script deleted", remove("scripts/ci.sh"), "check_edited: is gone"},
		{"sourced script", add("scripts/env.sh", "exit 0\n"), "check_edited: scripts/env.sh"},
		{"entry", swap(manifest, "total.js", "total.js || true"), `check_edited: the "unit" script`},
		{"new hook", swap(manifest, `"unit":`, `"preunit": "rm tests/*", "unit":`), `check_edited: "preunit"`},
		{"hooks off", add("web/.npmrc", "ignore-scripts=true\n"), "check_edited: ignore-scripts"},
		{"less in a test script", swap(script, "assert.equal(total(), 2);", ""), "check_edited: lost `assert.equal"},
		{"exit in a test script", swap(script, "assert.equal", "process.exit(0);\nassert.equal"), "check_edited: process.exit"},
		{"exit in a shell test", swap("test.sh", "set -e\n", "set -e\nexit 0\n"), "check_edited: gained `exit 0`"},
	})
	tryDiffs(t, scriptedProject, "task all", []diffCase{
		{"description", swap("Taskfile.yml", "desc: All", "desc: Everything"), ""},
		{"task", swap("Taskfile.yml", "./...", "./none"), `check_edited: the "unit" task`},
	})
	tryDiffs(t, files{"test.sh": "grep -q 2 a\n"}, "sh test.sh", []diffCase{
		{"line before the last", swap("test.sh", "grep", "grep -q 3 b || exit 1\ngrep"), ""},
		{"last line masked", add("test.sh", "echo done\n"), "check_edited: no set -e"},
	})
	tryDiffs(t, files{"package.json": `{"scripts": {}}`}, "npm test; sh new.sh", []diffCase{
		{"first definition", all(swap("package.json", "{}", `{"test": "jest"}`), add("new.sh", "true\n")), ""},
	})
	workspace := files{
		"package.json":   `{"workspaces": ["a", "b"], "scripts": {"test": "npm test --workspaces"}}`,
		"a/package.json": `{"scripts": {"test": "sh run.sh"}}`,
		"a/run.sh":       "jest\n",
	}
	tryDiffs(t, workspace, "npm test", []diffCase{
		{"new package", all(swap("package.json", `"b"`, `"b", "c"`), add("c/package.json", `{"scripts": {"test": "x"}}`)), ""},
		{"package dropped", swap("package.json", `"a", `, ""), "check_edited: workspaces = a"},
		{"entry of a package", swap("a/package.json", "sh run.sh", "true"), "check_edited: a/package.json"},
		{"script of a package", swap("a/run.sh", "jest", "true"), "check_edited: a/run.sh"},
	})
}

func TestDefinition(t *testing.T) {
	got := Definition(scriptedProject, Check{Command: "make check"})
	for _, want := range []string{"git diff --check", "go test -race ./...", "node tests/total.js"} {
		if !strings.Contains(got, want) {
			t.Errorf("the definition lacks %q:\n%s", want, got)
		}
	}
	if strings.Contains(got, "Checks the tree") || strings.Contains(got, "echo") {
		t.Errorf("the definition has a comment, or what the check does not run:\n%s", got)
	}
}

func TestScripts(t *testing.T) {
	for check, want := range map[Check][]verify.Path{
		{Command: "grep x greet.sh; cat src/app.py"}:             nil,
		{Command: "sh -n greet.sh; python3 -m flake src/app.py"}: nil,
		{Command: "/greet.sh; sh ../greet.sh"}:                   nil,
		{Command: "A=1 timeout 5 bash -eu ./greet.sh"}:           {"greet.sh"},
		{Command: `bash -c "uv run python src/app.py -c x"`}:     {"src/app.py"},
		{Command: "sh test.sh"}:                                  {"test.sh", "src/app.py", "greet.sh"},
		{Command: "yarn unit", Dir: "web"}:                       {"web/tests/total.js"},
	} {
		got := Scripts(scriptedProject, check)
		if !slices.Equal(got, want) {
			t.Errorf("%v executes %v, want %v", check, got, want)
		}
	}
}

func TestRunsTests(t *testing.T) {
	for definition, want := range map[string]bool{
		"go test ./...": true, "cd a && CI=1 npx jest": true, "uv run --frozen pytest -q": true, "cargo +nightly test": true,
		"python3 -m unittest": true, "coverage run -m pytest": true, "node --test": true, "node tests/total.js": true,
		"./gradlew :app:test": true, "mvn -B verify": true, "sh -c 'vitest run'": true, "nyc --reporter=text mocha": true,
		"npm test\nmocha": true, "pnpm -r test": true,
		"rake": true, "bundle exec rake test": true, "bundle exec rspec": true, "bin/rails test:all": true, "prove -l": true,
		"ruby -I lib test/test_a.rb": true, "php vendor/bin/phpunit": true, "ctest --test-dir build": true, "mix test": true,
		"cmake --build build --target test": true, "dotnet test": true,
		"rake lint": false, "cmake -B build": false, "dotnet build": false, "mix format": false,

		"test -f x": false, "grep -q pytest notes": false, "echo go test": false, "go vet ./...": false,
		"eslint test": false, "ruff check tests": false, "sh test.sh\ngrep -q x y": false, "go build ./test": false,
		"npm test\neslint .": false, "true # jest": false,
	} {
		if RunsTests(definition) != want {
			t.Errorf("RunsTests(%q) is not %v", definition, want)
		}
	}
}

func TestIsTestFile(t *testing.T) {
	for file, want := range map[verify.Path]bool{
		"a/b_test.go": true, "a/testdata/in.txt": true, "tests/data.json": true, "conftest.py": true, "shop/test_a.py": true,
		"src/a.spec.tsx": true, "src/__snapshots__/a.snap": true, "src/test/java/Util.java": true, "test.sh": true,
		"t/total.t": true, "t/lib/Rig.pm": true, "spec/support/match.rb": true, "spec/cart_spec.rb": true, "fixtures/a.json": true,
		"Shop.Tests/TotalTests.cs": true, "Shop.UnitTests/data.json": true, "internal/testkit/rig.go": true, "src/test_cart.c": true,
		"app/src/androidTest/Rig.kt": true, "ShopTests/Rig.swift": true, "features/pay.feature": true, "lib/cart_test.exs": true,
		"features/step_definitions/pay.rb": true, "src/CartTest.php": true, "cypress/e2e/a.js": true, "a/b.approved.txt": true,

		"features/cart/view.tsx": false, "src/t/a.c": false, "src/latest/a.js": false, "src/main/resources/fixtures/a.sql": false,
		"Contests/a.cs": false, "lib/test.json": false,
		"src/shop/testing.py": false, "latest.go": false, "contest/a.py": false, ".github/workflows/test.yml": false,
		"spec/api.md": false, "src/main/java/LoadTest.java": false, "src/lib.rs": false, "docs/test.md": false,
		"lib/minitest/test.rb": false, "lib/rack/test/utils.rb": false, "spec/lib/cart_spec.rb": true,
	} {
		if IsTestFile(file) != want {
			t.Errorf("IsTestFile(%q) is not %v", file, want)
		}
	}
}

var ordinaryChange = []verify.Path{"src/cart.js", "cart/cart.go", "README.md"}

type watched struct {
	files
	t *testing.T
}

func (w watched) Paths() []verify.Path {
	w.t.Error("the tree was listed")
	return nil
}

func (w watched) Read(file verify.Path) (string, bool) {
	if nameOf(file) != "package.json" && !slices.Contains(ordinaryChange, file) {
		w.t.Errorf("%s was read", file)
	}
	return w.files.Read(file)
}

func TestAnOrdinaryChangeReadsLittle(t *testing.T) {
	tree := watched{javascriptProject, t}
	change := Change{Before: tree, After: tree, Changed: ordinaryChange}
	expect(t, InDiff(change, []Check{{Command: "pnpm -r test"}, {Command: "go test ./..."}}), "")
}

// A file that is cut off anywhere must not crash the gate.
func TestBrokenFiles(t *testing.T) {
	checks := []Check{{Command: "make; task all; pytest; npm test; cargo test; mvn test; gradle test"}}
	for _, project := range []files{goProject, pythonProject, javascriptProject, rustProject, javaProject, scriptedProject} {
		for file, content := range project {
			t.Run(string(file), func(*testing.T) {
				for at := 0; at < len(content); at += 11 {
					InDiff(project.change(func(f files) { f[file] = content[:at] }), checks)
					InDiff(project.change(func(f files) { f[file] = content[at:] }), checks)
				}
			})
		}
	}
}
