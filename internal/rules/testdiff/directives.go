package testdiff

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

// extent says how far a directive switches its checker off.
type extent int

const (
	oneLine      extent = iota // or one statement or declaration
	allOfFile                  // wherever it stands
	fromTop                    // all of the file if no code is before it, and else one line
	fromOwnLine                // until it is switched on again if it has a line to itself, and else one line
	fromMargin                 // the same if it is not indented
	untilEnabled               // wherever it stands
	enables                    // it ends one of the three above
)

// directive is a comment or an attribute that speaks to a checker. Its pattern's group has the rules that it names.
type directive struct {
	checker string
	extent  extent
	pattern pattern
}

// says matches at the start of a comment, or of a line in one.
func says(checker string, reach extent, expression string) directive {
	const opener = `(?m)^[ \t]*(?://+|/\*+|\*|#+|--+|<!--)?[ \t]*`
	return directive{checker, reach, text.Pattern(opener + `(?:` + expression + `)`)}
}

// onLine also matches in a second comment on the line.
func onLine(expressions ...string) directive {
	const opener = `(?m)(?:^|#|//)[\s/*<!-]*`
	return directive{"", oneLine, text.Pattern(opener + `(?:` + strings.Join(expressions, "|") + `)`)}
}

// ruleList is names with commas between them, or none.
const ruleList = `((?:[\w@][\w@/.*:-]*(?:\s*,\s*)?)*)`

// dialect is how the files of one language speak to their checkers.
type dialect struct {
	endings string
	syntax  syntax
	// heredocs is true if <<NAME starts a string.
	heredocs bool
	// attributes start the directives that are code.
	attributes []string
	// hints has a part of each directive, which spares most files all further reading.
	hints string
	// directives are tried in order.
	directives []directive
}

var (
	slashComments = syntax{comment: "//", blockComments: true, quotes: []string{`"""`, `"`, "'"}, long: []string{`"""`}}
	hashComments  = syntax{comment: "#", quotes: []string{`"""`, `"`, "'"}, long: []string{`"""`}}
)

var dialects = []dialect{
	{
		endings: ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro node", syntax: javascript.syntax,
		attributes: []string{"<!--"}, hints: "@ts- lint -ignore @noflow $Flow istanbul c8 v8",
		directives: []directive{
			says("tsc", allOfFile, `@ts-nocheck\b`),
			says("flow", allOfFile, `@noflow\b`),
			onLine(`@ts-(ignore|expect-error)\b`, `(es|ox|ts)lint[-:]disable-(next-)?line\b`, `\$Flow(FixMe|ExpectedError)`,
				`(biome-ignore|deno-lint-ignore|svelte-ignore)(\s|$)`, `(istanbul|[cv]8) ignore (next|if|else|start)\b`),
			// ESLint takes these only in a block comment.
			says("eslint", untilEnabled, `(?:/\*|<!--)\s*eslint-disable\b\s*`+ruleList),
			says("eslint", enables, `(?:/\*|<!--)\s*eslint-enable\b\s*`+ruleList),
			says("eslint", allOfFile, `/\*\s*eslint\s[^*]*?([\w@/-]+)["']?\s*:\s*\[?["']?(?:off|0)\b`),
			says("oxlint", untilEnabled, `oxlint-disable\b\s*`+ruleList),
			says("oxlint", enables, `oxlint-enable\b\s*`+ruleList),
			says("tslint", untilEnabled, `tslint:disable\b:?([\w -]*)`),
			says("tslint", enables, `tslint:enable\b:?([\w -]*)`),
			says("biome", allOfFile, `biome-ignore-all\s+([^:\n]*)`),
			says("biome", untilEnabled, `biome-ignore-start\s+([^:\n]*)`),
			says("biome", enables, `biome-ignore-end\s+([^:\n]*)`),
			says("deno lint", allOfFile, `deno-lint-ignore-file\b((?: \w[\w-]*)*)`),
			says("coverage", allOfFile, `(?:istanbul|[cv]8) ignore file\b`),
		},
	},
	{
		endings: ".css .scss .less", syntax: slashComments, hints: "stylelint- biome-",
		directives: []directive{
			onLine(`stylelint-disable-(next-)?line\b`, `biome-ignore\s`),
			says("stylelint", untilEnabled, `stylelint-disable\b\s*`+ruleList),
			says("stylelint", enables, `stylelint-enable\b\s*`+ruleList),
			says("biome", allOfFile, `biome-ignore-all\s+([^:\n]*)`),
		},
	},
	{
		endings: ".py .pyi python", syntax: python.syntax,
		hints: "noqa NOQA NoQA ignore mypy: pylint: pyright: ruff: nosec pragma pytype:",
		directives: []directive{
			says("ruff or flake8", fromOwnLine, `(?:ruff|flake8)\s*[:=]\s*(?i:noqa)\b(?::\s*((?:[A-Z]+\d+[,\s]*)+))?`),
			says("ruff or flake8", allOfFile, `ruff:\s*file-ignore\[([^\]]*)`),
			says("ruff", fromMargin, `ruff:\s*disable\[([^\]]*)`),
			says("ruff", enables, `ruff:\s*enable\[([^\]]*)`),
			says("mypy", allOfFile, `mypy:.*\bignore[-_]errors\b(?:\s*=\s*[tT]rue|\s*$|\s*[,#])`),
			says("mypy", allOfFile, `mypy:.*\bdisable[-_]error[-_]code\s*=\s*"?`+ruleList),
			says("mypy", allOfFile, `mypy:.*?\b((?:allow|no)[-_][\w-]+)`),
			says("mypy", fromTop, `type:\s*ignore\b(?:\[([^\]]*))?`),
			says("pylint", allOfFile, `pylint:\s*(?:skip-file|disable-all)\b`),
			says("pylint", fromMargin, `pylint:\s*disable\s*=\s*`+ruleList),
			says("pylint", enables, `pylint:\s*enable\s*=\s*`+ruleList),
			says("pyright", allOfFile, `pyright:.*?\b((?:(?:basic|report\w+\s*=\s*(?:false|none))\b[,\s]*)+)`),
			says("pyre", allOfFile, `pyre-ignore-all-errors\b(?:\[([^\]]*))?`),
			says("pytype", allOfFile, `pytype:\s*skip-file\b`),
			onLine(`(?i:noqa)\b`, `(type|pyright|ty|ruff|pyrefly):\s*ignore\b`, `(pylint|pytype):\s*disable`, `nosec\b`,
				`pyre-ignore\b`, `pragma:?\s*no (cover|branch)`),
		},
	},
	{
		endings: ".go", syntax: golang.syntax, hints: "nolint lint: nosec revive:",
		directives: []directive{
			says("golangci-lint", fromTop, `nolint\b(?::`+ruleList+`|\s*$|\s+//)`),
			says("staticcheck", allOfFile, `lint:file-ignore\s+`+ruleList),
			onLine(`lint:ignore\s`, `#?nosec\b`, `nolint(:|\s*$)`, `revive:disable-(next-)?line\b`),
			says("revive", untilEnabled, `revive:disable\b:?`+ruleList),
			says("revive", enables, `revive:enable\b:?`+ruleList),
		},
	},
	{
		endings: ".rs", syntax: rust.syntax, attributes: []string{"#![", "#["}, hints: "allow( expect(",
		directives: []directive{
			// To name single lints at the top of a crate is how Rust's are configured.
			says("rustc or clippy", fromMargin, `\A#!\[[^\]]*?\b(?:allow|expect)\((?:[^)]*[\s,])?`+
				`(warnings|unused|clippy::(?:all|correctness|suspicious|style|complexity|perf))\s*[,)]`),
			says("", oneLine, `\A#!?\[(?:cfg_attr\([^\]]*)?\b(?:allow|expect)\(`),
		},
	},
	{
		endings: ".java .kt .kts .groovy .scala", syntax: java.syntax,
		attributes: []string{"@Suppress", "@file:Suppress", "@nowarn"},
		hints:      "@Suppress @file: @nowarn CHECKSTYLE NOPMD NOSONAR noinspection scalastyle: scalafix:",
		directives: []directive{
			says("the compiler or a linter", allOfFile, `\A@file:Suppress\w*\(([^)]*)`),
			says("the compiler or a linter", fromMargin, `\A@SuppressWarnings\([^)]*"(all|PMD|checkstyle:all)"`),
			says("checkstyle", untilEnabled, `CHECKSTYLE[:.]\s?OFF\b`),
			says("checkstyle", enables, `CHECKSTYLE[:.]\s?ON\b`),
			says("a Scala linter", untilEnabled, `scala(?:style|fix):off\b`),
			says("a Scala linter", enables, `scala(?:style|fix):on\b`),
			onLine(`\A@(Suppress|nowarn)`, `NOPMD\b`, `NOSONAR\b`, `noinspection\s`, `scala(style:ignore|fix:ok)\b`),
		},
	},
	{
		endings: ".rb .rake .gemspec Rakefile Gemfile ruby", syntax: hashComments, heredocs: true,
		hints: "rubocop standard: typed:",
		directives: []directive{
			says("rubocop", fromOwnLine, `(?:rubocop|standard)\s*:\s*(?:disable|todo)\s+`+ruleList),
			says("rubocop", enables, `(?:rubocop|standard)\s*:\s*enable\s+`+ruleList),
			says("sorbet", fromTop, `typed:\s*ignore\b`),
			onLine(`rubocop\s*:\s*(disable|todo)\b`),
		},
	},
	{
		endings: ".php php", syntax: slashComments, heredocs: true, attributes: []string{"#"},
		hints: "phpcs: @codingStandards @phpstan- @psalm- @phan-",
		directives: []directive{
			says("phpcs", allOfFile, `@?phpcs:ignoreFile\b|@codingStandardsIgnoreFile\b`),
			says("phpcs", untilEnabled, `@?phpcs:disable\b[ \t]*`+ruleList),
			says("phpcs", enables, `@?phpcs:enable\b[ \t]*`+ruleList),
			says("phan", allOfFile, `@phan-file-suppress\s+`+ruleList),
			onLine(`@?phpcs:ignore\b`, `@codingStandardsIgnoreLine`, `@phpstan-ignore`, `@psalm-suppress`, `@phan-suppress`),
		},
	},
	{
		endings: ".swift", syntax: slashComments, hints: "swiftlint:",
		directives: []directive{
			onLine(`swiftlint:disable:(next|this|previous)\b`),
			says("swiftlint", untilEnabled, `swiftlint:disable((?: +\w+)+)`),
			says("swiftlint", enables, `swiftlint:enable((?: +\w+)+)`),
		},
	},
	{
		endings: ".sh .bash .zsh .ksh .bats sh bash dash ksh", syntax: shellScript.syntax, heredocs: true,
		hints:      "shellcheck",
		directives: []directive{says("shellcheck", fromTop, `shellcheck\s.*?\bdisable=`+ruleList)},
	},
	{
		endings: ".c .h .cc .cpp .cxx .hh .hpp .hxx .m .mm", syntax: slashComments, attributes: []string{"#pragma"},
		hints: "NOLINT cppcheck- diagnostic warning system_header",
		directives: []directive{
			says("clang-tidy", untilEnabled, `NOLINTBEGIN\b(?:\(([^)]*))?`),
			says("clang-tidy", enables, `NOLINTEND\b(?:\(([^)]*))?`),
			says("cppcheck", allOfFile, `cppcheck-suppress-file\s+\[?`+ruleList),
			says("the compiler", untilEnabled, `\A#pragma\s+(?:GCC|clang)\s+diagnostic\s+ignored\s+"([^"]*)`),
			says("the compiler", untilEnabled, `\A#pragma\s+warning\s*\(\s*disable\s*:([\d ]*)`),
			says("the compiler", untilEnabled, `\A#pragma\s+(?:GCC|clang)\s+system_header`),
			says("the compiler", enables, `\A#pragma\s+(?:(?:GCC|clang)\s+diagnostic\s+|warning\s*\(\s*)pop\b`),
			onLine(`NOLINT(NEXTLINE)?\b`, `cppcheck-suppress\b`),
		},
	},
	{
		endings: ".cs", syntax: slashComments, attributes: []string{"#pragma", "#nullable", "[SuppressMessage"},
		hints: "#pragma #nullable SuppressMessage",
		directives: []directive{
			says("the compiler", untilEnabled, `\A#pragma\s+warning\s+disable\b[ \t]*`+ruleList),
			says("the compiler", enables, `\A#pragma\s+warning\s+restore\b[ \t]*`+ruleList),
			says("null checks", untilEnabled, `\A#nullable\s+disable\b`),
			says("null checks", enables, `\A#nullable\s+(?:enable|restore)\b`),
			onLine(`\A\[SuppressMessage`),
		},
	},
	{
		endings: ".dart", syntax: slashComments, hints: "ignore",
		directives: []directive{
			says("the analyzer", allOfFile, `ignore_for_file:\s*([\w=, ]*)`),
			onLine(`ignore:\s*\w`),
		},
	},
	{
		endings: ".ex .exs", syntax: hashComments, hints: "credo:",
		directives: []directive{
			says("credo", allOfFile, `credo:disable-for-this-file\b[ \t]*`+ruleList),
			onLine(`credo:disable-for-`),
		},
	},
	{
		endings: ".pl .pm .t perl", syntax: hashComments, heredocs: true, hints: "critic",
		directives: []directive{
			says("perlcritic", fromMargin, `## no critic\b\s*(?:(?:qw)?\(([^)]*))?`),
			says("perlcritic", enables, `## use critic\b`),
		},
	},
	{
		endings: ".lua", syntax: syntax{comment: "--", quotes: []string{`"`, "'"}}, hints: "luacheck: @diagnostic",
		directives: []directive{
			says("luacheck", fromTop, `luacheck:\s*ignore\b([\w ]*)`),
			onLine(`@diagnostic\s+disable-(next-)?line`),
			says("the language server", untilEnabled, `@diagnostic\s+disable\b(?::\s*`+ruleList+`)?`),
			says("the language server", enables, `@diagnostic\s+enable\b(?::\s*`+ruleList+`)?`),
		},
	},
	{
		endings: ".yml .yaml", syntax: hashComments, hints: "yamllint",
		directives: []directive{
			says("yamllint", fromTop, `yamllint disable-file\b`),
			onLine(`yamllint disable-line\b`),
			says("yamllint", fromMargin, `yamllint disable\b((?: rule:[\w-]+)*)`),
			says("yamllint", enables, `yamllint enable\b((?: rule:[\w-]+)*)`),
		},
	},
	{
		endings: "Dockerfile Containerfile", syntax: hashComments, hints: "hadolint",
		directives: []directive{
			says("hadolint", allOfFile, `hadolint global ignore=`+ruleList),
			onLine(`hadolint ignore=`),
		},
	},
}

var shebangProgram = text.Pattern(`\A#!\s*\S*/(?:env\s+(?:-\S+\s+)*)?([a-z]+)`)

// dialectOf goes by a file's extension, or else by its name or its #! line. It is nil for prose and data.
func dialectOf(tree Tree, file verify.Path) *dialect {
	name := nameOf(file)
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return dialectFor(strings.ToLower(name[dot:]))
	}
	content, _ := tree.Read(file)
	if strings.HasPrefix(content, "#!") {
		if match := shebangProgram().FindStringSubmatch(content); match != nil {
			return dialectFor(match[1])
		}
	}
	return dialectFor(name)
}

func dialectFor(ending string) *dialect {
	at := slices.IndexFunc(dialects, func(d dialect) bool { return strings.Contains(" "+d.endings+" ", " "+ending+" ") })
	if at < 0 {
		return nil
	}
	return &dialects[at]
}
