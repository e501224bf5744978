package testdiff

import (
	"regexp"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

type pattern = func() *regexp.Regexp

// language is what is known of the tests of one language. Its patterns are matched on bare code.
type language struct {
	syntax
	indented  bool               // blocks are made by indentation
	blocks    func(code) []block // finds the tests, and what groups or helps them
	mark      pattern            // in the head of a test or a group, keeps it from running or from failing
	skip      pattern            // does so from a body, or from the top of the file
	off       pattern            // the name of a mark that has no condition
	assertion pattern            // can fail a test
	// hides says why the runner leaves out a whole file, or "".
	hides func(verify.Path, code) string
}

var never = text.Pattern(`[^\s\S]`)

func anyOf(expressions ...string) pattern {
	return text.Pattern("(?m)" + strings.Join(expressions, "|"))
}

func hidesNothing(verify.Path, code) string { return "" }

// helperCall matches the names that people give to their own assertions.
const helperCall = `\b_?(assert|check|expect|verify|must|should|ensure|require[A-Z_])\w*[!.(]`

var golang = language{
	syntax: syntax{comment: "//", blockComments: true, quotes: []string{`"`, "'", "`"}, long: []string{"`"}, raw: "`"},
	blocks: goBlocks,
	mark:   never,
	skip: anyOf(`\b(t|tb|b|f|T\(\))\.Skip\(`, `\b\w+\.Skip(f|Now)\(`, `\b[sS]kip(If|Unless|On|Without)\w*\(`,
		`\bruntime\.Goexit\(`),
	off: never,
	assertion: anyOf(`\b(t|tb|f|tt|test)\.(Error|Fatal|Fail)\w*\(`, `\w\((t|tb)[,)]`, `\bpanic\(`,
		`\b(require|Expect)[.(]`, `\b(s|suite)\.(Require|Assert|\w*Equal\w*|\w*Error\w*|True|False|\w*Nil)\(`, helperCall),
	hides: goHides,
}

var python = language{
	syntax:   syntax{comment: "#", quotes: []string{`"""`, "'''", `"`, "'"}, long: []string{`"""`, "'''"}},
	indented: true,
	blocks:   pythonBlocks,
	mark:     anyOf(`@(\w+\.)*(skip\w*(\(\s*(True|False))?|xfail\w*|expectedFailure)\b`),
	skip: anyOf(`\bpytestmark\s*=[^=]*?mark\.(skipif(\(\s*True)?|skip|xfail)\b`,
		`\bpytest\.(skip|xfail|importorskip|exit)\(`, `\bskipTest\(`, `\braise (\w+\.)*SkipTest\b`,
		`\b__test__\s*=\s*False`, `\b(os\._exit|sys\.exit)\(0?\)`, `\b(except |suppress\()AssertionError`),
	off:       text.Pattern(`(mark\.|@|unittest\.)skip$`),
	assertion: anyOf(`\bassert\b`, `\b(raises|warns|fail|deprecated_call)\(`, `\braise AssertionError`, helperCall),
	hides:     pythonHides,
}

var javascript = language{
	syntax: syntax{
		comment: "//", blockComments: true, quotes: []string{`"`, "'", "`"}, long: []string{"`"}, literal: regexpLiteral,
	},
	blocks: javascriptBlocks,
	mark: anyOf(`\A[\w.]+\.(skip|todo|skipIf|runIf|failing|fails|fixme)\b`, `\Ax\w+`,
		`[{,]\s*(skip|todo)(: *[^f\s]|\s*[,}])`),
	skip: anyOf(`\b(this|t|ctx|context)\.(skip|todo)\(`, `\btest\.(skip|fixme|fail)\((\)|[\w!])`, `\bprocess\.exit\(0?\)`),
	off:  text.Pattern(`^(x\w+|(it|test|describe|suite|context)\.(skip|todo))$`),
	assertion: anyOf(`\bthrow\b`, `\bt\.(is|not|true|false|\w*[eE]qual|throws\w*|match|like|snapshot)\(`,
		`\b(strictEqual|deepStrictEqual|deepEqual|equal|ok)\(`, `\bprocess\.exit(\([^0)]|Code)`, helperCall),
	hides: hidesNothing,
}

var rust = language{
	syntax: syntax{
		comment: "//", blockComments: true, quotes: []string{`"`}, long: []string{`"`}, literal: rustLiteral,
	},
	blocks:    rustBlocks,
	mark:      anyOf(`#\[\s*(ignore|should_panic)\b`, `#\[cfg_attr\(.*\bignore\b`),
	skip:      never,
	off:       text.Pattern(`^#\[ignore$`),
	assertion: anyOf(`\b(panic|unreachable|\w*assert\w*)!`, `\.unwrap(_err)?\(`, helperCall),
	hides:     rustHides,
}

var java = language{
	syntax: syntax{comment: "//", blockComments: true, quotes: []string{`"""`, `"`, "'"}, long: []string{`"""`}},
	blocks: javaBlocks,
	mark:   anyOf(`@(\w+\.)*(Disabled\w*|Enabled(If|On|For|In)\w*|Ignore)\b`, `\benabled\s*=\s*false\s*[,)]`),
	skip: anyOf(`\bassum(e|ing)[A-Z]\w*\((false)?`, `\bAssumptions\.abort\(`, `\b(Skip|TestAborted)Exception\(`,
		`\bSystem\.exit\(0\)`),
	off: text.Pattern(`^@(Disabled|Ignore)$`),
	assertion: anyOf(`\bassert\b`, `\bfail\(`, `\bthrow\b`, `\bshould\w+`, `\bandExpect\(`, `\bSystem\.exit\([^0]`,
		helperCall),
	hides: javaHides,
}

var shellScript = language{
	syntax:    syntax{comment: "#", quotes: []string{`"`, "'"}, long: []string{`"`, "'"}, raw: "'"},
	blocks:    batsBlocks,
	mark:      never,
	skip:      anyOf(`^\s*skip\b`, `\bexit( +0)? *(;|$)`, `\bexec +true\b`),
	off:       never,
	assertion: anyOf(`(^|[\s;!])(\[\[?|test|grep|diff|cmp|fail|assert\w*) `, `\b(exit|return) +[1-9]`),
	hides:     hidesNothing,
}

var skipHints = strings.Fields("kip xit xfail todo fixme .fail( __test__ AssertionError assum bort exec")

// skips returns the skips in some bare code. The hints spare most tests the pattern, which is slow.
func (l *language) skips(bare string) []string {
	if !containsAny(bare, skipHints) {
		return nil
	}
	return l.skip().FindAllString(bare, -1)
}

func containsAny(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// These look like assertions, and cannot fail.
var hollowAssertion = anyOf(
	`\bassert\s+(True|true|1|1\s*==\s*1)\s*(;|$)`,
	`\b[aA]ssert[\w.]*!?\((t, *)?\s*(true|True|1|1\s*==+\s*1|(true|True|1|0), *(true|True|1|0))\s*\)`,
	`\bexpect\((true|1)\)[\w.]*\((true|1|)\)`,
	`^\s*(import|from) .*`,
)

// assertions counts the places in some code that can fail a test.
func (l *language) assertions(c code) int {
	return len(l.assertion().FindAllStringIndex(hollowAssertion().ReplaceAllString(c.bare, " "), -1))
}
