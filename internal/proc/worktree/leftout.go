package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"glider/internal/proc/git"
	"glider/internal/rules/toolchain"
	"glider/verify"
)

// Cause is why a snapshot lacks something that was written. The lower it is, the more it matters.
type Cause int

// The causes.
const (
	// Refused is a file that git will not store.
	Refused Cause = iota
	// Altered is a file that is stored, and that its filter does not give back as it was written.
	Altered
	// Forced is an ignored file that the delegate added to its index.
	Forced
	// Made is a change to a file that setup or copy made.
	Made
	// Ignored is a new file that git ignores.
	Ignored
	// MadeIgnored is Made for a file that git ignores, as most of an installed package's are.
	MadeIgnored
	// Unstorable is what git has no form for: an empty folder, a FIFO, a socket, or a path that is too long.
	Unstorable
	// ByTool is a heap of Ignored or MadeIgnored files that a test runner or a package manager left.
	ByTool
)

// Omission is something that was written, and that a snapshot does not hold as it was written.
type Omission struct {
	Path  verify.Path
	Cause Cause
	// Detail says more of the cause, or is "".
	Detail string
	// Group is the outermost folder above Path that holds nothing of the snapshot, or else Path itself.
	Group verify.Path
	size  int64
	// isBesideManifest is true if Group is in the top folder of a package.
	isBesideManifest bool
}

// omissions returns what the ignore rules and the baseline leave out.
func (s *Slot) omissions(
	ctx context.Context, checkout git.Checkout, found differences, ignored map[verify.Path]bool,
) []Omission {
	var all []Omission
	forced := s.forced(ctx, checkout, ignored)
	for _, file := range found.newFiles() {
		if forced[file] && ignored[file] {
			all = append(all, Omission{Path: file, Cause: Forced})
		} else if ignored[file] {
			all = append(all, Omission{Path: file, Cause: Ignored})
		}
	}
	for _, file := range found.remade {
		if ignored[file] && !forced[file] {
			all = append(all, Omission{Path: file, Cause: MadeIgnored})
		} else {
			all = append(all, Omission{Path: file, Cause: Made})
		}
	}
	for _, odd := range found.unstorable {
		// These hold no content, so one that git would ignore anyway is not worth a word.
		if !ignored[odd.Path] {
			all = append(all, odd)
		}
	}
	return all
}

// forced returns the ignored files that are in the delegate's index. One that cannot be read has none.
func (s *Slot) forced(ctx context.Context, checkout git.Checkout, ignored map[verify.Path]bool) map[verify.Path]bool {
	index := filepath.Join(s.PrivateGitDir(), "index")
	info, err := os.Lstat(index)
	if len(ignored) == 0 || err != nil || !info.Mode().IsRegular() || info.Size() > MaxChangedBytes {
		return nil
	}
	entries, _ := checkout.WithIndex(index).Entries(ctx)
	forced := map[verify.Path]bool{}
	for file := range ignored {
		_, forced[file] = entries[file]
	}
	return forced
}

// group fills in what only the whole worktree shows of each omission.
func group(omissions []Omission, base *baseline, now listing, written []verify.Path) {
	holdsWritten := map[verify.Path]bool{}
	for _, folder := range foldersAbove(written) {
		holdsWritten[folder] = true
	}
	hasManifest := map[verify.Path]bool{}
	for i := range omissions {
		omission := &omissions[i]
		omission.Group, omission.size = omission.Path, now.at(omission.Path).Size
		for folder := range ancestors(omission.Path) {
			if was := base.paths.at(folder); holdsWritten[folder] || was.role == tracked && was.isFolder() {
				break
			}
			omission.Group = folder
		}
		parent := parentOf(omission.Group)
		if _, isKnown := hasManifest[parent]; !isKnown {
			hasManifest[parent] = slices.ContainsFunc(now[parent], func(e entry) bool {
				return toolchain.IsManifest(verify.Path(e.name))
			})
		}
		omission.isBesideManifest = hasManifest[parent]
	}
}
