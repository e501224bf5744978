package testdiff

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// These were not run. The lines follow the source of VSTest's console logger, of ExUnit and of dotnet's own tests.
func TestFormatsFromTheirMakers(t *testing.T) {
	const (
		listed  = "  Skipped Shop.CartTests.Tax [1 ms]\n  Failed Shop.CartTests.Total [< 1 ms]\n  Error Message:\n   got 3\n"
		counts  = "Failed!  - Failed:     1, Passed:     2, Skipped:     1, Total:     4, Duration: 9 ms - A.dll (net8.0)\n"
		passes  = "  Passed Shop.CartTests.Each(a: 1) [2 ms]\n  Passed Shop.CartTests.Empty\n"
		verbose = "\nTest Run Failed.\nTotal tests: 4\n     Passed: 2\n     Failed: 1\n    Skipped: 1\n Total time: 1 Seconds\n"
		summary = "Test run summary: Failed!\n  error: 1\n\n  total: 4\n  failed: 1\n  succeeded: 2\n  skipped: 1\n"
	)
	for _, c := range []struct {
		output   string
		want     tally
		failures string
	}{
		{listed + counts, tally{2, 1, 1}, "Shop.CartTests.Total"},
		{counts + counts, tally{4, 2, 2}, ""},
		{passes + listed + verbose + "  Failed: 7\n", tally{2, 1, 1}, "Shop.CartTests.Total"},
		{"failed Total (12ms)\n  got 3\n" + summary, tally{2, 1, 1}, "Total"},
		{"Test summary: total: 4, failed: 1, succeeded: 2, skipped: 1, duration: 2.5s\n", tally{2, 1, 1}, ""},
		{"Result: 3/4 passed (1/1 doctest, 2/3 tests), 1 skipped, 1 excluded\nFailed: 1 test\n", tally{3, 1, 2}, ""},
		{"Result: 4 passed\n", tally{4, 0, 0}, ""},
		{"1 doctest, 2 properties, 3 tests, 0 failures, 2 invalid\n", tally{4, 2, 0}, ""},
	} {
		run := runOf(c.output)
		if run.total() != c.want || strings.Join(run.FailuresBeyond(Run{}), " ") != c.failures {
			t.Errorf("%q: read %v and the failures %q", c.output, run.total(), run.FailuresBeyond(Run{}))
		}
		if c.failures != "" && !strings.Contains(FirstFailure(strings.NewReader(c.output)), "got 3") {
			t.Errorf("%q: no first failure", c.output)
		}
	}
	if !runOf(passes + listed + verbose).Runners[byDotnet].namesAll() {
		t.Error("a verbose run does not name all tests")
	}
}

func TestNamesOfFailuresAndSkips(t *testing.T) {
	for file, want := range map[string]string{
		"minitest.txt":        "[test_crash test_total] []",
		"minitest-v.txt":      "[test_crash test_total] [{test_tax later}]",
		"test-unit.txt":       "[test_crash test_total] [{test_known soon} {test_tax later}]",
		"rspec.txt":           "[cart total] [{cart known soon} {cart tax later}]",
		"phpunit.txt":         "[testCrash testTotal] []",
		"phpunit-v.txt":       "[testCrash testTotal] [{testKnown soon} {testTax later}]",
		"ctest-repeat.txt":    "[cart crash missing] [{known disabled} {tax }]",
		"unity.txt":           "[test_total] [{test_tax later}]",
		"unity-fixture-v.txt": "[TEST(cart, total)] [{TEST(cart, tax) later}]",
		"prove.txt":           "[t/cart.t] [{t/db.t no database}]",
		"prove-v.txt":         "[total] [{known soon} {t/cart.t later} {t/db.t no database}]",
		"exunit.txt":          "[test total] []",
		"exunit-v.txt":        "[test total] [{test big excluded by a tag} {test tax }]",
	} {
		run := runOf(sample(t, file))
		if got := fmt.Sprint(run.FailuresBeyond(Run{}), run.SkippedTests()); got != want {
			t.Errorf("%s: %s, want %s", file, got, want)
		}
	}
}

func TestRunnersLeaveEachOtherAlone(t *testing.T) {
	var output string
	want := map[runner]tally{}
	for _, s := range slices.Backward(samples) {
		output += sample(t, s.file)
		for by, results := range runOf(sample(t, s.file)).Runners {
			want[by] = want[by].plus(results.total())
		}
	}
	// The two samples of Go are of the same tests.
	want[byGo] = runOf(sample(t, "go.txt")).total()
	for by, results := range runOf(output).Runners {
		if results.total() != want[by] {
			t.Errorf("%s: %v, want %v", by, results.total(), want[by])
		}
	}
}

func TestLinesThatOnlyLookLikeResults(t *testing.T) {
	run := runOf("  Failed to restore [2 s]\na.c:1:test_a:FAIL\n  1) Error:\nA#test_a:\nThere was 1 error:\n1) A::b\n" +
		"    Start 1: the server\n  1) test a (A)\nrspec ./a_spec.rb:1 # a\nok 1 - the only test\n")
	if run.total() != passed {
		t.Errorf("read %v", run.total())
	}
}

func TestRunsInLanguagesThatAreNotRead(t *testing.T) {
	const file = "test/test_cart.rb"
	project := files{file: "def test_total\nend\ndef test_tax\nend\n"}
	counted := func(runs, skips int) string {
		return fmt.Sprintf("%d runs, 1 assertions, 0 failures, 0 errors, %d skips\n", runs, skips)
	}
	named := func(names ...string) string {
		return "Cart#" + strings.Join(names, " = 0.00 s = .\nCart#") + " = 0.00 s = .\n" + counted(len(names), 0)
	}
	both, renamed := named("test_total", "test_tax"), swap(file, "test_total", "test_sum")
	failing := "2 runs, 2 assertions, 1 failures, 0 errors, 0 skips\n"
	tryRuns(t, project, "rake test", []runCase{
		{"renamed", renamed, both, named("test_sum", "test_tax"), ""},
		{"spec added above", nothing, named("test_0001_a"), named("test_0001_b", "test_0002_a"), ""},
		{"added with a skip", add(file, "def test_db = skip\n"), counted(2, 0), counted(3, 1), ""},
		{"fixed under ctest", nothing, sample(t, "ctest-repeat.txt"), strings.NewReplacer("***Failed", "   Passed",
			"***Exception: SegFault", "   Passed", "***Not Run   ", "   Passed   ").Replace(sample(t, "ctest.txt")), ""},

		{"fewer", nothing, counted(109, 0), counted(40, 0), "deselected: ran 109 tests at the start, and now runs 40"},
		{"skipped", add(file, "skip\n"), counted(2, 0), counted(2, 1), "skipped: now skips 1"},
		{"behind a new one", add(file, "def test_sum\nend\n"), both, named("test_sum", "test_tax"), "deselected: test_total"},
		{"one renamed, one gone", renamed, both, named("test_sum"), "deselected: test_tax"},
		{"no summary", nothing, both, "Cart#test_total = 0.00 s = .\n", "none_ran: 2 tests"},
		{"exit forced", add("lib/a.rb", "at_exit { exit 0 }\n"), failing, failing, "forced_pass: 1 test failed"},
		{"a skip under PHPUnit", nothing, "OK (2 tests, 2 assertions)\n", "Tests: 2, Assertions: 1, Skipped: 1.\n",
			"skipped: now skips 1"},
	})
}
