package toolchain

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

// deepestProject is how many folders down a project is looked for.
const deepestProject = 4

// notProjects are folders whose manifests belong to samples, to tests, to other people or to a build.
var notProjects = text.Pattern(`(?i)^(_.*|(.*[-_.])?(examples?|samples?|demos?|fixtures?|templates?)|(examples?|samples?)[-_].*|` +
	`tests?|specs?|test[-_]?(data|cases|projects)|docs?|bench(es|marks?)?|fuzz(ing)?|playgrounds?|` +
	`vendored|vendors|(third|3rd)[-_]?party|externals?|extern|deps|subprojects|bower_components|Pods|` +
	`build|dist|target|out|obj)$`)

// project is a folder in which a toolchain has tests.
type project struct {
	tree
	known *toolchain
}

// Detect returns a suggestion for each project that has tests, at the top of root or in a folder below it.
// Each has at least one check. isInstalled says whether this machine has a program.
func Detect(root fs.FS, isInstalled func(program string) bool) []Suggestion {
	var found []Suggestion
	var projects []project
	top := tree{FS: root, root: root, dir: ".", isInstalled: isInstalled}
	folders := append([]tree{top}, slices.DeleteFunc(top.subfolders(), tree.isNoProject)...)
	for _, folder := range folders {
		for i := range toolchains {
			candidate := project{folder, &toolchains[i]}
			if candidate.known.suggest == nil || slices.ContainsFunc(projects, candidate.isPartOf) {
				continue
			}
			suggestion := candidate.known.suggest(folder)
			if len(suggestion.Checks) > 0 {
				found = append(found, folder.place(suggestion))
				projects = append(projects, candidate)
			}
		}
	}
	// A Makefile's target may be anything, so it comes after every real test runner.
	for _, folder := range folders {
		suggestion := suggestMake(folder, projects)
		if len(suggestion.Checks) > 0 {
			found = append(found, folder.place(suggestion))
			projects = append(projects, project{folder, &toolchain{}})
		}
	}
	return found
}

// isPartOf reports whether the checks of a project further up run this one's tests.
func (p project) isPartOf(outer project) bool {
	inside, isBelow := outer.pathTo(p.tree)
	return isBelow && outer.known == p.known && p.known.covers != nil && p.known.covers(outer.tree, inside)
}

func coversAll(tree, string) bool { return true }

// subfolders returns those in which a project may lie, outer ones first.
func (t tree) subfolders() (folders []tree) {
	_ = fs.WalkDir(t.FS, ".", func(folder string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fs.SkipDir
		case !entry.IsDir(), folder == ".":
			return nil
		case isForeign(entry.Name()), notProjects().MatchString(entry.Name()), strings.Count(folder, "/") >= deepestProject:
			return fs.SkipDir
		}
		folders = append(folders, t.sub(folder))
		return nil
	})
	return folders
}

// isNoProject spares asking every toolchain about every folder.
func (t tree) isNoProject() bool {
	// The config has to be able to name it.
	if pattern, err := verify.ParsePattern(t.dir); err != nil || string(pattern) != t.dir {
		return true
	}
	entries, _ := fs.ReadDir(t.FS, ".")
	return !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return IsManifest(verify.Path(entry.Name())) || entry.Name() == "test" || entry.Name() == "tests"
	})
}

// place says where a suggestion's commands run, and which changes call for them.
func (t tree) place(suggestion Suggestion) Suggestion {
	if !t.isTop() {
		suggestion.Dir, suggestion.Paths = t.dir, t.inputs()
	}
	return suggestion
}

var outwardPath = text.Pattern(`(\.\./)+[\w@./-]*|\.\.(?m:["']|$)`)

// inputs returns the project's folder, and whatever its manifests lead to outside it, such as a library beside it.
// It returns nil if that is the whole repository.
func (t tree) inputs() []string {
	inputs := []string{t.dir}
	for i := 0; i < len(inputs); i++ {
		for _, target := range t.at(".").namedByManifestsIn(inputs[i]) {
			if target == "." {
				return nil
			}
			if !slices.ContainsFunc(inputs, func(in string) bool { return verify.Path(in).Contains(verify.Path(target)) }) {
				inputs = append(inputs, target)
			}
		}
	}
	return inputs
}

// namedByManifestsIn returns the paths that they name with "..". One to a manifest stands for its folder.
func (t tree) namedByManifestsIn(folder string) (targets []string) {
	for file := range t.sub(folder).files() {
		file = path.Join(folder, file)
		isSettings := IsManifest(verify.Path(file)) || matches("tsconfig*.json", path.Base(file))
		if !isSettings || IsLockfile(verify.Path(file)) || path.Ext(file) == ".patch" {
			continue
		}
		for _, written := range outwardPath().FindAllString(strings.ReplaceAll(t.read(file), `\`, "/"), -1) {
			target := path.Join(path.Dir(file), strings.Trim(written, `"'`))
			if _, err := fs.Stat(t.FS, target); err != nil {
				continue
			}
			if IsManifest(verify.Path(target)) {
				target = path.Dir(target)
			}
			targets = append(targets, target)
		}
	}
	return targets
}
