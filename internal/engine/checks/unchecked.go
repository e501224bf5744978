package checks

import (
	"slices"

	"glider/internal/data/config"
	"glider/internal/proc/git"
	"glider/internal/rules/toolchain"
	"glider/verify"
)

// unchecked returns the changed paths that none of the plan's checks covers.
func (p Plan) unchecked() (paths []verify.Path) {
	// A task's own check was written for this change, wherever that lies.
	own := ownCommands(p.request)
	if slices.ContainsFunc(p.checks, func(c check) bool { return slices.Contains(own, c.Run) }) {
		return nil
	}
	isUnnoticed := p.unnoticed()
	for _, file := range p.change.Paths {
		if isUnnoticed(file) || !slices.ContainsFunc(p.checks, func(c check) bool { return p.covers(c, file) }) {
			paths = append(paths, file)
		}
	}
	return paths
}

// unnoticed goes by what glider check has seen. A change to tests may have brought any folder in.
func (p Plan) unnoticed() func(verify.Path) bool {
	folders := unnoticedFolders(p.project)
	if len(folders) == 0 || slices.ContainsFunc(p.change.Paths, p.project.Config.Tests.Layout().IsTest) {
		return func(verify.Path) bool { return false }
	}
	projects := projectsIn(p.trees.before)
	return func(file verify.Path) bool {
		return toolchain.IsSource(file) && slices.Contains(folders, sourceFolder(file, projects))
	}
}

// covers goes by what the config says of a check: its paths, or else its folder.
func (p Plan) covers(c check, file verify.Path) bool {
	if len(c.Paths) == 0 {
		return c.Dir == "" || verify.Path(c.Dir).Contains(file)
	}
	if isLink(p.trees.before.entries[file]) || isLink(p.trees.after.entries[file]) {
		return c.runsFor([]verify.Path{file}, file)
	}
	return c.runsFor([]verify.Path{file})
}

// runsFor reports whether a change to those files brings the check in.
func (c check) runsFor(changed []verify.Path, links ...verify.Path) bool {
	return len(config.StepsFor([]config.Step{c.Step}, changed, links...)) > 0
}

func isLink(entry git.Entry) bool {
	return entry.Kind() == verify.Symlink || entry.Kind() == verify.Submodule
}
