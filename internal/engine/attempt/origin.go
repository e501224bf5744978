package attempt

import (
	"context"
	"os"
	"strings"

	"glider/agents"
	"glider/internal/data/budget"
	"glider/internal/engine/continuity"
	"glider/internal/engine/gate"
	"glider/internal/engine/tasks"
	"glider/internal/proc/supervise"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// Origin is the queue that a task came from: this machine's own, or that of a cluster's primary.
type Origin interface {
	// Files returns the commit whose files the delegate finds.
	Files(ctx context.Context) (queue.Commit, error)
	Notes() (Notes, error)
	ContextFile(n int) ([]byte, error)
	// Ended hears how the delegate ended, before its work is collected.
	Ended(outcome supervise.Outcome) error
	SaveOutcome(decision gate.Decision) error
}

// local is this machine's queue.
type local struct{ *Attempt }

// Files first looks for the agent, which may have gone since, so that no worktree is prepared for nothing.
func (a local) Files(ctx context.Context) (queue.Commit, error) {
	if a.Agent != "" {
		if _, err := a.Project.Agents().Find(a.Agent); err != nil {
			return "", err
		}
	}
	return a.restore(ctx)
}

func (a local) Notes() (notes Notes, err error) {
	if a.Agent != "" {
		agent, err := a.Project.Agents().Find(a.Agent)
		if err != nil {
			return notes, err
		}
		notes.Agent = agents.Agent{Name: agent.Name, Model: agent.Model, Vendor: agent.Vendor, Adapter: agent.Adapter}
		notes.AgentPrompt = strings.TrimSpace(agent.Prompt)
	}
	notes.NeedsVerdict = gate.NeedsVerdict(a.Project.Config, a.Task)
	notes.Recalled = a.Runner.Secrets.Mask(continuity.Recall(a.Project, a.Task))
	if notes.Read, notes.Unread, err = a.Project.Store.Replies(a.Task); err != nil {
		return notes, err
	}
	accounts, err := a.Project.Accounts()(a.Task)
	if !ranFree(a.Task) {
		notes.DollarsLeft = budget.DollarsLeft(accounts)
	}
	a.capped = notes.DollarsLeft > 0
	return notes, err
}

func (a local) ContextFile(n int) ([]byte, error) {
	return os.ReadFile(a.Project.Store.ContextFile(a.ID, n, a.Context[n]))
}

func (local) Ended(supervise.Outcome) error { return nil }

// SaveOutcome saves the attempt's outcome, or queues the next attempt in its place.
func (a local) SaveOutcome(decision gate.Decision) (err error) {
	gate.Index(a.Runner, a.Task)
	a.warnOfBudgets()
	before := *a.Task
	if err := gate.Apply(a.Runner, a.Task, decision.As(lifecycle.Finish)); err != nil {
		return err
	}
	// An outcome that could not be saved can be given again.
	defer func() {
		if err != nil {
			lifecycle.Restore(a.Task, before)
		}
	}()
	// The record is a convenience, which the user may delete at any time.
	_ = continuity.RecordTask(a.Project, a.Task)
	queued, err := a.carryOn()
	if err != nil {
		return err
	}
	if queued {
		return nil
	}
	if !a.State.Closed() && tasks.HasUnreadReplies(a.Project, a.Task) {
		a.Warnings = append(a.Warnings, "the delegate has not had your last reply; it gets it in the task's next attempt")
	}
	return a.Save()
}
