package queue

import "slices"

// State is where a task is in its life.
type State string

// The states of a task.
const (
	Queued         State = "queued"
	Running        State = "running"
	Checking       State = "checking"
	Ready          State = "ready"
	Staged         State = "staged"
	Done           State = "done"
	Violation      State = "violation"
	Failed         State = "failed"
	NeedsAttention State = "needs_attention"
	Orphaned       State = "orphaned"
	Merged         State = "merged"
	Undone         State = "undone"
	Rejected       State = "rejected"
	Cancelled      State = "cancelled"
	Abandoned      State = "abandoned"
)

// Reason says why a task failed or needs attention.
type Reason string

// The reasons for the states Failed and NeedsAttention.
const (
	ReasonNoChange      Reason = "no_change"
	ReasonChecksFailed  Reason = "checks_failed"
	ReasonVerdictFail   Reason = "verdict_fail"
	ReasonNoVerdict     Reason = "no_verdict"
	ReasonTimedOut      Reason = "timed_out"
	ReasonAuth          Reason = "auth"
	ReasonRateLimited   Reason = "rate_limited"
	ReasonNoCredit      Reason = "no_credit"
	ReasonBudget        Reason = "budget"
	ReasonAgentError    Reason = "agent_error"
	ReasonSetup         Reason = "setup"
	ReasonToolDenied    Reason = "tool_denied"
	ReasonHostDenied    Reason = "host_denied"
	ReasonQuestion      Reason = "question"
	ReasonConflict      Reason = "conflict"
	ReasonDependency    Reason = "dependency"
	ReasonInterrupted   Reason = "interrupted"
	ReasonWeakenedTests Reason = "weakened_tests"
	ReasonSecret        Reason = "secret"
	ReasonLargeFile     Reason = "large_file"
	ReasonUnfiltered    Reason = "unfiltered"
)

// ReasonViolation is the reason of a Hold for a change that breaks its scope.
// A task has the state Violation for that, and no reason.
const ReasonViolation Reason = "violation"

// States returns every state, in the order of a task's life.
func States() []State {
	return []State{
		Queued, Running, Checking, Ready, Staged, Done, Violation, Failed, NeedsAttention, Orphaned,
		Merged, Undone, Rejected, Cancelled, Abandoned,
	}
}

// Closed reports whether the task is over. Only `undo` and `queue restore` lead on from such a state.
func (s State) Closed() bool {
	return slices.Contains([]State{Merged, Undone, Rejected, Cancelled, Abandoned}, s)
}

// InProgress reports whether a worker has the task, or has yet to take it.
func (s State) InProgress() bool { return s == Queued || s == Running || s == Checking }

// HoldsPaths reports whether a task in this state keeps overlapping tasks from starting.
func (s State) HoldsPaths() bool { return s == Running || s == Checking || s == Orphaned }

// AwaitsMerge reports whether the task has passed the gate and is not on a branch yet.
func (s State) AwaitsMerge() bool { return s == Ready || s == Staged }
