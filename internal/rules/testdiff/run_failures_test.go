package testdiff

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheNamesOfARealRunsFailuresForgiveIt(t *testing.T) {
	for file := range strings.FieldsSeq(`cargo ctest dotnet exunit go go-json jest-v minitest mocha node-spec node-tap
		phpunit pytest pytest-q pytest-v rspec unittest unittest-v unity vitest-v`) {
		run := runOf(sample(t, file+".txt"))
		ran, names := run.Ran(), run.NamesToForgive()
		if run.Forgive([]string{"another"}) != nil || !run.HasFailures() || names == nil {
			t.Errorf("%s: %d failures, named %q", file, run.Failed(), names)
		}
		run.Forgive(names)
		if run.HasFailures() || run.Ran() != ran {
			t.Errorf("%s: with %q forgiven, %d of %d fail", file, names, run.Failed(), run.Ran())
		}
	}
}

func namesakes(verdicts ...string) Run {
	var output strings.Builder
	for i, verdict := range verdicts {
		fmt.Fprintf(&output, "=== RUN   TestA\n--- %s: TestA (0.00s)\nFAIL\tp%d\t0.1s\n", verdict, i)
	}
	return runOf(output.String())
}

func TestANamesakeIsAnotherTest(t *testing.T) {
	if got := fmt.Sprint(namesakes("PASS", "FAIL").FailuresBeyond(namesakes("FAIL", "PASS"))); got != "[p1::TestA]" {
		t.Errorf("the new failures are %s", got)
	}
	run := namesakes("FAIL", "FAIL")
	if got := fmt.Sprint(run.Forgive([]string{"TestA", "p0::TestA"})); got != "[{p0::TestA p0::TestA}]" || run.Failed() != 1 {
		t.Errorf("%s were forgiven, and %d fail", got, run.Failed())
	}
}

func TestANameThatTestsShareForgivesNone(t *testing.T) {
	run := runOf("TAP version 13\nnot ok 1 - amount\nok 2 - amount\n1..2\n")
	if run.NamesToForgive() != nil || run.Forgive([]string{"amount"}) != nil || run.Failed() != 1 {
		t.Errorf("%d tests fail", run.Failed())
	}
}

func TestARunThatWasCutShortIsNotWhole(t *testing.T) {
	const failure = "=== RUN   TestA\n--- FAIL: TestA (0.00s)\n"
	for output, want := range map[string]bool{
		failure + "FAIL\tp\t0.1s\n":                                  true,
		failure + "panic: oops\nFAIL\tp\t0.1s\n":                     false,
		failure + "FAIL\tp\t0.1s\nFAIL\tq [build failed]\n":          false,
		"FAILED a.py::test_a\n1 failed, 1 error in 0.04s\n":          false,
		"!!!!! stopping after 1 failures !!!!!\n1 failed in 0.04s\n": false,
		"Test Suites: 1 failed, 1 of 3 total\n":                      false,
		"FAILED a.py::test_a\n1 failed, 1 passed in 0.04s\n":         true,
	} {
		if runOf(output).IsWhole() != want {
			t.Errorf("%q: want %t", output, want)
		}
	}
}
