package guard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"glider/internal/data/store"
	"glider/internal/data/trailer"
	"glider/internal/engine/gate"
	"glider/internal/engine/merge"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/commitmsg"
	"glider/queue"
	"glider/verify"
)

// part is the share that a task from `merge --stage` has in the commit that is about to be made.
type part struct {
	task *queue.Task
	// planned is what Glider staged, and staged is what the index now changes among those paths and in the task's scope.
	planned, staged []git.Change
}

// isAsChecked reports whether the commit holds just what passed the gate, on the commit that it passed on.
func (p part) isAsChecked(head queue.Commit) bool {
	return head == p.task.Landing.Head && slices.Equal(p.planned, p.staged)
}

// parts returns the staged tasks that the changes hold, in whole or in part.
func (g *Guard) parts(ctx context.Context, changes []git.Change) ([]part, error) {
	listing, err := g.store.List(store.Staged)
	if err != nil {
		return nil, err
	}
	if len(listing.Tasks) == 0 {
		return nil, nil
	}
	// A task may have been committed or discarded since any glider command last looked.
	p, err := g.project()
	if err != nil {
		return nil, err
	}
	if _, err := merge.CatchUp(ctx, p); err != nil {
		return nil, err
	}
	if listing, err = g.store.List(store.Staged); err != nil {
		return nil, err
	}
	var parts []part
	for _, task := range listing.Tasks {
		if task.Landing.Checkout != g.repo.Root {
			continue
		}
		planned, err := g.repo.Changes(ctx, task.Landing.Change+"^", task.Landing.Change)
		if err != nil {
			return nil, err
		}
		held, err := g.hasChangeOf(ctx, task.Landing.Change, planned, changes)
		if err != nil {
			return nil, err
		}
		if held {
			parts = append(parts, part{task, planned, slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool {
				return !slices.ContainsFunc(task.AllowedPaths, func(allowed verify.Pattern) bool {
					return allowed.Matches(change.Path)
				})
			})})
		}
	}
	return parts, nil
}

// hasChangeOf tells a commit's change, edited or not,
// from other edits that the user made to the same files after discarding it.
func (g *Guard) hasChangeOf(
	ctx context.Context, commit queue.Commit, planned, changes []git.Change,
) (bool, error) {
	touched := git.Among(planned, git.Paths(changes))
	if len(touched) == 0 ||
		slices.ContainsFunc(touched, func(change git.Change) bool { return slices.Contains(changes, change) }) {
		return len(touched) > 0, nil
	}
	index, err := g.checkout.CommitIndex(ctx, commit)
	if err != nil {
		return false, err
	}
	// If taking the change out of the index alters nothing, it is not there.
	without, err := g.repo.Apply(ctx, commit, commit+"^", index)
	if _, conflicts := errors.AsType[*git.ConflictError](err); conflicts {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	removed, err := g.repo.Changes(ctx, index, without)
	return len(removed) > 0, err
}

// stagedTasks puts the staged tasks that have changed since `merge --stage` through the gate again.
func (g *Guard) stagedTasks(ctx context.Context, changes []git.Change) ([]Refusal, error) {
	parts, err := g.parts(ctx, changes)
	if err != nil {
		return nil, err
	}
	if len(parts) == 0 {
		return nil, nil
	}
	head, err := g.repo.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	p, err := g.project()
	if err != nil {
		return nil, err
	}
	var refusals []Refusal
	for _, part := range parts {
		if part.isAsChecked(head) {
			continue
		}
		staged := share{
			task: part.task, paths: part.paths(p.Config.ScopeOf(part.task.Request)),
			isEdited: part.isEdited(parts), waiver: part.task.Landing.ChecksSkipped,
		}
		refusal, err := g.regate(ctx, staged)
		if err != nil {
			return nil, err
		}
		if refusal == nil {
			continue
		}
		refusal.Text = fmt.Sprintf("the staged files of task %s no longer pass the gate: %s", part.task.ID, refusal.Text)
		if staged.isEdited && staged.waiver != "" {
			refusal.Text += "; --skip-checks covered them only as Glider staged them"
		}
		refusal.Next = fmt.Sprintf("fix and stage them again, or put back what Glider staged with "+
			"`git checkout %.12s -- PATH`", part.task.Landing.Change)
		refusals = append(refusals, *refusal)
	}
	return refusals, nil
}

// isEdited reports whether the index has anything else for the task than what Glider staged, for it or the others.
func (p part) isEdited(all []part) bool {
	isGliders := map[git.Change]bool{}
	for _, other := range all {
		for _, planned := range other.planned {
			isGliders[git.Change{Path: planned.Path, After: planned.After}] = true
		}
	}
	isOthers := func(staged git.Change) bool { return !isGliders[git.Change{Path: staged.Path, After: staged.After}] }
	return len(git.Besides(p.planned, git.Paths(p.staged))) > 0 || slices.ContainsFunc(p.staged, isOthers)
}

// paths returns those that count as the task's: what Glider staged, and whatever else is staged in its scope.
func (p part) paths(scope verify.Scope) []verify.Path {
	inScope := slices.DeleteFunc(git.Paths(p.staged), func(path verify.Path) bool { return !gate.Permits(scope, path) })
	return append(git.Paths(p.planned), inScope...)
}

// StagedTasks returns the tasks from `merge --stage` that the next commit holds.
func (g *Guard) StagedTasks(ctx context.Context) ([]queue.ID, error) {
	changes, err := g.staged()
	if err != nil {
		return nil, err
	}
	parts, err := g.parts(ctx, changes)
	ids := []queue.ID{}
	for _, part := range parts {
		ids = append(ids, part.task.ID)
	}
	return ids, err
}

// AddTrailers gives the commit message in file the trailers of the staged tasks that the commit holds.
// With amends, it also holds what HEAD changed.
func (g *Guard) AddTrailers(ctx context.Context, file string, amends bool) error {
	listing, err := g.store.List(store.Staged)
	if err != nil {
		return err
	}
	if len(listing.Tasks) == 0 {
		return nil
	}
	changes, err := g.staged()
	if err != nil {
		return err
	}
	parts, err := g.parts(ctx, changes)
	if err != nil {
		return err
	}
	if len(parts) == 0 {
		return nil
	}
	if amends {
		if changes, err = g.withChangesOfHead(ctx, changes); err != nil {
			return err
		}
	}
	var lines []string
	for _, part := range parts {
		lines = append(lines, trailer.Lines(part.task, part.task.Landing.ChecksSkipped)...)
		changes = git.Besides(changes, git.Paths(part.planned))
	}
	if len(changes) > 0 {
		lines = append(lines, trailer.Other.Line(text.Count(len(changes), "file")))
	}
	if err := offerSubject(file, commitmsg.Of(parts[0].task).Title); err != nil {
		return err
	}
	return g.repo.AddTrailers(ctx, file, lines)
}

func (g *Guard) withChangesOfHead(ctx context.Context, changes []git.Change) ([]git.Change, error) {
	head, err := g.repo.Describe(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	before, err := g.repo.Before(ctx, head)
	if err != nil {
		return nil, err
	}
	earlier, err := g.repo.Changes(ctx, before, head.Commit)
	return slices.Concat(changes, git.Besides(earlier, git.Paths(changes))), err
}

// offerSubject fills an empty first line, where the trailers would otherwise become the subject or run on from it.
func offerSubject(file, subject string) error {
	message, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if first, _, _ := strings.Cut(string(message), "\n"); first != "" {
		return nil
	}
	return os.WriteFile(file, append([]byte(subject), message...), 0o666)
}
