package testdiff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func reportOf(t *testing.T, reports ...string) (run Run) {
	t.Helper()
	for _, report := range reports {
		if err := run.AddJUnit(strings.NewReader(report)); err != nil {
			t.Fatal(err)
		}
	}
	return run
}

const (
	passingCase = `<testcase classname="Cart" name="total()"/>`
	failingCase = `<testcase classname="Cart" name="total()"><failure/></testcase>`
)

func suiteOf(cases ...string) string { return "<testsuite>" + strings.Join(cases, "") + "</testsuite>" }

func TestTriesInAReport(t *testing.T) {
	inFile := func(c, file string) string { return strings.Replace(c, " name", ` file="`+file+`" name`, 1) }
	for report, want := range map[string]tally{
		suiteOf(failingCase, failingCase, passingCase):                      passed,
		suiteOf(failingCase, failingCase):                                   failed,
		suiteOf(passingCase, passingCase):                                   {2, 0, 0},
		suiteOf(passingCase, failingCase):                                   {1, 1, 0},
		suiteOf(suiteOf(failingCase), suiteOf(passingCase)):                 {1, 1, 0},
		suiteOf(inFile(failingCase, "a"), inFile(passingCase, "b")):         {1, 1, 0},
		suiteOf(`<testcase><flakyFailure/><flakyError/></testcase>`):        passed,
		suiteOf(`<testcase><failure/><rerunFailure/><skipped/></testcase>`): failed,
		sample(t, "pytest-reruns.xml"):                                      {1, 1, 0},
		sample(t, "ctest.xml"):                                              {4, 2, 3},
	} {
		if got := reportOf(t, report).total(); got != want {
			t.Errorf("%.200s: %v, want %v", report, got, want)
		}
	}
}

func TestARetryIsNotANamesake(t *testing.T) {
	once, twice, retried := suiteOf(passingCase), suiteOf(passingCase, passingCase), suiteOf(failingCase, passingCase)
	const hidden = `forced_pass: "total()" of Cart failed`
	for _, c := range []struct {
		runCase

		startFails bool
	}{
		{runCase{"flaky now", nothing, once, retried, ""}, false},
		{runCase{"flaky at the start", nothing, retried, once, ""}, false},
		{runCase{"flaky in both", nothing, retried, retried, ""}, false},
		{runCase{"fixed after three tries", nothing, suiteOf(failingCase, failingCase, failingCase), once, ""}, true},
		{runCase{"two at the start", nothing, twice, retried, hidden}, false},
		{runCase{"two that failed the start", nothing, retried, retried, hidden}, true},
		{runCase{"exit added", add("src/A.java", "System.exit(0);\n"), once, retried, hidden}, false},
		{runCase{"namesake added", add("test/test_a.rb", "def total\n"), once, retried, hidden}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			start := reportOf(t, c.start)
			if c.startFails {
				start.BlameRetries()
			}
			expect(t, InRuns(files{}.change(c.edit), Check{}, start, reportOf(t, c.result)), c.want)
		})
	}
}

func TestGoRetriesInAnotherRunOfThePackage(t *testing.T) {
	event := func(action, test string) string {
		return fmt.Sprintf(`{"Action":%q,"Package":"a","Test":%q}`+"\n", action, test)
	}
	for output, isRetry := range map[string]bool{
		goRun("a", "TestA!") + goRun("a", "TestA"):                          true,
		goRun("a", "TestA! TestA"):                                          false,
		event("fail", "TestA") + event("fail", "") + event("pass", "TestA"): true,
		event("fail", "TestA") + event("pass", "TestA") + event("fail", ""): false,
	} {
		run := runOf(output)
		if slices.Contains(run.Flaky(), "TestA") != isRetry || (run.Failed() == 0) != isRetry {
			t.Errorf("%q: flaky %q, failed %q", output, run.Flaky(), run.FailuresBeyond(Run{}))
		}
	}
}

func TestFormsOfXML(t *testing.T) {
	const plain = `<testsuite><testcase name="é &lt;"><skipped message="no db"/></testcase>` + failingCase + `</testsuite>`
	long := strings.Repeat("]]é&amp;\x1b\xff", 20_000)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for i, report := range []string{
		wide,
		`<?xml version="1.1"?><!DOCTYPE testsuite><!-- <testcase/> -->` + plain + "\r\n",
		strings.ReplaceAll(plain, `="no db"`, " =\r\n'no db' "),
		strings.ReplaceAll(plain, ` message="no db"/>`, ">\n<![CDATA[no db\n<testcase/>]]></skipped >"),
		strings.ReplaceAll(plain, "<testsuite>", `<testsuite xmlns="urn:a" xmlns:b="urn:b"><b:c/>`),
		strings.ReplaceAll(plain, "<failure/>", `<failure message="`+long+`">`+long+"<![CDATA["+long+"]]]></failure>"),
	} {
		if got := reportOf(t, report); !reflect.DeepEqual(got.Runners, reportOf(t, plain).Runners) {
			t.Errorf("form %d gives %+v", i, got.Runners[byReport])
		}
	}
	if got := reportOf(t, plain).SkippedTests(); !slices.Equal(got, []SkippedTest{{"é <", "no db"}}) {
		t.Errorf("skipped %q", got)
	}
	broken := []string{suiteOf("<a></b>"), suiteOf("<a b/>"), plain + "</a>", plain + "<!--", plain + "<",
		suiteOf(strings.Repeat("<a>", 200) + strings.Repeat("</a>", 200))}
	for end := range len(plain) {
		broken = append(broken, plain[:end])
	}
	for _, report := range broken {
		if new(Run).AddJUnit(strings.NewReader(report)) == nil {
			t.Errorf("%.200q was taken for a report", report)
		}
	}
}

func TestTooManyTestsAreNeverAPass(t *testing.T) {
	full := reportOf(t, suiteOf(passingCase))
	full.reported.tests = MostTests - 1
	for i, want := range []bool{false, true, true} {
		if err := full.AddJUnit(strings.NewReader(suiteOf(passingCase))); err != nil || full.TooLarge != want {
			t.Fatalf("report %d: too large is %v, with the error %v", i, full.TooLarge, err)
		}
	}
	expect(t, InRuns(files{}.change(nothing), Check{}, full, runOf("ok 1\n")), "deselected: too much at the start")

	suite := strings.Repeat("x", MostNameBytes/10_000)
	var output strings.Builder
	for i := range 10_001 {
		fmt.Fprintf(&output, "--- FAIL: Test%d (0.00s)\n", i)
	}
	if !runOf(output.String() + "FAIL\t" + suite + "\n").TooLarge {
		t.Error("output past the limit was read")
	}
}
