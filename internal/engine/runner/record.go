package runner

import (
	"slices"

	"glider/queue"
)

// charge is one run of a model.
type charge struct {
	agent, adapter string
	usage          queue.Usage
}

// Charge notes a verifier's run, for Record.
func (r *Runner) Charge(agent, adapter string, usage queue.Usage) {
	r.charges = append(r.charges, charge{agent, adapter, usage})
}

// Record adds to the task what its verifiers cost, and what its reviewer should know of the commands that ran for it.
func (r *Runner) Record(task *queue.Task) {
	for _, run := range r.charges {
		task.Charge(run.agent, run.adapter, run.usage)
	}
	r.charges = nil
	task.Warnings = withNew(task.Warnings, r.Warnings)
	task.Environment = withNew(task.Environment, r.Environment)
}

// SwitchTo has the runner work for another task, in the same slot. It forgets what Record would add.
func (r *Runner) SwitchTo(task queue.ID, log string) {
	r.Task = task
	r.Log = log
	r.Warnings = nil
	r.Environment = nil
	r.hasRunCheck = false
	r.refusedToAgents = nil
}

// HasRunCheck reports whether a check has run for the present task.
func (r *Runner) HasRunCheck() bool { return r.hasRunCheck }

func withNew(known, added []string) []string {
	isKnown := func(line string) bool { return slices.Contains(known, line) }
	return append(slices.Clip(known), slices.DeleteFunc(slices.Clone(added), isKnown)...)
}
