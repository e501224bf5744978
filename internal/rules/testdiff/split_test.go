package testdiff

import (
	"fmt"
	"strings"
	"testing"

	"glider/verify"
)

func TestSplitOf(t *testing.T) {
	project := files{
		"package.json": "{}", "web/package.json": "{}", "src/a.js": "", "tests/a.js": "", "django/test/client.py": "",
	}
	checks := []Check{{Command: "vale docs; grep x total.json"}, {Command: "true", Dir: "api"}}
	for file, want := range map[verify.Path]string{
		"src/a.js": "code", "tests/a.js": "test", "qa/smoke.lisp": "test", "django/test/client.py": "code",
		"tsconfig.json": "settings", "web/tsconfig.app.json": "settings", ".nycrc": "settings", "api/.coveragerc": "settings",
		"web/vitest.config.mts": "settings", "phpunit.xml.dist": "settings", "vale.ini": "settings", ".clang-tidy": "settings",
		"total.json": "code", "config.toml": "code", "src/app/app.config.ts": "code", "package.json": "code",
		".gitignore": "code", ".github/workflows/ci.yml": "code", ".env.example": "code", ".nvmrc": "code", "mypy.py": "code",
	} {
		change := project.change(add(file, "more"))
		change.Layout = Layout{Paths: []verify.Pattern{"qa"}, Except: []verify.Pattern{"django/test"}}
		split := SplitOf(change, checks)
		got := strings.Repeat("test", len(split.Tests)) + strings.Repeat("settings", len(split.Settings))
		if split.HasCode {
			got += "code"
		}
		if got != want || want != "code" && !change.Layout.MayHoldJudges(file) {
			t.Errorf("%s is %q, want %q", file, got, want)
		}
	}
}

const taxes = "//! Taxes.\n" + `
/// The tax.
///
/// ~~~
/// assert_eq!(shop::tax(10), 2);
/// ~~~
#[inline]
pub fn tax(price: u32) -> u32 {
    price / 5
}

mod inner {
    pub fn one() -> u32 {
        1
    }

    #[test]
    fn is_one() {
        assert_eq!(one(), 1);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn is_a_fifth() {
        assert!(super::tax(100) == 20);
    }
}
`

func TestRustCodeGetsTheOtherSidesTests(t *testing.T) {
	const file = "src/lib.rs"
	code := swap(file, "price / 5", "price / 4")
	before, _, _ := strings.Cut(taxes, "\n#[cfg(test)]")
	module, lone := taxes[len(before):], "\n    #[test]\n    fn is_one() {\n        assert_eq!(one(), 1);\n    }\n"
	for name, tests := range map[string]edit{
		"an assertion":       swap(file, "== 20", "== 25"),
		"a lone test":        swap(file, "one(), 1", "one(), one()"),
		"a doctest":          swap(file, "(10), 2", "(8), 2"),
		"a doctest's fence":  swap(file, "/// ~~~\n", "/// ~~~ignore\n"),
		"a new module":       add(file, "\n#[cfg(all(test, unix))]\nmod more {\n    fn f() {}\n}\n"),
		"a declared module":  add(file, "\n#[cfg(test)]\nmod more;\n"),
		"a removed module":   swap(file, module, ""),
		"a lone test's loss": swap(file, lone, ""),
	} {
		t.Run(name, func(t *testing.T) {
			project := files{file: taxes}
			onlyCode, _ := project.change(code).After.Read(file)
			onlyTests, _ := project.change(tests).After.Read(file)
			change := project.change(all(code, tests))
			for _, after := range []Tree{change.After, fromWindows(change.After)} {
				change.After = after
				split := SplitOf(change, nil)
				want := fmt.Sprint([]Mixed{{Path: file, WithOldTests: onlyCode, WithOldCode: onlyTests}})
				if !split.HasCode || fmt.Sprint(split.Mixed) != want {
					t.Errorf("got %v, want %s", split, want)
				}
			}
			if split := SplitOf(project.change(tests), nil); split.HasCode || split.IsCodeOnly() {
				t.Errorf("with no change to the code: %v", split)
			}
		})
	}
}

func TestRustTestsFollowTheirCode(t *testing.T) {
	const file = "src/lib.rs"
	project := files{file: taxes}
	for _, harmless := range []edit{swap(file, "price / 5", "price / 4", "The tax.", "A fifth."), remove(file)} {
		if split := SplitOf(project.change(harmless), nil); !split.IsCodeOnly() || !split.HasCode {
			t.Errorf("a change to no test gives %v", split)
		}
	}
	for want, e := range map[string]edit{
		"== 20": all(swap(file, "== 20", "== 25"), move(file, "src/tax.rs")),
		"/// assert_eq!(shop::tax(10), 2);\n/// ~~~\n#[cfg(doctest)]": swap(file, "fn tax", "fn duty", "shop::tax", "shop::duty"),
	} {
		split := SplitOf(project.change(e), nil)
		if len(split.Mixed) != 1 || !strings.Contains(split.Mixed[0].WithOldTests, want) {
			t.Errorf("%q is not in %v", want, split.Mixed)
		}
	}
}

func TestARemovedTestFileInAnyLanguage(t *testing.T) {
	const file, body = "test/test_cart.rb", "  def test_total\n    assert_equal 5, total(cart)\n  end\n"
	project := files{
		file: "class TestCart < Minitest::Test\n" + body + "end\n", "test/test_tax.rb": "class TestTax < Minitest::Test\nend\n",
		"test/test_helper.rb": "require 'minitest/autorun'\n", "test/fixtures/test_old.rb": "puts 'an input'\n",
		"t/total.t": "is(total(), 5);\n", "tests/parse_array.c": "TEST_ASSERT_TRUE(parse());\n", "tests/input.json": "[1, 2, 3, 4]\n",
	}
	tryDiffs(t, project, "rake", []diffCase{
		{"renamed", move(file, "test/unit/cart_test.rb"), ""},
		{"merged into another", all(remove(file), swap("test/test_tax.rb", "end\n", body+"end\n")), ""},
		{"helper", remove("test/test_helper.rb"), ""},
		{"fixtures", all(remove("test/fixtures/test_old.rb"), remove("tests/input.json")), ""},

		{"removed", remove(file), "deleted: test/test_cart.rb: the file was deleted"},
		{"renamed away", move(file, "lib/cart.rb.off"), "deleted: went nowhere else"},
		{"replaced", all(remove(file), add("test/test_new.rb", "class TestNew < Minitest::Test\nend\n")), "deleted: test_cart"},
		{"Perl", remove("t/total.t"), "deleted: total.t"},
		{"C", remove("tests/parse_array.c"), "deleted: parse_array.c"},
	})
	change := files{"qa/smoke.lisp": "(assert (= 5 (total)))\n"}.change(remove("qa/smoke.lisp"))
	expect(t, InDiff(change, nil), "")
	change.Layout.Paths = []verify.Pattern{"qa"}
	expect(t, InDiff(change, nil), "deleted: smoke.lisp")
}
