package toolchain

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestCoverageIsSuggestedOnlyWhereItCannotFailTheCheck(t *testing.T) {
	node := func(script, more string) string { return `{"scripts": {"test": "` + script + `"}` + more + "}" }
	const (
		v8     = `, "devDependencies": {"@vitest/coverage-v8": "3"}`
		plugin = "<artifactId>jacoco-maven-plugin</artifactId><goal>prepare-agent</goal>"
		report = "tasks.jacocoTestReport {\n  reports { xml.required.set(true) }\n}\n"
		group  = "[dependency-groups]\ntest = ['pytest-cov>=5']\n"
	)
	// Each case wants a part of the command, or "" for no coverage.
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"jest":                  {files{"package.json": node("jest --ci", "")}, "npm test -- --coverage "},
		"jest with pnpm":        {files{"package.json": node("jest", ""), "pnpm-lock.yaml": ""}, "pnpm test --coverage "},
		"ts-jest":               {files{"package.json": node("jest", `, "jest": {"preset": "ts-jest"}`)}, "--coverage"},
		"jest's threshold":      {files{"package.json": node("jest", ""), "jest.config.js": "coverageThreshold: {}"}, ""},
		"jest's other settings": {files{"package.json": node("jest", ""), "jest.config.js": "require('../base')"}, ""},
		"jest and more":         {files{"package.json": node("jest && eslint .", "")}, ""},
		"vitest":                {files{"package.json": node("vitest run", v8)}, "--coverage.provider=v8"},
		"vitest, no provider":   {files{"package.json": node("vitest run", "")}, ""},
		"vitest's threshold":    {files{"package.json": node("vitest", v8), "vite.config.ts": "thresholds: {}"}, ""},
		"c8":                    {files{"package.json": node("c8 mocha", "")}, "npm test && node_modules/.bin/c8 report"},
		"nyc's threshold":       {files{"package.json": node("nyc mocha", ""), ".nycrc": `"check-coverage": true`}, ""},

		"pytest-cov":             {files{"test_a.py": "", "requirements-dev.txt": "a\r\nPytest_Cov==5\r\n"}, "--cov "},
		"pytest-cov in a group":  {files{"test_a.py": "", "uv.lock": "", "pyproject.toml": group}, "--cov "},
		"pytest-cov with Poetry": {files{"test_a.py": "", "pyproject.toml": "[tool.poetry.group.dev.dependencies]\npytest-cov = '5'"}, "--cov "},
		"pytest-cov's threshold": {files{"test_a.py": "", "pyproject.toml": group, ".coveragerc": "fail_under = 90"}, ""},
		"pytest-cov, left out":   {files{"test_a.py": "", "uv.lock": "", "pyproject.toml": "", "requirements.txt": "pytest-cov"}, ""},
		"pytest-cov, at times":   {files{"test_a.py": "", "requirements.txt": "pytest-cov; os_name == 'nt'"}, ""},

		"Maven":              {files{"pom.xml": plugin}, "test jacoco:report"},
		"Maven's profile":    {files{"pom.xml": "<profiles>" + plugin + "</profiles>"}, ""},
		"Gradle":             {files{"build.gradle.kts": report}, "test jacocoTestReport"},
		"Gradle's threshold": {files{"build.gradle.kts": report + "jacocoTestCoverageVerification {}"}, ""},
		"Gradle with no XML": {files{"build.gradle": "plugins { id 'jacoco' }"}, ""},
	} {
		root := fstest.MapFS{}
		for file, content := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(content)}
		}
		check := Detect(root, nil)[0].Checks[0]
		if (check.Coverage == "") != (c.want == "") || !strings.Contains(check.Run, c.want) {
			t.Errorf("%s: got %+v, want %q", name, check, c.want)
		}
	}
}
