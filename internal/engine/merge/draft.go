package merge

import (
	"context"

	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/worktree"
	"glider/queue"
)

// draft is a result that a merge has made from the saved one, with the reviewer's edits or without some of its changes.
// It stays in memory until it lands or the gate has ruled on the edits, so that any other refusal changes nothing.
type draft struct {
	// edited is the review worktree whose edits it has, or nil.
	edited  *worktree.Review
	isSaved bool
}

// makeDraft takes in the reviewer's edits, drops what is not to land, and puts that through the gate.
// home has the config of the task's own target.
func (t *passenger) makeDraft(ctx context.Context, home *project.Project) error {
	edited, err := gate.TakeEdits(ctx, t.p, t.owned)
	if err != nil {
		return err
	}
	if err := t.mustBeAsExpected(ctx, home, edited); err != nil {
		return err
	}
	// A staged part may be discarded. The whole that the task then goes back to needs a ruling of its own.
	isPart := t.options.InScopeOnly || len(t.options.Only) > 0
	if edited != nil && isPart && t.options.Stage {
		if err := gate.RejudgeAndSave(ctx, home, t.owned, edited); err != nil {
			return err
		}
		edited = nil
	}
	if err := t.dropUnwanted(ctx); err != nil {
		return err
	}
	if edited == nil && len(t.result.Dropped) == 0 && t.mayLand() {
		return nil
	}
	t.draft = &draft{edited: edited}
	return t.judgeDraft(ctx)
}

// mustBeAsExpected refuses a result that was not reviewed.
// Edits are judged and saved first, so that the next review has their checks.
func (t *passenger) mustBeAsExpected(ctx context.Context, home *project.Project, edited *worktree.Review) error {
	task := t.owned
	expected := t.options.Expect
	if expected == "" || task.Result == expected {
		return nil
	}
	if edited != nil {
		shown, err := home.Repo.Pin(ctx, task.Result, task.Start)
		if err != nil {
			return err
		}
		if shown == expected {
			return nil
		}
		if err := gate.RejudgeAndSave(ctx, home, task, edited); err != nil {
			return err
		}
	}
	return fault.New(fault.Refused, "the result of task %s has changed since you reviewed it, so nothing was merged",
		task.ID).Next("read its latest diff, then merge again")
}

func (t *passenger) dropUnwanted(ctx context.Context) (err error) {
	task := t.owned
	whole := &queue.Whole{
		Result: task.Result, State: task.State, Reason: task.Reason, Detail: task.Detail, Evidence: task.Evidence,
	}
	switch {
	case t.options.InScopeOnly:
		err = t.dropViolations(ctx)
	case len(t.options.Only) > 0:
		err = t.dropUnnamed(ctx)
	}
	if t.options.Stage && len(t.result.Dropped) > 0 {
		task.Whole = whole
	}
	return err
}

// judgeDraft puts the result that is in memory through the gate.
func (t *passenger) judgeDraft(ctx context.Context) error {
	task := t.owned.Task
	if err := gate.Rejudge(ctx, t.p, task); err != nil {
		return err
	}
	if t.mayLand() {
		return nil
	}
	if len(t.result.Dropped) > 0 {
		return t.partialRefusal(fault.Refused, task.Detail)
	}
	if err := t.rule(task.State, task.Reason, task.Detail); err != nil {
		return err
	}
	return t.notReady()
}

// partialRefusal saves nothing: a ruling on a part of the result is none on the task.
func (t *passenger) partialRefusal(code fault.Code, why string) error {
	id := t.owned.ID
	refusal := fault.New(code, "task %s cannot land without %s, so nothing was changed: %s",
		id, text.List(t.result.Dropped), why)
	if len(t.options.Only) > 0 {
		return refusal.Next("name other paths in %s; %s has what the checks printed",
			advice.Only, advice.On(advice.Logs, id))
	}
	return refusal.Next("allow what it needs with %s, or run it again with %s",
		advice.On(advice.Allow, id, advice.Paths.As("PATH")), advice.On(advice.Retry, id))
}

// hasNewEdits reports whether the review worktree has other files than those that the task's result has taken in.
func (t *passenger) hasNewEdits(ctx context.Context) (bool, error) {
	review, err := t.p.Pool().Review(t.owned.ID)
	if review == nil {
		return false, err
	}
	files, err := review.Edits(ctx)
	if err != nil {
		return false, err
	}
	if t.draft == nil || t.draft.edited == nil {
		return files != "", nil
	}
	if files == "" {
		return true, nil
	}
	changes, err := t.p.Repo.Changes(ctx, t.draft.edited.Holds, files)
	return len(changes) > 0, err
}
