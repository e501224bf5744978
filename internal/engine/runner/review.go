package runner

import (
	"context"
	"os"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/proc/hermetic"
	"glider/internal/proc/sandbox"
	"glider/internal/proc/worktree"
)

// SetUpReview gives a review worktree the copies, and runs setup there as it runs for a check: inside the sandbox.
// starting hears of each command.
func (r *Runner) SetUpReview(
	ctx context.Context, review *worktree.Review, inputs Inputs, starting func(command string),
) error {
	r.use(inputs)
	r.isForReview = true
	recipe := worktree.ReviewRecipe{
		Copies: inputs.copies, SetupKey: inputs.SetupKey, Refs: r.Refs, Keep: r.Project.Store.KeepCommit,
	}
	if len(inputs.setup) > 0 {
		recipe.Setup = func(slot *worktree.Slot) error {
			r.Slot = slot
			defer func() { r.Slot = nil }() // it is no lease
			// Nothing can be kept from it among a reviewer's files.
			return r.setUp(ctx, ofCheck, starting)
		}
	}
	reverted, err := review.SetUp(ctx, recipe)
	if len(reverted) > 0 {
		r.Warnings = append(r.Warnings, "setup changed tracked files, which were put back: "+text.List(reverted))
	}
	return err
}

// ServeReview is StartServices for a reviewer's own command, after SetUpReview. Call stop even after an error.
func (r *Runner) ServeReview(ctx context.Context, review *worktree.Review) (stop func(), err error) {
	if len(r.inputs.services) == 0 {
		return func() {}, nil
	}
	// In a slot, they are found and ended if every process of Glider's is killed.
	if err := r.lease(); err != nil {
		return func() {}, err
	}
	if err := r.startServices(ctx, r.Slot, review.Root); err != nil {
		return func() {}, err
	}
	shut, err := r.openServices()
	return func() {
		shut()
		r.StopServices()
	}, err
}

// ReviewEnvironment returns the variables of a reviewer's own command, which runs in dir, after SetUpReview.
// They lead to the worktree's files, as a check's do, but do not mark the command as a delegate.
func (r *Runner) ReviewEnvironment(ctx context.Context, review *worktree.Review, dir string) ([]string, error) {
	checkouts, err := r.allCheckouts(ctx)
	if err != nil {
		return nil, err
	}
	env := r.placeAt(review.Root, checkouts, nil).Inherit(git.Environ())
	env.FollowEditables()
	env.SetTemp(os.TempDir())
	for name, value := range r.ownVariables() {
		env.Set(name, value)
	}
	env.Configure(r.Project.Config.Env, func(string, string) bool { return false })
	env.FitTools(sandbox.Resolved(dir), r.caches().PnpmStore(hermetic.ReviewCache))
	env.Set("PWD", dir)
	return env.List(), nil
}
