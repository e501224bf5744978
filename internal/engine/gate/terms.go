package gate

import (
	"slices"

	"glider/internal/engine/checks"
	"glider/internal/proc/git"
	"glider/internal/rules/holds"
	"glider/internal/rules/hosts"
	"glider/queue"
	"glider/verify"
)

// Terms is what a change is held to, besides the config of its runner's project.
// That is the only config that the gate reads, so scope and checks never come from two.
type Terms struct {
	// Request gives the scope, the change's own checks and verifiers, and the goal that those are told.
	Request queue.Request
	Grants  holds.Grants
	// Connect is what its checks and verifiers may reach, besides what the config opens.
	Connect []hosts.Destination
	// Accepted lists changes whose secrets have been accepted: the values that they add, in those files.
	Accepted []git.Change
	// Omit names the stages that the caller leaves out. Every other runs, so a new stage reaches every caller.
	Omit []Stage
	// Among, if it is not nil, limits the change to these paths. The rest is somebody else's.
	Among []verify.Path
	// Branch is the one that the commit is made on, or "" while that is open.
	Branch queue.Branch

	// IsStoredHere is true if this repository's filters stored the files, so that one that it lacks has not run.
	IsStoredHere bool
	// Nested lists the repositories that were found among the files, of which a commit shows no trace.
	Nested []verify.Path
	// Conflicts lists the files that were handed to the delegate with conflict markers.
	Conflicts []verify.Path
	// Copies lists the files of the start that are the user's own, and not committed.
	Copies []verify.Path

	// Known is what the gate has found of this change on another start. Its verifiers' passes stand.
	Known queue.Evidence
	// Recall, if set, returns any other evidence whose checks passed with that key.
	Recall func(key string) *queue.Evidence
	// Reported is what a cluster worker says of the checks.
	Reported checks.Outcome
}

// TermsOf returns the terms of a task's result, with nothing known of it.
func TermsOf(task *queue.Task) Terms {
	terms := Terms{Request: task.Request, Grants: holds.GrantsOf(task), Connect: task.GrantedHosts, Copies: task.Copies}
	terms.IsStoredHere = true
	for _, path := range task.Violations {
		if task.ViolationCauses[path] == verify.NestedRepository {
			terms.Nested = append(terms.Nested, path)
		}
	}
	if task.FollowUp != nil {
		terms.Conflicts = task.FollowUp.Conflicts
	}
	return terms
}

// Without returns the terms with more stages left out.
func (t Terms) Without(stages ...Stage) Terms {
	t.Omit = slices.Concat(t.Omit, stages)
	return t
}

// Waived returns the terms of a change that lands despite its checks, pre-commit and verifiers, for that reason.
// "" waives nothing.
func (t Terms) Waived(reason string) Terms {
	if reason == "" {
		return t
	}
	t.Grants.Waiver = reason
	return t.Without(Checks, Hooks, Verifiers)
}

func (t Terms) omits(stage Stage) bool { return slices.Contains(t.Omit, stage) }

// forChecks returns the request as the checks need it, to which any accepted finding is a change to the tests.
func (t Terms) forChecks() queue.Request {
	request := t.Request
	request.MayChangeTests = t.Grants.AnyTests || len(t.Grants.Tests) > 0
	return request
}
