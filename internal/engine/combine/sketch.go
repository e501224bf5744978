package combine

import (
	"context"

	"glider/internal/engine/project"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// Sketch is Apply for a commit that is only compared with, and never lands. It runs no command:
// a file that would be made again stays as onto has it. Conflicts are returned, and keep their markers.
func Sketch(
	ctx context.Context, p *project.Project, change Change, onto queue.Commit,
) (sketch queue.Commit, conflicts []verify.Path, err error) {
	c, err := begin(ctx, p, change, onto)
	if err != nil {
		return "", nil, err
	}
	if _, err := c.joinAll(ctx); err != nil {
		return "", nil, err
	}
	var unchanged []git.Change
	for _, file := range c.regenerated() {
		unchanged = append(unchanged, file.holding(file.ours.Hash))
		c.dropConflict(file.path)
	}
	err = c.edit(ctx, unchanged)
	return c.Commit, c.conflicts, err
}
