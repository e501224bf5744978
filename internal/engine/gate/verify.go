package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"glider/internal/data/history"
	"glider/internal/data/store"
	"glider/internal/data/trailer"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/worktree"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// Verify puts a finished task through the gate again, with any edits from its review worktree, and saves the outcome.
func Verify(ctx context.Context, p *project.Project, id queue.ID) (*queue.Task, error) {
	owned, err := p.Store.Own(id)
	if err != nil {
		return nil, err
	}
	defer owned.Release()
	if p, err = p.For(ctx, owned.Task); err != nil {
		return nil, err
	}
	if err := MustBeReviewable(owned.Task); err != nil {
		return nil, err
	}
	edits, err := TakeEdits(ctx, p, owned)
	if err != nil {
		return nil, err
	}
	return owned.Task, RejudgeAndSave(ctx, p, owned, edits)
}

// MustBeReviewable fails unless the task has a result that is still open to the gate.
func MustBeReviewable(task *queue.Task) error {
	switch {
	case task.State.Closed():
		return project.RefuseClosed(task)
	case task.State == queue.Staged:
		return fault.New(fault.Usage, "task %s is staged", task.ID).Next("run `glider verify --staged`")
	case task.Result == "" || task.State.InProgress() || task.State == queue.Orphaned:
		return fault.New(fault.NoResult, "task %s has no result to judge: its state is %s", task.ID, task.State).
			Next("%s", advice.Do(advice.Why, task.ID))
	}
	return nil
}

// Edits is what a reviewer has changed in a task's review worktree. No ref holds its commits.
type Edits struct {
	Review *worktree.Review
	// Files is the worktree's files, and Combined the task's result with the edits.
	Files, Combined queue.Commit
	// Start is the task's, or the later commit of its target that the reviewer has rebased onto or merged in.
	Start queue.Commit
}

// FindEdits returns nil if there are none.
func FindEdits(ctx context.Context, p *project.Project, task *queue.Task) (*Edits, error) {
	review, err := p.Pool().Review(task.ID)
	if review == nil {
		return nil, err
	}
	files, err := review.Edits(ctx)
	if err != nil {
		return nil, err
	}
	if files == "" {
		return nil, nil
	}
	// The worktree may still show an earlier attempt.
	combined, err := p.Repo.Apply(ctx, review.Holds, files, task.Result)
	if err != nil {
		return nil, fault.New(fault.Conflict, "the edits in %s do not fit the task's latest result: %w", review.Root, err).
			Next("run `glider review %s --worktree`, which saves them under a ref and shows the latest result", task.ID)
	}
	start, err := startInReview(ctx, p, task, review)
	if err != nil {
		return nil, err
	}
	return &Edits{Review: review, Files: files, Combined: combined, Start: start}, nil
}

// startInReview keeps the target's own commits from passing for the reviewer's edits.
func startInReview(
	ctx context.Context, p *project.Project, task *queue.Task, review *worktree.Review,
) (queue.Commit, error) {
	_, tip, tipErr := p.Repo.Follow(ctx, task.Target, task.CreatedAt)
	head, headErr := review.Head(ctx)
	if err := errors.Join(tipErr, headErr); err != nil {
		return task.Start, err
	}
	if tip == "" || head == "" {
		return task.Start, nil
	}
	shared, err := p.Repo.MergeBase(ctx, head, tip)
	if err != nil {
		return task.Start, err
	}
	if shared == "" {
		return task.Start, nil
	}
	isOld, err := p.Repo.IsAncestor(ctx, shared, task.Start)
	if err != nil {
		return task.Start, err
	}
	if isOld {
		return task.Start, nil
	}
	// A branch that already has the result, as after a merge by hand, brought nothing in.
	hasResult, err := p.Repo.IsAncestor(ctx, task.Result, shared)
	if err != nil {
		return task.Start, err
	}
	if hasResult {
		return task.Start, nil
	}
	return shared, nil
}

// TakeEdits makes the files of the task's review worktree its result, in memory, if the reviewer has edited them.
// It then returns that worktree, to be passed to RejudgeAndSave.
func TakeEdits(ctx context.Context, p *project.Project, owned *store.Owned) (*worktree.Review, error) {
	edits, err := FindEdits(ctx, p, owned.Task)
	if edits == nil {
		return nil, err
	}
	if err := p.Store.KeepCommit(owned.ID, edits.Files); err != nil {
		return nil, err
	}
	if edits.Start != owned.Start {
		owned.StackedOn = ""
	}
	edits.Review.Holds = edits.Files
	owned.Start = edits.Start
	owned.Note("took the edits from its review worktree")
	return edits.Review, ReplaceResult(ctx, p, owned, edits.Combined)
}

// ReplaceResult makes the files of content the task's result, in memory.
// The result has to pass the gate before it is saved.
func ReplaceResult(ctx context.Context, p *project.Project, owned *store.Owned, content queue.Commit) (err error) {
	owned.Result, err = p.Repo.Reparent(ctx, content, owned.Start, trailer.SnapshotMessage(owned.Task, owned.Result))
	if err != nil {
		return err
	}
	return p.Store.KeepCommit(owned.ID, owned.Result)
}

// RejudgeAndSave runs the gate on the task's result and saves the outcome. An error leaves the saved task as it was.
// edited is the review worktree that the result was taken from, or nil.
func RejudgeAndSave(ctx context.Context, p *project.Project, owned *store.Owned, edited *worktree.Review) error {
	if err := Rejudge(ctx, p, owned.Task); err != nil {
		return err
	}
	if err := owned.Save(); err != nil {
		return err
	}
	return AfterSaving(p, edited)
}

// Rejudge runs the gate on the task's result, and writes the outcome into the task. It does not save the task.
// `queue cancel` stops it.
func Rejudge(ctx context.Context, p *project.Project, task *queue.Task) error {
	r, err := runner.New(ctx, p, task.ID, p.Store.Log(task.ID, task.Number))
	if err != nil {
		return err
	}
	defer r.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func(id queue.ID) {
		for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			if p.Store.CancelAsked(id) {
				stop()
			}
		}
	}(task.ID)
	decision, err := Decide(ctx, r, task)
	if err != nil {
		return fmt.Errorf("task %s was not judged, and is unchanged: %w", task.ID, err)
	}
	Index(r, task)
	return Apply(r, task, decision.As(lifecycle.Judge))
}

// AfterSaving tells a task's dependents of its new result, and the review worktree that it came from, if any.
func AfterSaving(p *project.Project, edited *worktree.Review) (err error) {
	if edited != nil {
		err = edited.Save()
	}
	_, parkErr := p.ParkDependents()
	return errors.Join(err, parkErr)
}

// Index adds the task's passes and spending to the history.
// That can always be built again, so failing to fails nothing.
func Index(r *runner.Runner, task *queue.Task) { _ = history.Record(r.Project.Store, task) }

// Apply writes an event and the runner's warnings into the task, and into its log. It saves nothing.
func Apply(r *runner.Runner, task *queue.Task, e lifecycle.Event) error {
	Record(r, task, e)
	r.Logf("%s", text.Headline(fmt.Sprint(e.To, " ", e.Reason, " ", e.Detail), 400))
	return lifecycle.Advance(task, e)
}

// Record writes the runner's warnings into the task, with what its agents were refused if the event is a bad end.
func Record(r *runner.Runner, task *queue.Task, e lifecycle.Event) {
	if e.To == queue.Failed || e.To == queue.NeedsAttention {
		r.WarnOfRefusals()
	}
	r.Record(task)
}
