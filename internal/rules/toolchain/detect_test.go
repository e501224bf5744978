package toolchain

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

type files map[string]string

const (
	tested      = `{"scripts": {"test": "mocha"}}`
	placeholder = `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`
	pytest      = ". .venv/bin/activate && python -m pytest --junitxml=.venv/junit.xml => .venv/junit.xml"
	maven       = " --batch-mode test => **/target/surefire-reports/TEST-*.xml"
	gradle      = " --no-daemon test => **/build/test-results/**/TEST-*.xml"
)

// Each case wants, for each suggestion, its name, its setup and its checks.
type detections map[string]struct {
	files files
	want  []string
}

var detectCases = detections{
	"nothing": {files{"README.md": ""}, nil},
	"go":      {files{"go.mod": "module a"}, []string{"Go", "go test ./..."}},
	"go workspace": {
		files{
			"go.work":  "go 1.22\nuse ./a // first\nuse (\n\t\"./b c\"\n\t../outside\n\t// ./d\n)\n",
			"a/go.mod": "", "b c/go.mod": "", "d/go.mod": "",
		},
		[]string{"Go", "go test ./a/... './b c/...'"},
	},

	"npm":                   {files{"package.json": tested, "package-lock.json": ""}, []string{"Node (npm)", "npm ci", "npm test"}},
	"npm placeholder":       {files{"package.json": placeholder}, nil},
	"npm not json":          {files{"package.json": "{"}, nil},
	"npm test is no script": {files{"package.json": `{"directories": {"test": "test"}}`}, nil},
	"npm no lockfile":       {files{"package.json": tested}, []string{"Node (npm)", "npm install --no-package-lock", "npm test"}},
	"npm workspaces": {
		files{"package.json": `{"workspaces": ["p/*"]}`, "package-lock.json": "", "p/a/package.json": tested, "p/b/package.json": "{}"},
		[]string{"Node (npm)", "npm ci", "npm test --workspaces --if-present"},
	},
	"npm workspace with a placeholder": {
		files{"package.json": `{"workspaces": ["./p/**"]}`, "p/x/it's/package.json": tested, "p/b/package.json": placeholder},
		[]string{"Node (npm)", "npm install --no-package-lock", `npm --workspace 'p/x/it'\''s' test`},
	},
	"npm workspaces with no tests": {files{"package.json": `{"workspaces": ["p/*"]}`, "p/a/package.json": "{}"}, nil},
	"pnpm workspaces": {
		files{
			"package.json": "{}", "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages:\n  - p/*\n  - '!p/old'\n",
			"p/a/package.json": tested, "p/old/package.json": placeholder,
		},
		[]string{"Node (pnpm)", "pnpm install --frozen-lockfile", "pnpm --recursive test"},
	},
	"the named manager beats a stray lockfile": {
		files{"package.json": `{"packageManager": "pnpm@10.0.0", "scripts": {"test": "x"}}`, "package-lock.json": ""},
		[]string{"Node (pnpm)", "pnpm install --no-lockfile", "pnpm test"},
	},
	"yarn classic workspaces": {
		files{"package.json": `{"workspaces": {"packages": ["p/*"]}}`, "yarn.lock": "# v1\n", "p/a/package.json": tested},
		[]string{"Node (Yarn 1)", "yarn install --frozen-lockfile", "yarn --cwd p/a test"},
	},
	"yarn berry": {
		files{"package.json": tested, "yarn.lock": "# generated\n\n__metadata:\n  version: 8\n"},
		[]string{"Node (Yarn)", "yarn install --immutable", "yarn test"},
	},

	"uv": {
		files{
			"uv.lock": "", "tests/test_a.py": "",
			"pyproject.toml": "[project]\n[dependency-groups]\ndev = ['ruff']\ntests = ['pytest', {include-group = 'dev'}]\n",
		},
		[]string{"Python (uv)", "uv sync --locked --group tests", pytest},
	},
	"uv workspace with no lockfile and no pytest": {
		files{"pyproject.toml": "[tool.uv.workspace]\nmembers = ['p/*']\n", "p/a/a_test.py": ""},
		[]string{"Python (uv)", "uv sync --all-packages && rm uv.lock", "uv pip install --python .venv pytest", pytest},
	},
	"poetry": {
		files{
			"poetry.lock": "", "test_a.py": "",
			"pyproject.toml": "[tool.poetry.group.qa]\noptional = true\n[tool.poetry.group.qa.dependencies]\npytest = '^8'\n",
		},
		[]string{"Python (Poetry)", makeVenv, inVenv + "poetry install --no-interaction --with qa", pipInstall + " pytest", pytest},
	},
	"pip with a group and an extra": {
		files{
			"tests/test_a.py": "",
			"pyproject.toml":  "[project.optional-dependencies]\ndocs = []\ntest = ['mock']\n[dependency-groups]\ndev = ['pytest']\n",
		},
		[]string{"Python (pip)", makeVenv, pipInstall + " 'pip>=25.1'", pipInstall + " -e '.[test]' --group dev pytest", pytest},
	},
	"pip with requirements": {
		files{"requirements.txt": "", "requirements-test.txt": "", "requirements-dev.txt": "", "test_a.py": ""},
		[]string{"Python (pip)", makeVenv, pipInstall + " -r requirements.txt -r requirements-test.txt", pipInstall + " pytest", pytest},
	},
	"setup.py": {
		files{"setup.py": `setup(extras_require={"dev": [], "tests": []})`, "test_a.py": ""},
		[]string{"Python (pip)", makeVenv, pipInstall + " -e '.[tests]' pytest", pytest},
	},
	"setup.cfg": {
		files{"setup.py": "", "setup.cfg": "[options.extras_require]\ntesting =\n  mock\n[aliases]\ntest = x\n", "test_a.py": ""},
		[]string{"Python (pip)", makeVenv, pipInstall + " -e '.[testing]' pytest", pytest},
	},
	"django": {
		files{"requirements.txt": "django", "manage.py": "import django", "shop/tests.py": ""},
		[]string{"Python (pip)", makeVenv, pipInstall + " -r requirements.txt", pipInstall + " pytest", inVenv + "python manage.py test"},
	},
	"python with no tests of its own": {files{"pyproject.toml": "[tool.ruff]", ".venv/lib/test_a.py": ""}, nil},

	"rust workspace": {
		files{"Cargo.toml": "[workspace]\n", "Cargo.lock": ""}, []string{"Rust", "cargo test --workspace --locked"},
	},
	"rust ignored lockfile": {files{"Cargo.toml": "", ".gitignore": "/target\nCargo.lock\n"}, []string{"Rust", "cargo test"}},
	"rust no lockfile":      {files{"Cargo.toml": ""}, []string{"Rust", "trap 'rm -f Cargo.lock' EXIT; cargo test"}},

	"maven":                    {files{"pom.xml": "", "build.gradle": ""}, []string{"Maven", "mvn" + maven}},
	"maven wrapper":            {files{"pom.xml": "", "mvnw": "#!/bin/sh"}, []string{"Maven", "./mvnw" + maven}},
	"gradle":                   {files{"settings.gradle.kts": ""}, []string{"Gradle", "gradle" + gradle}},
	"wrapper without its mode": {files{"pom.xml": "", "build.gradle": "", "gradlew": ""}, []string{"Gradle", "sh ./gradlew" + gradle}},

	"make":               {files{"Makefile": "all test: a\n\tgo test\ncheck:\n"}, []string{"Make", "make test"}},
	"make check":         {files{"GNUmakefile": "test := 1\n.PHONY: test\ncheck::\n"}, []string{"Make", "make check"}},
	"make without tests": {files{"Makefile": "# test:\nall:\n\techo test: none\n"}, nil},
	"make runs the same": {files{"go.mod": "", "Makefile": "test:\n\t$(GO) test\n"}, []string{"Go", "go test ./..."}},
	"make runs them through a script": {
		files{"go.mod": "", "Makefile": "test:\n\t./ci/test.sh\n", "ci/test.sh": "go test"}, []string{"Go", "go test ./..."},
	},
	"make runs others": {
		files{"go.mod": "", "Makefile": "test:\n\tbats tests\n"}, []string{"Go", "go test ./...", "Make", "make test"},
	},
}

func TestDetect(t *testing.T) { testDetect(t, detectCases) }

func testDetect(t *testing.T, cases detections) {
	t.Helper()
	for name, c := range cases {
		for way, save := range map[string]func(string) string{
			"plain":        func(content string) string { return content },
			"BOM and CRLF": func(content string) string { return "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n") },
		} {
			root := fstest.MapFS{}
			for file, content := range c.files {
				root[file] = &fstest.MapFile{Data: []byte(save(content))}
				if strings.HasPrefix(content, "#!") {
					root[file].Mode = 0o755
				}
			}
			got := describe(Detect(root, func(program string) bool { return program != "yarn" && program != "conda" }))
			if !slices.Equal(got, c.want) {
				t.Errorf("%s, %s:\n got %q\nwant %q", name, way, got, c.want)
			}
		}
	}
}

func describe(suggestions []Suggestion) []string {
	var lines []string
	for _, suggestion := range suggestions {
		name := suggestion.Name
		if suggestion.Dir != "" {
			name += " in " + suggestion.Dir + " for " + strings.Join(suggestion.Paths, ",")
		}
		lines = append(append(lines, name), suggestion.Setup...)
		for _, check := range suggestion.Checks {
			lines = append(lines, strings.TrimSuffix(check.Run+" => "+check.Report, " => "))
		}
	}
	return lines
}
