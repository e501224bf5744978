package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"glider/internal/data/config"
	"glider/internal/data/history"
	"glider/internal/data/store"
	"glider/internal/data/trailer"
	"glider/internal/engine/attempt"
	"glider/internal/engine/checks"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/proc/adapter"
	"glider/internal/proc/git"
	"glider/internal/rules/lifecycle"
	"glider/queue"
)

// receive stores another machine's work, and judges it as collect would.
func receive(ctx context.Context, a *attempt.Attempt, returned Return, bundle io.Reader) (gate.Decision, error) {
	saving := context.WithoutCancel(ctx)
	returned.bound()
	if err := takeAccount(a, returned); err != nil {
		return gate.Decision{}, err
	}
	a.Result = ""
	if returned.HasWork {
		snapshot, err := keepWork(saving, a.Project, a.ID, a.Start, bundle)
		if err != nil {
			return gate.Decision{}, err
		}
		snapshot, isFiltered, err := filterHere(saving, a, snapshot)
		if err != nil {
			return gate.Decision{}, err
		}
		if isFiltered {
			// They ran on the files before the filters had them.
			returned.Checks, returned.WeakenedTests = nil, nil
		}
		// Only the files are the machine's. The commit's message and trailers are made here.
		result, err := a.Project.Repo.Reparent(saving, snapshot, a.Start, trailer.SnapshotMessage(a.Task, ""))
		if err != nil {
			return gate.Decision{}, err
		}
		if err := a.Project.Store.KeepSnapshot(a.ID, a.Number, result); err != nil {
			return gate.Decision{}, err
		}
		a.Result = result
	}
	if a.Result != "" && returned.Outcome != nil {
		if ended, err := a.JudgeRun(saving, *returned.Outcome, returned.NestedRepositories); err != nil ||
			ended != (gate.Decision{}) {
			return ended, err
		}
	}
	switch {
	case returned.Interrupted:
		return gate.Decision{}, runner.ErrInterrupted
	case returned.Trouble != "" || a.Result == "" || returned.Outcome == nil:
		return gate.Decision{}, fmt.Errorf("on %s: %s", a.Machine, cmp.Or(returned.Trouble, "it returned no work"))
	}
	if err := a.Apply(lifecycle.Event{Kind: lifecycle.Collect}); err != nil {
		return gate.Decision{}, err
	}
	return gate.DecideReported(ctx, a.Runner, a.Task, checks.Outcome{
		Results: returned.Checks, Weakened: returned.WeakenedTests,
		OldTests: returned.OldTests, Observed: returned.Observed,
	})
}

// takeAccount notes in the task what the machine says of the run.
func takeAccount(a *attempt.Attempt, returned Return) error {
	if _, err := a.Project.Adapter(returned.Adapter); a.Adapter == config.AutoAdapter && err == nil &&
		!adapter.IsShell(returned.Adapter) {
		a.Adapter = returned.Adapter
	}
	if a.FollowUp != nil && !returned.Resumed {
		a.FollowUp.Session = ""
	}
	if returned.Outcome != nil {
		a.TakeReport(returned.Outcome.Report)
	}
	// The machine has logged them.
	a.Runner.Warnings, a.Runner.Environment = returned.Warnings, returned.Environment
	_, unread, err := a.Project.Store.Replies(a.Task)
	for _, reply := range unread {
		if slices.Contains(returned.RepliesRead, reply.Name) {
			a.RepliesRead = append(a.RepliesRead, reply.Name)
		}
	}
	return err
}

// keepWork validates a machine's bundle, puts any stashes under refs, and returns the snapshot.
func keepWork(
	ctx context.Context, p *project.Project, id queue.ID, start queue.Commit, bundle io.Reader,
) (queue.Commit, error) {
	tips, err := p.Repo.UnbundleUntrusted(ctx, bundle)
	if err == nil && !slices.Equal(tips[0].Parents, []queue.Commit{start}) {
		err = errors.New("it is not one commit on the task's start")
	}
	if git.IsDiskFull(err) {
		return "", err
	}
	if err != nil {
		return "", fmt.Errorf("the work that came back was refused, and stays on the machine that sent it: %s",
			text.Headline(err.Error(), 400))
	}
	for _, stash := range tips[1:] {
		if err := p.Store.KeepCommit(id, stash.Commit); err != nil {
			return "", err
		}
	}
	return tips[0].Commit, nil
}

// Unanswered returns the attempt that was given up while it was out under the lease, or nil.
func Unanswered(p *project.Project, task *queue.Task, lease queue.Lease) *queue.Attempt {
	for _, then := range append(p.Store.Archived(task), task) {
		if then.Lease == lease && then.Start != "" && then.Result == "" {
			return &then.Attempt
		}
	}
	return nil
}

// KeepLate puts the work of an attempt that was given up under a ref, which it returns.
// It is never judged, so it cannot land.
func KeepLate(
	ctx context.Context, p *project.Project, id queue.ID, given *queue.Attempt, returned Return, bundle io.Reader,
) (git.Ref, error) {
	ctx = context.WithoutCancel(ctx)
	snapshot, err := keepWork(ctx, p, id, given.Start, bundle)
	if err != nil {
		return "", err
	}
	if err := p.Store.KeepCommit(id, snapshot); err != nil {
		return "", err
	}
	ref := store.KeptRef(id, snapshot)
	// A task that is running again cannot be told, and has the ref all the same.
	owned, _ := p.Store.TryOwn(id)
	if owned == nil {
		return ref, nil
	}
	defer owned.Release()
	note := fmt.Sprintf("the work of attempt %d came late from %s, and is kept as %s", given.Number, given.Machine, ref)
	if slices.ContainsFunc(owned.Events, func(event queue.Event) bool { return event.Text == note }) {
		return ref, nil
	}
	owned.Note("%s", note)
	if returned.Outcome != nil {
		owned.Charge(owned.Agent, owned.Adapter, returned.Outcome.Report.Bounded().Usage)
		_ = history.Record(p.Store, owned.Task) // it can always be built again
	}
	return ref, owned.Save()
}
