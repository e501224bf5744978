package runner

import (
	"context"
	"slices"

	"glider/internal/data/config"
	"glider/internal/lib/durable"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/worktree"
	"glider/queue"
)

// caches are kept from `glider gc` until the runner is closed.
func (r *Runner) caches() hermetic.Caches {
	if r.cacheShare == nil && r.Confined {
		r.cacheShare = r.Project.UseCaches()
	}
	return hermetic.Caches(r.Project.Caches())
}

// pnpmStore is the same in a review worktree for setup and for the reviewer, who has no private home.
func (r *Runner) pnpmStore() string {
	switch {
	case r.isForReview:
		return r.caches().PnpmStore(hermetic.ReviewCache)
	case r.Confined:
		return hermetic.PnpmStoreIn(r.Slot.Home())
	}
	return r.caches().PnpmStore(hermetic.CheckCache)
}

// cacheOf returns the cache of a setup command or a check, and the layers that take its writes.
// Only what runs on a commit of the user's writes to a cache that another task's checks will use.
func (r *Runner) cacheOf(ctx context.Context, role hermetic.Role) (hermetic.Cache, []string) {
	switch {
	case r.isForReview:
		return hermetic.ReviewCache, nil
	case role == hermetic.Setup:
		return hermetic.SetupCache, nil
	case r.isSettingUp:
		return hermetic.CheckCache, []string{r.Slot.SetupLayer()}
	case r.isUsersCommit(ctx):
		return hermetic.CheckCache, nil
	}
	return hermetic.CheckCache, r.checkLayers()
}

func (r *Runner) checkLayers() []string {
	if durable.Exists(r.Slot.SetupLayer()) {
		return []string{r.Slot.SetupLayer(), r.Slot.CheckLayer()}
	}
	return []string{r.Slot.CheckLayer()}
}

// isUsersCommit is false for a change that is being judged, whoever has committed it, and if git cannot tell.
func (r *Runner) isUsersCommit(ctx context.Context) bool {
	if !r.Confined || r.inputs.Base != "" && r.inputs.Base != r.inputs.Commit {
		return false
	}
	committed, err := r.committed(ctx)
	return err == nil && committed == r.inputs.Commit
}

// muchToThrowAway is how much a check has to add to its layer for the cache to count as cold.
const muchToThrowAway = 32 << 20

// noteWarmth records how a check that has just run found its cache. Without that record, checks are only slower.
func (r *Runner) noteWarmth(check config.Step, layers []string) {
	if !r.Confined {
		return
	}
	if len(layers) == 0 {
		_ = r.warmthOf(check).NoteWarm()
		return
	}
	before := r.inLayer
	r.inLayer = r.Slot.AddedTo(r.caches().Folder(hermetic.CheckCache))
	if r.inLayer-before > muchToThrowAway {
		_ = r.warmthOf(check).NoteCold()
	}
}

// warmthOf counts all tasks' own checks as one, since a batch has another for each task.
func (r *Runner) warmthOf(check config.Step) worktree.Warmth {
	if !slices.ContainsFunc(r.Project.Config.Checks, func(own config.Step) bool { return own.Run == check.Run }) {
		return r.Slot.WarmthOf("")
	}
	return r.Slot.WarmthOf(string(check.Dir) + "\x00" + check.Run)
}

// ToWarm returns how many of the checks to run first on a commit of the user's, and that commit.
// What they fetch and build there lasts, and spares each later task from doing so.
func (r *Runner) ToWarm(
	ctx context.Context, checks []config.Step, start queue.Commit,
) (n int, _ queue.Commit, _ error) {
	if err := r.lease(); err != nil {
		return 0, "", err
	}
	for i, check := range checks {
		if r.warmthOf(check).IsWorthWarming() {
			n = i + 1
		}
	}
	if n == 0 {
		return 0, "", nil
	}
	committed, err := r.Committed(ctx, start)
	if err != nil || committed == "" {
		return 0, "", err
	}
	// One that cannot run there is not tried again for each task.
	for _, check := range checks[:n] {
		_ = r.warmthOf(check).NoteWarm()
	}
	return n, committed, nil
}
