package testdiff

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
)

// sample returns what a real runner printed for a small project, in which the test "total" fails.
func sample(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func runOf(output string) Run { return ReadOutput(strings.NewReader(output)) }

var samples = []struct {
	file    string
	by      runner
	want    tally
	named   bool
	failure string
}{
	{"go.txt", byGo, tally{3, 2, 1}, true, "got 3, want 2"},
	{"go-json.txt", byGo, tally{3, 2, 1}, true, "got 3, want 2\n--- FAIL: TestTotal/big_one"},
	{"cargo.txt", byCargo, tally{4, 1, 1}, true, "left: 2"},
	{"pytest.txt", byPytest, tally{5, 1, 2}, false, "AssertionError: 3 != 2"},
	{"pytest-q.txt", byPytest, tally{5, 1, 2}, false, "AssertionError: 3 != 2"},
	{"pytest-v.txt", byPytest, tally{5, 1, 2}, true, "AssertionError: 3 != 2"},
	{"unittest.txt", byUnittest, tally{3, 1, 2}, false, "AssertionError: 3 != 2"},
	{"unittest-v.txt", byUnittest, tally{3, 1, 2}, true, "AssertionError: 3 != 2"},
	{"node-tap.txt", byTAP, tally{2, 1, 2}, true, "3 == 2"},
	{"node-spec.txt", byNode, tally{2, 1, 2}, true, "3 == 2"},
	{"jest.txt", byJest, tally{3, 1, 1}, false, "got 3"},
	{"jest-v.txt", byJest, tally{3, 1, 1}, true, "got 3"},
	{"mocha.txt", byMocha, tally{3, 1, 1}, true, "got 3"},
	{"vitest.txt", byVitest, tally{3, 1, 1}, false, "got 3"},
	{"vitest-v.txt", byVitest, tally{3, 1, 1}, true, "got 3"},
	{"minitest.txt", byMinitest, tally{3, 2, 1}, false, "RuntimeError: boom"},
	{"minitest-v.txt", byMinitest, tally{3, 2, 1}, true, "got 3"},
	{"test-unit.txt", byTestUnit, tally{3, 2, 2}, false, "RuntimeError: boom"},
	{"test-unit-v.txt", byTestUnit, tally{3, 2, 2}, true, "RuntimeError: boom"},
	{"rspec.txt", byRSpec, tally{2, 1, 2}, false, "got 3"},
	{"rspec-v.txt", byRSpec, tally{2, 1, 2}, false, "got 3"},
	{"phpunit.txt", byPHPUnit, tally{4, 2, 2}, false, "got 3"},
	{"phpunit-v.txt", byPHPUnit, tally{4, 2, 2}, false, "got 3"},
	{"ctest.txt", byCTest, tally{3, 4, 2}, true, "cart ......"},
	{"ctest-v.txt", byCTest, tally{2, 1, 1}, true, "got 3"},
	{"ctest-repeat.txt", byCTest, tally{4, 3, 2}, true, "got 3"},
	{"dotnet.txt", byDotnet, tally{2, 1, 1}, false, "got 3"},
	{"dotnet-v.txt", byDotnet, tally{2, 1, 1}, true, "got 3"},
	{"unity.txt", byUnity, tally{2, 1, 1}, true, "got 3"},
	{"unity-fixture.txt", byUnity, tally{1, 1, 1}, false, "got 3"},
	{"unity-fixture-v.txt", byUnity, tally{1, 1, 1}, true, "got 3"},
	{"prove.txt", byProve, tally{6, 1, 1}, false, "got: '3'"},
	{"prove-v.txt", byTAP, tally{5, 1, 2}, true, "got: '3'"},
	{"exunit.txt", byExUnit, tally{3, 1, 2}, false, "got 3"},
	{"exunit-v.txt", byExUnit, tally{3, 1, 2}, true, "got 3"},
	{"exunit-1.19.txt", byExUnit, tally{3, 1, 2}, false, "got 3"},
}

func TestRealRunners(t *testing.T) {
	for _, s := range samples {
		t.Run(s.file, func(t *testing.T) {
			output := sample(t, s.file)
			run := runOf(output)
			results := run.Runners[s.by]
			if results.total() != s.want || results.namesAll() != s.named || s.named && results.named() != s.want {
				t.Errorf("read %+v, named %v", results, results.named())
			}
			if run.Failed() != s.want.Failed || run.Ran() > s.want.ran()+run.Runners[byNodeFile].total().ran() {
				t.Errorf("some tests count twice: %+v", run.total())
			}
			if !reflect.DeepEqual(run, runOf(strings.ReplaceAll(output, "\n", "\r\n"))) {
				t.Error("CRLF changes the result")
			}
			var cached Run
			encoded, _ := json.Marshal(run)
			err := json.Unmarshal(encoded, &cached)
			if err != nil || !reflect.DeepEqual(run, cached) {
				t.Errorf("JSON changes the result: %v", err)
			}
			noise := strings.Repeat("filler\n", 100)
			failure := FirstFailure(strings.NewReader("Error: logged by a test that passes\n" + noise + output + noise))
			if !strings.Contains(failure, s.failure) || strings.Contains(failure, "expected failure\n--- PASS") {
				t.Errorf("the first failure is:\n%s", failure)
			}
		})
	}
}

func TestSeveralRunnersInOneOutput(t *testing.T) {
	var output string
	for _, name := range []string{"mocha", "node-spec", "jest-v", "go", "cargo", "unittest-v", "pytest-v", "mocha"} {
		output += sample(t, name+".txt")
	}
	run := runOf(output)
	for by, want := range map[runner]tally{
		byMocha: {6, 2, 2}, byNode: {2, 1, 2}, byJest: {3, 1, 1}, byGo: {3, 2, 1}, byCargo: {4, 1, 1},
		byUnittest: {3, 1, 2}, byPytest: {5, 1, 2},
	} {
		got := run.Runners[by].named()
		if got != want {
			t.Errorf("%s: %v, want %v", by, got, want)
		}
	}
}

func TestRan(t *testing.T) {
	const surefire = "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 1"
	for output, want := range map[string]int{
		"": 0, "OK\n": 0, "ok  \tshop\t0.1s\n": 0, "Found 2 errors in 3 files\n": 0, "✓ built in 2s\n": 0,
		"=== no tests ran in 0.01s ===\n":                                     0,
		"=== RUN   TestA\n        --- PASS: TestLogged (0.00s)\n":             0,
		"=== RUN   TestA\nno newline--- PASS: TestA (0.00s)":                  1,
		surefire + ", Time elapsed: 0.1 s -- in CartTest\n" + surefire + "\n": 3,
		"5 tests completed, 1 failed, 1 skipped\n":                            4,
		"OK (2 tests)\n":                                                            2,
		"[         3 tests successful      ]\n":                                     3,
		"packages/a test: Tests:       2 passed, 2 total\n":                         2,
		"\x1b[32m2 passed\x1b[0m, 3 deselected, 1 warning in 61.00s (0:01:01)\n":    2,
		"Ran 2 tests in 0.1s\n\nFAILED (failures=7)\n":                              2,
		strings.Repeat("x", 1<<20) + "\nok 1 - after a very long line\nok 2 # SKIP": 1,
	} {
		got := runOf(output).Ran()
		if got != want {
			t.Errorf("%.70q: ran %d, want %d", output, got, want)
		}
	}
}

func TestJUnit(t *testing.T) {
	run := runOf("99 passed in 1s\n")
	for _, broken := range []string{"", "<html/>", `<testsuite><testcase name="a"/>`} {
		if run.AddJUnit(strings.NewReader(broken)) == nil || run.Ran() != 99 {
			t.Errorf("%q was taken for a report", broken)
		}
	}
	second := "\uFEFF" + `<?xml version="1.0" encoding="ISO-8859-1"?><testsuite><testcase name="a"><error/></testcase></testsuite>`
	for _, report := range []string{sample(t, "pytest.xml"), second} {
		err := run.AddJUnit(strings.NewReader(report))
		if err != nil {
			t.Fatal(err)
		}
	}
	if run.Ran() != 7 || run.Runners[byReport].total() != (tally{5, 2, 2}) {
		t.Errorf("read %v", run.Runners[byReport])
	}
}

func TestFirstFailure(t *testing.T) {
	noise := strings.Repeat("ok\n", 200)
	parallel := "=== RUN   TestA\n=== PAUSE TestA\n=== RUN   TestB\n=== CONT  TestA\n    a.go:1: the cause\n=== NAME  TestB\n" +
		strings.Repeat("    b.go:1: error: harmless\n", 99) + "--- PASS: TestB (0.00s)\n--- FAIL: TestA (0.00s)\n"
	for _, c := range []struct{ output, want string }{
		{noise, ""},
		{"=== RUN   TestFail\nError: logged\n--- PASS: TestFail (0.00s)\n  ✓ fails with Error: x\nok 1 - FAILED\n0 errors\n", ""},
		{"test error_is_shown ... ok\na.py::test_failure PASSED\nnot ok 2 - later # TODO\n", ""},
		{"src/a.txt:1: error: the cause\n" + noise, "the cause"},
		{noise + "ERROR: the cause\n" + noise + "make: *** [test] Error 1\n", "the cause"},
		{"error: the cause\n" + noise + "error: could not compile `shop`\n", "the cause"},
		{"# shop\n./a.go:3:2: the cause\n" + noise, "the cause"},
		{`{"Action":"build-output","Output":"./a.go:3:2: the cause\n"}` + "\n", "./a.go:3:2: the cause"},
		{"src/a.ts(3,2): error TS2304: the cause\n" + noise, "the cause"},
		{"--- FAIL: TestA (0.00s)\n    a_test.go:3: the cause\nFAIL\n" + noise, "the cause"},
		{"=== RUN   TestA\n    a.go:1: the cause\npanic: test timed out\n" + noise, "the cause\npanic"},
		{parallel, "the cause\n--- FAIL: TestA"},
		{"=== RUN   TestA\n" + strings.Repeat(strings.Repeat("x", 999)+"\n", 99) + "the cause\n--- FAIL: TestA (0.00s)\n",
			"the cause\n--- FAIL"},
	} {
		got := FirstFailure(strings.NewReader(c.output))
		if !strings.Contains(got, c.want) || c.want == "" && got != "" || len(got) > mostBytes ||
			strings.Count(got, "\n") >= mostLines {
			t.Errorf("%.60q gave %q, want %q in it", c.output, got, c.want)
		}
		if number := FirstFailureLine(strings.NewReader(c.output)); (number == 0) != (c.want == "") {
			t.Errorf("%.60q fails first on line %d", c.output, number)
		}
	}
}

func BenchmarkOutput(b *testing.B) {
	var log strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&log, "=== RUN   Test%d\n    cart_test.go:12: adding tea in the cart\n--- PASS: Test%[1]d (0.00s)\n", i)
		log.WriteString("INFO the server answered a request for /cart in 3 ms, as it should\n")
	}
	for name, read := range map[string]func(io.Reader){
		"results": func(r io.Reader) { ReadOutput(r) }, "failure": func(r io.Reader) { FirstFailure(r) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(log.Len()))
			for b.Loop() {
				read(strings.NewReader(log.String()))
			}
		})
	}
}
