package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Recipe says what a worktree should hold before a command runs in it.
type Recipe struct {
	Commit queue.Commit
	// Copies are untracked files of the user's checkout.
	Copies []verify.Path
	// Setup runs the setup commands, or is nil if there are none. SetupKey identifies them and their inputs.
	Setup    func() error
	SetupKey string
	// Anew has setup run even if what it last made is as good as new.
	Anew bool
	// Withheld, if set, is called before Setup, and gives the changes whose content that may not see.
	Withheld func() ([]git.Change, error)
	// Keep lists the folders in which setup's work may survive from one use of the slot to the next.
	Keep []verify.Path
	// Refs gives the refs that git shows to commands, or is nil if it shows none.
	Refs func() (git.RefList, error)
	// ForDelegate says that a snapshot comes next, so a Handover may stand in for the scan. For a check it never does.
	ForDelegate bool
	// Scanned, if set, is called once the scan is done, and with it the need for every core.
	Scanned func()
}

// Prepare makes the worktree hold the recipe and nothing else, whatever the slot's last user left.
// It looks at every path once, and touches only what differs.
// It returns the tracked files that setup changed, which it has put back.
func (s *Slot) Prepare(ctx context.Context, recipe Recipe) (reverted []verify.Path, err error) {
	if work := s.state.Unsaved; work != nil {
		return nil, fmt.Errorf("%s holds unsaved work of task %s", s.Root, work.Task)
	}
	if err := recipe.dropOrphans(ctx, s.pool.repo); err != nil {
		return nil, err
	}
	s.refs, s.seen = recipe.Refs, nil
	s.written = digestOf(nil, nil)
	next, err := s.reset(ctx, recipe)
	if err != nil {
		return nil, err
	}
	if next.Setup == "" {
		if err := removeLayer(s.SetupLayer()); err != nil {
			return nil, err
		}
	}
	if recipe.Setup != nil && next.Setup == "" {
		if reverted, err = s.setUp(ctx, recipe, next); err != nil {
			return nil, err
		}
	}
	// A step that passes over git's errors may have been cut short.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return reverted, s.writeBaseline(next)
}

// resetting lets in one reset for each core, as each holds whole listings in memory.
var resetting = make(chan struct{}, max(2, runtime.NumCPU()))

// takeTurn gives the turn up by itself after a while,
// since a slow reset may be waiting on a download and not on a core.
func takeTurn() (done func()) {
	resetting <- struct{}{}
	done = sync.OnceFunc(func() { <-resetting })
	time.AfterFunc(time.Second, done)
	return done
}

// reset is all of Prepare that comes before setup.
func (s *Slot) reset(ctx context.Context, recipe Recipe) (*baseline, error) {
	seen := s.pool.Handover.take(s)
	// Setup may have to run, and what a sighting has missed would then pass for its work.
	if !recipe.ForDelegate || recipe.Setup != nil {
		seen = nil
	}
	defer takeTurn()()
	m, err := s.survey(ctx, recipe.Commit, seen)
	if err != nil {
		return nil, err
	}
	if recipe.Scanned != nil {
		recipe.Scanned()
	}
	next := &baseline{Commit: recipe.Commit, Submodules: m.submodules(), Conversions: m.last.Conversions, paths: m.now}
	if m.clearUntracked(recipe) {
		next.Setup, next.Reads, next.Overwritten = recipe.SetupKey, m.last.Reads, m.last.Overwritten
		next.GitDirs = m.last.GitDirs
		// The copies in kept folders stay as setup left them.
		recipe.Copies = slices.DeleteFunc(slices.Clone(recipe.Copies), func(file verify.Path) bool {
			return isKept(file, recipe.Keep)
		})
	}
	if err := m.carryOut(ctx); err != nil {
		return nil, err
	}
	next.Index = m.index
	return next, s.furnish(ctx, next, recipe.Copies)
}

// survey works out how the slot differs from a commit. A slot that cannot be moved to it is emptied.
func (s *Slot) survey(ctx context.Context, commit queue.Commit, seen *sighting) (*move, error) {
	repo := s.pool.repo
	m := &move{slot: s, to: commit}
	var settings git.Settings
	var surveys errgroup.Group
	surveys.Go(func() (err error) {
		settings, err = repo.Settings()
		return err
	})
	usable := false
	if seen != nil {
		m.last, m.now = seen.baseline, seen.now
	} else {
		m.last = s.readBaseline()
	}
	if m.last != nil && s.isRegistered() {
		var changesErr, scanErr error
		surveys.Go(func() error {
			m.changes, changesErr = repo.Changes(ctx, m.last.Commit, commit)
			return nil
		})
		if m.now == nil {
			m.now, scanErr = scan(s.Root, m.last.paths)
		}
		_ = surveys.Wait()
		// New attributes can change how any file is written.
		usable = changesErr == nil && scanErr == nil && !git.TouchAttributes(m.changes)
	}
	if err := errors.Join(surveys.Wait(), s.dropBaseline()); err != nil {
		return nil, err
	}
	current := Conversions(settings, repo)
	if usable && m.last.Conversions == current {
		m.stale = m.now.compareWith(m.last.paths)
		return m, nil
	}
	gitDir, err := s.pool.addWorktree(ctx, s.Root, commit)
	if err != nil {
		return nil, err
	}
	files, err := repo.Files(ctx, commit)
	m = &move{slot: s, to: commit, last: &baseline{Conversions: current}, now: listing{}}
	for file, entry := range files {
		m.changes = append(m.changes, git.Change{Path: file, After: entry})
	}
	return m, errors.Join(err, s.saveState(slotState{GitDir: gitDir}))
}

func (s *Slot) file(entry verify.Path) string { return filepath.Join(s.Root, string(entry)) }

// isRegistered reports whether git's record of the worktree is still this slot's.
func (s *Slot) isRegistered() bool {
	root, err := os.Lstat(s.Root)
	return err == nil && root.IsDir() && s.pool.lists(s.state.GitDir, s.Root)
}

func (s *Slot) checkout() (git.Checkout, error) {
	checkout, err := s.pool.repo.Untrusted(s.state.GitDir, s.Root)
	return checkout.Holding(s.lease.File()), err
}

// furnish adds what a command needs besides the commit's files.
func (s *Slot) furnish(ctx context.Context, next *baseline, copies []verify.Path) error {
	checkout, err := s.checkout()
	if err != nil {
		return err
	}
	s.borrowed = nil
	if err := s.fillSubmodules(ctx, s.pool.repo.Root, s.Root, next.Submodules); err != nil {
		return err
	}
	for folder := range next.Submodules {
		if err := next.paths.addTree(s.Root, folder, nil); err != nil {
			return err
		}
	}
	if err := s.copyIn(copies, next.paths); err != nil {
		return err
	}
	return errors.Join(s.makePrivateGitDir(checkout, next.Commit), s.makeScratch())
}

func (s *Slot) setUp(ctx context.Context, recipe Recipe, next *baseline) (reverted []verify.Path, err error) {
	if err := s.outlast(next.paths); err != nil {
		return nil, err
	}
	var withheld []verify.Path
	if recipe.Withheld != nil {
		changes, err := recipe.Withheld()
		if err != nil {
			return nil, err
		}
		if withheld, err = s.withhold(changes); err != nil {
			return nil, err
		}
	}
	isWithheld := func(file verify.Path) bool { return has(withheld, file) }
	stopWatching := s.watchReads(next.paths)
	err = recipe.Setup()
	next.Reads = stopWatching()
	if err != nil {
		return nil, err
	}
	if len(withheld) > 0 && (!next.Reads.Known || slices.ContainsFunc(next.Reads.Files, isWithheld)) {
		return nil, ErrWantedWithheld
	}
	if err := unshareLinks(s.Root); err != nil {
		return nil, fmt.Errorf("copy the files that setup hard-linked: %w", err)
	}
	now, touched, others, err := s.compare(next)
	if err != nil {
		return nil, err
	}
	reverted, err = s.putBack(ctx, next, now, touched)
	reverted, touched = slices.DeleteFunc(reverted, isWithheld), slices.DeleteFunc(slices.Clone(touched), isWithheld)
	// What setup makes elsewhere, such as generated code, may depend on any file, so that setup runs every time.
	if !slices.ContainsFunc(others, func(child verify.Path) bool {
		return next.submoduleOf(child) != "" || !now.at(child).isFolder() && !isKept(child, recipe.Keep)
	}) {
		next.Setup = recipe.SetupKey
	}
	// A hard link is a read that opens nothing, and shows only in the file's ctime.
	next.Reads.add(touched)
	next.paths, next.Overwritten = now, touched
	next.GitDirs = s.gitDirsIn(next, now.untracked())
	return reverted, err
}
