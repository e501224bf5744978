// Package holds says what keeps a change from landing, and what follows from each reason.
package holds

import (
	"slices"

	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/queue"
)

// Rule is what follows from one reason.
type Rule struct {
	// State is that of a task whose attempt ends for this reason.
	State queue.State
	// Exit is the exit code of a command that waits for such a task, or that is refused for this reason.
	Exit fault.Code
	// Waivable is true if --skip-checks lands the change all the same.
	Waivable bool
	// InPart is true if --only may put a part of the result through the gate.
	InPart bool
	// Repairable is true if --repair sends the evidence back to the delegate.
	Repairable bool
	// Unfinished is true if the delegate was stopped, so that its work may be incomplete.
	Unfinished bool
	// NewStart is true if the start may be the cause, so that a reply to a task that needs attention gets a new one.
	NewStart bool

	// Grant is the field of a grant that lifts the hold, or "" if none does.
	Grant advice.Field
	// Next returns the steps that move such a task on, the likeliest first. The default is fixSteps.
	Next func(*queue.Task) []advice.Step
	// Verdict tells a primary what Glider established, with {files} for the number of changed files.
	// Advice tells it what to do, in the words of its tools. Either may be "".
	Verdict, Advice string
}

var rules = map[queue.Reason]Rule{
	queue.ReasonViolation: {
		State: queue.Violation, Exit: fault.Refused, InPart: true, Repairable: true,
		Grant:  advice.Paths,
		Next:   violationSteps,
		Advice: "Reply to have it take back the changes in violations, allow those paths if the user agrees, or reject.",
	},
	queue.ReasonUnfiltered: {
		State: queue.NeedsAttention, Exit: fault.Refused, InPart: true,
		Next:    actions(advice.Retry, advice.Review, advice.Reject),
		Verdict: "Held: {files} changed, and a file is not stored as its git filter would store it. No check has run.",
		Advice:  "Have the user set up what detail names and retry, reply to have the file taken out, or reject.",
	},
	queue.ReasonLargeFile: {
		State: queue.NeedsAttention, Exit: fault.Refused, InPart: true, Repairable: true,
		Grant:   advice.LargeFile,
		Next:    takeBackSteps("Take the large file out"),
		Verdict: "Held: {files} changed, and the change adds a large file. No check has run.",
		Advice:  "Reply to have it take out what detail names, allow large_file if the user agrees, or reject.",
	},
	queue.ReasonSecret: {
		State: queue.NeedsAttention, Exit: fault.Refused, InPart: true,
		Grant:   advice.Secret,
		Next:    takeBackSteps("Take the secret out"),
		Verdict: "Held: {files} changed, and the change adds a secret. No check has run.",
		Advice:  "Reply to have it take out what detail names, allow secret if the user agrees, or reject.",
	},
	queue.ReasonConflict: {
		State: queue.NeedsAttention, Exit: fault.Conflict, InPart: true, NewStart: true,
		Next:   conflictSteps,
		Advice: "Reply to have it resolve the conflict, retry to start afresh on the new base, or reject.",
	},
	queue.ReasonChecksFailed: {
		State: queue.Failed, Exit: fault.Refused, Waivable: true, InPart: true, Repairable: true, NewStart: true,
		Advice: "Reply with what is wrong so that it is fixed, or reject.",
	},
	queue.ReasonWeakenedTests: {
		State: queue.NeedsAttention, Exit: fault.Refused, InPart: true, Repairable: true,
		Grant:   advice.ChangeTests,
		Next:    takeBackSteps("Put the tests back"),
		Verdict: "Held: {files} changed, and the change weakens the tests.",
		Advice:  "Reply to have it put the tests back, allow change_tests if the user agrees, or reject.",
	},
	queue.ReasonVerdictFail: {
		State: queue.Failed, Exit: fault.Refused, Waivable: true, InPart: true, Repairable: true,
		Verdict: "Refused: a verifier did not pass it.",
		Advice:  "Reply with what is wrong so that it is fixed, or reject.",
	},
	queue.ReasonNoVerdict: {
		State: queue.Failed, Exit: fault.Refused, Waivable: true, InPart: true,
		Verdict: "Refused: a verifier did not pass it.",
	},

	queue.ReasonNoChange: {
		State: queue.Failed, Exit: fault.NoResult,
		Advice: "Reply with what is wrong so that it is fixed, or reject.",
	},
	queue.ReasonSetup: {
		State: queue.Failed, Exit: fault.NoResult,
		Next: setupSteps,
	},
	queue.ReasonDependency: {
		State: queue.NeedsAttention, Exit: fault.NoResult, NewStart: true,
		Next:   actions(advice.Why, advice.Reject),
		Advice: "Fix the task that detail names, with reply or retry, and this one follows by itself; or reject.",
	},

	queue.ReasonTimedOut:    {State: queue.Failed, Exit: fault.NoResult, Unfinished: true},
	queue.ReasonAuth:        {State: queue.Failed, Exit: fault.NoResult, Unfinished: true, Next: accountSteps},
	queue.ReasonRateLimited: {State: queue.Failed, Exit: fault.NoResult, Unfinished: true, Next: accountSteps},
	queue.ReasonNoCredit:    {State: queue.Failed, Exit: fault.NoResult, Unfinished: true, Next: accountSteps},
	queue.ReasonBudget:      {State: queue.Failed, Exit: fault.NoResult, Unfinished: true, Next: budgetSteps},
	queue.ReasonAgentError:  {State: queue.Failed, Exit: fault.NoResult, Unfinished: true},
	queue.ReasonToolDenied: {
		State: queue.NeedsAttention, Exit: fault.NoResult, Unfinished: true,
		Grant:  advice.Tools,
		Next:   toolSteps,
		Advice: "Grant the tool with allow if the user agrees, reply with another way to do it, or reject.",
	},
	queue.ReasonHostDenied: {
		State: queue.NeedsAttention, Exit: fault.NoResult, Unfinished: true,
		Grant:  advice.Connect,
		Next:   hostSteps,
		Advice: "Grant the host with allow if the user agrees, reply with another way to do it, or reject.",
	},
	queue.ReasonQuestion: {
		State: queue.NeedsAttention, Exit: fault.NoResult, Unfinished: true,
		Next:   questionSteps,
		Advice: "Answer its question with reply; ask the user first if the decision is theirs.",
	},
	queue.ReasonInterrupted: {State: queue.NeedsAttention, Exit: fault.NoResult, Unfinished: true},
}

// RuleFor returns the rule of a reason. One that has no row allows nothing.
func RuleFor(reason queue.Reason) Rule {
	if rule, found := rules[reason]; found {
		return rule
	}
	return Rule{State: queue.Failed, Exit: fault.NoResult}
}

// RuleOf returns the rule of the reason for which a task was stopped.
func RuleOf(task *queue.Task) Rule {
	if task.State == queue.Violation {
		return RuleFor(queue.ReasonViolation)
	}
	rule := RuleFor(task.Reason)
	if IsBlameless(task) {
		rule.Next = blamelessSteps
		rule.Verdict = "Refused: {files} changed, and a check fails that also fails without the change."
		rule.Advice = "The branch was already red, so a reply will not help. Fix the branch first, then verify."
		if slices.ContainsFunc(task.CheckResults, func(result queue.CheckResult) bool { return result.Lacked != "" }) {
			rule.Advice = "The sandbox kept something from a check, so a reply will not help. Open that, then verify."
		}
	}
	return rule
}
