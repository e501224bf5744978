package checks

import (
	"context"
	"slices"

	"glider/internal/proc/git"
	"glider/internal/rules/testdiff"
	"glider/queue"
	"glider/verify"
)

func (p Plan) texts() (texts []testdiff.Check) {
	for _, c := range p.checks {
		texts = append(texts, c.asText())
	}
	return texts
}

// swap is a commit that has the code of one side of a change, and some tests of the other.
type swap struct {
	code, tests *tree
	// whole is the files that are taken from the side of the tests, and mixed has the content of others.
	whole []verify.Path
	mixed map[verify.Path]string
}

// oldTests returns the result with those files, and with the tests inside its code, as the start has them.
func (p Plan) oldTests(whole []verify.Path, mixed []testdiff.Mixed) swap {
	s := swap{code: p.trees.after, tests: p.trees.before, whole: whole, mixed: map[verify.Path]string{}}
	for _, file := range mixed {
		s.mixed[file.Path] = file.WithOldTests
	}
	return s
}

// oldCode returns the start with the change's tests.
func (p Plan) oldCode(split testdiff.Split) swap {
	s := swap{
		code: p.trees.before, tests: p.trees.after, whole: slices.Clone(split.Tests), mixed: map[verify.Path]string{},
	}
	for _, file := range split.Mixed {
		if file.WithOldCode != "" {
			s.mixed[file.Path] = file.WithOldCode
		}
	}
	return s
}

func (s swap) isEmpty() bool { return len(s.whole)+len(s.mixed) == 0 }

// commit writes it. No ref holds it.
func (s swap) commit(ctx context.Context, message string) (queue.Commit, error) {
	repo := s.code.repo
	var changes []git.Change
	for _, file := range s.whole {
		changes = append(changes, git.Change{Path: file, After: s.tests.entries[file]})
	}
	for file, content := range s.mixed {
		entry := s.code.entries[file]
		if entry.Kind() != verify.File {
			continue
		}
		var err error
		if entry.Hash, err = repo.WriteBlob(ctx, content); err != nil {
			return "", err
		}
		changes = append(changes, git.Change{Path: file, After: entry})
	}
	return repo.Edit(ctx, s.code.commit, changes, message)
}

// isNew reports whether the start lacks a changed file.
func (p Plan) isNew(file verify.Path) bool {
	return p.trees.before.entries[file].Kind() == verify.Absent
}
