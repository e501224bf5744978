package attempt

import (
	"strings"

	"glider/internal/engine/project"
	"glider/internal/engine/tasks"
	"glider/queue"
)

const cutShort = "The last turn was cut short by the model's service. What it wrote is still there. " +
	"Carry on with the task."

// trackDelegate returns what the delegate's account was stopped by, if that is why the attempt failed.
func (a *Attempt) trackDelegate() (*project.Setback, error) {
	if a.report == nil {
		return nil, nil
	}
	quota := a.Project.DelegatesQuota(a.Task, a.Project.Agents)
	setback, err := a.Project.TrackRun(a.ID, quota, a.StartedAt, *a.report)
	// A CLI may spend all of its time on retries.
	if a.Reason != a.report.Failure && a.Reason != queue.ReasonTimedOut {
		return nil, err
	}
	return setback, err
}

// awaitDelegate puts the task back in line, to go on from where its delegate was stopped.
func (a *Attempt) awaitDelegate(setback *project.Setback) error {
	// With nothing to keep, it is better off starting from its target as that is by then.
	if a.FollowUp == nil && len(a.Changed) == 0 && !a.report.Began {
		return a.await(setback, nil)
	}
	// The model may never have seen what this turn was to tell it.
	a.RepliesRead = a.RepliesRead[:min(a.repliesBefore, len(a.RepliesRead))]
	evidence := cutShort
	if a.FollowUp != nil {
		evidence = strings.TrimSpace(strings.ReplaceAll(a.FollowUp.Evidence, cutShort, "") + "\n\n" + cutShort)
	}
	next := project.FollowUpOf(a.Task)
	next.Evidence = evidence
	next.DeniedTools = a.DeniedTools
	return a.await(setback, next)
}

// awaitVerifier puts the task back in line, for its result to be judged again. Its delegate is done.
func (a *Attempt) awaitVerifier(setback *project.Setback) error {
	next := project.FollowUpOf(a.Task)
	next.Restack = true
	next.Unmoved = true
	next.Warnings = a.Warnings
	return a.await(setback, next)
}

func (a *Attempt) await(setback *project.Setback, next *queue.FollowUp) error {
	a.Note("put back in line: %s", a.Detail)
	// Where no end is named, the task itself may be the cause, so another gets the next try.
	return a.Await(setback.Quota, next, setback.Stated)
}

// outlastCap carries on a run that was stopped at a price which nobody pays. The next is given no cap.
func (a *Attempt) outlastCap() error {
	a.Note("put back in line, as a subscription's runs count toward no dollar limit")
	return tasks.Continue(a.Owned, cutShort)
}

// ranFree reports whether the task's latest run on its adapter was paid for by a subscription.
func ranFree(task *queue.Task) (free bool) {
	for _, spend := range task.Spending {
		if spend.Adapter == task.Adapter && spend.InputTokens > 0 {
			free = spend.CostUSD != nil && *spend.CostUSD == 0
		}
	}
	return free
}
