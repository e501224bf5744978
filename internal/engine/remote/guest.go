package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"glider/internal/data/config"
	"glider/internal/data/store"
	"glider/internal/engine/attempt"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/engine/worker"
	"glider/internal/lib/durable"
	"glider/internal/proc/git"
	"glider/internal/proc/supervise"
	"glider/internal/rules/lifecycle"
	"glider/queue"
	"glider/verify"
)

const pollInterval = 100 * time.Millisecond

// guest is the origin of an attempt that this machine runs for another.
// That is a task in the queue of the cached repository, so it outlives a crash, and is collected, as any other.
type guest struct {
	order Order
	a     *attempt.Attempt
	// dir is the attempt's own folder.
	dir string
}

func (g guest) Files(context.Context) (queue.Commit, error) { return g.order.Files, nil }
func (g guest) Notes() (attempt.Notes, error)               { return g.order.Notes, nil }
func (g guest) ContextFile(n int) ([]byte, error)           { return g.order.Context[n], nil }

func (g guest) Ended(outcome supervise.Outcome) error {
	return durable.WriteJSON(outcomeFile(g.dir), outcome)
}

// SaveOutcome leaves what follows from it to the primary.
func (g guest) SaveOutcome(decision gate.Decision) error {
	end := decision.As(lifecycle.Finish)
	gate.Record(g.a.Runner, g.a.Task, end)
	return g.a.Apply(end)
}

func outcomeFile(dir string) string { return filepath.Join(dir, "outcome.json") }

// WorkBundle is where Host leaves the attempt's work.
func WorkBundle(dir string) string { return filepath.Join(dir, "work.bundle") }

// Host runs an order in the cached repository, which has its code. Called again after a crash, it collects
// what the first call began and never starts the delegate twice.
// When ctx ends, it stops the delegate and saves its work.
func Host(
	ctx context.Context, cached *project.Project, order Order, dir string, observer worker.Observer,
) (Return, error) {
	sent, err := queue.Decode(order.Task)
	if err != nil {
		return Return{}, err
	}
	if len(order.Context) != len(sent.Context) {
		return Return{}, errors.New("the task came without its context")
	}
	p := order.Needs.onto(*cached)
	p.Config.Checks, p.Config.Setup, p.Config.Keep, p.Config.Protected = order.Checks, order.Setup,
		order.Keep, order.Protected
	p.Config.Services = order.Services
	p.Config.Timeout, p.Config.Verifiers = order.Timeout, nil
	// The primary has the project's hooks, and runs them itself.
	p.Config.Commit.Hooks = false
	// This machine's own variables say where its tools and keys are.
	env := config.Env{}
	maps.Copy(env, order.Env)
	maps.Copy(env, p.Config.Env)
	p.Config.Env = env
	// An attempt that is stopped already may have work to collect.
	opening := context.WithoutCancel(ctx)
	if len(order.Tags) > 0 {
		if err := p.Repo.Unpack(opening, bytes.NewReader(order.Tags)); err != nil {
			return Return{}, err
		}
	}
	if err := p.Repo.SetLocalRules(order.LocalRules); err != nil {
		return Return{}, err
	}
	owned, err := admit(ctx, p, sent)
	if err != nil {
		return Return{}, err
	}
	defer owned.Release()
	a := &attempt.Attempt{Owned: owned, Project: p}
	a.Origin = guest{order, a, dir}
	if a.Runner, err = runner.New(opening, p, a.ID, p.Store.Log(a.ID, a.Number)); err != nil {
		return Return{}, err
	}
	defer a.Runner.Close()
	a.Runner.Refs = func() (git.RefList, error) { return order.Refs, nil }
	a.Runner.Committed = func(context.Context, queue.Commit) (queue.Commit, error) { return order.Committed, nil }
	observer.Started(*a.Task, a.Runner.Log)
	defer observer.Finished(a.Task)
	if err := runAsGuest(ctx, a); err != nil || a.State == queue.Orphaned {
		// Its slot stays held, so nothing in it is lost.
		if err := failAsGuest(a, cmp.Or(err, errors.New(a.Detail))); err != nil {
			return Return{}, err
		}
	}
	return account(ctx, a, dir)
}

// admit takes the task in the cached queue, and puts it there if it is new. An earlier attempt at it has to end first.
func admit(ctx context.Context, p *project.Project, sent *queue.Task) (*store.Owned, error) {
	for ; ; time.Sleep(pollInterval) {
		earlier, err := p.Store.Get(sent.ID)
		switch {
		case errors.Is(err, store.ErrNoTask):
			earlier = &queue.Task{}
		case err != nil:
			return nil, err
		case earlier.Lease == sent.Lease:
			return p.Store.Own(sent.ID)
		case earlier.Number > sent.Number:
			return nil, fmt.Errorf("attempt %d has taken its place", earlier.Number)
		case ctx.Err() != nil:
			return nil, runner.ErrInterrupted
		case earlier.State.InProgress(), earlier.State == queue.Orphaned, p.Store.IsOwned(sent.ID):
			continue
		}
		// Only this machine knows in which of its folders a conversation began.
		if next := sent.FollowUp; next != nil {
			next.Worktree = ""
			if worker.Holder(next.Lease) == worker.Holder(sent.Lease) {
				next.Worktree = cmp.Or(earlier.Worktree, cmp.Or(earlier.FollowUp, next).Worktree)
			}
		}
		if err := lifecycle.Advance(sent, lifecycle.Event{Kind: lifecycle.Requeue}); err != nil {
			return nil, err
		}
		if err := p.Store.Create(sent); err != nil {
			return nil, err
		}
		return p.Store.Own(sent.ID)
	}
}

func failAsGuest(a *attempt.Attempt, cause error) error {
	if a.State == queue.Queued {
		if err := lifecycle.Advance(a.Task, lifecycle.Event{Kind: lifecycle.Claim}); err != nil {
			return err
		}
	}
	kind := lifecycle.Judge
	if a.State.HoldsPaths() {
		kind = lifecycle.Finish
	}
	return a.Apply(lifecycle.Event{Kind: kind, To: queue.Failed, Reason: queue.ReasonSetup, Detail: cause.Error()})
}

func runAsGuest(ctx context.Context, a *attempt.Attempt) error {
	switch a.State {
	case queue.Queued:
		a.Runner.Logf("running on %s", a.Machine)
		if err := a.Apply(lifecycle.Event{Kind: lifecycle.Claim}); err != nil {
			return err
		}
		decision, err := a.Delegate(ctx)
		return a.Conclude(ctx, decision, err)
	case queue.Orphaned:
		if a.Worktree == "" && ctx.Err() == nil {
			// The folder is saved before a delegate starts, so none has.
			if err := lifecycle.Advance(a.Task, lifecycle.Event{Kind: lifecycle.Requeue}); err != nil {
				return err
			}
			return runAsGuest(ctx, a)
		}
		cell := supervise.Cell{Dir: filepath.Dir(a.Worktree)}
		for a.Result == "" && ctx.Err() == nil && cell.Alive() {
			time.Sleep(pollInterval)
		}
		return a.Adopt(ctx, ctx.Err() != nil)
	default:
		return nil
	}
}

// account says what became of an attempt that has ended, and bundles its work.
func account(ctx context.Context, a *attempt.Attempt, dir string) (Return, error) {
	ctx = context.WithoutCancel(ctx) // stopped work goes back too
	outcome, err := durable.ReadJSON[supervise.Outcome](outcomeFile(dir))
	returned := Return{
		Adapter: a.Adapter, Resumed: a.FollowUp != nil && a.FollowUp.Session != "",
		RepliesRead: a.RepliesRead, Outcome: outcome,
		HasWork: a.Result != "", Checks: a.CheckResults, WeakenedTests: a.WeakenedTests, Environment: a.Environment,
		OldTests: a.OldTests, Observed: a.Observed,
		Warnings: a.Warnings, Interrupted: a.Reason == queue.ReasonInterrupted,
	}
	for _, path := range a.Violations {
		if a.ViolationCauses[path] == verify.NestedRepository {
			returned.NestedRepositories = append(returned.NestedRepositories, path)
		}
	}
	if a.Reason == queue.ReasonSetup || !returned.HasWork {
		returned.Trouble = a.Detail
	}
	if err != nil || !returned.HasWork {
		return returned, err
	}
	tips := []queue.Commit{a.Result}
	// Each stash comes with a warning.
	if len(a.Warnings) > 0 {
		const mostStashes = 40
		kept, err := a.Project.Repo.Refs(ctx, store.KeptRef(a.ID, ""))
		if err != nil {
			return returned, err
		}
		for _, stash := range slices.Sorted(maps.Values(kept))[:min(len(kept), mostStashes)] {
			tips = append(tips, queue.Commit(stash))
		}
	}
	bundle, err := os.Create(WorkBundle(dir))
	if err != nil {
		return returned, err
	}
	defer bundle.Close()
	return returned, cmp.Or(a.Project.Repo.WriteBundle(ctx, bundle, tips, []queue.Commit{a.Start}), bundle.Sync())
}
