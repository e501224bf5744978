package git

import (
	"context"
	"path/filepath"
	"time"

	"glider/internal/lib/durable"
	"glider/queue"
)

// IsCollecting reports whether a `git gc` may be running.
func (r *Repo) IsCollecting() bool { return durable.Exists(filepath.Join(r.Common, "gc.pid")) }

// AwaitCollection waits a little for a `git gc` to end. One that was killed seems to run for ever.
func (r *Repo) AwaitCollection(ctx context.Context) {
	const patience = 10 * time.Second
	for start := time.Now(); r.IsCollecting() && ctx.Err() == nil && time.Since(start) < patience; {
		time.Sleep(20 * time.Millisecond)
	}
}

// Shelter keeps what a ref has just gained beyond the branches from a gc that is under way.
// That gc may have read the refs before, and with --prune=now it would then delete the new objects.
// It deletes only loose ones and the packs that it began with, so they get a pack of their own.
// An error means that some may be gone already.
func (r *Repo) Shelter(ctx context.Context, tip Hash) error {
	if !r.IsCollecting() {
		return nil
	}
	args := []string{"rev-list", "--objects", "--missing=allow-promisor", string(tip), "--not", "--branches", "--remotes"}
	objects, err := r.git.output(ctx, args...)
	if err != nil {
		return err
	}
	return r.git.withInput(objects).run(ctx, "pack-objects", "--quiet", "--non-empty",
		filepath.Join(r.Common, "objects", "pack", "pack"))
}

// MustHave fails if the repository lacks any of what tip has gained since base.
func (r *Repo) MustHave(ctx context.Context, tip, base queue.Commit) error {
	return r.git.run(ctx, "rev-list", "--objects", "--quiet", "--missing=allow-promisor", string(tip), "^"+string(base))
}
