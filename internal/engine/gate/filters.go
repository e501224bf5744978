package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// findUnfiltered records the files that are not stored as their `filter` attribute asks.
// git passes over a filter that it lacks, so a file that must be encrypted would land as it was written.
func (g *passage) findUnfiltered(ctx context.Context) error {
	written := slices.DeleteFunc(slices.Clone(g.changes), func(change git.Change) bool {
		return change.After.Kind() != verify.File || change.After.Hash == change.Before.Hash
	})
	if len(written) == 0 {
		return nil
	}
	f, err := g.filteringOf(ctx, git.Paths(written))
	if err != nil {
		return fmt.Errorf("find the filters of the changed files: %w", err)
	}
	for _, change := range written {
		why, err := f.whyUnfiltered(ctx, change)
		if err != nil {
			return fmt.Errorf("see how %q is stored: %w", change.Path, err)
		}
		if why != "" {
			g.evidence.Unfiltered = append(g.evidence.Unfiltered, queue.Unfiltered{Path: change.Path, Why: why})
		}
	}
	return nil
}

// filtering is what decides how the files of a change have to be stored.
type filtering struct {
	*passage

	settings git.Settings
	// before and after have each file's filter on both sides, so that no edit to .gitattributes takes one away unseen.
	before, after map[verify.Path]string
	// wasThere holds the blobs that the change replaces or moves, and decrypted the text of the start's encrypted files.
	wasThere  map[git.Hash]bool
	decrypted map[git.Hash]string
}

func (g *passage) filteringOf(ctx context.Context, paths []verify.Path) (f filtering, err error) {
	repo := g.r.Project.Repo
	f = filtering{passage: g, wasThere: map[git.Hash]bool{}}
	for _, change := range g.changes {
		f.wasThere[change.Before.Hash] = true
	}
	if f.settings, err = repo.Settings(); err != nil {
		return f, err
	}
	if f.after, err = repo.FiltersIn(ctx, g.to, paths); err != nil || !g.terms.IsStoredHere {
		return f, err
	}
	if git.TouchAttributes(g.changes) {
		if f.before, err = repo.FiltersIn(ctx, g.from, paths); err != nil {
			return f, err
		}
	}
	f.decrypted, err = repo.DecryptedIn(ctx, g.from)
	return f, err
}

// whyUnfiltered returns "" for a file that may land as it is stored.
func (f filtering) whyUnfiltered(ctx context.Context, change git.Change) (string, error) {
	filters := slices.DeleteFunc([]string{f.after[change.Path], f.before[change.Path]},
		func(filter string) bool { return filter == "" })
	if len(filters) == 0 {
		return f.whyExposing(ctx, change)
	}
	start, err := f.r.Project.Repo.StartOf(ctx, change.After.Hash)
	if err != nil || start == "" {
		return "", err
	}
	for _, filter := range filters {
		if why := f.whyNotBy(filter, change, start); why != "" {
			return why, nil
		}
	}
	if !git.IsCiphertext(start) {
		return f.whyExposing(ctx, change)
	}
	return f.whyEncryptedTwice(ctx, change)
}

// whyNotBy takes the start of the stored file.
func (f filtering) whyNotBy(filter string, change git.Change, start string) string {
	isMissing := f.terms.IsStoredHere && !f.settings.HasFilter(filter)
	isMoved := f.wasThere[change.After.Hash]
	isPointer := len(start) <= git.LongestPointer && git.PointsTo(start) != ""
	switch {
	// A line that is added to a locked file leaves it looking encrypted.
	case git.Encrypts(filter) && isMissing && (!isMoved || !git.IsCiphertext(start)):
		return "git-crypt is locked here, so run `git-crypt unlock` and retry"
	case git.Encrypts(filter) && !git.IsCiphertext(start):
		return "git-crypt has to encrypt it, so keep its rule in .gitattributes and retry"
	case isMoved, filter == "lfs" && isPointer:
		return ""
	case filter == "lfs" && isMissing:
		return "Git LFS is not set up here, so run `git lfs install` and retry"
	case filter == "lfs" && f.terms.IsStoredHere && f.after[change.Path] == filter:
		return "it was written before Git LFS had to store it, so retry"
	case isMissing:
		return fmt.Sprintf("git has no command for the filter %q here, so set that up and retry", text.Inline(filter))
	}
	return ""
}

// whyExposing finds a plain file that holds the whole text of an encrypted one, as after a move or a copy.
func (f filtering) whyExposing(ctx context.Context, change git.Change) (string, error) {
	const shortest, largest = 8, 128 << 20
	if len(f.decrypted) == 0 {
		return "", nil
	}
	read := func(entry git.Entry) (string, error) {
		if entry.Kind() != verify.File {
			return "", nil
		}
		content, err := f.r.Project.Repo.ReadBlob(ctx, entry.Hash, largest)
		if errors.Is(err, git.ErrTooLarge) {
			return "", nil
		}
		return content, err
	}
	before, beforeErr := read(change.Before)
	after, afterErr := read(change.After)
	for _, plain := range f.decrypted {
		plain = strings.TrimSpace(plain)
		if len(plain) >= shortest && strings.Contains(after, plain) && !strings.Contains(before, plain) {
			return "it holds the text of an encrypted file, so have that taken out", nil
		}
	}
	return "", errors.Join(beforeErr, afterErr)
}

// whyEncryptedTwice finds a file that was restored from a version that the task's git could not decrypt.
func (f filtering) whyEncryptedTwice(ctx context.Context, change git.Change) (string, error) {
	const largest = 64 << 20
	repo := f.r.Project.Repo
	stored, err := repo.ReadBlob(ctx, change.After.Hash, largest)
	if errors.Is(err, git.ErrTooLarge) {
		return "", nil
	}
	plain, opens := repo.Decrypt(ctx, stored)
	if opens && git.IsCiphertext(plain) {
		return "it was written in its encrypted form, so have it written as text", nil
	}
	return "", err
}
