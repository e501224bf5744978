package attempt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"glider/internal/data/budget"
	"glider/internal/engine/gate"
	"glider/internal/engine/tasks"
	"glider/internal/rules/briefing"
	"glider/internal/rules/holds"
	"glider/internal/rules/seen"
	"glider/queue"
	"glider/verify"
)

// carryOn queues the task's next attempt if Glider should make one unasked, and reports whether it did.
// The task has its attempt's outcome in memory, which is then never saved as its state: so its dependents keep waiting.
func (a *Attempt) carryOn() (bool, error) {
	setback, err := a.trackDelegate()
	if met := cmp.Or(setback, a.Runner.Setback); met != nil && !met.Waits && a.State == queue.Failed {
		a.Detail += fmt.Sprintf("; %s is paused: %s", met.Name(), met.Fix())
	}
	if err != nil {
		return false, err
	}
	if a.adopted || a.State.Closed() || a.State == queue.Orphaned || a.Reason == queue.ReasonInterrupted {
		return false, nil
	}
	if met := a.Runner.Setback; met != nil && met.Waits && a.State == queue.Failed {
		return true, a.awaitVerifier(met)
	}
	_, unread, err := a.Project.Store.Replies(a.Task)
	if err != nil {
		return false, err
	}
	if budget.NewLedger(a.Project.Config.Budget, nil).OfTask(a.Task).IsSpent() {
		return false, nil
	}
	// A FAIL of the delegate's own is its answer, and asking again would only shop for a PASS.
	answered := a.Reason == queue.ReasonVerdictFail &&
		!slices.ContainsFunc(a.Verdicts, func(v queue.VerifierResult) bool { return v.Verdict == verify.Fail })
	// No delegate can be blamed for a start that was already red.
	isItsFault := !answered && !holds.IsBlameless(a.Task)
	hasFailed := a.State == queue.Failed || a.State == queue.Violation
	switch {
	case setback != nil && setback.Waits:
		return true, a.awaitDelegate(setback)
	case a.Reason == queue.ReasonBudget && a.capped && a.report != nil && a.report.AtDollarCap && ranFree(a.Task):
		return true, a.outlastCap()
	case isItsFault && holds.RuleOf(a.Task).Repairable && a.Repairs < a.Repair:
		return true, tasks.Repair(a.Owned, evidence(a.Task))
	case a.refusedMessage != nil && a.State == queue.Ready && a.Repairs < a.Repair:
		return true, a.repairMessage()
	case tasks.MayRepairConflict(a.Project, a.Task):
		return true, tasks.Repair(a.Owned, "")
	case len(unread) > 0 && a.Result != "":
		return true, tasks.Continue(a.Owned, "")
	case a.Runner.Setback != nil:
		// Another delegate would start afresh, only to meet the same verifier's account.
	case isItsFault && hasFailed && a.Reason != queue.ReasonBudget && len(a.Fallback) > 0:
		return true, a.fallBack()
	}
	return false, nil
}

func (a *Attempt) fallBack() error {
	if err := a.Archive(); err != nil {
		return err
	}
	a.Note("%s did not succeed (%s), so %s takes over", a.Adapter, a.Detail, a.Fallback[0])
	// A model's name is for the CLI that it was given with.
	a.Adapter = a.Fallback[0]
	a.Fallback = a.Fallback[1:]
	a.Model = ""
	a.Repairs = 0
	a.Interactive = a.Project.IsInteractive(a.Adapter)
	return a.Requeue(nil)
}

// evidence tells a delegate why the gate refused its result.
func evidence(task *queue.Task) string {
	var told strings.Builder
	told.WriteString("Glider refused your result. Fix it, within your scope.\n")
	if len(task.Violations) > 0 {
		fmt.Fprintf(&told, "\nThese changes are not allowed. Undo them: delete a new file, "+
			"and restore any other with `git checkout %s -- PATH`.\n\n", task.Start)
	}
	for _, path := range task.Violations[:min(len(task.Violations), 100)] {
		fmt.Fprintf(&told, "- %q: %s\n", path, gate.Explain(task.ViolationCauses[path]))
	}
	told.WriteString(briefing.LargeFiles(holds.UnacceptedLargeFiles(task.Evidence, holds.GrantsOf(task))))
	told.WriteString(briefing.FailedChecks(holds.ToFix(task)))
	if weakened := holds.UnacceptedTests(task.Evidence, holds.GrantsOf(task)); len(weakened) > 0 {
		fmt.Fprintf(&told, "\nYour change weakens the tests. Put them back as they were, and fix the code. "+
			"If a test is itself wrong, stop and ask.\n\n%s\n",
			briefing.Fence(strings.Join(weakened, "\n")))
		told.WriteString(briefing.OldTests(seen.OldTests(task.Evidence, weakened...)))
	}
	for _, verdict := range task.Verdicts {
		if verdict.Verdict == verify.Fail {
			fmt.Fprintf(&told, "\nThe verifier %s said:\n\n%s\n", verdict.Agent, briefing.Fence(verdict.Answer))
		}
	}
	told.WriteString(briefing.Notes(task.Evidence))
	return told.String()
}

// warnOfBudgets is called once the attempt's spending is in the history.
func (a *Attempt) warnOfBudgets() {
	if len(a.Spending) == 0 {
		return
	}
	accounts, _ := a.Project.Accounts()(a.Task)
	for _, account := range accounts {
		if account.Used >= budget.WarnAt {
			a.Runner.Warn("%s; see `glider budget`", account.Standing())
		}
	}
}
