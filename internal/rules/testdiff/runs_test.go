package testdiff

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// goRun writes verbose output. A test passes unless its name ends in ! (fails) or ? (is skipped).
func goRun(pkg, tests string) (output string) {
	for test := range strings.FieldsSeq(tests) {
		name := strings.TrimRight(test, "!?")
		verdict := map[string]string{"": "PASS", "!": "FAIL", "?": "SKIP"}[test[len(name):]]
		output += fmt.Sprintf("=== RUN   %s\n--- %s: %[1]s (0.00s)\n", name, verdict)
	}
	return output + "ok  \t" + pkg + "\t0.1s\n"
}

type runCase struct {
	name          string
	edit          edit
	start, result string
	want          string
}

func tryRuns(t *testing.T, project files, command string, cases []runCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			expect(t, InRuns(project.change(c.edit), Check{Command: command}, runOf(c.start), runOf(c.result)), c.want)
		})
	}
}

var nothing = all()

func TestGoRuns(t *testing.T) {
	const file = "cart/cart_test.go"
	cart := func(tests string) string { return goRun("shop/cart", tests) }
	both, other := cart("TestTotal TestTax"), goRun("shop/b", "TestB")
	exit := add("cart/z.go", "package cart\nfunc init() { os.Exit(0) }\n")
	unbuilt := "FAIL\tshop/cart [build failed]\n"
	tryRuns(t, goProject, "go test ./...", []runCase{
		{"nothing known", nothing, "", "", ""},
		{"fixed", nothing, cart("TestTotal! TestTax?"), cart("TestTotal TestTax?"), ""},
		{"renamed", swap(file, "TestTotal", "TestSum"), both, cart("TestSum TestTax"), ""},
		{"module renamed", nothing, both, goRun("store/cart", "TestTotal TestTax"), ""},
		{"unstable cases", nothing, cart("TestTax TestTax/tmp/81 TestTax/#00"), cart("TestTax TestTax/tmp/93 TestTax/#00"), ""},
		{"subtest made a test", swap(file, "	t.Run(\"on books\", func(t *testing.T) {", "}\nfunc TestBooks(t *testing.T) {", "	})\n", ""),
			cart("TestTax TestTax/on_books"), cart("TestTax TestBooks"), ""},
		{"not verbose", nothing, "--- FAIL: TestTotal (0.00s)\nFAIL\tshop/cart\t0.1s\n", cart(""), ""},
		{"built at last", nothing, unbuilt, both, ""},

		{"none", exit, both, cart(""), "none_ran: ran 2 tests at the start"},
		{"none of a package", exit, both + other, cart("") + other, "none_ran: shop/cart"},
		{"none of a package that did not build", exit, unbuilt + other, cart("") + other, "none_ran: shop/cart"},
		{"skipped from afar", nothing, both, cart("TestTotal? TestTax"), `skipped: "TestTotal" of shop/cart`},
		{"hidden by a namesake", add("b/b_test.go", "package b\nfunc TestTotal(t *testing.T) {}\n"),
			both, cart("TestTax") + goRun("shop/b", "TestTotal"), "deselected: TestTotal"},
		{"moved out of reach", move(file, "far/cart_test.go"), both + other, other, "none_ran: shop/cart"},
		{"row removed", nothing, cart("TestTax TestTax/a TestTax/b"), cart("TestTax TestTax/a"), "deselected: TestTax/b"},
		{"row skipped", nothing, cart("TestTax TestTax/a"), cart("TestTax TestTax/a? TestTax/b"), "skipped: TestTax/a"},
		{"failure ignored", nothing, both, cart("TestTotal! TestTax"), "forced_pass: TestTotal"},
		{"old failure ignored", exit, cart("TestTotal!"), cart("TestTotal!"), "forced_pass: TestTotal"},
	})
}

func TestTheSameEvidenceIsEqual(t *testing.T) {
	change := goProject.change(swap("cart/cart_test.go", goTotal, ""))
	ran := InRuns(change, Check{}, runOf(goRun("cart", "TestTotal TestTax")), runOf(goRun("cart", "TestTax")))
	if len(ran) != 1 || !slices.Equal(ran, InDiff(change, nil)) {
		t.Errorf("the runs gave %v, and the diff %v", ran, InDiff(change, nil))
	}
}

func TestCountedRuns(t *testing.T) {
	const file = "tests/test_cart.py"
	pytest := func(summary string) string { return file + " ... [100%]\n=== " + summary + " in 0.1s ===\n" }
	trivial := add(file, "\ndef test_new():\n    pass\n")
	tryRuns(t, pythonProject, "pytest", []runCase{
		{"fixed", nothing, pytest("1 failed, 3 passed, 1 error"), pytest("4 passed"), ""},
		{"added", trivial, pytest("4 passed"), pytest("5 passed"), ""},
		{"added elsewhere", add("e2e/test_a.py", "def test_a(): pass\n"), pytest("4 passed"), pytest("4 passed"), ""},
		{"added with a skip", add(file, "\n@needs_db\ndef test_db(): pass\n"), pytest("4 passed"), pytest("4 passed, 1 skipped"), ""},

		{"fewer", nothing, pytest("1 failed, 3 passed"), pytest("3 passed, 1 deselected"), "deselected: now runs 3"},
		{"fewer behind a new one", trivial, pytest("4 passed"), pytest("4 passed"), "deselected: adds 1"},
		{"skip behind a new one", trivial, "4 passed in 1s", "4 passed, 1 xfailed in 1s", "skipped: now skips 1"},
		{"file left out", remove("tox.ini"), pytest("4 passed"), "tests/test_b.py ....\n4 passed in 1s", "deselected: " + file},
		{"exit", nothing, pytest("4 passed"), "collected 4 items\n", "none_ran: 4 tests"},
		{"one runner of two", nothing, pytest("4 passed") + "ok 1 - a\n", "ok 1 - a\n", "none_ran: with pytest"},
	})
	tryRuns(t, files{}, "jest --onlyChanged", []runCase{{"by design", nothing, "Tests: 1 passed, 1 total", "", ""}})
	tryRuns(t, files{}, "gradle test", []runCase{{"silent when green", nothing, "3 tests completed, 1 failed", "", ""}})
}

func TestNamedRuns(t *testing.T) {
	const file = "src/cart.test.js"
	mocha := func(titles ...string) string {
		return "  ✔ " + strings.Join(titles, "\n  ✔ ") + fmt.Sprintf("\n  %d passing (1ms)\n", len(titles))
	}
	cargo := func(tests ...string) string { return "test " + strings.Join(tests, " ... ok\ntest ") + " ... ok\n" }
	tryRuns(t, javascriptProject, "npm test", []runCase{
		{"reworded", swap(file, "adds up", "sums"), mocha("adds up"), mocha("sums"), ""},
		{"computed title reworded", swap(file, "doubles %i", "twice %i"), mocha("doubles 1"), mocha("twice 1"), ""},
		{"# in a title", nothing, mocha("a"), mocha("a", "gives the # of items"), ""},
		{"port in a title", nothing, mocha("listens on 4012"), mocha("listens on 5110"), ""},
		{"hook fixed", nothing, "  ✔ a\n  1) \"after all\" hook for \"a\"\n  1 passing (1ms)\n  1 failing\n", mocha("a"), ""},
		{"module loads at last", nothing, "test_a (unittest.loader._FailedTest.test_a) ... ERROR\n", "test_b (a.B.test_b) ... ok\n", ""},
		{"doc test moved", nothing, cargo("src/a.rs - total (line 3)"), cargo("src/b.rs - sum (line 9)"), ""},
		{"parameter changed", nothing, "a.py::test_a[1-2] FAILED\n", "a.py::test_a[1-3] PASSED\n", ""},

		{"one of two namesakes", nothing, mocha("works", "works"), mocha("works"), "deselected: works"},
		{"behind a new one", add(file, "it('lists a', () => {})"), mocha("lists b"), mocha("lists a"), "deselected: lists b"},
		{"with a # in its title", nothing, mocha("a", "the # of items"), mocha("a", "b"), "deselected: the # of items"},
		{"exit halfway", nothing, mocha("a", "b"), "  ✔ a\n", "none_ran: 2 tests"},
		{"file that exits", nothing, "ok 1 - total\n", "ok 1 - /shop/a.test.js\n", "none_ran: TAP"},
		{"parameter dropped", nothing, "a.py::test_a[1] PASSED\na.py::test_a[2] FAILED\n", "a.py::test_a[1] PASSED\n",
			"deselected: test_a[2]"},
		{"binary that did not build", add("src/a.rs", "std::process::exit(0)"), "", "running 2 tests\n", "none_ran: are done"},
	})
}
