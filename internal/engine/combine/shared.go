package combine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/engine/project"
	"glider/internal/proc/git"
	"glider/queue"
	"glider/verify"
)

// largestShared is the largest file whose lines are read.
const largestShared = 16 << 20

// sides is a shared file that the change (theirs) and the commit that it goes onto (ours) have both changed.
type sides struct {
	path               verify.Path
	base, ours, theirs git.Entry
	// command makes the file again. It is "" for a file whose lines are joined.
	command string
}

func has(files []sides, path verify.Path) bool {
	return slices.ContainsFunc(files, func(file sides) bool { return file.path == path })
}

// holding returns the file with that content, and the mode of the side that has changed it.
func (s sides) holding(content git.Hash) git.Change {
	mode := s.ours.Mode
	if s.theirs.Kind() == verify.File && s.theirs.Mode != s.base.Mode {
		mode = s.theirs.Mode
	}
	return git.Change{Path: s.path, After: git.Entry{Mode: mode, Hash: content}}
}

// changedByBoth returns the shared files to settle, in the config's order. That git can merge one is no reason to
// leave it out: git splices entries, and takes two changes that wrote the same count for one.
func changedByBoth(ctx context.Context, p *project.Project, change Change, onto queue.Commit) ([]sides, error) {
	if len(p.Config.Shared) == 0 || change.From == onto {
		return nil, nil
	}
	changes, err := p.Repo.Changes(ctx, change.From, change.To)
	if err != nil {
		return nil, err
	}
	entryOf := func(path verify.Path) int {
		return slices.IndexFunc(p.Config.Shared, func(entry config.Shared) bool {
			return verify.Path(entry.Path).Contains(path)
		})
	}
	changes = slices.DeleteFunc(changes, func(changed git.Change) bool { return entryOf(changed.Path) < 0 })
	slices.SortStableFunc(changes, func(a, b git.Change) int { return entryOf(a.Path) - entryOf(b.Path) })
	var shared []sides
	for _, changed := range changes {
		files, err := p.Repo.Files(ctx, onto, changed.Path)
		if err != nil {
			return nil, err
		}
		file := sides{
			path: changed.Path, base: changed.Before, ours: files[changed.Path], theirs: changed.After,
			command: strings.TrimSpace(p.Config.Shared[entryOf(changed.Path)].Regenerate),
		}
		isToSettle, err := file.isToSettle(ctx, p, change)
		if err != nil {
			return nil, err
		}
		if isToSettle {
			shared = append(shared, file)
		}
	}
	return shared, nil
}

// isToSettle is false for a file that only the change touched, and for one that a side has deleted or made a link,
// which is a real conflict. To take back the change that made a file is not to delete it.
func (s sides) isToSettle(ctx context.Context, p *project.Project, change Change) (bool, error) {
	if s.ours.Kind() != verify.File || s.ours == s.base {
		return false, nil
	}
	if s.theirs.Kind() == verify.Absent {
		return p.Repo.IsAncestor(ctx, change.To, change.From)
	}
	return s.theirs.Kind() == verify.File, nil
}

// errNotText is a file that has no lines to compare.
var errNotText = errors.New("not text")

// read returns the text of each entry, and "" for one that is no file.
func (c *combiner) read(ctx context.Context, entries ...git.Entry) ([]string, error) {
	texts := make([]string, len(entries))
	for i, entry := range entries {
		if entry.Kind() != verify.File {
			continue
		}
		content, err := c.p.Repo.ReadBlob(ctx, entry.Hash, largestShared)
		if errors.Is(err, git.ErrTooLarge) || strings.ContainsRune(content, 0) {
			return nil, errNotText
		}
		if err != nil {
			return nil, err
		}
		texts[i] = content
	}
	return texts, nil
}
