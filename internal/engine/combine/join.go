package combine

import (
	"context"
	"errors"
	"slices"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/headings"
	"glider/internal/rules/union"
	"glider/verify"
)

// joinAll settles the files whose lines are joined. It returns those that are conflicts.
func (c *combiner) joinAll(ctx context.Context) ([]verify.Path, error) {
	var unjoined []verify.Path
	for _, file := range c.shared {
		if file.command != "" {
			continue
		}
		fits, err := c.join(ctx, file)
		if err != nil {
			return nil, err
		}
		if fits {
			c.dropConflict(file.path)
			continue
		}
		c.addConflict(file.path)
		unjoined = append(unjoined, file.path)
	}
	return unjoined, nil
}

// join writes the lines of both sides into the file. For a conflict it reports false, and leaves markers in a text.
func (c *combiner) join(ctx context.Context, file sides) (fits bool, err error) {
	if file.ours.Hash == file.theirs.Hash {
		return true, c.edit(ctx, []git.Change{file.holding(file.ours.Hash)})
	}
	texts, err := c.readUnfiltered(ctx, file)
	if errors.Is(err, errNotText) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	base, ours, theirs := texts[0], texts[1], texts[2]
	joined, fits := union.Join(file.path, base, ours, theirs)
	switch {
	case !fits && slices.Contains(c.conflicts, file.path):
		return false, nil // git has marked it
	case !fits:
		return false, c.write(ctx, file, union.Mark(ours, theirs))
	case joined == "" && file.theirs.Kind() == verify.Absent:
		return true, c.edit(ctx, []git.Change{{Path: file.path}})
	}
	theirMoves, ourMoves := headings.Moves(base, theirs, ours, joined), headings.Moves(base, ours, theirs, joined)
	c.warnOfMoves(file.path, slices.Concat(theirMoves, ourMoves))
	return true, c.write(ctx, file, joined)
}

// readUnfiltered returns the texts of base, ours and theirs.
// What git stores through a filter, such as an LFS pointer, is not the file's lines.
func (c *combiner) readUnfiltered(ctx context.Context, file sides) ([]string, error) {
	isFiltered, err := c.p.Repo.IsFiltered(ctx, c.Commit, file.path)
	if err != nil {
		return nil, err
	}
	if isFiltered {
		return nil, errNotText
	}
	return c.read(ctx, file.base, file.ours, file.theirs)
}

func (c *combiner) write(ctx context.Context, file sides, content string) error {
	hash, err := c.p.Repo.WriteBlob(ctx, content)
	if err != nil {
		return err
	}
	return c.edit(ctx, []git.Change{file.holding(hash)})
}

func (c *combiner) warnOfMoves(path verify.Path, moves []headings.Move) {
	if len(moves) == 0 {
		return
	}
	c.warn("in %s, %s written under %q landed under %q, such as %q; move them if that is wrong",
		text.Inline(string(path)), text.Count(len(moves), "line"), text.Headline(moves[0].Written, 80),
		text.Headline(moves[0].Landed, 80), text.Headline(moves[0].Line, 80))
}
