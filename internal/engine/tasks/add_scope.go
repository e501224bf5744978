package tasks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/engine/project"
	"glider/internal/lib/advice"
	"glider/internal/lib/durable"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/verify"
)

// CleanPaths checks paths and globs that someone wrote, and drops repeats.
func CleanPaths(p *project.Project, written []verify.Pattern) ([]verify.Pattern, error) {
	var paths []verify.Pattern
	for _, one := range written {
		if here := p.WildcardFolder(); here != "" && filepath.IsAbs(string(one)) {
			return nil, fault.New(fault.Usage, "the name of the folder %q would be read as a glob", here).
				Next("run this from the repository's root")
		}
		path, err := verify.ParsePattern(string(one))
		if err != nil {
			return nil, fault.New(fault.Usage, "%w", err)
		}
		base := string(path.Base())
		switch {
		case strings.Count(string(path), ",") > strings.Count(base, ","):
			return nil, fault.New(fault.Usage, "glob %q has a comma, and braces are plain", path).
				Next("give each glob by itself")
		case durable.Exists(filepath.Join(p.Repo.Dir(), base)) && !path.IsGlob():
		case strings.Contains(base, ",") && !durable.Exists(filepath.Join(p.Repo.Dir(), base)):
			return nil, fault.New(fault.Usage, "path %q has a comma and does not exist", path).
				Next("give each path by itself%s", advice.Either{Shell: ": --allow A --allow B, or one to a line in a file"})
		case slices.Contains(strings.Split(string(path), "/"), "~"):
			return nil, fault.New(fault.Usage, "path %q has a ~ that no shell expanded", path).
				Next("name a file or a folder inside the repository, without ~")
		case path == "..." || strings.HasSuffix(string(path), "/..."):
			return nil, fault.New(fault.Usage, "path %q is a Go package pattern", path).
				Next("name the folder, %s, which includes all below it", filepath.Dir(string(path)))
		}
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func (a *adder) scope() (err error) {
	if a.AllowedPaths, err = CleanPaths(a.p, a.AllowedPaths); err != nil {
		return err
	}
	if a.DeniedPaths, err = CleanPaths(a.p, a.DeniedPaths); err != nil {
		return fault.Blame(advice.DeniedPaths, err)
	}
	a.ReadOnly = a.ReadOnly || a.agent.ReadOnly
	if a.ReadOnly {
		if len(a.AllowedPaths) > 0 {
			a.warn("the task is read-only, so it may not change even its allowed paths")
		}
		return nil
	}
	if err := withinAgent(a.agent.Name, a.agent.AllowedPaths, a.AllowedPaths); err != nil {
		return err
	}
	if len(a.AllowedPaths) == 0 {
		a.AllowedPaths = a.agent.AllowedPaths
	}
	if len(a.AllowedPaths) == 0 {
		return fault.New(fault.Usage, "the task has no scope").
			Next("name what it may change with %s%s, or make it %s",
				advice.AllowedPaths.As("PATH"), advice.Either{Shell: " (allowed_paths in a file)"}, advice.ReadOnly)
	}
	isDenied := func(allowed verify.Pattern) bool {
		return slices.ContainsFunc(a.DeniedPaths, func(denied verify.Pattern) bool { return denied.Covers(allowed) })
	}
	if len(slices.DeleteFunc(slices.Clone(a.AllowedPaths), isDenied)) == 0 {
		return fault.New(fault.Usage, "every allowed path is also denied, so the task could change nothing").
			About(advice.DeniedPaths).
			Next("narrow %s", advice.DeniedPaths)
	}
	for _, allowed := range a.AllowedPaths {
		base := allowed.Base()
		if twin := otherCase(a.p.Repo.Dir(), base); twin != base {
			a.warn("%s does not exist, but %s does, and letter case counts", base, text.Inline(string(twin)))
		}
		if a.aimsAtProtected(allowed) {
			a.warn("%s is protected, and a glob never opens a protected path; allow the file or its folder by name", allowed)
		}
	}
	return nil
}

// aimsAtProtected tries the scope on a file that is named as the glob is, and so matches it.
func (a *adder) aimsAtProtected(allowed verify.Pattern) bool {
	if !allowed.IsGlob() {
		return false
	}
	change := verify.Change{Path: verify.Path(allowed), After: verify.File}
	violations := a.p.Config.ScopeOf(a.Request).Judge([]verify.Change{change}, nil)
	return len(violations) > 0 && violations[0].Cause == verify.ProtectedPath
}

// withinAgent fails if paths go beyond those that an agent's file gives it.
func withinAgent(agent string, limits, paths []verify.Pattern) error {
	for _, path := range paths {
		if len(limits) > 0 && !slices.ContainsFunc(limits, func(limit verify.Pattern) bool { return limit.Covers(path) }) {
			return fault.New(fault.Usage, "agent %q may change only %s, and a task cannot widen that to %s",
				agent, text.List(limits), path).
				Next("allow a path inside those, or edit allowed_paths in the agent's file")
		}
	}
	return nil
}

// otherCase returns path as it is spelt on disk.
func otherCase(root string, path verify.Path) verify.Path {
	segments := strings.Split(string(path), "/")
	for i, segment := range segments {
		entries, _ := os.ReadDir(filepath.Join(root, filepath.Join(segments[:i]...)))
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), segment) {
				segments[i] = entry.Name()
				if segments[i] == segment {
					break
				}
			}
		}
	}
	return verify.Path(strings.Join(segments, "/"))
}
