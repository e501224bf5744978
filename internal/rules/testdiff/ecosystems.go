package testdiff

import (
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

// ecosystem is the test files that the same runners may take.
type ecosystem struct {
	extensions string
	// runners take no other files.
	runners []runner
	// command matches the text of a check that starts one of its runners.
	command pattern
	// test matches the start of a test, where the source is not read.
	test pattern
	// hasTitles is true if its tests are named by any text.
	hasTitles bool
	// isListed is true if a build file names each test file, and several may count as one test.
	isListed bool
}

var ecosystems = []ecosystem{
	{extensions: ".go", runners: []runner{byGo}, command: text.Pattern(`\b(go test|gotestsum|ginkgo)\b`)},
	{extensions: ".rs", runners: []runner{byCargo}, command: text.Pattern(`\bcargo (\S+ )?(test|nextest|llvm-cov)\b`)},
	{
		extensions: ".py", runners: []runner{byPytest, byUnittest},
		command: text.Pattern(`\b(py\.?test|unittest|tox|nox|nose2|manage\.py test)\b`),
	},
	{
		extensions: ".js .jsx .mjs .cjs .ts .tsx .mts .cts", runners: []runner{byJest, byVitest, byMocha, byNode},
		command: text.Pattern(`\b(jest|vitest|mocha|ava|tape?|uvu|jasmine|karma|playwright|cypress|(bun|deno) test)\b|` +
			`\b(node|tsx)\b.* --test\b`),
		hasTitles: true,
	},
	{
		extensions: ".java .kt", runners: []runner{bySurefire, byGradle},
		command: text.Pattern(`(?i)\b(mvnw?|gradlew?)\b|junit`),
	},
	{extensions: ".bats", command: text.Pattern(`\bbats\b`), hasTitles: true},

	{
		extensions: ".rb", command: text.Pattern(`\b(rspec|rake|ruby|rails test)\b`),
		test: anyOf(`^\s*(def test_|(it|test|specify|scenario)[ (]+['"{])`),
	},
	{
		extensions: ".php", command: text.Pattern(`\b(phpunit|pest|paratest|composer|artisan test)\b`),
		test: anyOf(`\bfunction test\w*\(`, `@test\b`, `#\[Test\]`, `^(it|test)\(['"]`),
	},
	{
		extensions: ".c .cc .cpp .cxx", command: text.Pattern(`\b(ctest|ceedling|(make|meson|ninja)\b.* (test|check))\b`),
		test:     anyOf(`^\s*(TEST\w*|BOOST_AUTO_TEST_CASE|START_TEST|SCENARIO)\(`, `^(static )?(void|int) test\w*\(`),
		isListed: true,
	},
	{
		extensions: ".cs", command: text.Pattern(`\bdotnet test\b`),
		test: anyOf(`^\s*\[(Fact|Theory|Test|TestCase|TestMethod)\b`),
	},
	{extensions: ".exs .ex", command: text.Pattern(`\bmix test\b`), test: anyOf(`^\s*test "`)},
	{extensions: ".t .pl", command: text.Pattern(`\b(prove|make test)\b`), test: anyOf(`^use Test2?::`)},
}

func ecosystemOf(file verify.Path) *ecosystem {
	extension := " " + path.Ext(string(file)) + " "
	at := slices.IndexFunc(ecosystems, func(e ecosystem) bool { return strings.Contains(" "+e.extensions+" ", extension) })
	if at < 0 {
		return nil
	}
	return &ecosystems[at]
}

// mayBeRunBy is false for the runner of another ecosystem. A report or a protocol such as TAP may be of any.
func (e *ecosystem) mayBeRunBy(by runner) bool {
	isOwner := func(other ecosystem) bool { return slices.Contains(other.runners, by) }
	return isOwner(*e) || !slices.ContainsFunc(ecosystems, isOwner)
}

// countIn counts the tests of a file whose source is not read.
func (e *ecosystem) countIn(tree Tree, file verify.Path) int {
	content, _ := tree.Read(file)
	return len(e.test().FindAllStringIndex(content, -1))
}

// keys returns each name in the source that a runner's name for a test may stand for.
func (e *ecosystem) keys(name string) []string {
	if e.hasTitles {
		return []string{name}
	}
	if at := strings.IndexAny(name, "[(/"); at >= 0 {
		name = name[:at]
	}
	return distinct(append(words(name), name))
}
