// Package worktree keeps the git worktrees in which tasks run and are reviewed.
package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/lock"
	"glider/internal/proc/git"
	"glider/internal/proc/supervise"
	"glider/queue"
	"glider/verify"
)

// Pool is one repository's worktrees. Tasks take turns in its slots.
type Pool struct {
	Dir string
	// Handover is set by a worker, whose tasks follow one another.
	Handover *Handover

	repo      *git.Repo
	adminLock string
}

// NewPool returns the pool under base. adminLock is held while git's list of worktrees changes.
func NewPool(repo *git.Repo, base, adminLock string) *Pool {
	name := strings.TrimSuffix(filepath.Base(strings.TrimSuffix(repo.Common, "/.git")), ".git")
	digest := sha256.Sum256([]byte(repo.Common))
	// A leading dot would hide the worktree from tools that skip hidden folders.
	name = fmt.Sprintf("%s-%x", strings.TrimLeft(name, "."), digest[:6])
	return &Pool{Dir: filepath.Join(base, name), repo: repo, adminLock: adminLock}
}

// Slot is a worktree that this process alone may use, until it is released.
type Slot struct {
	// Root is the top of the worktree.
	Root string
	// Cell tracks the processes that run in it.
	Cell supervise.Cell

	pool  *Pool
	dir   string
	lease *lock.Lock
	state slotState
	// baseline is empty until it has been read or written.
	baseline heldBaseline
	added    []verify.Path
	borrowed []string
	// written identifies the untracked paths that differed from the baseline at the last Revert.
	written [sha256.Size]byte
	// refs is that of the last recipe.
	refs func() (git.RefList, error)
	// seen is set from a snapshot until the slot is prepared again.
	seen *sighting
}

type slotState struct {
	// GitDir is the worktree's real git dir, which commands in the slot cannot write to.
	GitDir string `json:"git_dir"`
	// Unsaved is set from before a delegate starts until its work is under a ref.
	Unsaved *Work `json:"unsaved,omitempty"`
}

// Work names the attempt whose files are in a slot.
type Work struct {
	Task    queue.ID     `json:"task"`
	Attempt int          `json:"attempt"`
	Start   queue.Commit `json:"start"`
	// Message is the message of its snapshot.
	Message string `json:"message"`
}

// Lease returns a slot that holds nobody's work and runs nobody's processes.
func (p *Pool) Lease() (*Slot, error) {
	if err := os.MkdirAll(p.Dir, 0o700); err != nil {
		return nil, fault.New(fault.Other, "task worktrees cannot be made: %w", err).
			Next("set `worktrees` in .glider/config.yaml to a folder that you can write to")
	}
	for n := 1; ; n++ {
		slot, err := p.tryOpen(filepath.Join(p.Dir, slotsFolder, strconv.Itoa(n)))
		if err != nil {
			return nil, err
		}
		if slot == nil {
			continue
		}
		if slot.state.Unsaved == nil && !slot.Cell.Alive() && !slot.hasService() && slot.IsOwn() {
			return slot, nil
		}
		slot.lease.Release()
	}
}

// Holding returns the slot whose worktree is root, if it still holds that attempt's work. Otherwise it returns nil.
func (p *Pool) Holding(root string, task queue.ID, attempt int) (*Slot, error) {
	if work := UnsavedIn(root); work == nil || work.Task != task || work.Attempt != attempt {
		return nil, nil
	}
	if gitDir := recordedGitDir(root); p.isAnothers(gitDir) {
		return nil, fault.New(fault.NoResult, "%s belongs to the repository that this one was copied from", root).
			Next("collect the task there, or close it here with `glider queue abandon %s --reason TEXT --may-still-write`", task)
	}
	// Others take this lease only for a glance, since the slot is of no use to them.
	lease, err := lock.Wait(filepath.Dir(root) + ".lock")
	if err != nil {
		return nil, err
	}
	slot, err := p.open(filepath.Dir(root), lease)
	if err == nil && (slot.state.Unsaved == nil || slot.state.Unsaved.Task != task) {
		lease.Release()
		return nil, nil
	}
	return slot, err
}

// UnsavedIn returns the work in the worktree at root that is not yet under a ref, or nil.
func UnsavedIn(root string) *Work {
	if state, _ := durable.ReadJSON[slotState](stateFile(filepath.Dir(root))); root != "" && state != nil {
		return state.Unsaved
	}
	return nil
}

// InSlot reports whether dir is in the worktree of a slot, of any repository's pool.
func InSlot(dir string) bool {
	dir, _ = filepath.Abs(dir)
	dir, _ = filepath.EvalSymlinks(dir)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isSlot(dir) && durable.Exists(stateFile(filepath.Dir(dir))) {
			return true
		}
	}
	return false
}

// Roots returns the worktree of every slot.
func (p *Pool) Roots() (roots []string, err error) {
	entries, err := os.ReadDir(filepath.Join(p.Dir, slotsFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err == nil && entry.IsDir() {
			roots = append(roots, rootIn(filepath.Join(p.Dir, slotsFolder, entry.Name())))
		}
	}
	return append(roots, slices.DeleteFunc(p.elsewhere(), func(root string) bool { return !isSlot(root) })...), nil
}

// Idle returns the slot whose worktree is root, or nil if a process is using it.
func (p *Pool) Idle(root string) (*Slot, error) {
	slot, err := p.tryOpen(filepath.Dir(root))
	if slot != nil && slot.Cell.Alive() {
		slot.lease.Release()
		return nil, nil
	}
	return slot, err
}

// StopStrays ends the setup commands, checks and services that have lost both their Glider and their supervisor,
// as nothing else would.
func (p *Pool) StopStrays() error {
	roots, err := p.Roots()
	for _, root := range roots {
		// A slot that cannot be opened is reported by whoever needs it.
		if slot, _ := p.tryOpen(filepath.Dir(root)); slot != nil {
			if slot.state.Unsaved == nil {
				err = errors.Join(err, slot.Cell.Stop())
			}
			err = errors.Join(err, slot.RemoveAnnexes())
			slot.lease.Release()
		}
	}
	return err
}

func rootIn(dir string) string    { return filepath.Join(dir, "task") }
func stateFile(dir string) string { return filepath.Join(dir, "state.json") }

func (p *Pool) tryOpen(dir string) (*Slot, error) {
	lease, err := lock.Try(dir + ".lock")
	if lease == nil {
		return nil, err
	}
	return p.open(dir, lease)
}

func (p *Pool) open(dir string, lease *lock.Lock) (*Slot, error) {
	slot := &Slot{Root: rootIn(dir), Cell: supervise.Cell{Dir: dir}, pool: p, dir: dir, lease: lease}
	state, err := durable.ReadJSON[slotState](stateFile(dir))
	if err != nil {
		lease.Release()
		return nil, fault.New(fault.Other, "%w", err).Next("save what you need from %s, then delete %s", slot.Root, dir)
	}
	if state != nil {
		slot.state = *state
	}
	if moved := p.movedGitDir(slot.Root, slot.state.GitDir); moved != "" {
		if err := slot.saveState(slotState{GitDir: moved, Unsaved: slot.state.Unsaved}); err != nil {
			lease.Release()
			return nil, err
		}
	}
	return slot, nil
}

// IsOwn reports whether this repository's Glider can show that it made all that the slot holds.
// It cannot for files with no record, or for the work of a repository that has moved away from this one's path.
func (s *Slot) IsOwn() bool {
	if s.state.GitDir == "" {
		entries, _ := os.ReadDir(s.Root)
		return !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != ".git" })
	}
	if s.state.Unsaved == nil {
		return true
	}
	// A delegate may have deleted its folder, or put something else in its place.
	root, err := os.Lstat(s.Root)
	return err != nil || !root.IsDir() || s.isRegistered()
}

// HasLostObjects reports whether git lacks any of the commit that the slot was last prepared with.
func (s *Slot) HasLostObjects(ctx context.Context) bool {
	head, err := os.ReadFile(filepath.Join(s.state.GitDir, "HEAD"))
	if hash := git.Hash(strings.TrimSpace(string(head))); err == nil && !strings.HasPrefix(string(hash), "ref:") {
		lost, err := s.pool.repo.Incomplete(ctx, map[git.Ref]git.Hash{"HEAD": hash})
		return err == nil && len(lost) > 0
	}
	return false
}

// Unsaved returns the work in the slot that is not yet under a ref, or nil.
func (s *Slot) Unsaved() *Work { return s.state.Unsaved }

// Hold keeps the slot from being reused or removed until Saved is called, whatever becomes of this process.
func (s *Slot) Hold(work Work) error {
	if err := s.Cell.Forget(); err != nil {
		return err
	}
	return s.saveState(slotState{GitDir: s.state.GitDir, Unsaved: &work})
}

// Saved records that the slot's work is under a ref.
func (s *Slot) Saved() error { return s.saveState(slotState{GitDir: s.state.GitDir}) }

func (s *Slot) saveState(state slotState) error {
	if err := durable.WriteJSON(stateFile(s.dir), state); err != nil {
		return err
	}
	s.state = state
	return nil
}

// Release gives the slot back.
func (s *Slot) Release() {
	if s.state.GitDir != "" && !s.Cell.Alive() {
		// The next Reset does both again, so a failure here costs nothing.
		_ = errors.Join(s.useGitDir(s.state.GitDir), s.removeScratch())
		s.pool.Handover.put(s)
	}
	s.lease.Release()
	if !durable.Exists(s.dir) {
		s.pool.removeIfEmpty(poolOf(s.Root))
	}
}

// Remove deletes the slot, which must hold no unsaved work.
func (s *Slot) Remove(ctx context.Context) error {
	if s.state.Unsaved != nil {
		return fmt.Errorf("%s holds unsaved work of task %s", s.Root, s.state.Unsaved.Task)
	}
	if !s.IsOwn() {
		return fmt.Errorf("%s holds files of which Glider has no record", s.Root)
	}
	if err := errors.Join(s.dropBaseline(), s.removeScratch()); err != nil {
		return err
	}
	if err := s.pool.removeWorktree(ctx, s.Root); err != nil {
		return err
	}
	return durable.RemoveAll(s.dir)
}

// LeaseAt waits for the slot whose worktree is root.
// It returns nil if that is not this pool's, or is tied up by an orphan.
func (p *Pool) LeaseAt(ctx context.Context, root string) (*Slot, error) {
	dir := filepath.Dir(root)
	if filepath.Dir(dir) != filepath.Join(p.Dir, slotsFolder) && !slices.Contains(p.elsewhere(), root) {
		return nil, nil
	}
	lease, err := lock.WaitContext(ctx, dir+".lock")
	if err != nil {
		return nil, err
	}
	slot, err := p.open(dir, lease)
	if err == nil && (slot.state.Unsaved != nil || slot.Cell.Alive()) {
		lease.Release()
		return nil, nil
	}
	return slot, err
}
