package toolchain

import (
	"fmt"
	"testing"
	"testing/fstest"

	"glider/verify"
)

const npmInstall = "npm install --no-package-lock"

func TestSubfolders(t *testing.T) {
	testDetect(t, detections{
		"a backend and a frontend": {
			files{
				"pyproject.toml": "[tool.ruff]", "Makefile": "test:\n\t$(MAKE) -C backend test\n",
				"backend/pyproject.toml": "[project]", "backend/tests/test_a.py": "", "backend/Makefile": "test:\n\tpytest\n",
				"frontend/package.json": tested,
			},
			[]string{
				"Python (pip) in backend for backend", makeVenv, pipInstall + " -e . pytest", pytest,
				"Node (npm) in frontend for frontend", npmInstall, "npm test",
			},
		},
		"what is not the repository's own": {
			files{
				"Examples/a/package.json": tested, "test/fixtures/a/package.json": tested, "third_party/a/Cargo.toml": "",
				"a/node_modules/b/package.json": tested, "hello-example/Cargo.toml": "", "tools/go.mod": "",
			},
			nil,
		},
		"members are covered, and others are not": {
			files{"package.json": `{"workspaces": ["p/*"]}`, "p/a/package.json": tested, "site/package.json": tested},
			[]string{
				"Node (npm)", npmInstall, "npm test --workspaces --if-present",
				"Node (npm) in site for site", npmInstall, "npm test",
			},
		},
		"a workspace in a subfolder": {
			files{"rs/Cargo.toml": "[workspace]", "rs/Cargo.lock": "", "rs/a/Cargo.toml": "path = '../b'", "rs/b/Cargo.toml": ""},
			[]string{"Rust in rs for rs", "cargo test --workspace --locked"},
		},
		"modules": {
			files{
				"pom.xml": "<module>a</module>", "a/pom.xml": "", "a/ATest.java": "",
				"CMakeLists.txt": cmakeLists, "lib/CMakeLists.txt": cmakeLists,
			},
			[]string{"Maven", "mvn" + maven, "CMake", ctest},
		},
		"a module outside the Go workspace": {
			files{"go.work": "use ./a", "a/go.mod": "", "a/a_test.go": "", "b/go.mod": "", "b/b_test.go": ""},
			[]string{"Go", "go test ./a/...", "Go in b for b", "GOWORK=off go test ./..."},
		},
		"what a project uses, and what that uses": {
			files{
				"apps/api/go.mod": "replace a => ../../libs/a\nreplace x => ../../../x\n", "apps/api/a_test.go": "",
				"libs/a/go.mod": "replace b => ../b\n", "libs/b/go.mod": "replace a => ../a\n", "libs/c/go.mod": "",
			},
			[]string{"Go in apps/api for apps/api,libs/a,libs/b", "go test ./..."},
		},
		"a project that uses the top runs for every change": {
			files{"go.mod": "", "cli/go.mod": "replace a => ../\n", "cli/a_test.go": ""},
			[]string{"Go", "go test ./...", "Go in cli for ", "go test ./..."},
		},
		"a reference from Windows": {
			files{"T/T.csproj": xunit + `<ProjectReference Include="..\A\A.csproj" />`, "A/A.csproj": "", ".gitignore": "obj"},
			[]string{".NET in T for T,A", "dotnet test ./T.csproj --disable-build-servers"},
		},
		"pytest leaves another environment's tests": {
			files{"pytest.ini": "", "b/setup.py": "", "b/test_b.py": "", "pkg/setup.py": "", "pkg/__init__.py": ""},
			[]string{
				"Python (pip)", makeVenv, pipInstall + " pytest",
				inVenv + "python -m pytest --junitxml=.venv/junit.xml --ignore b => .venv/junit.xml",
				"Python (pip) in b for b", makeVenv, pipInstall + " -e . pytest", pytest,
			},
		},
		"a Makefile that compiles has its own tests": {
			files{"Makefile": demoMakefile + "docs:\n\tnpm --prefix web run docs\n", "web/package.json": tested},
			[]string{"Node (npm) in web for web", npmInstall, "npm test", "Make", "make test"},
		},
	})
}

func TestLockfilesOf(t *testing.T) {
	root := fstest.MapFS{"package.json": {Data: []byte(`{"workspaces": ["p/*"]}`)}}
	for _, file := range []string{
		"yarn.lock", "p/a/package.json", "site/package.json", "api/pyproject.toml", "api/uv.lock", "api/a.py", "api/go.sum",
	} {
		root[file] = &fstest.MapFile{}
	}
	for manifest, want := range map[verify.Path]string{
		"package.json": "[yarn.lock]", "p/a/package.json": "[yarn.lock]", "site/package.json": "[]",
		"api/pyproject.toml": "[api/uv.lock]", "api/a.py": "[]", "api/go.mod": "[]",
	} {
		if got := fmt.Sprint(LockfilesOf(root, manifest)); got != want {
			t.Errorf("%s: got %s, want %s", manifest, got, want)
		}
	}
}
