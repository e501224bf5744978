package testdiff

import (
	"path"

	"glider/internal/lib/text"
	"glider/verify"
)

var (
	testFolder = text.Pattern(`(?i)(^|/)(tests?|specs?|__tests__|e2e|(unit|integration|functional)[-_]?tests?)/`)
	testName   = text.Pattern(`(^|/)(` +
		`[^/]*[._-](test|spec)s?\.[a-z]+|test[_-][^/]*\.(py|[cm]?[jt]s|sh|bash|rb)|test[A-Z][^/]*\.py|tests?\.[a-z]+|` +
		`[^/]*(Tests?|TestCase|[a-z]IT|Spec)\.(java|kt)|Test[A-Z][^/]*\.(java|kt)|[^/]*\.bats)$`)
	supportFile = text.Pattern(`(^|/)(` +
		`(testdata|__snapshots__|__mocks__|__fixtures__|test[-_]?([uU]tils?|[hH]elpers?|[fF]ixtures))/|` +
		`(conftest\.py|[^/]*\.(snap|golden)|(jest|vitest)\.setup\.\w+|setupTests\.\w+|test[-_]?(util|helper)s?\.\w+)$)`)
	// Tests in these folders are some test's input, or another project's.
	foreignFolder = text.Pattern(`(^|/)(testdata|_*fixtures_*|node_modules|vendor|third_party|site-packages)/`)
	helperName    = text.Pattern(`(?i)(^|[/_.-])(support|helpers?|utils?|common|conftest|setup|lib|mocks?|__init__)[/.]`)
	productFolder = text.Pattern(`(^|/)src/main/`)
)

// IsTestFile reports whether a file is a test, or a helper, fixture or snapshot of tests.
func IsTestFile(file verify.Path) bool {
	name := string(file)
	switch {
	case supportFile().MatchString(name):
		return true
	case productFolder().MatchString(name):
		return false
	case languageOf(file) == nil && !fixtureFolder().MatchString(name):
		return testName().MatchString(name) && otherCode().MatchString(name)
	}
	return testFolder().MatchString(name) || testName().MatchString(name)
}

var (
	// A folder named spec often holds a specification, and a file named test.yml a workflow.
	fixtureFolder = text.Pattern(`(?i)(^|/)(tests?|__tests__|e2e|specs?/fixtures|` +
		`(unit|integration|functional)[-_]?tests?)/`)
	otherCode = text.Pattern(`\.(rb|php|c|cc|cpp|cs|swift|exs|dart|lua|pl|scala|zig)$`)
)

// mayHoldTests says by its name alone whether a file is worth reading.
func mayHoldTests(file verify.Path) bool {
	lang := languageOf(file)
	switch {
	case lang == nil || foreignFolder().MatchString(string(file)):
		return false
	case lang == &golang:
		return goTestFile().MatchString(string(file))
	}
	return lang == &rust || IsTestFile(file)
}

func languageOf(file verify.Path) *language {
	switch path.Ext(string(file)) {
	case ".go":
		return &golang
	case ".py":
		return &python
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return &javascript
	case ".rs":
		return &rust
	case ".java", ".kt", ".kts", ".groovy", ".gradle":
		return &java
	case ".sh", ".bash", ".zsh", ".bats":
		return &shellScript
	}
	return nil
}
