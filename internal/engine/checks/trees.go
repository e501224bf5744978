package checks

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"glider/internal/engine/project"
	"glider/internal/proc/git"
	"glider/internal/rules/testdiff"
	"glider/queue"
	"glider/verify"
)

// largestText is the largest file that is read for its tests or its commands.
const largestText = 8 << 20

// trees reads both sides of a change. A file that it could not read must not pass for a missing one,
// so it keeps the error.
type trees struct {
	before, after *tree
	err           error

	// ctx is kept because the rules that read the trees know of no git.
	ctx     context.Context
	repo    *git.Repo
	changed []verify.Path
	layout  testdiff.Layout
	// same holds the files that have been read, and that both sides have alike.
	same map[verify.Path]file
}

type file struct {
	text  string
	found bool
}

type tree struct {
	*trees

	commit queue.Commit
	hash   git.Hash
	// entries and own are for the changed paths.
	entries map[verify.Path]git.Entry
	own     map[verify.Path]file
	paths   []verify.Path
}

func openTrees(ctx context.Context, p *project.Project, change Change) (*trees, error) {
	repo := p.Repo
	t := &trees{ctx: ctx, repo: repo, layout: p.Config.Tests.Layout(), changed: change.Paths, same: map[verify.Path]file{}}
	side := func(commit queue.Commit) *tree {
		return &tree{trees: t, commit: commit, entries: map[verify.Path]git.Entry{}, own: map[verify.Path]file{}}
	}
	t.before = side(change.From)
	t.after = side(change.To)
	changes, err := repo.Changes(ctx, change.From, change.To)
	for _, change := range changes {
		t.before.entries[change.Path] = change.Before
		t.after.entries[change.Path] = change.After
	}
	return t, err
}

func (t *trees) readHashes() error {
	var lookups errgroup.Group
	for _, side := range []*tree{t.before, t.after} {
		lookups.Go(func() (err error) {
			side.hash, err = t.repo.Tree(t.ctx, side.commit)
			return err
		})
	}
	return lookups.Wait()
}

func (t *trees) change() testdiff.Change {
	return testdiff.Change{Before: t.before, After: t.after, Changed: t.changed, Layout: t.layout}
}

// Read returns a text file.
func (t *tree) Read(path verify.Path) (string, bool) {
	entry, isChanged := t.entries[path]
	known := t.same
	if isChanged {
		known = t.own
	}
	if read, ok := known[path]; ok {
		return read.text, read.found
	}
	var read file
	var err error
	switch {
	case isChanged && entry.Kind() == verify.File:
		read.text, err = t.repo.ReadBlob(t.ctx, entry.Hash, largestText)
		read.found = err == nil
	case !isChanged || entry.Kind() == verify.Symlink:
		read.text, read.found, err = t.repo.ReadFile(t.ctx, t.commit, path, largestText)
	}
	if !errors.Is(err, git.ErrTooLarge) {
		t.err = cmp.Or(t.err, err)
	}
	if strings.ContainsRune(read.text, 0) {
		read = file{}
	}
	known[path] = read
	return read.text, read.found
}

// Paths lists every file.
func (t *tree) Paths() []verify.Path {
	if t.paths == nil {
		files, err := t.repo.Files(t.ctx, t.commit)
		t.paths = slices.Sorted(maps.Keys(files))
		t.err = cmp.Or(t.err, err)
	}
	return t.paths
}
