// Package holds says what keeps a change from landing, and what follows from each reason.
package holds

import (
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
}

var rules = map[queue.Reason]Rule{
	queue.ReasonViolation: {State: queue.Violation, Exit: fault.Refused, InPart: true, Repairable: true},
	queue.ReasonSecret:    {State: queue.NeedsAttention, Exit: fault.Refused, InPart: true},
	queue.ReasonConflict:  {State: queue.NeedsAttention, Exit: fault.Conflict, InPart: true, NewStart: true},
	queue.ReasonChecksFailed: {
		State: queue.Failed, Exit: fault.Refused, Waivable: true, InPart: true, Repairable: true, NewStart: true,
	},
	queue.ReasonWeakenedTests: {State: queue.NeedsAttention, Exit: fault.Refused, InPart: true, Repairable: true},
	queue.ReasonVerdictFail:   {State: queue.Failed, Exit: fault.Refused, Waivable: true, InPart: true, Repairable: true},
	queue.ReasonNoVerdict:     {State: queue.Failed, Exit: fault.Refused, Waivable: true, InPart: true},

	queue.ReasonNoChange:   {State: queue.Failed, Exit: fault.NoResult},
	queue.ReasonSetup:      {State: queue.Failed, Exit: fault.NoResult},
	queue.ReasonDependency: {State: queue.NeedsAttention, Exit: fault.NoResult, NewStart: true},

	queue.ReasonTimedOut:    {State: queue.Failed, Exit: fault.NoResult, Unfinished: true},
	queue.ReasonAuth:        {State: queue.Failed, Exit: fault.NoResult, Unfinished: true},
	queue.ReasonRateLimited: {State: queue.Failed, Exit: fault.NoResult, Unfinished: true},
	queue.ReasonNoCredit:    {State: queue.Failed, Exit: fault.NoResult, Unfinished: true},
	queue.ReasonBudget:      {State: queue.Failed, Exit: fault.NoResult, Unfinished: true},
	queue.ReasonAgentError:  {State: queue.Failed, Exit: fault.NoResult, Unfinished: true},
	queue.ReasonToolDenied:  {State: queue.NeedsAttention, Exit: fault.NoResult, Unfinished: true},
	queue.ReasonQuestion:    {State: queue.NeedsAttention, Exit: fault.NoResult, Unfinished: true},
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
	return RuleFor(task.Reason)
}
