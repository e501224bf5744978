package review

import (
	"context"
	"fmt"

	"glider/internal/data/store"
	"glider/internal/engine/project"
	"glider/internal/lib/text"
	"glider/internal/proc/worktree"
	"glider/queue"
)

// NotLanded is for a task that was just merged or closed. It puts the work in its review worktree that has not
// landed under refs, and returns a warning for each piece.
func NotLanded(ctx context.Context, p *project.Project, id queue.ID) []string {
	review, _ := p.Pool().Review(id)
	if review == nil {
		warnings, _ := keepFromDeleted(ctx, p, id) // gc tries again before it drops them
		return warnings
	}
	warnings, err := keepUnlanded(ctx, p, review)
	if err != nil {
		warnings = append(warnings, fmt.Sprintf(
			"the review worktree %s could not be looked through: %v; check it for work of yours", review.Root, err))
	}
	if altered, _ := review.Altered(ctx); len(altered) > 0 {
		warnings = append(warnings, "what changed in "+text.List(altered)+" while a command ran has not landed, "+
			"and is still in "+review.Root)
	}
	return warnings
}

// keepFromDeleted is for a task that has no review worktree, as the reviewer may have deleted its folder.
func keepFromDeleted(ctx context.Context, p *project.Project, id queue.ID) (warnings []string, err error) {
	commits, err := p.Pool().KeepFromDeleted(ctx, p.Pool().ReviewRoot(id), p.Store.KeepCommit)
	for _, commit := range commits {
		warnings = append(warnings, fmt.Sprintf("your commit %.12s from the deleted review worktree is kept as %s",
			commit, store.KeptRef(id, commit)))
	}
	return warnings, err
}

func keepUnlanded(ctx context.Context, p *project.Project, review *worktree.Review) (warnings []string, err error) {
	files, err := keepFiles(ctx, p, review)
	if err != nil {
		return nil, err
	}
	if files != "" {
		warnings = append(warnings, fmt.Sprintf("your edits in %s have not landed, and are kept as %s",
			review.Root, store.KeptRef(review.Task, files)))
	}
	leftovers, err := review.KeepLeftovers(ctx, files, p.Store.KeepCommit)
	if err != nil {
		return warnings, err
	}
	for _, kept := range leftovers {
		warnings = append(warnings, fmt.Sprintf("%s has not landed, and is kept as %s",
			kept.Name, store.KeptRef(review.Task, kept.Commit)))
	}
	return warnings, nil
}
