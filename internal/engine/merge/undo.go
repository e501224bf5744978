package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"glider/internal/data/store"
	"glider/internal/data/trailer"
	"glider/internal/engine/continuity"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/commitmsg"
	"glider/internal/rules/holds"
	"glider/internal/rules/outgoing"
	"glider/queue"
)

// Undo lands a commit that reverts a merged task, and returns the task and those that now need attention.
// Of the options it reads only the waiver, the message and the sign-off.
func Undo(
	ctx context.Context, p *project.Project, id queue.ID, options Options,
) (undone *queue.Task, parked []*queue.Task, err error) {
	if err := options.Validate(); err != nil {
		return nil, nil, err
	}
	err = withLander(ctx, p, id, func(lander *Lander, task *store.Owned) error {
		if err := mayUndo(p, task.Task); err != nil {
			return err
		}
		branch, _, err := lander.p.Repo.Follow(ctx, task.Landing.Branch, task.CreatedAt)
		if err != nil {
			return err
		}
		undone = task.Task
		task.Landing.Branch = branch
		u := &undoing{task: task.Task, waiver: options.Waiver, message: options.Message, signoff: options.Signoff}
		if u.p, err = lander.p.On(ctx, branch); err != nil {
			return err
		}
		return lander.land(ctx, task, branch, false, u.plan)
	})
	if err != nil {
		return nil, nil, err
	}
	continuity.Amend(p, undone)
	parked, err = p.ParkBehind(id)
	return undone, parked, err
}

func mayUndo(p *project.Project, task *queue.Task) error {
	if task.State != queue.Merged {
		return fault.New(fault.Usage, "task %s is not merged: its state is %s", task.ID, task.State).
			Next("%s", advice.Do(advice.Why, task.ID))
	}
	if task.PullRequest.IsMerged() {
		return fault.New(fault.Usage, "task %s was merged by its pull request, and not here", task.ID).
			Next("revert it at %s", text.Inline(task.PullRequest.URL))
	}
	if task.Landing.Change == "" {
		return fault.New(fault.Usage, "task %s made no commit, as its change was already on %s",
			task.ID, task.Landing.Branch).
			Next("use `git revert` on the commit that made the change")
	}
	listing, err := p.Store.All()
	if err != nil {
		return err
	}
	var dependents []queue.ID
	for _, other := range listing.Tasks {
		if other.State != queue.Merged && other.State != queue.Staged {
			continue
		}
		// A dependency that cannot be read is not this task, which has just been read.
		needed, _ := Dependencies(p, other)
		if slices.ContainsFunc(needed, func(dependency *queue.Task) bool { return dependency.ID == task.ID }) {
			dependents = append(dependents, other.ID)
		}
	}
	if len(dependents) > 0 {
		return fault.New(fault.NoResult, "merged tasks depend on %s: %s", task.ID, text.List(dependents)).
			Next("undo those first: %s", advice.On(advice.Undo, dependents[len(dependents)-1]))
	}
	return nil
}

// undoing is the landing of one task's revert.
type undoing struct {
	// p has the config of the branch that the task landed on.
	p      *project.Project
	task   *queue.Task
	waiver string
	// message is the user's own, or "".
	message string
	signoff bool
}

func (u *undoing) plan(ctx context.Context, tip queue.Commit) (plan, error) {
	branch := u.task.Landing.Branch
	if tip == "" {
		return plan{}, fault.New(fault.Usage, "the branch %s, on which task %s landed, is gone", branch, u.task.ID).
			Next("use `git revert` where its commit is now")
	}
	landed, err := landedAs(ctx, u.p.Repo, tip, u.task)
	if err != nil {
		return plan{}, err
	}
	landed = cmp.Or(landed, u.task.Landing.Commit)
	car, err := u.car(ctx, landed)
	if err != nil {
		return plan{}, err
	}
	site := Site{Onto: tip, Name: string(branch), Branch: branch, Signoff: u.signoff}
	stacked, err := Stack(ctx, u.p, site, []Car{car})
	if err != nil {
		return plan{}, err
	}
	ruling := stacked.Rulings[0]
	if ruling.Err != nil {
		return plan{}, u.explain(ruling.Err, landed)
	}
	planned := &landing{
		Task: u.task.ID, Becomes: queue.Undone, Branch: branch, Tip: tip, From: tip, To: ruling.To,
		Changes: ruling.changes, Note: fmt.Sprintf("reverted by %s", ruling.To),
	}
	if !ruling.addsCommit() {
		planned.Note = "its change was already gone from " + string(branch)
	}
	confirm := func(ctx context.Context) (err error) {
		u.p, err = confirmConfig(ctx, u.p, branch)
		return err
	}
	return plan{landing: planned, confirm: confirm}, nil
}

// car returns the task's change, reversed. It is held to the task's scope and to the config's checks.
// The task's own checks, its new tests and its verifiers all speak for the change that is being taken back.
func (u *undoing) car(ctx context.Context, landed queue.Commit) (Car, error) {
	task := u.task
	change, err := u.change(ctx, landed)
	if err != nil {
		return Car{}, err
	}
	terms := gate.Terms{Request: queue.Request{AllowedPaths: task.AllowedPaths, DeniedPaths: task.DeniedPaths}}
	terms.Grants.AnyLargeFiles = true
	car := Car{Task: task, From: change, Terms: terms.Without(gate.Tests, gate.Verifiers).Waived(u.waiver)}
	if car.To, err = u.p.Repo.Resolve(ctx, string(parentOf(change))); err != nil {
		return Car{}, err
	}
	what := "commit " + string(landed)
	if change != landed {
		what = "the task's part of " + what
	}
	trailers := []string{trailer.Undo.Line(string(task.ID))}
	if u.waiver != "" {
		trailers = append(trailers, trailer.Waiver(u.waiver))
	}
	words := fmt.Sprintf("Revert \"%s\"\n\nThis reverts %s.", u.title(ctx, landed), what)
	car.Message = func(judged *queue.Task) string {
		return writtenOr(u.message, words, slices.Concat(trailers, trailer.LargeFiles(judged)))
	}
	return car, nil
}

// title is the one under which the task landed. The user may have had a reason not to publish the task's own.
func (u *undoing) title(ctx context.Context, landed queue.Commit) string {
	commit, err := u.p.Repo.Describe(ctx, landed)
	if err != nil {
		return commitmsg.Of(u.task).Title
	}
	return outgoing.For(u.task).Certain(commit.Subject())
}

// change returns a commit that differs from its parent by what the task has on the branch.
func (u *undoing) change(ctx context.Context, landed queue.Commit) (queue.Commit, error) {
	repo := u.p.Repo
	recorded := u.task.Landing
	if landed != recorded.Commit {
		commit, err := repo.Describe(ctx, landed)
		if err != nil {
			return "", err
		}
		isOnlyThisTask := len(trailer.Task.In(commit)) == 1 && len(trailer.Other.In(commit)) == 0
		if isOnlyThisTask && len(commit.Parents) == 1 {
			return u.withinScope(ctx, commit)
		}
	}
	// Before format 3 no ref held it, so a `git gc` may have taken it.
	if parent, _ := repo.Resolve(ctx, string(parentOf(recorded.Change))); parent == "" {
		return u.task.Result, nil
	}
	return recorded.Change, nil
}

// withinScope returns an amended commit without what the user has added outside the task's scope.
func (u *undoing) withinScope(ctx context.Context, commit git.Logged) (queue.Commit, error) {
	changes, err := u.p.Repo.Changes(ctx, commit.Parents[0], commit.Commit)
	if err != nil {
		return "", err
	}
	scope := u.p.Config.ScopeOf(u.task.Request)
	own := slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool {
		return !slices.Contains(u.task.Changed, change.Path) && !gate.Permits(scope, change.Path)
	})
	if len(own) == len(changes) {
		return commit.Commit, nil
	}
	return u.p.Repo.Edit(ctx, commit.Parents[0], own, "A task's part of an amended commit")
}

// explain words a refusal of the revert. The task stays merged, with the evidence that it had.
func (u *undoing) explain(err error, landed queue.Commit) error {
	refusal, isRuling := errors.AsType[*Refusal](err)
	if !isRuling {
		return err
	}
	id := u.task.ID
	refused := fault.New(refusal.Code, "task %s was not undone, and nothing was changed. Its revert is refused: %s",
		id, refusal.Detail)
	if !holds.RuleFor(refusal.Reason).Waivable {
		return refused.Next("revert it by hand with `git revert %.12s`", landed)
	}
	waive := advice.On(advice.Undo, id, advice.Option{Field: advice.SkipChecks}, advice.Reason.As("TEXT"))
	return refused.Next("%s has the output; first take out what needs the task's change, or go ahead with %s",
		advice.On(advice.Logs, id), waive)
}
