package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"glider/internal/lib/durable"
	"glider/internal/proc/git"
	"glider/internal/testkit/testrepo"
	"glider/queue"
	"glider/verify"
)

func leaseIn(t *testing.T, r *testrepo.Repo) *Slot {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir)
	testrepo.Check(t, err)
	dir := t.TempDir()
	slot, err := NewPool(repo, dir, filepath.Join(dir, "lock")).Lease()
	testrepo.Check(t, err)
	t.Cleanup(func() { slot.Release() })
	return slot
}

func TestNoCopyPassesForABuildOfTheCommit(t *testing.T) {
	r := testrepo.New(t, `mkdir src; touch src/total.c src/tax.c; printf 'out\nnode_modules\n*.json\n' > .gitignore`)
	withoutTax := r.Aside("rm src/tax.c", "Drop the tax")
	r.Sh("mkdir -p out/obj node_modules; touch out/obj/total.o out/obj/tax.c.o node_modules/tax.js src/tax.json")
	copies := []verify.Path{"node_modules/tax.js", "out/obj/tax.c.o", "out/obj/total.o", "src/tax.json"}
	examine := func(where, root string, commit queue.Commit) {
		date := func(path string) int64 {
			info, err := os.Stat(filepath.Join(root, path))
			testrepo.Check(t, err)
			return info.ModTime().Unix()
		}
		for _, copied := range []string{"out", "out/obj", "out/obj/total.o", "node_modules/tax.js", "src/tax.json"} {
			if date(copied) >= min(date("src"), date("src/total.c")) {
				t.Errorf("%s: %s is no older than the sources", where, copied)
			}
		}
		if has := durable.Exists(filepath.Join(root, "out/obj/tax.c.o")); has != (commit != withoutTax) {
			t.Errorf("%s: has what was built from tax.c: %t", where, has)
		}
	}
	slot := leaseIn(t, r)
	kept := Recipe{Keep: []verify.Path{"out"}, SetupKey: "key", Setup: func() error { return nil }}
	for where, recipe := range map[string]Recipe{"a slot": {}, "a kept folder": kept} {
		for _, commit := range []queue.Commit{r.Head(), r.Head(), withoutTax, r.Head()} {
			recipe.Commit, recipe.Copies = commit, copies
			_, err := slot.Prepare(t.Context(), recipe)
			testrepo.Check(t, err)
			examine(where, slot.Root, commit)
		}
	}
	review, err := slot.pool.AddReview(t.Context(), "k7fqk7fq", withoutTax)
	testrepo.Check(t, err)
	_, err = review.SetUp(t.Context(), ReviewRecipe{Copies: copies, SetupKey: "key"})
	testrepo.Check(t, err)
	examine("a review worktree", review.Root, withoutTax)
}

func TestWhatToolsLeaveIsToldFromWork(t *testing.T) {
	r := testrepo.New(t, `mkdir src web; touch package.json src/a.py web/package.json
		printf '%s\n' __pycache__ node_modules vendor build cargo notes .coverage .asked-cache > .gitignore`)
	slot := leaseIn(t, r)
	_, err := slot.Prepare(t.Context(), Recipe{Commit: r.Head()})
	testrepo.Check(t, err)
	r.Sh(`cd "$1"; mkdir -p src/__pycache__ node_modules/.vite web/node_modules vendor build web/build src/build
		mkdir cargo notes .asked-cache
		touch src/__pycache__/a.pyc node_modules/.vite/results.json .coverage cargo/CACHEDIR.TAG cargo/program
		touch vendor/patched.go web/build/release.sh notes/plan.md .asked-cache/a
		for n in a b c d e f g h i j k; do touch build/$n src/build/$n web/node_modules/$n; done`, slot.Root)
	snapshot, err := slot.Snapshot(t.Context(), Work{Task: "task", Attempt: 1, Start: r.Head()})
	testrepo.Check(t, err)
	groups := map[Cause][]verify.Path{}
	for _, heap := range snapshot.Heaps([]verify.Pattern{"src", ".asked-cache"}) {
		groups[heap.Cause] = append(groups[heap.Cause], heap.Files[0].Group)
	}
	for cause, want := range map[Cause][]verify.Path{
		ByTool:  {".coverage", "build", "cargo", "node_modules", "src/__pycache__", "web/node_modules"},
		Ignored: {".asked-cache", "notes", "src/build", "vendor", "web/build"},
	} {
		if got := slices.Sorted(slices.Values(groups[cause])); !slices.Equal(got, want) {
			t.Errorf("cause %d has %v, want %v", cause, got, want)
		}
	}
}
