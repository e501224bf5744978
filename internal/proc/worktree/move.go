package worktree

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"glider/internal/lib/durable"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// move takes a slot from its baseline, and whatever was done to it since, to a commit.
type move struct {
	slot *Slot
	to   queue.Commit
	last *baseline
	// changes is how the commit differs from the baseline's.
	changes []git.Change
	// now is what is on disk, and is kept so.
	now listing
	// stale is what has to go, besides the paths of changes.
	stale []verify.Path
	// index is the slot's own index once the move is carried out.
	index stamp
}

func (m *move) submodules() map[verify.Path]git.Entry {
	submodules := map[verify.Path]git.Entry{}
	maps.Copy(submodules, m.last.Submodules)
	for _, change := range m.changes {
		delete(submodules, change.Path)
		if change.After.Kind() == verify.Submodule {
			submodules[change.Path] = change.After
		}
	}
	return submodules
}

// clearUntracked marks all that is not the commit's as stale,
// except what setup made if that is as good as new, which it reports.
func (m *move) clearUntracked(recipe Recipe) (warm bool) {
	untracked := m.last.paths.untracked()
	var spared map[verify.Path]bool
	warm = recipe.Setup != nil && !recipe.Anew && m.last.Setup != "" && m.last.Setup == recipe.SetupKey
	if warm {
		spared = m.last.reusable(untracked, recipe.Keep)
		warm = !m.last.outdatesSetup(m.changes) && m.slot.gitDirsIn(m.last, untracked) == m.last.GitDirs &&
			!slices.ContainsFunc(m.stale, func(child verify.Path) bool { return spared[child] }) &&
			!slices.ContainsFunc(m.changes, func(change git.Change) bool {
				return spared[change.Path] || m.isBelowFile(change.Path, spared) || m.last.uncoversSetup(change, recipe.Keep)
			})
	}
	for _, child := range untracked {
		if !warm || !spared[child] {
			m.stale = append(m.stale, child)
		}
	}
	return warm
}

func (m *move) isBelowFile(child verify.Path, among map[verify.Path]bool) bool {
	for folder := range ancestors(child) {
		if among[folder] && !m.last.paths.at(folder).isFolder() {
			return true
		}
	}
	return false
}

// wanted returns the commit's files that have to be written: the changed ones, and those that go with what is stale.
func (m *move) wanted() map[verify.Path]role {
	wanted, lastFolder := map[verify.Path]role{}, verify.Path("")
	want := func(child verify.Path, was entry) {
		if was.role == submodule || was.role == tracked && !was.isFolder() {
			wanted[child] = was.role
		}
	}
	for _, child := range m.stale {
		was := m.last.paths.at(child)
		want(child, was)
		if was.role == tracked && was.isFolder() && child != lastFolder && !isBelow(child, lastFolder) {
			lastFolder = child
			for inside, e := range m.last.paths.below(child) {
				want(inside, e)
			}
		}
	}
	for _, change := range m.changes {
		switch change.After.Kind() {
		case verify.Absent:
			delete(wanted, change.Path)
		case verify.Submodule:
			wanted[change.Path] = submodule
		default:
			wanted[change.Path] = tracked
		}
	}
	return wanted
}

// Past this, a pass over the whole index is the cheaper way, and it lets git fetch missing objects in one go.
const fewFiles = 200

func (m *move) carryOut(ctx context.Context) error {
	slices.Sort(m.stale)
	wanted := m.wanted()
	touched := append(git.Paths(m.changes), m.stale...)
	if err := m.remove(touched); err != nil {
		return err
	}
	files := slices.Sorted(maps.Keys(wanted))
	whole := len(files) > fewFiles || m.last.Commit == ""
	if err := m.write(ctx, files, whole); err != nil {
		return err
	}
	touched = append(touched, files...)
	if whole {
		// git may then write any file again.
		for folder := range m.now {
			touched = append(touched, join(folder, "any"))
		}
	}
	folders := foldersAbove(touched)
	before := listing{}
	for _, folder := range folders {
		before[folder] = m.now[folder]
	}
	if err := m.now.rescan(m.slot.Root, folders); err != nil {
		return err
	}
	if !whole {
		m.now.keepStamps(before, wanted)
	}
	for file, role := range wanted {
		written := m.now.ref(file)
		if written == nil {
			// Unlabelled, its edits would be taken for setup's and left out of the result.
			return fmt.Errorf("%q was written under another name, as happens to paths that differ only in letter case on macOS",
				file)
		}
		written.role = role
	}
	m.now.labelFolders(folders)
	return nil
}

// remove deletes those of paths that the scan saw, so it never reaches through a symlink,
// and the folders that this empties.
func (m *move) remove(paths []verify.Path) error {
	slices.Sort(paths)
	for _, child := range paths {
		if !m.now.at(child).exists() {
			continue
		}
		if err := durable.RemoveAll(m.slot.file(child)); err != nil {
			return err
		}
		m.now.forget(child)
	}
	for _, change := range m.changes {
		if change.After.Kind() != verify.Absent {
			continue
		}
		for folder := range ancestors(change.Path) {
			if e := m.now.at(folder); e.exists() && (!e.isFolder() || os.Remove(m.slot.file(folder)) != nil) {
				break
			}
			m.now.forget(folder)
		}
	}
	return nil
}

// write brings the slot's own index to the commit, and writes the files.
func (m *move) write(ctx context.Context, files []verify.Path, whole bool) error {
	checkout, err := m.slot.checkout()
	if err != nil {
		return err
	}
	if m.last.Commit != "" && m.last.Index != m.slot.indexStamp() {
		if err := rebuildIndex(ctx, checkout, m.last.Commit); err != nil {
			return err
		}
	}
	defer func() { m.index = m.slot.indexStamp() }()
	if m.to != m.last.Commit {
		if err := checkout.Detach(ctx, m.to); err != nil {
			return err
		}
	}
	if whole {
		return checkout.Reset(ctx, m.to)
	}
	deletions := slices.DeleteFunc(slices.Clone(m.changes), func(change git.Change) bool {
		return change.After.Kind() != verify.Absent
	})
	if err := checkout.SetEntries(ctx, deletions); err != nil {
		return err
	}
	return checkout.Take(ctx, m.to, files)
}

// rebuildIndex undoes what someone's git did in an idle worktree, since files are written from the index.
func rebuildIndex(ctx context.Context, checkout git.Checkout, commit queue.Commit) error {
	if err := os.RemoveAll(checkout.IndexFile()); err != nil {
		return err
	}
	if err := errors.Join(checkout.Load(ctx, commit), checkout.Detach(ctx, commit)); err != nil {
		return err
	}
	return checkout.Refresh(ctx)
}
