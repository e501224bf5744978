package holds

import (
	"slices"
	"strings"
	"testing"

	"glider/internal/lib/advice"
	"glider/queue"
	"glider/verify"
)

func stopped(reason queue.Reason, evidence queue.Evidence) *queue.Task {
	task := &queue.Task{ID: "k7", State: RuleFor(reason).State, Reason: reason}
	task.Result = "abc"
	task.Evidence = evidence
	return task
}

func commandsOf(task *queue.Task) string { return strings.Join(advice.Commands(Steps(task)), "; ") }

func TestEveryReasonHasAWayOn(t *testing.T) {
	for reason, rule := range rules {
		task := stopped(reason, queue.Evidence{})
		if !IsStopped(task) || len(Steps(task)) < 2 {
			t.Errorf("%s: the steps are %q", reason, commandsOf(task))
		}
		if rule.Grant != "" && (rule.Advice == "" || !strings.Contains(commandsOf(task), "glider queue allow k7")) {
			t.Errorf("%s has a grant that is not offered: %q", reason, commandsOf(task))
		}
	}
}

func TestAGrantIsOfferedWhileAnyFindingIsUnaccepted(t *testing.T) {
	task := stopped(queue.ReasonChecksFailed, queue.Evidence{
		Changed:       []verify.Path{"a"},
		CheckResults:  []queue.CheckResult{{Command: "false", ExitCode: 1}},
		WeakenedTests: []string{"one is skipped", "two is gone"},
	})
	const before, after = "glider review k7; glider queue reply k7 TEXT; glider queue retry k7; ", "glider reject k7"
	for _, finding := range task.WeakenedTests {
		if got, want := commandsOf(task), before+"glider queue allow k7 --change-tests; "+after; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		task.AcceptedTests = append(task.AcceptedTests, queue.AcceptedTest{Finding: finding, Result: task.Result})
	}
	if got := commandsOf(task); got != before+after {
		t.Errorf("with every finding accepted: %q", got)
	}
	task.AcceptedTests = nil
	task.State = queue.Rejected
	if got := Grantable(task); got != nil {
		t.Errorf("a closed task is offered %v", got)
	}
}

func TestAGrantsCommandKeepsANameOneWord(t *testing.T) {
	task := stopped(queue.ReasonViolation, queue.Evidence{
		Changed:         []verify.Path{"a b;c"},
		Violations:      []verify.Path{"a b;c"},
		ViolationCauses: map[verify.Path]verify.Cause{"a b;c": verify.OutsideScope},
	})
	if got := advice.Commands(Steps(task)); !slices.Contains(got, "glider queue allow k7 --path 'a b;c'") {
		t.Errorf("got %q", got)
	}
	task = stopped(queue.ReasonToolDenied, queue.Evidence{})
	task.DeniedTools = []string{"Bash(git *)", "$(id)"}
	if got, want := Steps(task)[0].In(advice.Typed), `glider queue allow k7 --tool 'Bash(git *)' --tool \$\(id\)`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
