package checks

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"glider/internal/engine/runner"
	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/toolchain"
	"glider/verify"
)

// mostProbes is how many more runs a trial spends on finding the folders that no check notices.
const mostProbes = 12

// folderSearch finds the source folders in which no check notices broken files.
// It breaks many at a time, and splits a group only if a failure does not say where it lies.
type folderSearch struct {
	Plan

	r      *runner.Runner
	files  map[verify.Path][]git.Change
	folder map[verify.Path]verify.Path
	probes int

	unnoticed, untried []verify.Path
}

// searchFolders takes what the checks did with all of those files broken.
func (p Plan) searchFolders(
	ctx context.Context, r *runner.Runner, broken []git.Change, executions []execution,
) (*folderSearch, error) {
	s := &folderSearch{Plan: p, r: r, files: map[verify.Path][]git.Change{}, folder: map[verify.Path]verify.Path{}}
	projects := projectsIn(p.trees.after)
	for _, file := range broken {
		if toolchain.IsSource(file.Path) {
			folder := sourceFolder(file.Path, projects)
			s.folder[file.Path] = folder
			s.files[folder] = append(s.files[folder], file)
		}
	}
	err := s.narrow(ctx, slices.Sorted(maps.Keys(s.files)), p.checks, executions)
	slices.Sort(s.unnoticed)
	return s, err
}

// projectsIn returns the folders that have a manifest.
func projectsIn(t *tree) map[verify.Path]bool {
	projects := map[verify.Path]bool{}
	for _, file := range t.Paths() {
		if toolchain.IsManifest(file) {
			projects[verify.Path(path.Dir(string(file)))] = true
		}
	}
	return projects
}

// sourceFolder returns the folder that holds a file at the top of its project, or that top itself.
func sourceFolder(file verify.Path, projects map[verify.Path]bool) verify.Path {
	folder := path.Dir(string(file))
	for !projects[verify.Path(folder)] && path.Dir(folder) != "." && !projects[verify.Path(path.Dir(folder))] {
		folder = path.Dir(folder)
	}
	return verify.Path(folder)
}

// narrow takes what some checks did with a group of folders broken.
func (s *folderSearch) narrow(ctx context.Context, group []verify.Path, checks []check, executions []execution) error {
	hasFailed := false
	rest := slices.Clone(group)
	for i, done := range executions {
		if done.ExitCode == 0 || !checks[i].runsFor(s.pathsOf(group...)) {
			continue
		}
		hasFailed = true
		blamed := s.blamed(checks[i], done.Output)
		rest = slices.DeleteFunc(rest, func(folder verify.Path) bool { return blamed[folder] })
	}
	switch {
	case !hasFailed:
		s.unnoticed = append(s.unnoticed, group...)
		return nil
	case len(rest) < len(group):
		return s.probe(ctx, rest)
	}
	return s.halve(ctx, group)
}

// halve takes a group of which some folder is noticed.
func (s *folderSearch) halve(ctx context.Context, group []verify.Path) error {
	if len(group) == 1 {
		return nil
	}
	if err := s.probe(ctx, group[:len(group)/2]); err != nil {
		return err
	}
	return s.probe(ctx, group[len(group)/2:])
}

// probe breaks a group of folders, and runs the checks that such a change would meet.
func (s *folderSearch) probe(ctx context.Context, group []verify.Path) error {
	paths := s.pathsOf(group...)
	checks := slices.DeleteFunc(slices.Clone(s.checks), func(c check) bool { return !c.runsFor(paths) })
	if len(group) == 0 || len(checks) == 0 {
		s.unnoticed = append(s.unnoticed, group...)
		return nil
	}
	if s.probes == mostProbes {
		s.untried = append(s.untried, group...)
		return nil
	}
	s.probes++
	var files []git.Change
	for _, folder := range group {
		files = append(files, s.files[folder]...)
	}
	executions, err := s.executeBroken(ctx, s.r, files, checks)
	if runner.IsSetupFailure(err) {
		return s.halve(ctx, group)
	}
	if err != nil {
		return err
	}
	return s.narrow(ctx, group, checks, executions)
}

func (s *folderSearch) pathsOf(folders ...verify.Path) (paths []verify.Path) {
	for _, folder := range folders {
		for _, file := range s.files[folder] {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// A broken file has one line, so that is where any tool finds the error.
var errorInFirstLine = text.Pattern(`([^\s"'(]+)(:1\b|\(1,|", line 1\b)`)

// blamed returns the folders in whose files a check's output puts an error.
func (s *folderSearch) blamed(c check, output string) map[verify.Path]bool {
	folders := map[verify.Path]bool{}
	for _, match := range errorInFirstLine().FindAllStringSubmatch(output, -1) {
		name, isAbsolute := strings.CutPrefix(match[1], s.r.Slot.Root+"/")
		if !isAbsolute {
			name = path.Join(string(c.Dir), name)
		}
		file := verify.Path(name)
		if folder, isBroken := s.folder[file]; isBroken && c.runsFor([]verify.Path{file}) {
			folders[folder] = true
		}
	}
	return folders
}
