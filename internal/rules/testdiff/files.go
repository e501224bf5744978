package testdiff

import (
	"path"

	"glider/internal/lib/text"
	"glider/verify"
)

var (
	// All that these folders have is for tests.
	fixtureFolder = anyOf(
		`(?i:(^|/)(tests?|__tests__|e2e|cypress|testsuites?|test_driver|specs?/(fixtures|support|data)|`+
			`(unit|integration|functional|acceptance|system)[-_]?tests?)/)`,
		`(^|/)([\w.]*(\.Tests?|[a-zA-Z]Tests|\.Specs)|src/(it|[a-z]+[A-Z]?\w*Test)|features/(step_definitions|steps|support))/`,
		`^x?t/`)
	// A folder named spec often holds a specification, and a file named test.yml a workflow. Only code counts there.
	specFolder = text.Pattern(`(?i)(^|/)specs?/`)
	testName   = text.Pattern(`(^|/)(` +
		`[^/]*[._-](test|spec|unittest|cy|SUITE)s?\.[a-z]+|test[A-Z][^/]*\.py|tests?\.[a-z]+|` +
		`test[_-][^/]*\.(py|[cm]?[jt]s|sh|bash|rb|c|cc|cpp|lua|[rR]|jl)|` +
		`[^/]*(Tests?|TestCase|[a-z]IT|Spec)\.(java|kt|groovy|scala|php|cs|fs|vb|swift|m|hs)|Test[A-Z][^/]*\.(java|kt)|` +
		`[^/]*\.(bats|t|phpt|feature|tftest\.hcl))$`)
	supportFile = text.Pattern(`(^|/)(` +
		`(testdata|test[-_]data|testkit|_*fixtures_*|__\w*snapshots__|__mocks__|` +
		`test[-_]?([uU]tils?|[hH]elpers?|[fF]ixtures|[sS]upport))/|` +
		`(conftest\.py|[^/]*\.(snap|golden|ambr|(approved|verified)\.\w+)|(jest|vitest)\.setup\.\w+|setupTests\.\w+|` +
		`(test|spec|rails)[-_]?(util|helper)s?\.\w+)$)`)
	// Tests in these folders are some test's input, or another project's.
	foreignFolder = text.Pattern(`(^|/)(testdata|_*fixtures_*|node_modules|vendor|third_party|site-packages)/`)
	helperName    = text.Pattern(`(?i)(^|[/_.-])(support|helpers?|utils?|common|conftest|setup|lib|mocks?|__init__)[/.]`)
	// By the custom of these languages, such a folder has only what is shipped.
	productFolder = text.Pattern(`(^|/)src/main/|^lib/.*\.(rb|pm|ex|dart)$`)
	otherCode     = text.Pattern(`\.(rb|php|phpt|c|cc|cpp|cxx|m|cs|fs|vb|swift|exs?|erl|dart|lua|pl|pm|t|scala|zig|hs|ml|` +
		`clj[cs]?|cr|nim|jl|[rR]|sql|feature|hcl)$`)
)

// IsTestFile reports whether a file in one of the usual places is a test, or a helper, fixture or snapshot of tests.
func IsTestFile(file verify.Path) bool {
	name := string(file)
	switch {
	case productFolder().MatchString(name):
		return false
	case supportFile().MatchString(name), fixtureFolder().MatchString(name):
		return true
	}
	return isCode(file) && (specFolder().MatchString(name) || testName().MatchString(name))
}

func isCode(file verify.Path) bool {
	return languageOf(file) != nil || otherCode().MatchString(string(file))
}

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
