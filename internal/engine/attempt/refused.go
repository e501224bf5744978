package attempt

import (
	"glider/internal/proc/supervise"
	"glider/internal/rules/holds"
	"glider/queue"
)

// noteDeniedHosts has the task wait for a grant if its delegate was refused a host and came to nothing.
// One that did its work anyway needed none, and a limit or a bad key has a cause of its own.
func (a *Attempt) noteDeniedHosts(outcome supervise.Outcome) {
	a.DeniedHosts = nil
	failure := outcome.Report.Failure
	if failure != "" && failure != queue.ReasonAgentError {
		return
	}
	hasFailed := failure != "" || outcome.Ending == supervise.TimedOut
	lacksChange := len(a.Changed) == 0 && !a.ReadOnly && !a.ChangeOptional
	if hasFailed || lacksChange {
		a.DeniedHosts = holds.HostsToGrant(a.Task, outcome.Refused)
	}
}
