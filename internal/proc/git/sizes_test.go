package git_test

import (
	"strings"
	"testing"

	"glider/internal/proc/git"
	"glider/internal/testkit/testrepo"
)

func TestBlobSizesWhereverTheBlobIs(t *testing.T) {
	const files = "printf %09000d 1 > a; printf %09005d 1 > b"
	for name, script := range map[string]string{
		"loose":     "true",
		"a delta":   "git repack -adq",
		"borrowed":  "mv .git/objects .git/lent; mkdir -p .git/objects/info; echo ../lent > .git/objects/info/alternates",
		"a SHA-256": "rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm Start",
	} {
		t.Run(name, func(t *testing.T) {
			r := testrepo.New(t, files)
			r.Sh(script)
			repo, err := git.Open(t.Context(), r.Dir)
			testrepo.Check(t, err)
			a, b := git.Hash(r.Sh("git rev-parse HEAD:a")), git.Hash(r.Sh("git rev-parse HEAD:b"))
			if sizes, err := repo.BlobSizes(t.Context(), []git.Hash{a, b}); err != nil || sizes[a] != 9000 || sizes[b] != 9005 {
				t.Errorf("got %v, %v", sizes, err)
			}
			if sizes, err := repo.BlobSizes(t.Context(), []git.Hash{git.Hash(strings.Repeat("1", len(a)))}); err == nil {
				t.Errorf("a missing blob has the size %v", sizes)
			}
		})
	}
}
