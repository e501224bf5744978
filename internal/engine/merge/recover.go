package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/lib/durable"
	"glider/internal/lib/lock"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// CatchUp finishes or rolls back a landing that was cut short, and notices what became of staged tasks.
// It returns what the user should be told. It does nothing while another process is landing.
func CatchUp(ctx context.Context, p *project.Project) ([]string, error) {
	staged, err := p.Store.List(store.Staged)
	if err != nil || len(staged.Tasks) == 0 && !durable.Exists(JournalFile(p.Store)) {
		return nil, err
	}
	held, err := lock.Try(p.Store.LockFile(store.Landing))
	if held == nil {
		return nil, err
	}
	defer held.Release()
	return (&Lander{p: p, lock: held}).catchUp(ctx)
}

func (l *Lander) catchUp(ctx context.Context) (notices []string, err error) {
	ctx = context.WithoutCancel(ctx) // half a rollback helps nobody
	journal, err := durable.ReadJSON[landing](JournalFile(l.p.Store))
	if err != nil {
		return nil, err
	}
	if journal != nil {
		if notices, err = l.resume(ctx, journal); err != nil {
			return nil, fmt.Errorf("a landing of task %s was cut short, and cannot be cleared up: %w", journal.Task, err)
		}
	}
	return notices, l.followStaged(ctx)
}

func (l *Lander) resume(ctx context.Context, journal *landing) ([]string, error) {
	l.followMove(journal)
	task, err := l.p.Store.Own(journal.Task)
	if errors.Is(err, store.ErrNoTask) {
		_, _, err := l.resolveJournal(ctx, journal, nil, "")
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	defer task.Release()
	saved := task.State
	// It is saved only if it has landed.
	if drafted, err := queue.Decode(journal.Draft); journal.Draft != nil && err == nil {
		task.Task = drafted
	}
	landed, left, err := l.resolveJournal(ctx, journal, task, saved)
	what := "task " + string(task.ID)
	if journal.Cars != nil {
		what = text.Count(len(journal.Cars), "task")
	}
	switch {
	case err != nil || journal.To == "":
		return nil, err
	case landed:
		return []string{fmt.Sprintf("finished the interrupted landing of %s", what)}, nil
	case len(left) > 0:
		return []string{
			fmt.Sprintf("rolled back the interrupted landing of %s, except for files that have been edited since: %s",
				what, text.List(left)),
		}, nil
	}
	return []string{fmt.Sprintf("rolled back the interrupted landing of %s", what)}, nil
}

// followMove fixes the journal's paths if the repository has moved since it was written.
func (l *Lander) followMove(journal *landing) {
	inside, wasInside := strings.CutPrefix(journal.GitDir, journal.Common)
	if journal.Common == "" || journal.Common == l.p.Repo.Common || !wasInside {
		return
	}
	journal.GitDir = l.p.Repo.Common + inside
	if inside == "" {
		journal.Root = l.p.Store.MainRoot()
	}
}

// resolveJournal brings a journal to its end. If the landing got as far as its branch, or for staging as far as
// the task's saved state, it stands; otherwise it is rolled back. left lists the files that the rollback left alone.
func (l *Lander) resolveJournal(
	ctx context.Context, journal *landing, task *store.Owned, saved queue.State,
) (landed bool, left []verify.Path, err error) {
	if journal.To != "" {
		if landed, err = l.hasLanded(ctx, journal, saved); err != nil {
			return false, nil, err
		}
		mayRecord := task != nil && saved != journal.Becomes && (!saved.Closed() || saved == queue.Merged)
		switch {
		case landed && journal.Cars != nil:
			err = l.recordCars(journal, task)
		case landed && mayRecord:
			err = journal.record(task)
		case !landed && journal.Root != "" && durable.Exists(journal.Root):
			left, err = l.rollBack(ctx, journal)
		}
	}
	// Even if the journal has to stay, the user gets their index back.
	if err := errors.Join(err, journal.unlockIndex()); err != nil {
		return landed, left, err
	}
	if journal.GitDir != "" {
		_ = errors.Join(os.Remove(journal.lockToken()), os.Remove(journal.nextIndex()))
	}
	return landed, left, durable.Remove(JournalFile(l.p.Store))
}

func (l *Lander) hasLanded(ctx context.Context, journal *landing, saved queue.State) (bool, error) {
	if saved == journal.Becomes || journal.Becomes == queue.Staged {
		return saved == journal.Becomes, nil
	}
	_, tip, err := l.p.Repo.Follow(ctx, journal.Branch, time.Time{})
	if err != nil || tip == "" || tip == journal.Tip {
		return false, err
	}
	if exists, err := l.p.Repo.Resolve(ctx, string(journal.To)); exists == "" {
		return false, err
	}
	return l.p.Repo.IsAncestor(ctx, journal.To, tip)
}

// rollBack undoes the landing's changes to the index and the files, and no others: the user may have worked on since.
func (l *Lander) rollBack(ctx context.Context, journal *landing) (left []verify.Path, err error) {
	if err := journal.lockIndex(); err != nil {
		return nil, err
	}
	repo, err := l.p.Repo.OpenWorktree(ctx, journal.Root)
	if err != nil {
		return nil, err
	}
	changes, err := repo.Changes(ctx, journal.From, journal.To)
	if err != nil {
		if changes, err = journal.rebuild(ctx, repo); err != nil {
			return nil, err
		}
	}
	// What the user has committed in the meantime is theirs.
	uncommitted, err := repo.Changes(ctx, "HEAD", journal.To)
	if err != nil {
		return nil, err
	}
	changes = git.Among(changes, git.Paths(uncommitted))
	checkout := repo.Checkout().Holding(l.lock.File())
	if left, err = restoreFiles(ctx, repo, checkout, journal, changes); err != nil {
		return nil, err
	}
	return left, restoreIndex(ctx, checkout, journal, changes)
}

// rebuild makes To again after a `git gc --prune=now` has taken it.
// A file whose content is lost was never written, or is the user's to see.
func (l *landing) rebuild(ctx context.Context, repo *git.Repo) (changes []git.Change, err error) {
	changes = slices.DeleteFunc(slices.Clone(l.Changes), func(change git.Change) bool {
		if kind := change.After.Kind(); kind == verify.Absent || kind == verify.Submodule {
			return false
		}
		_, err := repo.Fresh().ReadBlob(ctx, change.After.Hash, 0)
		return err != nil && !errors.Is(err, git.ErrTooLarge)
	})
	from, err := repo.Resolve(ctx, string(l.From))
	if err != nil {
		return nil, err
	}
	l.To, err = repo.Edit(ctx, cmp.Or(from, l.Tip), changes, "A landing that is rolled back")
	return changes, err
}

func restoreIndex(ctx context.Context, checkout git.Checkout, journal *landing, changes []git.Change) error {
	notLanded, err := checkout.Staged(ctx, journal.To)
	changes = git.Besides(changes, git.Paths(notLanded))
	if err != nil || len(changes) == 0 {
		return err
	}
	next, err := journal.copyIndex(checkout)
	if err != nil {
		return err
	}
	if err := next.SetEntries(ctx, git.Reversed(changes)); err != nil {
		return err
	}
	if err := next.MarkSparse(ctx, git.Paths(git.Among(changes, journal.Sparse))); err != nil {
		return err
	}
	if err := next.Refresh(ctx); err != nil {
		return err
	}
	return durable.Rename(journal.nextIndex(), next.IndexFile())
}

func restoreFiles(
	ctx context.Context, repo *git.Repo, checkout git.Checkout, journal *landing, changes []git.Change,
) (left []verify.Path, err error) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool {
		return c.Before.Kind() == verify.Submodule || c.After.Kind() == verify.Submodule
	})
	// Scratch indexes that hold only these entries let git compare the files through its filters.
	scratch, err := os.MkdirTemp("", "glider-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	before, after := checkout.Whole().WithIndex(filepath.Join(scratch, "before")),
		checkout.Whole().WithIndex(filepath.Join(scratch, "after"))
	isOld, oldErr := matching(ctx, before, git.Reversed(changes))
	isNew, newErr := matching(ctx, after, changes)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	for _, change := range changes {
		file := filepath.Join(repo.Root, string(change.Path))
		info, err := os.Lstat(file)
		_, blocked := firstNonFolder(repo.Root, path.Dir(string(change.Path)))
		if err != nil || blocked != nil || info.IsDir() || isOld[change.Path] {
			continue
		}
		if !isNew[change.Path] && !isCutShort(ctx, repo, file, change.After) {
			left = append(left, change.Path)
			continue
		}
		if err := os.Remove(file); err != nil {
			return nil, err
		}
		for folder := filepath.Dir(file); folder != repo.Root && os.Remove(folder) == nil; folder = filepath.Dir(folder) {
		}
	}
	missing := slices.DeleteFunc(git.Besides(changes, journal.Sparse), func(change git.Change) bool {
		return change.Before.Kind() == verify.Absent || durable.Exists(filepath.Join(repo.Root, string(change.Path)))
	})
	return left, before.WriteFiles(ctx, git.Paths(missing))
}

// matching returns the paths whose files are as each change leaves them.
func matching(ctx context.Context, scratch git.Checkout, changes []git.Change) (map[verify.Path]bool, error) {
	if err := scratch.SetEntries(ctx, changes); err != nil {
		return nil, err
	}
	if err := scratch.Refresh(ctx); err != nil {
		return nil, err
	}
	differing, err := scratch.Unstaged(ctx)
	matches := map[verify.Path]bool{}
	for _, change := range git.Besides(changes, differing) {
		matches[change.Path] = change.After.Kind() != verify.Absent
	}
	return matches, err
}

// isCutShort reports whether the file holds the first part of the entry, as a full disk leaves it.
func isCutShort(ctx context.Context, repo *git.Repo, file string, entry git.Entry) bool {
	if entry.Kind() != verify.File {
		return false
	}
	written, readErr := os.ReadFile(file)
	whole, blobErr := repo.ReadBlob(ctx, entry.Hash, 1<<30)
	return readErr == nil && blobErr == nil && strings.HasPrefix(whole, string(written))
}
