// Package guard holds the gate shut when a change reaches a branch through git itself, and not through `glider merge`.
// It reads files and asks git, and never opens the history index.
package guard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"glider/internal/data/store"
	"glider/internal/engine/gate"
	"glider/internal/engine/project"
	"glider/internal/engine/runner"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/proc/worktree"
	"glider/queue"
	"glider/verify"
)

// Refusal is one reason why a commit or a push may not go ahead.
type Refusal struct {
	Task  queue.ID      `json:"task"`
	Paths []verify.Path `json:"paths"`
	// Reason is that of the first hold, if the gate was asked.
	Reason queue.Reason `json:"reason,omitempty"`
	Text   string       `json:"text"`
	Next   string       `json:"next"`
	// CheckResults is the evidence, if checks were run.
	CheckResults []queue.CheckResult `json:"check_results,omitempty"`
	// OldTests is those that fail with the start's tests, unless that has been accepted.
	OldTests []queue.OldTests `json:"old_tests,omitempty"`
}

// Error returns the refusals as one error, or nil if there are none.
func Error(refusals []Refusal) error {
	if len(refusals) == 0 {
		return nil
	}
	var texts, steps []string
	for _, refusal := range refusals {
		texts = append(texts, refusal.Text)
		steps = append(steps, refusal.Next)
		for _, result := range refusal.CheckResults {
			if result.ExitCode != 0 && !result.Passed() && result.Output != "" {
				texts = append(texts, "  │ "+runner.Cause(result.Output))
			}
		}
		for _, old := range refusal.OldTests {
			if old.Output != "" {
				texts = append(texts, "  │ "+runner.Cause(old.Output))
			}
		}
	}
	return fault.New(fault.Refused, "%s", strings.Join(texts, "\n")).
		Next("%s", strings.Join(slices.Compact(steps), "\n      "))
}

// Guard judges what is about to enter one checkout's history.
type Guard struct {
	repo  *git.Repo
	store *store.Store
	// checkout has the index that is being committed.
	checkout git.Checkout
	staged   func() ([]git.Change, error)
	// project is opened only once a task is involved, so an ordinary commit does not pay for it or depend on the config.
	project func() (*project.Project, error)
}

// Open opens the checkout that holds dir. index is the index that git handed to a hook, or "".
// With eager, the staged changes are read while the rest is opened.
func Open(ctx context.Context, dir, index string, eager bool) (*Guard, error) {
	g := &Guard{
		staged:  sync.OnceValues(func() ([]git.Change, error) { return git.StagedIn(ctx, dir, index) }),
		project: sync.OnceValues(func() (*project.Project, error) { return project.Open(ctx, dir) }),
	}
	if eager {
		go g.staged() //nolint:errcheck // the result is kept for whoever needs it
	}
	var err error
	if g.repo, err = git.Open(ctx, dir); err != nil {
		return nil, err
	}
	g.checkout = g.repo.Checkout()
	if index != "" {
		g.checkout = g.checkout.HandedIndex(index)
	}
	g.store, err = store.Open(g.repo)
	return g, err
}

// OpenForHook is Open for a hook. After `git --git-dir`, dir may lead to another repository than git's, or to none.
func OpenForHook(ctx context.Context, dir, index string, eager bool) (*Guard, error) {
	g, err := Open(ctx, dir, index, eager)
	named, statErr := os.Stat(os.Getenv("GIT_DIR"))
	if statErr != nil {
		return g, err
	}
	if g != nil {
		if found, _ := os.Stat(g.repo.GitDir); os.SameFile(named, found) {
			return g, err
		}
	}
	return Open(ctx, os.Getenv("GIT_DIR"), index, eager)
}

// Commit judges the commit that is about to be made.
// merging lists the commits that it merges, if git has not yet written them down.
func (g *Guard) Commit(ctx context.Context, merging []queue.Commit) ([]Refusal, error) {
	changes, err := g.staged()
	if err != nil {
		return nil, err
	}
	if id := worktree.ReviewedTask(g.repo.GitDir); id != "" {
		return g.inReview(ctx, id, changes)
	}
	refusals, err := g.incoming(ctx, append(merging, g.repo.MergeHeads()...), changes)
	if err != nil {
		return refusals, err
	}
	if len(refusals) > 0 {
		return refusals, nil
	}
	return g.stagedTasks(ctx, changes)
}

// CherryPick judges a cherry-pick that is about to be committed, and passes anything else.
func (g *Guard) CherryPick(ctx context.Context) ([]Refusal, error) {
	picked, err := g.repo.PickedCommit(ctx)
	if err != nil {
		return nil, err
	}
	if picked == "" || worktree.ReviewedTask(g.repo.GitDir) != "" {
		return nil, nil
	}
	changes, err := g.staged()
	if err != nil {
		return nil, err
	}
	return g.incoming(ctx, nil, changes)
}

// Push judges the commits that a push of tip sends to a remote that is at known.
func (g *Guard) Push(ctx context.Context, tip, known queue.Commit) ([]Refusal, error) {
	commit, err := g.repo.Resolve(ctx, string(tip))
	if err != nil {
		return nil, err
	}
	if commit == "" {
		return nil, nil
	}
	commits, err := g.repo.Unpublished(ctx, commit, known)
	if err != nil {
		return nil, err
	}
	if len(commits) == 0 {
		return nil, nil
	}
	refusals, err := g.unproven(ctx, commits, "take it off the branch with `git rebase` or `git reset`")
	if err != nil {
		return refusals, err
	}
	if len(refusals) > 0 {
		return refusals, nil
	}
	from, err := g.repo.Before(ctx, commits[0])
	if err != nil {
		return nil, err
	}
	changes, err := g.repo.Changes(ctx, from, commit)
	if err != nil {
		return nil, err
	}
	return g.copies(changes)
}

// copies refuses exact copies of the files that open tasks wrote outside their scope.
func (g *Guard) copies(changes []git.Change) ([]Refusal, error) {
	strays, err := g.store.Strays(changes)
	if err != nil {
		return nil, err
	}
	copied := map[queue.ID][]verify.Path{}
	for _, change := range changes {
		for _, id := range strays[change.Path] {
			copied[id] = append(copied[id], change.Path)
		}
	}
	var refusals []Refusal
	for _, id := range slices.Sorted(maps.Keys(copied)) {
		task, scope, err := g.taskAndScope(id)
		if errors.Is(err, store.ErrNoTask) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if task.State.Closed() {
			continue
		}
		// The scope may have been widened since.
		paths := slices.DeleteFunc(copied[id], func(path verify.Path) bool {
			return task.ViolationCauses[path] == "" && gate.Permits(scope, path)
		})
		if len(paths) > 0 {
			refusals = append(refusals, Refusal{
				Task: id, Paths: paths,
				Text: fmt.Sprintf("this has exact copies of files that task %s wrote outside its scope: %s", id, text.List(paths)),
				Next: fmt.Sprintf("take them out; or widen its scope with `glider queue allow %[1]s --path PATH`; "+
					"or make them your own with `glider reject %[1]s`", id),
			})
		}
	}
	return refusals, nil
}

func (g *Guard) taskAndScope(id queue.ID) (*queue.Task, verify.Scope, error) {
	task, err := g.store.Get(id)
	if err != nil {
		return nil, verify.Scope{}, err
	}
	p, err := g.project()
	if err != nil {
		return nil, verify.Scope{}, err
	}
	return task, p.Config.ScopeOf(task.Request), nil
}
