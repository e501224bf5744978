package worktree

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Heap is the omissions that have one cause and one group.
type Heap struct {
	Cause Cause
	Files []Omission
	// InScope is true if the task was allowed to write any of them.
	InScope bool
	// isAskedFor is true if an allowed path names what is left out, and no more.
	isAskedFor bool
	size       int64
}

// Heaps returns what the snapshot leaves out, what matters most first: by cause, in scope before out of it,
// and a few files before many, which a tool has usually made.
func (s Snapshot) Heaps(allowed []verify.Pattern) []Heap {
	type key struct {
		cause Cause
		group verify.Path
	}
	var heaps []Heap
	places := map[key]int{}
	for _, omission := range s.leftOut {
		if omission.Cause < Ignored || omission.Cause == Unstorable {
			omission.Group = omission.Path
		}
		place, known := places[key{omission.Cause, omission.Group}]
		if !known {
			place, heaps = len(heaps), append(heaps, Heap{Cause: omission.Cause})
			places[key{omission.Cause, omission.Group}] = place
		}
		heaps[place].add(omission, allowed)
	}
	for i, heap := range heaps {
		if heap.isLeftByTool() {
			heaps[i].Cause = ByTool
		}
	}
	slices.SortStableFunc(heaps, func(a, b Heap) int {
		return cmp.Or(cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.distance(), b.distance()),
			cmp.Compare(len(a.Files), len(b.Files)))
	})
	return heaps
}

func (h *Heap) add(omission Omission, allowed []verify.Pattern) {
	h.Files, h.size = append(h.Files, omission), h.size+omission.size
	for _, pattern := range allowed {
		if pattern.Matches(omission.Path) {
			h.InScope, h.isAskedFor = true, h.isAskedFor || omission.Group.Contains(pattern.Base())
		}
	}
}

// distance is how far the heap is from what the task was about.
func (h *Heap) distance() int {
	switch {
	case h.isAskedFor:
		return 0
	case h.InScope:
		return 1
	}
	return 2
}

// room is how much more may be set aside.
type room struct {
	files int
	bytes int64
}

func (r *room) take(heap Heap) bool {
	if len(heap.Files) > r.files || heap.size > r.bytes {
		return false
	}
	r.files, r.bytes = r.files-len(heap.Files), r.bytes-heap.size
	return true
}

// worthKeeping returns the files that were plainly meant to stay, and as many others in scope as cost little.
func worthKeeping(heaps []Heap) (files []Omission) {
	meant, others := room{MaxChangedFiles, MaxChangedBytes}, room{100, 1 << 20}
	for _, heap := range heaps {
		isMeant := heap.Cause < Ignored || heap.isAskedFor
		if heap.Cause != Unstorable && (isMeant && meant.take(heap) || heap.InScope && others.take(heap)) {
			files = append(files, heap.Files...)
		}
	}
	return files
}

// Aside is a commit, on top of a snapshot, that adds left-out files byte for byte. The zero value is none.
type Aside struct {
	Commit queue.Commit
	Files  []verify.Path
}

// SetAside stores what is worth keeping of the heaps. It never stores one of the copies, which often hold secrets.
func (s *Slot) SetAside(ctx context.Context, snapshot Snapshot, heaps []Heap, copies []verify.Path) (Aside, error) {
	ctx = context.WithoutCancel(ctx) // as for a snapshot
	names := map[verify.Path]verify.Path{}
	for _, omission := range worthKeeping(heaps) {
		names[omission.Path] = storableName(omission.Path)
	}
	for _, file := range copies {
		delete(names, file)
	}
	if len(names) == 0 {
		return Aside{}, nil
	}
	checkout, err := s.checkout()
	if err != nil {
		return Aside{}, err
	}
	files := slices.Sorted(maps.Keys(names))
	entries, err := checkout.StoreVerbatim(ctx, files)
	if err != nil {
		return Aside{}, err
	}
	changes := make([]git.Change, len(files))
	for i, file := range files {
		changes[i] = git.Change{Path: names[file], After: entries[file]}
	}
	commit, err := s.pool.repo.Edit(ctx, snapshot.Commit, changes, "Left out of the result")
	return Aside{Commit: commit, Files: git.Paths(changes)}, err
}

// storableName escapes, as in a URL, each part of a path that some system could take for one of git's own files.
func storableName(file verify.Path) verify.Path {
	parts := strings.Split(string(file), "/")
	for i, part := range parts {
		if !gitsOwnName().MatchString(part) {
			continue
		}
		parts[i] = strings.NewReplacer(".", "%2E", "~", "%7E").Replace(part)
	}
	return verify.Path(strings.Join(parts, "/"))
}

// Windows has short names for them, and macOS passes over some invisible characters.
var gitsOwnName = text.Pattern(`(?i)\.\p{Cf}*g\p{Cf}*i\p{Cf}*t|(^|\\)g[0-9a-z]*~[0-9]`)
