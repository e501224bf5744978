package testdiff

import (
	"slices"
	"strings"
	"sync"

	"glider/verify"
)

// remembered is a Tree that asks for each thing once, and hides byte order marks and CRLF.
type remembered struct {
	tree  Tree
	files map[verify.Path]*string
	paths func() []verify.Path
}

func remember(tree Tree) Tree {
	return &remembered{tree: tree, files: map[verify.Path]*string{}, paths: sync.OnceValue(tree.Paths)}
}

func (c Change) remembering() Change {
	c.Before = remember(c.Before)
	c.After = remember(c.After)
	return c
}

func (r *remembered) Paths() []verify.Path { return r.paths() }

func (r *remembered) Read(file verify.Path) (string, bool) {
	content, known := r.files[file]
	if !known {
		content = r.load(file)
		r.files[file] = content
	}
	if content == nil {
		return "", false
	}
	return *content, true
}

func (r *remembered) load(file verify.Path) *string {
	content, ok := r.tree.Read(file)
	if !ok {
		return nil
	}
	return new(strings.ReplaceAll(strings.TrimPrefix(content, "\uFEFF"), "\r\n", "\n"))
}

func has(tree Tree, file verify.Path) bool {
	_, ok := tree.Read(file)
	return ok
}

// keepsTests reports whether a folder has a file that may hold tests both before and after the change.
func (c Change) keepsTests(folder verify.Path) bool {
	holds := func(file verify.Path) bool { return folder.Contains(file) && mayHoldTests(file) }
	return slices.ContainsFunc(c.Before.Paths(), holds) && slices.ContainsFunc(c.After.Paths(), holds)
}
