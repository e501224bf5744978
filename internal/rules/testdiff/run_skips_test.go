package testdiff

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestSkippedTests(t *testing.T) {
	parallel := "=== RUN   TestA\n=== RUN   TestB\n    b.go:1: no database\n=== NAME  TestA\n    a.go:1: fine\n" +
		"--- SKIP: TestB (0.00s)\n--- PASS: TestA (0.00s)\n"
	for output, want := range map[string][]SkippedTest{
		sample(t, "go.txt"):         {{"TestTax", "later"}},
		sample(t, "go-json.txt"):    {{"TestTax", "later"}},
		sample(t, "cargo.txt"):      {{"tests::tax", "later"}},
		sample(t, "pytest-v.txt"):   {{"Cart::test_known", ""}, {"Cart::test_tax", "later"}},
		sample(t, "unittest-v.txt"): {{"test_known", ""}, {"test_tax", "later"}},
		sample(t, "node-spec.txt"):  {{"later", ""}, {"tax", ""}},
		sample(t, "jest-v.txt"):     {{"tax", ""}},
		sample(t, "pytest.txt"):     nil,

		parallel: {{"TestB", "no database"}},
		"SKIPPED [2] a.py:8: needs: a database\n1 passed, 2 skipped in 1s\n": {{"a.py:8", "needs: a database"}},
		"a.py::test_a SKIPPED (why)\nSKIPPED [1] a.py:8: why\n":              {{"test_a", "why"}},
		"ok 1 - tax # SKIP no database\n":                                    {{"tax", "no database"}},
		"﹣ tax (0.2ms) # no database\nℹ tests 1\n":                           {{"tax", "no database"}},
	} {
		if got := runOf(output).SkippedTests(); !slices.Equal(got, want) {
			t.Errorf("%.60q: skipped %q, want %q", output, got, want)
		}
	}
}

func TestSkippedTestsOfAReport(t *testing.T) {
	var run Run
	if err := run.AddJUnit(strings.NewReader(sample(t, "pytest.xml"))); err != nil {
		t.Fatal(err)
	}
	run.MaskReasons(strings.ToUpper)
	if got := run.SkippedTests(); !slices.Equal(got, []SkippedTest{{"test_known", ""}, {"test_tax", "LATER"}}) {
		t.Errorf("skipped %q", got)
	}
}

func TestReasonsAreBounded(t *testing.T) {
	var output strings.Builder
	for i := range mostReasons + 1 {
		fmt.Fprintf(&output, "test t%d ... ignored, %s\n", i, strings.Repeat("x", longestReason+1))
	}
	skips, kept := runOf(output.String()).SkippedTests(), 0
	for _, skip := range skips {
		kept += len(skip.Reason)
	}
	if len(skips) != mostReasons+1 || kept != mostReasons*longestReason {
		t.Errorf("%d skips have %d bytes of reasons", len(skips), kept)
	}
}
