package merge

import (
	"context"
	"errors"
	"time"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/lock"
	"glider/internal/proc/git"
	"glider/queue"
)

// Lander holds the right to move branches, which one process has at a time.
type Lander struct {
	p    *project.Project
	lock *lock.Lock
	// aboard holds the tasks that are landing.
	aboard map[queue.ID]*store.Owned
}

// withLander waits for that right, clears up after any landing that was cut short, and takes the task.
func withLander(
	ctx context.Context, p *project.Project, id queue.ID, use func(*Lander, *store.Owned) error,
) (err error) {
	defer func() { err = withDoctorsHint(err) }()
	if err := project.MustBePrimary(); err != nil {
		return err
	}
	held, err := lock.WaitContext(ctx, p.Store.LockFile(store.Landing))
	if err != nil {
		return err
	}
	defer held.Release()
	l := &Lander{p: p, lock: held}
	if _, err := l.catchUp(ctx); err != nil {
		return err
	}
	task, err := p.Store.Own(id)
	if err != nil {
		return err
	}
	defer task.Release()
	if l.p, err = p.For(ctx, task.Task); err != nil {
		return err
	}
	l.aboard = map[queue.ID]*store.Owned{id: task}
	go l.p.Repo.Settings() //nolint:errcheck // read ahead, for the commit
	if start, result := task.Start, task.Result; result != "" {
		go l.p.Repo.Changes(ctx, start, result) //nolint:errcheck // read ahead, for the gate
	}
	return use(l, task)
}

// mayBePruned reports whether a gc may have taken a plan's new objects, which can be made again.
// git has too many words for a missing object to list, so any failure of its own that nothing explains counts.
func mayBePruned(err error) bool {
	_, isGits := errors.AsType[*git.Error](err)
	isUnexplained := isGits && !git.IsDiskFull(err) && fault.NextStep(err) == ""
	return git.IsMissingObject(err) || isUnexplained
}

func withDoctorsHint(err error) error {
	if !mayBePruned(err) || fault.NextStep(err) != "" {
		return err
	}
	return fault.New(fault.CodeOf(err), "%w", err).Next("run `glider doctor --fix`, then try again")
}

// errMoved is a branch, a checkout or a config that changed between the plan and the landing.
var errMoved = errors.New("the branch moved")

// plan is a landing that has been worked out and proven on one tip of a branch.
type plan struct {
	landing *landing
	// tasks are those that land, with their new evidence.
	tasks []*queue.Task
	// confirm reads again what the plan relies on besides the tip and the checkout. The user works on while checks run.
	confirm func(context.Context) error
}

// planner makes a plan for the branch at that tip, which is "" if there is no such branch. It changes nothing.
type planner func(ctx context.Context, tip queue.Commit) (plan, error)

// quick is the longest that the user's git is kept waiting for a plan.
const quick = 2 * time.Second

// land plans on the branch's tip and commits that plan, again and again while the branch moves under it.
func (l *Lander) land(
	ctx context.Context, task *store.Owned, branch queue.Branch, needsCheckout bool, makePlan planner,
) error {
	const mostRounds = 20
	lockFirst := false
	for range mostRounds {
		checkout, err := l.locate(ctx, branch)
		if err != nil {
			return err
		}
		if checkout == nil && needsCheckout {
			return fault.New(fault.Usage, "%s is not checked out, so nothing can be staged on it", branch).
				Next("run `git switch %s`, or name your branch with %s", branch, advice.Into)
		}
		started := time.Now()
		round := &transaction{Lander: l, task: task, checkout: checkout}
		if err := round.run(ctx, branch, lockFirst, makePlan); !errors.Is(err, errMoved) {
			return err
		}
		// Someone is committing. A plan that takes no time can be made with their index locked, and cannot lose again.
		lockFirst = time.Since(started) < quick
	}
	return fault.New(fault.Conflict, "%s kept moving, so nothing was changed", branch).Next("try again")
}

func (s *transaction) run(ctx context.Context, branch queue.Branch, lockFirst bool, makePlan planner) (err error) {
	defer func() {
		if err = s.leave(context.WithoutCancel(ctx), err); err != nil {
			s.takeEvidenceBack()
		}
	}()
	if lockFirst {
		if err := s.enter(&landing{Task: s.task.ID}); err != nil {
			return err
		}
	}
	tip, err := s.p.Repo.Tip(ctx, branch)
	if err != nil {
		return err
	}
	planMade := s.unlockAfter(quick)
	planned, err := makePlan(ctx, tip)
	planMade()
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// A checkout that has the branch is looked at again under its own lock. One that has taken it since is found here.
	if s.checkout == nil {
		if s.checkout, err = s.locate(ctx, branch); err != nil {
			return err
		}
	}
	return s.commit(ctx, planned)
}

// locate returns the user's checkout of the branch, or nil if it has none.
func (l *Lander) locate(ctx context.Context, branch queue.Branch) (*git.Repo, error) {
	worktrees, err := l.p.Pool().UserCheckouts(ctx)
	if err != nil {
		return nil, err
	}
	var found *git.Repo
	for _, worktree := range worktrees {
		// A branch that is being rebased shows as a detached HEAD.
		isOnOtherBranch := worktree.Branch != branch && worktree.Branch != ""
		if isOnOtherBranch || !durable.Exists(worktree.Root) {
			continue
		}
		checkout, err := l.p.Repo.OpenWorktree(ctx, worktree.Root)
		if err != nil && worktree.Branch == branch {
			return nil, err
		}
		if err != nil {
			continue
		}
		operation := checkout.Unfinished(ctx)
		if operation != nil {
			if worktree.Branch == branch || operation.Branch == branch {
				return nil, midOperation(checkout, operation)
			}
		}
		if worktree.Branch == branch && found != nil {
			return nil, fault.New(fault.Conflict, "%s is checked out in both %s and %s", branch, found.Root, checkout.Root).
				Next("switch one of them to another branch")
		}
		if worktree.Branch == branch {
			found = checkout
		}
	}
	return found, nil
}

func midOperation(checkout *git.Repo, operation *git.Operation) error {
	abort := "--abort"
	if operation.Name == "bisect" {
		abort = "reset"
	}
	return fault.New(fault.Conflict, "%s is in the middle of a %s, so nothing was changed", checkout.Root, operation.Name).
		Next("finish it, or run `git %s %s`, then try again", operation.Name, abort)
}
