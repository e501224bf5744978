package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/durable"
	"glider/internal/git"
	"glider/verify"
)

// Recipe says what a worktree should hold before a command runs in it.
type Recipe struct {
	Tree Tree
	// Copies are untracked files of the user's checkout.
	Copies []verify.Path
	// Setup runs the setup commands, or is nil if there are none. SetupKey identifies them and their inputs.
	Setup    func() error
	SetupKey string
	// Keep lists the folders in which setup's work may survive from one use of the slot to the next.
	Keep []verify.Path
}

// Prepare makes the worktree hold the recipe and nothing else, whatever the slot's last user left.
// It returns the tracked files that setup changed, which it has put back.
func (s *Slot) Prepare(recipe Recipe) (reverted []verify.Path, err error) {
	if work := s.state.Unsaved; work != nil {
		return nil, fmt.Errorf("%s holds unsaved work of task %s", s.Root, work.Task)
	}
	settings, err := s.pool.repo.Settings()
	if err != nil {
		return nil, err
	}
	next := &baseline{Roles: recipe.Tree.roles(), Conversions: recipe.Tree.conversions(settings, s.pool.repo.Common)}
	warm, err := s.clear(recipe, next.Conversions)
	if err != nil {
		return nil, err
	}
	if err := s.fill(recipe); err != nil {
		return nil, err
	}
	if next.Stamps, err = s.look(); err != nil {
		return nil, err
	}
	if warm {
		next.Setup = recipe.SetupKey
	} else if recipe.Setup != nil {
		if reverted, err = s.setUp(recipe, next); err != nil {
			return nil, err
		}
	}
	return reverted, s.writeBaseline(next)
}

// clear removes all but the untouched tracked files and, if it reports warm, what setup made.
func (s *Slot) clear(recipe Recipe, conversions string) (warm bool, err error) {
	last := s.readBaseline()
	// Until a new baseline is written, a crash leaves a slot that is rebuilt from nothing.
	if err := durable.Remove(s.baselineFile()); err != nil {
		return false, err
	}
	var now listing
	if last != nil && last.Conversions == conversions && s.isRegistered() {
		now, _ = scan(s.Root)
	}
	if now == nil {
		gitDir, err := s.pool.addWorktree(s.Root, recipe.Tree.Commit)
		if err != nil {
			return false, err
		}
		return false, s.saveState(slotState{GitDir: gitDir})
	}
	stale := differing(last.Stamps, now)
	kept := last.kept(recipe.Keep)
	warm = recipe.Setup != nil && last.Setup == recipe.SetupKey &&
		!slices.ContainsFunc(stale, func(entry verify.Path) bool { return kept[entry] })
	for entry := range last.Stamps {
		if last.Roles[entry] != tracked && (!warm || !kept[entry]) {
			stale = append(stale, entry)
		}
	}
	return warm, s.remove(stale, now)
}

// remove deletes those of paths that the scan saw, so it never reaches through a symlink.
func (s *Slot) remove(paths []verify.Path, seen listing) error {
	slices.Sort(paths)
	for _, entry := range paths {
		if _, exists := seen[entry]; exists {
			if err := removeAll(s.file(entry)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Slot) file(entry verify.Path) string { return filepath.Join(s.Root, string(entry)) }

// isRegistered reports whether git's record of the worktree is still this slot's.
func (s *Slot) isRegistered() bool {
	pointer, err := os.ReadFile(filepath.Join(s.state.GitDir, "gitdir"))
	if err != nil || !strings.HasPrefix(s.state.GitDir, s.pool.repo.Common) {
		return false
	}
	root := filepath.Dir(strings.TrimSpace(string(pointer)))
	if !filepath.IsAbs(root) {
		root = filepath.Join(s.state.GitDir, root)
	}
	recorded, recordedErr := os.Stat(root)
	actual, actualErr := os.Lstat(s.Root)
	return recordedErr == nil && actualErr == nil && os.SameFile(recorded, actual)
}

func (s *Slot) checkout() (git.Checkout, error) {
	checkout, err := s.pool.repo.Untrusted(s.state.GitDir, s.Root)
	return checkout.Holding(s.lease.File()), err
}

func (s *Slot) fill(recipe Recipe) error {
	checkout, err := s.checkout()
	if err != nil {
		return err
	}
	if err := errors.Join(checkout.Reset(recipe.Tree.Commit), checkout.Detach(recipe.Tree.Commit)); err != nil {
		return err
	}
	if err := fillSubmodules(s.pool.repo.Root, s.Root, recipe.Tree.Files); err != nil {
		return err
	}
	if err := s.copyIn(recipe); err != nil {
		return err
	}
	return errors.Join(s.makePrivateGitDir(checkout, recipe.Tree), s.makeScratch())
}

func (s *Slot) setUp(recipe Recipe, next *baseline) (reverted []verify.Path, err error) {
	before := next.Stamps
	if err := recipe.Setup(); err != nil {
		return nil, err
	}
	if reverted, err = s.revert(recipe.Tree, next); err != nil {
		return nil, err
	}
	// What setup makes elsewhere, such as generated code, may depend on any file, so that setup runs every time.
	madeElsewhere := slices.ContainsFunc(differing(before, next.Stamps), func(entry verify.Path) bool {
		return next.Roles[entry] != tracked && !isKept(entry, recipe.Keep) && !next.Stamps[entry].isFolder()
	})
	if !madeElsewhere {
		next.Setup = recipe.SetupKey
	}
	return reverted, nil
}

// revert puts back the tracked files that differ from the baseline, and brings the baseline's stamps up to date.
func (s *Slot) revert(tree Tree, b *baseline) (reverted []verify.Path, err error) {
	now, err := s.look()
	if err != nil {
		return nil, err
	}
	reverted = slices.DeleteFunc(differing(b.Stamps, now), func(entry verify.Path) bool {
		return b.Roles[entry] != tracked || b.Stamps[entry].isFolder() && now[entry].isFolder()
	})
	if b.Stamps = now; len(reverted) == 0 {
		return nil, nil
	}
	checkout, err := s.checkout()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(s.remove(reverted, now), checkout.Reset(tree.Commit)); err != nil {
		return nil, err
	}
	b.Stamps, err = s.look()
	return reverted, err
}

// Revert puts back the tracked files that a command changed since Prepare, and returns them. Other files stay.
func (s *Slot) Revert(tree Tree) ([]verify.Path, error) {
	saved := s.readBaseline()
	if saved == nil {
		return nil, fmt.Errorf("%s was not prepared", s.Root)
	}
	current := *saved
	reverted, err := s.revert(tree, &current)
	if err != nil || len(reverted) == 0 {
		return nil, err
	}
	for _, entry := range reverted {
		saved.Stamps[entry] = current.Stamps[entry]
	}
	return reverted, s.writeBaseline(saved)
}
