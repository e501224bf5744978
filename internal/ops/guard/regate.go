package guard

import (
	"context"
	"fmt"

	"glider/internal/engine/gate"
	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/rules/holds"
	"glider/internal/rules/seen"
	"glider/queue"
	"glider/verify"
)

// share is what a task that has passed the gate has in the commit that is about to be made.
type share struct {
	task  *queue.Task
	paths []verify.Path
	// isEdited is true if the index has other changes there than those that the user saw.
	isEdited bool
	// waiver is the reason for which the checks of those changes were skipped, or "".
	waiver string
}

// regate judges a task's share of the index, and returns nil if it passes.
// It leaves out the verifiers, as no commit should wait for a model, and the project's hooks, which git is running.
func (g *Guard) regate(ctx context.Context, s share) (*Refusal, error) {
	p, err := g.project()
	if err != nil {
		return nil, err
	}
	head, index, err := g.nextCommit(ctx)
	if err != nil {
		return nil, err
	}
	r, err := runner.NewIdle(ctx, p, s.task.ID, g.store.Log(s.task.ID, s.task.Number))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	terms := s.terms()
	evidence, err := gate.Run(ctx, r, head, index, terms)
	if err != nil {
		return nil, fmt.Errorf("task %s could not be checked: %w", s.task.ID, err)
	}
	held := holds.Of(evidence, terms.Grants)
	if len(held) == 0 {
		return nil, nil
	}
	refusal := &Refusal{Task: s.task.ID, Reason: held[0].Reason, Paths: evidence.Violations, Text: holds.Summary(held)}
	if len(evidence.Violations) == 0 {
		refusal.Paths = evidence.Changed
		refusal.CheckResults = evidence.CheckResults
		refusal.OldTests = seen.OldTests(evidence, holds.UnacceptedTests(evidence, terms.Grants)...)
		refusal.Text += ", with " + text.List(evidence.Changed)
	}
	return refusal, nil
}

// terms lets a waiver, and the grants of one result, cover no edit.
func (s share) terms() gate.Terms {
	terms := gate.TermsOf(s.task).Without(gate.Hooks, gate.Verifiers)
	terms.Known = s.task.Evidence
	terms.Among = s.paths
	if s.isEdited {
		terms.Grants.Result = ""
		terms.Known.Proven = false
		return terms
	}
	return terms.Waived(s.waiver)
}

// nextCommit returns HEAD, which is an empty commit on a branch that has none, and the index as a commit on top of it.
func (g *Guard) nextCommit(ctx context.Context) (head, index queue.Commit, err error) {
	if head, err = g.repo.Resolve(ctx, "HEAD"); err == nil && head == "" {
		head, err = g.repo.EmptyCommit(ctx)
	}
	if err != nil {
		return "", "", err
	}
	index, err = g.checkout.CommitIndex(ctx, head)
	return head, index, err
}
