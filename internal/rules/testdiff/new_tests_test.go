package testdiff

import (
	"fmt"
	"strings"
	"testing"
)

// newCase wants words of the problem, or of "PATH TEST WHY" for what is not run, or nothing at all.
type newCase struct {
	name   string
	edit   edit
	result string
	want   string
}

func accountOf(verdict NewTests) string {
	var parts []string
	for _, problem := range verdict.Problems {
		if problem != "" {
			parts = append(parts, "fails: "+problem)
		}
	}
	for _, test := range verdict.NotRun {
		parts = append(parts, fmt.Sprintf("not run: %s %s %s", test.Path, test.Test, test.Why))
	}
	return strings.Join(parts, "\n")
}

func wantAccount(t *testing.T, verdict NewTests, want string) {
	t.Helper()
	got := accountOf(verdict)
	kind, part, _ := strings.Cut(want, ": ")
	if want == "" && got != "" || !strings.HasPrefix(got, kind) || !strings.Contains(got, part) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func passing(command, start, result string) CheckRun {
	return CheckRun{
		Check: Check{Command: command}, Definition: command, Start: new(runOf(start)), Result: runOf(result), IsWhole: true,
	}
}

func tryNew(t *testing.T, project files, command, start string, cases []newCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			change, runs := project.change(c.edit), []CheckRun{passing(command, start, c.result)}
			wantAccount(t, JudgeNewTests(change, runs, Missing), c.want)
			change.After = fromWindows(change.After)
			wantAccount(t, JudgeNewTests(change, runs, Missing), c.want)
		})
	}
}

const (
	shopCase = "import unittest\nclass T(unittest.TestCase):\n    def test_total(self):\n        self.assertEqual(total(), 2)\n"
	taxCase  = "import unittest\nclass Tax(unittest.TestCase):\n    def test_tax(self):\n        self.assertTrue(tax)\n"
	taxPlain = "def test_tax():\n    assert tax\n"
)

var unittestProject = files{"tests/__init__.py": "", "tests/test_shop.py": shopCase}

func unittestRun(isVerbose bool, names ...string) (output string) {
	for _, name := range names {
		if isVerbose {
			output += fmt.Sprintf("%s (tests.T.%[1]s) ... ok\n", name)
		}
	}
	return output + fmt.Sprintf("Ran %d tests in 0.1s\n\nOK\n", len(names))
}

func TestNewTestsOfUnittest(t *testing.T) {
	for _, isVerbose := range []bool{true, false} {
		one, two := unittestRun(isVerbose, "test_total"), unittestRun(isVerbose, "test_total", "test_tax")
		nested := add("tests/unit/test_tax.py", taxCase)
		tryNew(t, unittestProject, "python -m unittest", one, []newCase{
			{"runs", add("tests/test_tax.py", taxCase), two, ""},
			{"moved", move("tests/test_shop.py", "tests/test_cart.py"), one, ""},
			{"base class", add("tests/test_b.py", strings.Replace(taxCase, "Tax(unittest.TestCase)", "TaxMixin", 1)), one, ""},
			{"helper", add("tests/helpers.py", taxPlain), one, ""},
			{"fixture", add("tests/fixtures/test_tax.py", taxCase), one, ""},
			{"generated names", add("tests/test_b.py", strings.Replace(taxCase, "    def", "    @expand(rows)\n    def", 1)),
				unittestRun(isVerbose, "test_total", "test_tax_0", "test_tax_1"), ""},

			{"no package", nested, one, `fails: "Tax > test_tax" of tests/unit/test_tax.py: tests/unit has no __init__.py`},
			{"a namesake", add("tests/unit/test_tax.py", strings.Replace(shopCase, "2", "9", 1)), one, "fails: __init__.py"},
			{"beside one that runs", all(add("tests/test_a.py", taxCase),
				add("tests/unit/test_b.py", strings.ReplaceAll(taxCase, "ax", "ip"))), two, "fails: test_tip"},
			{"file's name", add("tests/tax_test.py", taxCase), one, "fails: it takes test_*.py, such as tests/test_shop.py"},
			{"plain function", add("tests/test_tax.py", taxPlain), one, "fails: only the methods of a unittest.TestCase"},
			{"nested", add("tests/test_shop.py", "        def test_tax(self):\n            assert tax\n"), one, "fails: nested"},

			{"another suite", add("tests/e2e/test_tax.py", taxCase), one, "not run: is not among"},
			{"another folder", add("tools/test_tax.py", taxCase), one, "not run: is not among"},
			{"another project", all(nested, add("tests/unit/setup.py", "")), one, "not run: is not among"},
			{"a new suite", all(nested, add("tox.ini", "commands = pytest tests/unit")), one, "not run: is not among"},
			{"skip", add("tests/test_b.py", strings.Replace(taxCase, "    def", "    @unittest.skip('x')\n    def", 1)),
				"Ran 2 tests in 0.1s\n\nOK (skipped=1)\n", "not run: is skipped"},
		})
		tryNew(t, unittestProject, "python -m unittest -k total", one, []newCase{{"filter", nested, one, "not run: filter"}})
	}
}

func TestNewTestsOfPytest(t *testing.T) {
	const file, one = "tests/test_a.py", "tests/test_a.py . [100%]\n1 passed in 1s\n"
	const method = "    def test_tax(self):\n        assert tax\n"
	project := files{file: "def test_a():\n    assert a\n", "tests/db/test_db.py": "def test_db():\n    assert db\n"}
	tryNew(t, project, "pytest", one, []newCase{
		{"cases", add(file, "@pytest.mark.parametrize('a', b)\n"+taxPlain), "4 passed in 1s", ""},
		{"inner function that is called", add(file, "    def test_it():\n        assert b\n    test_it()\n"), one, ""},
		{"inner command", add(file, "    @cli.command()\n    def test_it():\n        assert b\n"), one, ""},
		{"class's name", add(file, "class Tax:\n"+method), one, "fails: start with Test"},
		{"constructor", add(file, "class TestTax:\n    def __init__(self): pass\n"+method), one, "fails: an __init__"},
		{"file's name", add("tests/tax.py", taxPlain+"def test_tip():\n    assert tip\n"), one, "fails: tests of tests/tax.py"},
		{"a suite that did not run before", add("tests/db/tax.py", taxPlain), one, "not run: is not among"},
		{"a mark", add(file, "@pytest.mark.slow\n"+taxPlain), one, "not run: is not among"},
	})
}

func TestNewTestsOfGo(t *testing.T) {
	const body = "(t *testing.T) { t.Fatal(tax) }\n"
	project := files{"a/a_test.go": "package a\nfunc TestA(t *testing.T) { check(t) }\n"}
	one := goRun("shop/a", "TestA")
	tryNew(t, project, "go test ./a", one, []newCase{
		{"runs", add("a/a_test.go", "func TestB"+body), goRun("shop/a", "TestA TestB"), ""},
		{"no tests", add("a/a_test.go", "func ExampleB() {}\nfunc BenchmarkB(b *testing.B) {}\n"), one, ""},
		{"helper", add("a/a_test.go", "func testB"+body+"var _ = testB\n"), one, ""},
		{"name", add("a/a_test.go", "func testB"+body), one, `fails: "testB" of a/a_test.go: go test takes only names`},
		{"file's name", add("a/b_tests.go", "package a\nfunc TestB"+body), one, "fails: end in _test.go"},
		{"skip", add("a/a_test.go", "func TestB"+body), goRun("shop/a", "TestA TestB?"), "not run: TestB is skipped"},
		{"tag", add("a/b_test.go", "//go:build db\n\npackage a\nfunc TestB"+body), one, "not run: has //go:build db"},
		{"other package", add("a/b/b_test.go", "package b\nfunc TestB"+body), one, "not run: is not among"},
		{"other language", add("web/a.test.js", "it('a', () => {})"), one, "not run: is not among"},
	})
}

func TestNewTestsOfCargo(t *testing.T) {
	const tax, one = "#[test]\nfn tax() { assert!(t()) }\n", "test a ... ok\n"
	project := files{"Cargo.toml": "", "src/lib.rs": "#[test]\nfn a() { assert!(b) }\n"}
	tryNew(t, project, "cargo test", one, []newCase{
		{"cases", add("tests/tax.rs", tax), one + "test tax::case_1 ... ok\n", ""},
		{"undeclared", add("src/tax.rs", tax), one, "fails: add `mod tax;` to src/lib.rs"},
		{"too deep", add("tests/shop/tax.rs", tax), one, "fails: directly in tests"},
		{"no attribute", add("src/lib.rs", "fn test_tax() { assert!(t()) }\n"), one, "fails: no #[test]"},
		{"nested", swap("src/lib.rs", "(b)", "(b);\n"+tax), one, "fails: nested"},
		{"feature", all(add("src/tax.rs", tax), add("src/lib.rs", "#[cfg(feature = \"t\")]\nmod tax;")), one, "not run: tax"},
	})
}

func TestNewTestsOfJavaScript(t *testing.T) {
	const file, tax = "test/a.test.js", "it('taxes', () => { expect(tax) })\n"
	project := files{file: "it('adds', () => { ok(a) })\n"}
	jest := "PASS " + file + "\nTests: 1 passed, 1 total\n"
	tryNew(t, project, "jest", jest, []newCase{
		{"runs", add("test/b.test.js", tax), "PASS test/b.test.js\nPASS " + file + "\nTests: 2 passed, 2 total\n", ""},
		{"outside testMatch", add("test/b.spec.js", tax), jest, "fails: it takes *.test.js"},
		{"another runner", add("test/b.spec.js", "import '@playwright/test'\n"+tax), jest, "not run: is not among"},
		{"shared", add("test/b.js", "module.exports = () => {\n"+tax+"}"), jest, ""},
	})
	mocha := "  ✔ adds\n  1 passing (1ms)\n"
	tryNew(t, project, "mocha", mocha, []newCase{
		{"computed title", add(file, "it(`is ${n}`, () => {})"), "  ✔ adds\n  ✔ is 1\n  2 passing (1ms)\n", ""},
		{"not recursive", add("test/unit/b.test.js", tax), mocha, "fails: not those in folders below it"},
		{"nested", swap(file, "ok(a)", "ok(a)\n"+tax), mocha, "fails: nested"},
		{"condition", add(file, "if (hasTax) "+tax), mocha, "not run: is not among"},
	})
	tryNew(t, project, "tape test/*.js", "ok 1 a\n", []newCase{
		{"names assertions", add("test/b.js", tax), "ok 1 a\nok 2 should be equal\n", ""},
	})
}

func TestNewTestsOfJava(t *testing.T) {
	const file = "src/test/java/ATest.java"
	class := func(name, method string) string {
		return "import org.junit.jupiter.api.Test;\nclass " + name + " {\n  " + method + "() { assertTrue(" + name + "); }\n}\n"
	}
	count := func(n int) string { return fmt.Sprintf("Tests run: %d, Failures: 0, Errors: 0, Skipped: 0\n", n) }
	tax := class("TaxTest", "@Test void tax")
	tryNew(t, files{file: class("ATest", "@Test void a")}, "mvn test", count(1), []newCase{
		{"runs", add("src/test/java/TaxTest.java", tax), count(2), ""},
		{"abstract", add("src/test/java/Taxes.java", strings.Replace(tax, "class", "abstract class", 1)), count(1), ""},
		{"class's name", add("src/test/java/Taxes.java", tax), count(1), "fails: it takes *Test.java"},
		{"private", add("src/test/java/BTest.java", class("BTest", "@Test private void b")), count(1), "fails: private"},
		{"no annotation", add("src/test/java/BTest.java", class("BTest", "void testB")), count(1), "fails: no @Test"},
		{"JUnit 4", add("src/test/java/TaxTest.java", strings.Replace(tax, ".jupiter.api", "", 1)), count(1), "fails: org.junit,"},
		{"failsafe's", add("src/test/java/TaxIT.java", tax), count(1), "not run: is not among"},
	})
}

func TestNewTestFilesThatAreNotRead(t *testing.T) {
	const old, tax = "it 'adds' do\nend\nit 'sums' do\nend\n", "it 'taxes' do\nend\n"
	const two = "2 examples, 0 failures\n"
	tryNew(t, files{"spec/a_spec.rb": old}, "rspec", two, []newCase{
		{"runs", add("spec/b_spec.rb", tax), "3 examples, 0 failures\n", ""},
		{"split", all(swap("spec/a_spec.rb", "it 'sums'", ""), add("spec/b_test.rb", "it 'sums' do\nend\n")), two, ""},
		{"shared", add("spec/b_examples_spec.rb", "shared_examples 'b' do\n"+tax), two, ""},
		{"file's name", add("spec/b_test.rb", tax), two, "fails: the new tests of spec/b_test.rb: the runner does not take"},
	})
	const unity = "void test_a(void) {}\n"
	project := files{"tests/test_a.c": unity, "tests/CMakeLists.txt": "add_executable(all test_a.c)\n"}
	added := add("tests/test_b.c", "void test_b(void) {}\n")
	tryNew(t, project, "ctest", "ok 1 all\n", []newCase{
		{"in the same program", all(added, swap("tests/CMakeLists.txt", ".c", ".c test_b.c")), "ok 1 all\n", ""},
		{"not built", added, "ok 1 all\n", "fails: tests/CMakeLists.txt names test_a"},
	})
}

func TestNewTestsAmongSeveralChecks(t *testing.T) {
	change := unittestProject.change(add("tests/unit/test_tax.py", taxCase))
	one := unittestRun(false, "test_total")
	missing := passing("python -m unittest", one, one)
	failed, alone, elsewhere := missing, missing, passing("pytest", "", "")
	failed.IsWhole = false
	alone.Start = nil
	elsewhere.Check.Dir = "docs"
	for name, c := range map[string]struct {
		runs  []CheckRun
		proof Proof
		want  string
	}{
		"another ran it":        {[]CheckRun{missing, passing("pytest", "1 passed in 1s", "2 passed in 1s")}, Missing, ""},
		"another is silent":     {[]CheckRun{missing, passing("pytest >log", "", "")}, Missing, ""},
		"it failed":             {[]CheckRun{failed}, Missing, ""},
		"no start":              {[]CheckRun{alone}, Missing, ""},
		"no start, for a train": {[]CheckRun{alone}, NotShown, "fails: __init__.py"},
		"others cannot run it":  {[]CheckRun{passing("ruff check", "", ""), elsewhere, missing}, Missing, "fails: __init__"},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := JudgeNewTests(change, c.runs, c.proof)
			wantAccount(t, verdict, c.want)
			if c.want != "" && verdict.Problems[len(c.runs)-1] == "" {
				t.Errorf("blames another check: %q", verdict.Problems)
			}
		})
	}
}
