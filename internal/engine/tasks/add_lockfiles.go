package tasks

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"glider/internal/lib/advice"
	"glider/internal/lib/text"
	"glider/internal/rules/toolchain"
	"glider/verify"
)

// lockfiles warns of a manifest whose dependencies the task could change only by leaving its scope.
func (a *adder) lockfiles(ctx context.Context) error {
	if a.ReadOnly || a.p.Repo.Root == "" {
		return nil
	}
	scope := a.p.Config.ScopeOf(a.Request)
	allows := func(file verify.Path) bool {
		return len(scope.Judge([]verify.Change{{Path: file, Before: verify.File, After: verify.File}}, nil)) == 0
	}
	// A lockfile that is denied was left out on purpose.
	isSettled := func(file verify.Path) bool {
		return allows(file) || slices.ContainsFunc(a.DeniedPaths, func(p verify.Pattern) bool { return p.Matches(file) })
	}
	var manifests, missing []verify.Path
	for _, manifest := range a.manifestsInScope() {
		lockfiles := slices.DeleteFunc(toolchain.LockfilesOf(os.DirFS(a.p.Repo.Root), manifest), isSettled)
		for _, lockfile := range lockfiles {
			// One that git does not track is in no worktree.
			tracked, err := a.p.Repo.Checkout().Tracked(ctx, lockfile)
			if err != nil {
				return err
			}
			if len(tracked) > 0 && allows(manifest) {
				manifests, missing = append(manifests, manifest), append(missing, lockfile)
			}
		}
	}
	if len(missing) > 0 {
		missing = slices.Compact(slices.Sorted(slices.Values(missing)))
		a.warn("the task may change %s but not %s, so it cannot change a dependency; if it has to, add %s",
			text.List(slices.Compact(manifests)), text.List(missing), advice.AllowedPaths.As(text.Inline(string(missing[0]))))
	}
	return nil
}

// manifestsInScope reads only the folders in which the allowed paths start, and those right below them.
func (a *adder) manifestsInScope() []verify.Path {
	var files []verify.Path
	for _, allowed := range a.AllowedPaths {
		base := string(allowed.Base())
		files = append(files, verify.Path(base))
		folder := os.DirFS(filepath.Join(a.p.Repo.Root, base))
		for _, pattern := range []string{"*", "*/*"} {
			found, _ := fs.Glob(folder, pattern) // the patterns are sound
			for _, file := range found {
				files = append(files, verify.Path(path.Join(base, file)))
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
