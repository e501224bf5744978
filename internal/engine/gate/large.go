package gate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// findLargeFiles records the files that the change takes past the limit. One that was past it, or has only moved,
// is in the history already. Of a file that LFS stores, git has only the pointer.
func (g *passage) findLargeFiles(ctx context.Context) error {
	wasThere := map[git.Hash]bool{}
	for _, change := range g.changes {
		wasThere[change.Before.Hash] = true
	}
	written := slices.DeleteFunc(slices.Clone(g.changes), func(change git.Change) bool {
		return change.After.Kind() != verify.File || wasThere[change.After.Hash]
	})
	after, err := g.sizesAfter(ctx, written)
	if err != nil {
		return err
	}
	large := slices.DeleteFunc(written, func(change git.Change) bool {
		return after[change.After.Hash] <= queue.LargestFile
	})
	before, err := g.sizesAfter(ctx, git.Reversed(large))
	if err != nil {
		return err
	}
	for _, change := range large {
		if before[change.Before.Hash] > queue.LargestFile {
			continue
		}
		digest := sha256.Sum256(fmt.Appendf(nil, "%q %s", change.Path, change.After.Hash))
		file := queue.LargeFile{Path: change.Path, Bytes: after[change.After.Hash], Digest: fmt.Sprintf("%x", digest[:16])}
		file.Accepted = g.terms.Grants.AcceptsLargeFile(file)
		g.evidence.LargeFiles = append(g.evidence.LargeFiles, file)
	}
	return nil
}

// sizesAfter measures the files that the changes leave.
func (g *passage) sizesAfter(ctx context.Context, changes []git.Change) (map[git.Hash]int64, error) {
	var blobs []git.Hash
	for _, change := range changes {
		if change.After.Kind() == verify.File {
			blobs = append(blobs, change.After.Hash)
		}
	}
	sizes, err := g.r.Project.Repo.BlobSizes(ctx, blobs)
	if err != nil {
		return nil, fmt.Errorf("measure the changed files: %w", err)
	}
	return sizes, nil
}
