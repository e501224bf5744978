package attempt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"glider/internal/engine/combine"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/proc/git"
	"glider/queue"
)

// startingCommit returns where an attempt starts: its base or its target's tip, plus the results
// of the tasks that it comes after. It records in the task which results those were.
func startingCommit(ctx context.Context, p *project.Project, task *queue.Task) (queue.Commit, error) {
	base, err := baseCommit(ctx, p, task)
	if err != nil {
		return "", err
	}
	stack := &stacker{p: p, base: base, top: base, seen: map[queue.ID]*queue.Task{}}
	// Results that do not fit together are recorded too, so that a change to one of them is noticed.
	defer stack.record(task, task.After)
	for _, id := range task.After {
		if err := stack.add(ctx, id, len(task.After) == 1); err != nil {
			return "", err
		}
		task.StackedOn = base
	}
	return stack.top, nil
}

func baseCommit(ctx context.Context, p *project.Project, task *queue.Task) (queue.Commit, error) {
	if task.Base == "" {
		return targetTip(ctx, p, task)
	}
	pack, err := os.Open(p.Store.BasePack(task.ID))
	if err == nil {
		err = errors.Join(p.Repo.Unpack(ctx, pack), pack.Close())
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	base, err := p.Repo.Resolve(ctx, task.Base)
	if err != nil {
		return base, err
	}
	if base == "" {
		return "", fmt.Errorf("its base, %s, no longer exists", task.Base)
	}
	return base, nil
}

// targetTip follows a rename of the target, and records it in the task.
func targetTip(ctx context.Context, p *project.Project, task *queue.Task) (queue.Commit, error) {
	target, tip, err := p.Repo.Follow(ctx, task.Target, task.CreatedAt)
	if err != nil {
		return "", err
	}
	if tip == "" {
		return "", fault.New(fault.NoResult, "its target, the branch %s, no longer exists", task.Target).
			Next("give it another with %s", advice.On(advice.Retry, task.ID, advice.Target.As("BRANCH")))
	}
	task.Target = target
	return tip, nil
}

// stacker puts the changes of dependencies on a base, each after its own dependencies.
type stacker struct {
	p         *project.Project
	base, top queue.Commit
	seen      map[queue.ID]*queue.Task
}

// record notes the results of those dependencies, and of any behind one that changed nothing.
func (s *stacker) record(task *queue.Task, ids []queue.ID) {
	for _, id := range ids {
		dependency := s.seen[id]
		if dependency == nil {
			continue
		}
		if task.BuiltOn == nil {
			task.BuiltOn = map[queue.ID]queue.Commit{}
		}
		task.BuiltOn[id] = dependency.Result
		if dependency.State == queue.Done {
			delete(s.seen, id) // once is enough
			s.record(task, dependency.After)
		}
	}
}

// add takes isOnly for a dependency that has nothing beside it in the stack.
func (s *stacker) add(ctx context.Context, id queue.ID, isOnly bool) error {
	if s.seen[id] != nil {
		return nil
	}
	dependency, err := s.p.Store.Get(id)
	if err != nil {
		return err
	}
	s.seen[id] = dependency
	if dependency.State == queue.Merged {
		// On its branch's tip the change is there, even if a rebase has given it another hash.
		_, tip, err := s.p.Repo.Follow(ctx, dependency.Landing.Branch, dependency.CreatedAt)
		if err != nil {
			return err
		}
		if tip == s.base && !dependency.PullRequest.IsMerged() {
			return nil
		}
		if landed, _ := s.p.Repo.IsAncestor(ctx, dependency.Landing.Commit, s.base); landed {
			return nil
		}
	}
	// Its result has all that it comes after, so a chain costs each task the same however long it is.
	if isOnly && dependency.StackedOn == s.base && dependency.State == queue.Ready && dependency.PullRequest == nil &&
		s.p.BrokenDependency(dependency) == "" {
		s.top, err = s.p.Repo.Apply(ctx, s.base, dependency.Result, s.base)
		return err
	}
	for _, earlier := range dependency.After {
		if err := s.add(ctx, earlier, false); err != nil {
			return err
		}
	}
	if dependency.State == queue.Done {
		return nil
	}
	if dependency.Result == "" {
		return fmt.Errorf("task %s, which it comes after, has no result", id)
	}
	change := combine.Change{Task: dependency, From: dependency.Start, To: dependency.Result}
	combined, err := combine.Apply(ctx, s.p, change, s.top)
	s.top = combined.Commit
	if _, conflicts := errors.AsType[*git.ConflictError](err); conflicts {
		return fmt.Errorf("the result of %s, which it comes after, does not fit its start: %w", id, err)
	}
	return err
}
