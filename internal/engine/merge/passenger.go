package merge

import (
	"fmt"
	"strings"

	"glider/internal/data/history"
	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/rules/holds"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// passenger is one task on its way to a branch.
type passenger struct {
	owned   *store.Owned
	options Options
	// p has the config of that branch.
	p      *project.Project
	result Result
	// draft is nil if the result is the saved one.
	draft *draft
	// refused is why the latest plan leaves it out, or nil.
	refused error
	// spends is how many entries its saved spending has.
	spends int
}

func newPassenger(owned *store.Owned, options Options, p *project.Project) *passenger {
	return &passenger{owned: owned, options: options, p: p, result: Result{Task: owned.Task}, spends: len(owned.Spending)}
}

// mustBeAdmissible fails unless the task may land, or a part of it may be put to the gate.
func (t *passenger) mustBeAdmissible() error {
	if err := mustHaveNoLandedRival(t.p, t.owned.Task); err != nil {
		return err
	}
	if t.mayLand() || t.mayLandInPart() {
		return nil
	}
	return t.notReady()
}

// mayLand reports whether the task is ready, or stopped by nothing but what is waived.
func (t *passenger) mayLand() bool {
	task := t.owned.Task
	if task.State == queue.Ready {
		return true
	}
	isWaived := t.options.SkipChecks && !task.ReadOnly && holds.RuleOf(task).Waivable
	return isWaived && len(t.unwaived()) == 0
}

// unwaived returns the task's holds that a waiver leaves standing.
func (t *passenger) unwaived() []queue.Hold {
	grants := holds.GrantsOf(t.owned.Task)
	grants.Waiver = t.options.Waiver
	return holds.Of(t.owned.Evidence, grants)
}

// mayLandInPart reports whether the gate, which refused the whole result, may be asked about a part.
func (t *passenger) mayLandInPart() bool {
	task := t.owned.Task
	if task.ReadOnly || task.Result == "" {
		return false
	}
	// A delegate that awaits a tool or an answer has finished no part, though a violation may stand in front of that.
	inScope := *task
	inScope.Violations = nil
	if task.State == queue.Violation && holds.OfRun(&inScope) != nil {
		return false
	}
	if t.options.InScopeOnly {
		return task.State == queue.Violation
	}
	return len(t.options.Only) > 0 && holds.RuleOf(task).InPart
}

func (t *passenger) notReady() error {
	task := t.owned.Task
	if held := t.unwaived(); t.options.SkipChecks && holds.RuleOf(task).Waivable && len(held) > 0 {
		return fault.New(fault.Refused, "task %s was not merged, as %s does not cover this: %s",
			task.ID, advice.SkipChecks, holds.Summary(held)).Next("%s", t.wayOn(holds.RuleFor(held[0].Reason)))
	}
	state := strings.TrimSuffix(fmt.Sprintf("%s, %s", task.State, task.Reason), ", ")
	if task.Detail != "" {
		state += ": " + task.Detail
	}
	return fault.New(fault.Refused, "task %s is not ready to merge (%s)", task.ID, state).
		Next("%s", advice.Do(advice.Why, task.ID))
}

// takeRuling notes what a plan has made of the task.
func (t *passenger) takeRuling(ruling *Ruling) {
	t.refused = ruling.Err
	t.owned.Spending = ruling.Task.Spending
	t.owned.Usage = ruling.Task.Usage
	if ruling.Err != nil {
		return
	}
	// A plan that has to be made again asks no verifier twice.
	t.owned.Verdicts = ruling.Task.Verdicts
	t.result.Rechecked = t.result.Rechecked || ruling.Rechecked
	t.result.AlreadyThere = !ruling.addsCommit()
	t.result.Warnings = ruling.newWarnings()
}

// sendBack records why the gate has refused the task, and returns that as an error.
func (t *passenger) sendBack(refusal *Refusal) error {
	*t.owned.Task = *refusal.Task
	if len(t.result.Dropped) > 0 {
		return t.partialRefusal(refusal.Code, refusal.Detail)
	}
	if err := t.rule(refusal.State, refusal.Reason, refusal.Detail); err != nil {
		return err
	}
	refused := fault.New(refusal.Code, "task %s was not merged: %s", t.owned.ID, refusal.Detail)
	if !tasks.MayRepairConflict(t.p, t.owned.Task) {
		return refused.Next("%s", t.wayOn(holds.RuleOf(t.owned.Task)))
	}
	if err := tasks.Repair(t.owned, ""); err != nil {
		return err
	}
	return refused.Next("it has gone back to its delegate; run `glider work --drain`, then merge it")
}

// wayOn says what to do about a hold that stops the landing.
func (t *passenger) wayOn(rule holds.Rule) advice.Phrase {
	id := t.owned.ID
	review := advice.On(advice.Review, id)
	if rule.Grant != "" {
		grant := advice.Option{Field: rule.Grant}
		if rule.Grant == advice.Paths {
			grant.Value = "PATH"
		}
		return advice.Sayf("look with %s, and accept that with %s", review, advice.On(advice.Allow, id, grant))
	}
	if holds.IsBlameless(t.owned.Task) {
		return advice.Sayf("fix the branch, then %s and merge again", advice.Do(advice.Verify, id))
	}
	if t.owned.Reason == queue.ReasonConflict {
		return advice.Sayf("have its delegate resolve that with %s, or run it again on the new base with %s",
			advice.Saying(id, "Resolve the conflicts"), advice.On(advice.Retry, id))
	}
	return advice.Sayf("run it again on the new base with %s, or look with %s", advice.On(advice.Retry, id), review)
}

// rule saves the gate's ruling on the task, and with it any draft.
func (t *passenger) rule(state queue.State, reason queue.Reason, detail string) error {
	err := t.owned.Apply(lifecycle.Event{Kind: lifecycle.Judge, To: state, Reason: reason, Detail: detail})
	if t.draft != nil {
		t.draft.isSaved = err == nil
	}
	return err
}

// finish follows up a draft that was saved, and keeps what any verifier cost whatever became of the task.
func (t *passenger) finish(hasLanded bool) error {
	if err := t.saveSpending(); err != nil {
		return err
	}
	if t.draft == nil {
		return nil
	}
	if !hasLanded && !t.draft.isSaved {
		return nil
	}
	return gate.AfterSaving(t.p, t.draft.edited)
}

func (t *passenger) saveSpending() error {
	if len(t.owned.Spending) == t.spends {
		return nil
	}
	saved, err := t.p.Store.Get(t.owned.ID)
	if err != nil {
		return err
	}
	saved.Spending = t.owned.Spending
	saved.Usage = t.owned.Usage
	*t.owned.Task = *saved
	if err := t.owned.Save(); err != nil {
		return err
	}
	return history.Record(t.p.Store, saved)
}
