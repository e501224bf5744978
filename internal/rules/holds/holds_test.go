package holds

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"testing"

	"glider/queue"
	"glider/verify"
)

// The reasons are read from their source, so that a new one cannot be left out here too.
func TestEveryReasonHasARow(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "../../../queue/state.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	seen := 0
	for node := range ast.Preorder(file) {
		constant, isValue := node.(*ast.ValueSpec)
		if !isValue {
			continue
		}
		if name, isNamed := constant.Type.(*ast.Ident); !isNamed || name.Name != "Reason" {
			continue
		}
		seen++
		reason, _ := strconv.Unquote(constant.Values[0].(*ast.BasicLit).Value)
		if rule := rules[queue.Reason(reason)]; rule.State == "" || rule.Exit == 0 {
			t.Errorf("%s has no row with a state and an exit code", reason)
		}
	}
	if seen != len(rules) {
		t.Errorf("there are %d reasons and %d rows", seen, len(rules))
	}
}

func TestEveryHoldNeedsItsOwnGrantOrWaiver(t *testing.T) {
	evidence := queue.Evidence{
		Violations:    []verify.Path{"outside"},
		LargeFiles:    []queue.LargeFile{{Path: "server", Digest: "1"}},
		Secrets:       []queue.Secret{{Path: "key", Digest: "1"}},
		Unresolved:    []verify.Path{"marked"},
		CheckResults:  []queue.CheckResult{{Command: "lint", ExitCode: 1}},
		WeakenedTests: []string{"a is skipped"},
		Unverified:    &queue.Hold{Reason: queue.ReasonVerdictFail, Detail: "FAIL"},
	}
	all := []queue.Reason{
		queue.ReasonViolation, queue.ReasonLargeFile, queue.ReasonSecret, queue.ReasonConflict,
		queue.ReasonChecksFailed, queue.ReasonWeakenedTests, queue.ReasonVerdictFail,
	}
	for name, c := range map[string]struct {
		grants Grants
		lifts  []queue.Reason
	}{
		"nothing":       {},
		"a waiver":      {Grants{Waiver: "flaky"}, []queue.Reason{queue.ReasonChecksFailed, queue.ReasonVerdictFail}},
		"any tests":     {Grants{AnyTests: true}, []queue.Reason{queue.ReasonWeakenedTests}},
		"the secret":    {Grants{Secrets: []string{"1"}}, []queue.Reason{queue.ReasonSecret}},
		"the file":      {Grants{LargeFiles: []string{"1"}}, []queue.Reason{queue.ReasonLargeFile}},
		"its path":      {Grants{LargePaths: []string{"server"}}, []queue.Reason{queue.ReasonLargeFile}},
		"other files":   {grants: Grants{LargeFiles: []string{"2"}, LargePaths: []string{"client"}}},
		"other secrets": {grants: Grants{Secrets: []string{"2"}}},
	} {
		var got []queue.Reason
		for _, hold := range Of(evidence, c.grants) {
			got = append(got, hold.Reason)
		}
		want := slices.DeleteFunc(slices.Clone(all), func(reason queue.Reason) bool { return slices.Contains(c.lifts, reason) })
		if !slices.Equal(got, want) {
			t.Errorf("with %s, it is held for %v, want %v", name, got, want)
		}
	}
}

func TestAGrantCoversOnlyWhatWasSeen(t *testing.T) {
	accepted := []queue.AcceptedTest{
		{Finding: "a is skipped", Result: "first"},
		{Finding: "lint.sh is edited", Result: "first", Digest: "small"},
	}
	findings := []string{"a is skipped", "lint.sh is edited", "b was deleted"}
	for name, c := range map[string]struct {
		result queue.Commit
		edit   string
		want   []string
	}{
		"a later result":           {"second", "small", findings[2:]},
		"a later, larger edit":     {"second", "large", findings[1:]},
		"the same result, rebased": {"first", "moved", findings[2:]},
	} {
		evidence := queue.Evidence{WeakenedTests: findings, WeakenedDigests: map[string]string{findings[1]: c.edit}}
		if got := UnacceptedTests(evidence, Grants{Tests: accepted, Result: c.result}); !slices.Equal(got, c.want) {
			t.Errorf("%s is held for %q, want %q", name, got, c.want)
		}
	}
}

func TestTheOrderOfARunsEndings(t *testing.T) {
	task := &queue.Task{}
	want := func(reason queue.Reason) {
		t.Helper()
		if hold := OfRun(task); hold == nil || hold.Reason != reason {
			t.Errorf("it ends with %v, want %s", hold, reason)
		}
	}
	if hold := OfRun(task); hold != nil {
		t.Errorf("a plain run ends with %v", hold)
	}
	task.Answer = "QUESTION: which one?"
	want(queue.ReasonQuestion)
	task.DeniedTools = []string{"Bash"}
	want(queue.ReasonToolDenied)
	task.Violations = []verify.Path{"outside"}
	want(queue.ReasonViolation)
}
