package combine

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"glider/internal/data/config"
	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/proc/worktree"
	"glider/verify"
)

// maker is one command in one folder, and the shared files that it makes.
type maker struct {
	command string
	dir     config.Path
	files   []sides

	// isStale is true until it has run, and again once another maker has changed a file.
	isStale bool
	// failure and leftOut are from its last run: why it failed, and what else it changed.
	failure error
	leftOut []verify.Path
}

// regenerated returns the files to settle that a command makes.
func (c *combiner) regenerated() []sides {
	return slices.DeleteFunc(slices.Clone(c.shared), func(file sides) bool { return file.command == "" })
}

func makersOf(files []sides) []*maker {
	var makers []*maker
	for _, file := range files {
		dir := config.Path(path.Dir(string(file.path)))
		i := slices.IndexFunc(makers, func(m *maker) bool { return m.command == file.command && m.dir == dir })
		if i < 0 {
			i = len(makers)
			makers = append(makers, &maker{command: file.command, dir: dir, isStale: true})
		}
		makers[i].files = append(makers[i].files, file)
	}
	return makers
}

// regenerateAll settles the files that a command makes.
func (c *combiner) regenerateAll(ctx context.Context) error {
	files := c.regenerated()
	if len(files) == 0 {
		return nil
	}
	// A command keeps what it finds, such as an upgrade that only the lock file holds. So it starts from git's merge
	// of both sides, and from ours only where there is none.
	var starts []git.Change
	for _, file := range files {
		if slices.Contains(c.conflicts, file.path) {
			starts = append(starts, file.holding(file.ours.Hash))
		}
	}
	brought, err := c.p.Repo.Changes(ctx, c.onto, c.Commit)
	if err != nil {
		return err
	}
	if err := c.edit(ctx, starts); err != nil {
		return err
	}
	if err := c.runMakers(ctx, makersOf(files)); err != nil {
		return err
	}
	if err := c.mustKeepSomething(ctx, files, append(git.Paths(brought), c.conflicts...)); err != nil {
		return err
	}
	for _, file := range files {
		if err := c.noteOutcome(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

// runMakers runs each command, and runs it again if another has changed a file since: one file may be made from
// another, in whatever order the config has them. No such chain is longer than the list of makers.
func (c *combiner) runMakers(ctx context.Context, makers []*maker) error {
	for range makers {
		for _, m := range makers {
			if !m.isStale {
				continue
			}
			hasChanged, err := c.runMaker(ctx, m)
			if err != nil {
				return err
			}
			for _, other := range makers {
				other.isStale = other.isStale || hasChanged
			}
			m.isStale = false
		}
	}
	for _, m := range makers {
		if m.failure != nil {
			return m.failure
		}
		if len(m.leftOut) > 0 {
			c.warn("`%s` also changed %s, which was left out", text.Headline(m.command, 80), text.List(m.leftOut))
		}
	}
	return nil
}

// runMaker runs the command in the sandbox, and takes its own files alone from what it leaves.
func (c *combiner) runMaker(ctx context.Context, m *maker) (hasChanged bool, err error) {
	// Setup would install from the very file that is stale.
	p := *c.p
	p.Config.Setup = nil
	r, err := runner.New(ctx, &p, c.task.ID, p.Store.Log(c.task.ID, c.task.Number))
	if err != nil {
		return false, err
	}
	defer r.Close()
	r.Connect, r.Private = c.task.GrantedHosts, c.task.Private
	inputs, err := runner.Gather(ctx, &p, c.Commit, nil)
	if err != nil {
		return false, err
	}
	if err := r.Prepare(ctx, inputs); err != nil {
		return false, err
	}
	result, err := r.Step(ctx, runner.Setup, config.Step{Run: m.command, Dir: m.dir})
	if err != nil {
		return false, err
	}
	if result.ExitCode != 0 {
		m.failure = fmt.Errorf("%w, which `%s` could not make again: %s",
			conflictIn(m.files), text.Headline(m.command, 80), runner.Cause(result.Output))
		return false, nil
	}
	m.failure = nil
	made, err := r.Slot.Snapshot(ctx, worktree.Work{Task: c.task.ID, Start: c.Commit, Message: "Regenerate shared files"})
	if err != nil {
		return false, err
	}
	changes, err := p.Repo.Changes(ctx, c.Commit, made.Commit)
	if err != nil {
		return false, err
	}
	regenerated := c.regenerated()
	m.leftOut = slices.DeleteFunc(git.Paths(changes), func(path verify.Path) bool { return has(regenerated, path) })
	own := slices.DeleteFunc(changes, func(change git.Change) bool { return !has(m.files, change.Path) })
	return len(own) > 0, c.edit(ctx, own)
}

func conflictIn(files []sides) *git.ConflictError {
	conflict := &git.ConflictError{}
	for _, file := range files {
		conflict.Paths = append(conflict.Paths, file.path)
	}
	return conflict
}

// mustKeepSomething fails if making files again has undone the whole change, which would pass for one that has landed.
// lacked is the paths in which the other commit did not have the change already.
func (c *combiner) mustKeepSomething(ctx context.Context, files []sides, lacked []verify.Path) error {
	undone := slices.DeleteFunc(slices.Clone(files), func(file sides) bool { return !slices.Contains(lacked, file.path) })
	if len(undone) == 0 {
		return nil
	}
	changes, err := c.p.Repo.Changes(ctx, c.onto, c.Commit)
	if err != nil {
		return err
	}
	if len(changes) > 0 {
		return nil
	}
	return fmt.Errorf("%w, and `%s` makes that again with nothing of this change",
		conflictIn(undone), text.Headline(undone[0].command, 80))
}

// noteOutcome records that a file was made again, and warns if it lacks some of what the task wrote in it.
func (c *combiner) noteOutcome(ctx context.Context, file sides) error {
	files, err := c.p.Repo.Files(ctx, c.Commit, file.path)
	if err != nil {
		return err
	}
	made := files[file.path]
	if file.ours == file.theirs && made == file.ours {
		return nil
	}
	c.IsRegenerated = true
	name := text.Inline(string(file.path))
	texts, err := c.read(ctx, file.base, file.theirs, made)
	if errors.Is(err, errNotText) {
		c.warn("%s was made again, and may lack what the task wrote in it", name)
		return nil
	}
	if err != nil {
		return err
	}
	added := strings.Join(linesNotIn(texts[1], texts[0]), "\n")
	if dropped := linesNotIn(added, texts[2]); len(dropped) > 0 {
		c.warn("%s was made again, and lacks %s that the task wrote in it, such as %q",
			name, text.Count(len(dropped), "line"), text.Headline(dropped[0], 80))
	}
	return nil
}

// linesNotIn returns the lines of content that other lacks.
func linesNotIn(content, other string) (lines []string) {
	isSeen := map[string]bool{"": true}
	for line := range strings.Lines(other) {
		isSeen[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if !isSeen[line] {
			lines = append(lines, line)
			isSeen[line] = true
		}
	}
	return lines
}
