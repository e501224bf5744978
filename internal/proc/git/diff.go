package git

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"glider/queue"
	"glider/verify"
)

// Mode is the mode of a tree entry, as git prints it.
type Mode string

// The modes of a regular file.
const (
	PlainMode      Mode = "100644"
	ExecutableMode Mode = "100755"
)

const symlinkMode Mode = "120000"

// Entry is what a path holds in a tree. The zero Entry is nothing.
type Entry struct {
	Mode Mode
	Hash Hash
}

// Kind says what sort of thing the entry is.
func (e Entry) Kind() verify.Kind {
	switch e.Mode {
	case "":
		return verify.Absent
	case symlinkMode:
		return verify.Symlink
	case "160000":
		return verify.Submodule
	}
	return verify.File
}

// Change is a path that differs between two trees.
type Change struct {
	Path          verify.Path
	Before, After Entry
	// From is the earlier name, if renames were asked for and this is one.
	From verify.Path
}

// Paths returns the changes' paths.
func Paths(changes []Change) []verify.Path {
	paths := make([]verify.Path, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

// Changes returns every path that differs. A rename is a deletion and an addition.
func (r *Repo) Changes(ctx context.Context, from, to queue.Commit) ([]Change, error) {
	if from == to && isHash(from) {
		return nil, nil
	}
	// The gate, the store and a landing each ask for the same change, and what two hashes name never changes.
	known := r.lastChanges.Load()
	if known == nil || known.from != from || known.to != to {
		// diff-tree reads the whole index, which this does not need, unless there is none.
		git := r.git.withEnv("GIT_INDEX_FILE=" + filepath.Join(r.GitDir, "glider-no-index"))
		known = &knownChanges{from, to, sync.OnceValues(func() ([]Change, error) {
			return git.changes(ctx, "diff-tree", "-r", "--no-renames", "--end-of-options", string(from), string(to), "--")
		})}
		if isHash(from) && isHash(to) {
			r.lastChanges.Store(known)
		}
	}
	changes, err := known.changes()
	if err != nil {
		r.lastChanges.CompareAndSwap(known, nil)
	}
	return slices.Clone(changes), err
}

type knownChanges struct {
	from, to queue.Commit
	changes  func() ([]Change, error)
}

func isHash(commit queue.Commit) bool {
	return len(commit) >= 40 && strings.Trim(string(commit), "0123456789abcdef") == ""
}

// ChangesWithRenames is Changes for a person to read.
func (r *Repo) ChangesWithRenames(ctx context.Context, from, to queue.Commit) ([]Change, error) {
	return r.git.changes(ctx, "diff-tree", "-r", "--find-renames", "--end-of-options", string(from), string(to), "--")
}

// LikelyRenames returns only the renames, however many there are,
// and also those of files that have changed a good deal.
func (r *Repo) LikelyRenames(ctx context.Context, from, to queue.Commit) ([]Change, error) {
	return r.git.changes(ctx, "diff-tree", "-r", "--find-renames=30%",
		"-l0", "--diff-filter=R", "--end-of-options", string(from), string(to), "--")
}

// WritePatch writes the difference in the form that `git apply` takes. It has the text of encrypted files.
func (r *Repo) WritePatch(ctx context.Context, out io.Writer, from, to queue.Commit) error {
	if r.Decrypts() {
		return r.writeDecryptedPatch(ctx, out, from, to)
	}
	return r.writePatch(ctx, out, from, to)
}

func (r *Repo) writePatch(ctx context.Context, out io.Writer, from, to queue.Commit) error {
	return r.git.stream(ctx, out, "diff-tree", "-r", "-p", "--binary", "--find-renames", "--ignore-submodules=none",
		"--end-of-options", string(from), string(to), "--")
}

func (c command) changes(ctx context.Context, subcommand string, args ...string) ([]Change, error) {
	records, err := c.records(ctx,
		append([]string{subcommand, "-z", "--raw", "--no-abbrev", "--ignore-submodules=none"}, args...)...)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for len(records) > 0 {
		fields := strings.Fields(strings.TrimPrefix(records[0], ":"))
		names := 1
		if len(fields) == 5 && fields[4][0] == 'R' {
			names = 2
		}
		if len(fields) != 5 || len(records) <= names {
			return nil, fmt.Errorf("git %s printed %q, which is not a change", subcommand, records[0])
		}
		change := Change{
			Path: verify.Path(records[names]), Before: entry(fields[0], fields[2]), After: entry(fields[1], fields[3]),
		}
		if names == 2 {
			change.From = verify.Path(records[1])
		}
		changes, records = append(changes, change), records[1+names:]
	}
	return changes, nil
}

func entry(mode, hash string) Entry {
	if isNull(mode) {
		return Entry{}
	}
	return Entry{Mode: Mode(mode), Hash: Hash(hash)}
}

// Files returns the entries of a commit's tree: all of them, or those at or below the given paths.
func (r *Repo) Files(ctx context.Context, commit queue.Commit, below ...verify.Path) (map[verify.Path]Entry, error) {
	args := []string{"ls-tree", "-r", "-z", "--full-tree", "--end-of-options", string(commit)}
	for _, path := range below {
		args = append(args, string(path))
	}
	records, err := r.git.withEnv("GIT_LITERAL_PATHSPECS=1").records(ctx, args...)
	files := make(map[verify.Path]Entry, len(records))
	for _, record := range records {
		if about, path, ok := strings.Cut(record, "\t"); ok {
			fields := strings.Fields(about)
			files[verify.Path(path)] = entry(fields[0], fields[2])
		}
	}
	return files, err
}

// Symlinks returns the target of every symlink in a commit.
func (r *Repo) Symlinks(ctx context.Context, commit queue.Commit) (map[verify.Path]string, error) {
	const longestTarget = 1 << 16
	files, err := r.Files(ctx, commit)
	if err != nil {
		return nil, err
	}
	links := map[verify.Path]string{}
	for path, file := range files {
		if file.Kind() == verify.Symlink {
			if links[path], err = r.ReadBlob(ctx, file.Hash, longestTarget); err != nil {
				return nil, fmt.Errorf("read the symlink %q: %w", path, err)
			}
		}
	}
	return links, nil
}

// Verb says what happened to the path.
func (c Change) Verb() string {
	switch {
	case c.From != "":
		return "renamed"
	case c.Before.Kind() == verify.Absent:
		return "added"
	case c.After.Kind() == verify.Absent:
		return "deleted"
	}
	return "changed"
}

// Reversed returns the changes that undo these.
func Reversed(changes []Change) []Change {
	reversed := make([]Change, len(changes))
	for i, change := range changes {
		reversed[i] = Change{Path: change.Path, Before: change.After, After: change.Before}
	}
	return reversed
}
