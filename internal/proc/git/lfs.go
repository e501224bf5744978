package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

// LargeID names content in Git LFS by its SHA-256.
type LargeID string

// LongestPointer is the most bytes that git-lfs reads as a pointer.
const LongestPointer = 1024

var (
	largeID      = text.Pattern(`\A[0-9a-f]{64}\z`)
	largePointer = text.Pattern(`\Aversion https://git-lfs\.\S+\r?\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\r?\n`)
)

// PointsTo returns the content that a Git LFS pointer stands for, or "" for any other text.
func PointsTo(blob string) LargeID {
	match := largePointer().FindStringSubmatch(blob)
	if match == nil {
		return ""
	}
	return LargeID(match[1])
}

// LargeFile returns where git-lfs has that content, if it has.
func (r *Repo) LargeFile(id LargeID) (string, error) {
	if !largeID().MatchString(string(id)) {
		return "", fmt.Errorf("%q is not the id of a file in Git LFS", id)
	}
	settings, err := r.Settings()
	if err != nil {
		return "", err
	}
	return filepath.Join(r.largeFolder(settings), string(id[:2]), string(id[2:4]), string(id)), nil
}

func (r *Repo) largeFolder(settings Settings) string {
	storage := cmp.Or(settings.Get("lfs.storage"), "lfs")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(r.Common, storage)
	}
	return filepath.Join(storage, "objects")
}

// HasLarge reports whether git-lfs has stored anything. It starts no process to find the folder,
// as the config has been read by the time that a filter has run.
func (r *Repo) HasLarge() bool {
	var settings Settings
	if known := r.lastSettings.Load(); known != nil {
		settings = *known
	}
	stored, _ := os.ReadDir(r.largeFolder(settings))
	return len(stored) > 0
}

// LargeOffBranches returns the content in Git LFS that a commit adds, replaces or deletes,
// along with that of its ancestors which are on no branch.
func (r *Repo) LargeOffBranches(ctx context.Context, commit queue.Commit) ([]LargeID, error) {
	if !r.HasLarge() {
		return nil, nil
	}
	// In a clone that has no branch, that would be the whole history.
	const mostCommits = "--max-count=1000"
	others, err := r.git.output(ctx, "rev-list", mostCommits, string(commit), "--not", "--branches", "--remotes")
	if err != nil {
		return nil, err
	}
	return r.git.largeChangedBy(ctx, string(commit)+"\n"+others)
}

// LargeSince returns the content in Git LFS that tip's history has added, replaced or deleted since then.
func (r *Repo) LargeSince(ctx context.Context, tip queue.Commit, then time.Time) ([]LargeID, error) {
	commits, err := r.git.output(ctx, "rev-list", fmt.Sprintf("--max-age=%d", then.Unix()), string(tip))
	if err != nil {
		return nil, err
	}
	return r.git.largeChangedBy(ctx, commits)
}

// largeChangedBy takes a commit on each line.
func (c command) largeChangedBy(ctx context.Context, commits string) ([]LargeID, error) {
	changes, err := c.withInput(commits).changes(ctx, "diff-tree",
		"--stdin", "-r", "-m", "--root", "--no-commit-id", "--no-renames")
	if err != nil {
		return nil, err
	}
	blobs := map[Hash]bool{}
	for _, change := range changes {
		for _, side := range []Entry{change.Before, change.After} {
			if side.Kind() == verify.File {
				blobs[side.Hash] = true
			}
		}
	}
	small, err := c.smallBlobs(ctx, slices.Sorted(maps.Keys(blobs)), LongestPointer)
	var all []LargeID
	for _, blob := range small {
		if id := PointsTo(blob); id != "" {
			all = append(all, id)
		}
	}
	return all, err
}

// smallBlobs returns the content of those blobs that are within the limit, in two processes however many there are.
func (c command) smallBlobs(ctx context.Context, blobs []Hash, limit int) ([]string, error) {
	if len(blobs) == 0 {
		return nil, nil
	}
	var all, small strings.Builder
	for _, blob := range blobs {
		fmt.Fprintln(&all, blob)
	}
	listed, err := c.withInput(all.String()).output(ctx, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(listed) {
		blob, written, _ := strings.Cut(strings.TrimSpace(line), " ")
		if size, err := strconv.Atoi(written); err == nil && size <= limit {
			fmt.Fprintln(&small, blob)
		}
	}
	rest, err := c.withInput(small.String()).output(ctx, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	var contents []string
	for rest != "" {
		header, body, _ := strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header)
		if err != nil || size >= len(body) {
			return nil, fmt.Errorf("git cat-file printed %q, which is not the size of a file", header)
		}
		contents = append(contents, body[:size])
		rest = body[size+1:]
	}
	return contents, nil
}
