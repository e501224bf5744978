package merge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"glider/internal/data/store"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// landing is a planned change to a branch and its checkout. It is the journal while it is carried out.
type landing struct {
	Task    queue.ID     `json:"task"`
	Becomes queue.State  `json:"becomes"`
	Branch  queue.Branch `json:"branch"`
	// Tip is where the branch must still be, or "" if it is to be created.
	Tip queue.Commit `json:"tip"`
	// From..To is the change. To is "" until files may be touched.
	From   queue.Commit `json:"from"`
	To     queue.Commit `json:"to"`
	Note   string       `json:"note"`
	Waiver string       `json:"waiver"`
	// Root and GitDir are the checkout, if the branch has one.
	Root   string `json:"root"`
	GitDir string `json:"git_dir"`
	// Sparse lists the changed paths that a sparse checkout leaves out.
	Sparse []verify.Path `json:"sparse"`
	// Draft is the task's file as it is to become, if its result is not the saved one.
	Draft []byte `json:"draft,omitempty"`
	// Changes is From..To, by which the landing can be rolled back even if git has lost To.
	Changes []git.Change `json:"changes"`
	// Cars has each task's own commit if this is a train. Task is then only the first that was asked for.
	Cars []landing `json:"cars,omitempty"`
	// Common is where the repository was.
	Common string `json:"common"`
}

// JournalFile exists while a landing is under way, and after one was cut short.
func JournalFile(s *store.Store) string { return filepath.Join(s.Private, "landing.json") }

// lockText tells Glider's index.lock from git's, which is empty or holds an index.
const lockText = "Glider is landing a task. If it was killed, `glider doctor` clears this lock.\n"

// index.lock is made as a hard link to this file, so that no crash leaves it without its text.
func (l *landing) lockToken() string { return filepath.Join(l.GitDir, "glider-landing") }
func (l *landing) indexLock() string { return filepath.Join(l.GitDir, "index.lock") }
func (l *landing) nextIndex() string { return filepath.Join(l.GitDir, "glider-index") }

// transaction is one landing on a branch, and its checkout if it has one.
type transaction struct {
	*Lander

	task     *store.Owned
	checkout *git.Repo
	journal  *landing
	// unconfirmed has the tasks as they were before confirm gave them their new evidence.
	unconfirmed []queue.Task
}

// enter writes the journal, then locks the checkout's index against the user's git.
func (s *transaction) enter(journal *landing) error {
	journal.Common = s.p.Repo.Common
	if s.checkout != nil {
		journal.Root, journal.GitDir = s.checkout.Root, s.checkout.GitDir
	}
	if err := durable.WriteJSON(JournalFile(s.p.Store), journal); err != nil {
		return err
	}
	s.journal = journal
	return journal.lockIndex()
}

// unlockAfter gives the user their index back unless stop is called in time:
// checks that were quick once may take minutes now.
func (s *transaction) unlockAfter(patience time.Duration) (stop func()) {
	journal, unlocked := s.journal, make(chan struct{})
	if journal == nil {
		return func() {}
	}
	timer := time.AfterFunc(patience, func() {
		_ = journal.unlockIndex() // leave tries again
		close(unlocked)
	})
	return func() {
		if !timer.Stop() {
			<-unlocked
		}
	}
}

func (l *landing) holdsIndex() bool {
	content, _ := text.ReadFile(l.indexLock(), int64(len(lockText)))
	return content == lockText
}

func (l *landing) tryLockIndex() error {
	if err := os.Link(l.lockToken(), l.indexLock()); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// Some shared folders and removable disks have no hard links.
	file, err := os.OpenFile(l.indexLock(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(lockText)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(l.indexLock()))
	}
	return nil
}

// indexPatience is how long a landing waits for the user's git to unlock an index.
const indexPatience = 5 * time.Second

func indexIsHeld(indexLock string) error {
	return fault.New(fault.Conflict, "another git command holds %s, so nothing was changed", indexLock).
		Next("let it finish, or delete that file if no git is running, then try again")
}

func (l *landing) lockIndex() error {
	if l.GitDir == "" || l.holdsIndex() {
		return nil
	}
	if err := os.WriteFile(l.lockToken(), []byte(lockText), 0o666); err != nil {
		return err
	}
	for start := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		if err := l.tryLockIndex(); !errors.Is(err, fs.ErrExist) {
			return err
		}
		if time.Since(start) > indexPatience {
			return indexIsHeld(l.indexLock())
		}
	}
}

// commit updates the files, then the index, then the branch. With the index ahead of the branch,
// a commit by the user either loses the race for the branch or has the task in it.
func (s *transaction) commit(ctx context.Context, plan plan) error {
	ctx = context.WithoutCancel(ctx) // a landing that has begun is quicker to finish than to take back
	planned := plan.landing
	if planned.To == planned.From && planned.Tip != "" {
		return s.recordOnly(ctx, plan)
	}
	if err := s.shelter(ctx, planned); err != nil {
		return err
	}
	if err := s.updateFiles(ctx, plan); err != nil {
		return err
	}
	if planned.Becomes != queue.Staged {
		if err := s.moveBranch(ctx, planned); err != nil {
			return err
		}
		// The user's git need not wait for Glider's books.
		if err := planned.unlockIndex(); err != nil {
			return err
		}
	}
	if err := s.record(planned); err != nil {
		return err
	}
	if err := planned.unlockIndex(); err != nil {
		return err
	}
	s.journal = &landing{GitDir: planned.GitDir}
	return nil
}

func (s *transaction) moveBranch(ctx context.Context, planned *landing) error {
	why := fmt.Sprintf("glider: %s %s", planned.Becomes, planned.Task)
	if err := s.p.Repo.MoveBranch(ctx, planned.Branch, planned.Tip, planned.To, why, s.lock.File()); err != nil {
		if tip, tipErr := s.p.Repo.Tip(ctx, planned.Branch); tipErr == nil && tip != planned.Tip {
			return errMoved
		}
		return err
	}
	// A checkout of the branch has moved with it, and nobody can have read a new branch too early.
	if s.checkout != nil || planned.Tip == "" {
		return nil
	}
	return s.takeBackIfMissed(ctx, planned)
}

// shelter keeps a running gc from taking the new commit once the branch is on it,
// which would break the user's repository.
func (s *transaction) shelter(ctx context.Context, planned *landing) error {
	repo := s.p.Repo
	// A train takes long enough for a whole gc to have come and gone, and nothing else reads its lower commits.
	if planned.Cars == nil && !repo.IsCollecting() {
		return nil
	}
	err := s.p.Store.KeepCommit(planned.Task, planned.To)
	if err == nil {
		err = repo.MustHave(ctx, planned.To, planned.From)
	}
	if err != nil {
		return errors.Join(err, repo.SetRefs(ctx, map[git.Ref]git.Hash{store.KeptRef(planned.Task, planned.To): ""}))
	}
	return nil
}

// recordOnly lands a plan that leaves the branch where it is.
func (s *transaction) recordOnly(ctx context.Context, plan plan) error {
	tip, err := s.p.Repo.Tip(ctx, plan.landing.Branch)
	if err != nil {
		return err
	}
	if tip != plan.landing.Tip {
		return errMoved
	}
	if err := s.confirm(ctx, plan); err != nil {
		return err
	}
	return s.record(plan.landing)
}

// confirm gives the tasks their new evidence, in memory, if all that the plan relies on still holds.
func (s *transaction) confirm(ctx context.Context, plan plan) error {
	if err := plan.confirm(ctx); err != nil {
		return err
	}
	for _, task := range plan.tasks {
		s.unconfirmed = append(s.unconfirmed, *s.aboard[task.ID].Task)
		*s.aboard[task.ID].Task = *task
	}
	return nil
}

// takeEvidenceBack has the next plan start from the same tasks as this one, which has not landed.
func (s *transaction) takeEvidenceBack() {
	for _, task := range s.unconfirmed {
		*s.aboard[task.ID].Task = task
	}
}

func (s *transaction) updateFiles(ctx context.Context, plan plan) error {
	if s.checkout != nil {
		return s.updateCheckout(ctx, plan)
	}
	if err := mustHaveContent(ctx, s.p.Repo, plan.landing); err != nil {
		return err
	}
	if err := s.confirm(ctx, plan); err != nil {
		return err
	}
	if err := s.enter(plan.landing); err != nil {
		return err
	}
	return s.mustHaveNoCheckout(ctx, plan.landing.Branch)
}

func (s *transaction) updateCheckout(ctx context.Context, plan plan) error {
	planned := plan.landing
	if s.journal == nil || !s.journal.holdsIndex() {
		if err := s.enter(&landing{Task: planned.Task}); err != nil {
			return err
		}
	}
	tip, branch, err := s.checkout.Head(ctx)
	if err != nil {
		return err
	}
	if branch != planned.Branch || tip != planned.Tip || s.checkout.Unfinished(ctx) != nil {
		return errMoved
	}
	if err := s.confirm(ctx, plan); err != nil {
		return err
	}
	// git works on a copy of the index, since the lock on the real one is Glider's.
	next, err := s.journal.copyIndex(s.checkout.Checkout().Holding(s.lock.File()))
	if err != nil {
		return err
	}
	if err := checkWayIsClear(ctx, s.checkout, next, planned); err != nil {
		return err
	}
	if err := s.enter(planned); err != nil {
		return err
	}
	if err := switchFiles(ctx, next, planned); err != nil {
		return err
	}
	return durable.Rename(planned.nextIndex(), next.IndexFile())
}

func (l *landing) copyIndex(checkout git.Checkout) (git.Checkout, error) {
	if err := os.RemoveAll(l.nextIndex() + ".lock"); err != nil {
		return checkout, err
	}
	return checkout.WithIndexCopy(l.nextIndex())
}

// leave finishes or rolls back whatever the journal describes, and returns the error to report.
func (s *transaction) leave(ctx context.Context, err error) error {
	if s.journal == nil {
		return err
	}
	saved, readErr := s.p.Store.Get(s.task.ID)
	if readErr != nil {
		saved = &queue.Task{}
	}
	landed, _, resolveErr := s.resolveJournal(ctx, s.journal, s.task, saved.State)
	switch {
	case resolveErr != nil && (landed || err == nil):
		return fault.New(fault.Other, "task %s has landed, but Glider could not finish recording it: %w",
			s.task.ID, resolveErr).
			Next("fix that, then run `glider doctor`")
	case resolveErr != nil:
		return fault.New(fault.Other, "the landing failed (%v), and could not be rolled back yet: %w", err, resolveErr).
			Next("fix that, then run `glider doctor`, which rolls it back")
	case landed:
		return nil
	case err != nil && fault.CodeOf(err) == fault.Other && !errors.Is(err, errMoved):
		failed := fault.New(fault.Other, "the landing failed, and nothing was changed: %w", err)
		if fault.NextStep(err) != "" {
			return failed
		}
		return failed.Next("fix that, then try again")
	}
	return err
}

func (l *landing) unlockIndex() error {
	if l.GitDir == "" || !l.holdsIndex() {
		return nil
	}
	if l.To != "" {
		git.AwaitIndexReaders(l.Root)
	}
	return durable.Remove(l.indexLock())
}
