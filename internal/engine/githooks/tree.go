package githooks

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// largestFile leaves room for a hook that is a compiled program.
const largestFile = 128 << 20

// file is one that hooks find in the worktree. The zero value is none.
type file struct {
	kind verify.Kind
	// content is the target, for a symlink.
	content      string
	isExecutable bool
}

// tree reads a commit when it is first asked. What it could not read must not pass for missing, so it keeps the error.
type tree struct {
	commit queue.Commit
	err    error

	// ctx is kept because the rules that read a tree know of no git.
	ctx     context.Context
	repo    *git.Repo
	entries map[verify.Path]git.Entry
}

func newTree(ctx context.Context, repo *git.Repo, commit queue.Commit) *tree {
	return &tree{ctx: ctx, repo: repo, commit: commit}
}

func (t *tree) list() map[verify.Path]git.Entry {
	if t.entries == nil {
		entries, err := t.repo.Files(t.ctx, t.commit)
		t.entries = entries
		t.err = cmp.Or(t.err, err)
	}
	return t.entries
}

func (t *tree) has(path verify.Path) bool { return t.list()[path].Kind() != verify.Absent }

// Paths lists every file.
func (t *tree) Paths() []verify.Path { return slices.Sorted(maps.Keys(t.list())) }

// Read returns a file's text.
func (t *tree) Read(path verify.Path) (string, bool) {
	found := t.file(path)
	return found.content, found.kind == verify.File
}

func (t *tree) file(path verify.Path) file { return t.fileOf(t.list()[path]) }

func (t *tree) fileOf(entry git.Entry) file {
	if entry.Kind() != verify.File && entry.Kind() != verify.Symlink {
		return file{}
	}
	content, err := t.repo.ReadBlob(t.ctx, entry.Hash, largestFile)
	if !errors.Is(err, git.ErrTooLarge) {
		t.err = cmp.Or(t.err, err)
	}
	return file{kind: entry.Kind(), content: content, isExecutable: entry.Mode == git.ExecutableMode}
}
