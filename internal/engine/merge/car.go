package merge

import (
	"slices"

	"glider/internal/data/history"
	"glider/internal/engine/checks"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/lib/fault"
	"glider/internal/proc/git"
	"glider/queue"
)

// Car is one change that is to land as one commit.
type Car struct {
	// Task is whose change it is. Stack does not write to it.
	Task     *queue.Task
	From, To queue.Commit
	Terms    gate.Terms
	// Before, if set, is the commit from which the gate judges the change. It is for one that revises an earlier commit.
	Before queue.Commit
	// Message gives the commit's message, from the task with its new evidence. If it is nil, Glider's own commit will do.
	Message func(*queue.Task) string
}

// carOf returns the car of a task's result, with no message.
func carOf(p *project.Project, task *queue.Task) Car {
	terms := gate.TermsOf(task)
	terms.Known = task.Evidence
	// A verifier passed the change on top of what it comes after, as that was.
	if len(task.Verdicts) > 0 && isBuiltOnOldResult(p, task, map[queue.ID]bool{}) {
		terms.Known.Verdicts = nil
	}
	terms.Recall = func(key string) *queue.Evidence { return passedBefore(p, key) }
	return Car{Task: task, From: task.Start, To: task.Result, Terms: terms}
}

// passedBefore returns the evidence of any task whose checks passed with that key. The index only saves a run.
func passedBefore(p *project.Project, key string) *queue.Evidence {
	earlier, _ := history.Passed(p.Store, key)
	if earlier == nil {
		return nil
	}
	for i, result := range earlier.CheckResults {
		earlier.CheckResults[i] = result.WithoutLog()
	}
	return &earlier.Evidence
}

// mayShareChecks is false for a car that needs more of the gate than a run of the checks for many can give.
func (c Car) mayShareChecks(p *project.Project) bool {
	swapsTests := c.Terms.Request.MustFailFirst != "" || checks.MayNeedOldTests(p.Config, c.Terms.Known.Changed)
	needsProof := swapsTests && !c.Terms.Known.Proven
	hasOtherTerms := len(c.Terms.Omit) > 0 || c.Before != "" || len(c.Terms.Connect) > 0
	hasPlainTests := len(c.Terms.Known.WeakenedTests) == 0 && checks.KnowsGains(c.Terms.Known.CheckResults)
	return !needsProof && !hasOtherTerms && hasPlainTests && !c.Terms.MayAskVerifier(p)
}

// Ruling is what became of a car.
type Ruling struct {
	// Task is a copy of the car's, with the evidence, the warnings and the spending that it has gained.
	Task *queue.Task
	// Err is why the car is not in the stack, or nil. The gate's own refusal is a *Refusal.
	Err error
	// From..To is its commit. Both are the same if the stack had its change already.
	From, To queue.Commit
	// Rechecked is true if the checks ran again.
	Rechecked bool

	car     Car
	changes []git.Change
	// isRegenerated is true if a command has written one of its shared files.
	isRegenerated bool
}

// addsCommit is false for a car that was refused, and for one whose change was there already.
func (r *Ruling) addsCommit() bool { return r.Err == nil && len(r.changes) > 0 }

// newWarnings returns those that the task has gained.
func (r *Ruling) newWarnings() []string { return r.Task.Warnings[len(r.car.Task.Warnings):] }

func (r *Ruling) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(r.Task.Warnings, warning) {
			r.Task.Warnings = append(slices.Clip(r.Task.Warnings), warning)
		}
	}
}

// Refusal is the gate's ruling that a task cannot land on that commit. Whoever owns the task may save it.
type Refusal struct {
	// Decision is the state that the task is to take.
	gate.Decision
	// Task has the evidence.
	Task *queue.Task
	Code fault.Code
}

func (r *Refusal) Error() string { return r.Detail }

func (r *Ruling) refusal(code fault.Code, reason queue.Reason, detail string) error {
	decision := gate.Decision{State: queue.NeedsAttention, Reason: reason, Detail: detail}
	return &Refusal{Decision: decision, Task: r.Task, Code: code}
}
