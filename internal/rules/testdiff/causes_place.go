package testdiff

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

var (
	otherSuite = text.Pattern(`(^|[/._-])(?i:e2e|end.to.end|integration|acceptance|functional|system|smoke|slow|manual|` +
		`live|browsers?|cy|cypress|playwright|visual|ui|bench\w*|perf\w*|load|stress|fuzz\w*|examples?|docs?|demos?|` +
		`types|typings?|test-d|expand|deno|bun)([/._-]|$)|(IT|ITCase|Benchmark)\.\w+$`)
	otherRunner = text.Pattern(`['"](@playwright/|cypress|@wdio/|detox|tsd['"]|tstyche|expect-type|bun:test|@std/|jsr:)`)
	manifests   = strings.Fields("go.mod package.json pyproject.toml setup.py Cargo.toml pom.xml build.gradle " +
		"build.gradle.kts Gemfile composer.json mix.exs")
)

// isApart reports whether a file belongs to another project or suite than its neighbours.
func (w *witness) isApart(file verify.Path, n *neighbours) bool {
	content, _ := w.change.After.Read(file)
	isProject := func(folder verify.Path) bool {
		return slices.ContainsFunc(manifests, func(name string) bool { return has(w.change.After, join(folder, name)) })
	}
	ownPart := strings.TrimPrefix(string(file), string(n.folder)+"/")
	if n.haveShapeOf(file) && strings.Count(nameOf(file), ".") < 3 {
		ownPart = strings.TrimSuffix(ownPart, nameOf(file)) // the rest of its name is its subject
	}
	isFarOff := !n.haveDirect() && (n.folder.Contains(w.run.Check.folder()) || isProject(n.folder))
	return isFarOff || slices.ContainsFunc(n.foldersTo(file), isProject) ||
		otherSuite().MatchString(ownPart) || otherRunner().MatchString(content)
}

// causeInPlace compares a new file with its neighbours, of which the runner takes the model.
func (w *witness) causeInPlace(file verify.Path, n *neighbours, model verify.Path) string {
	folders := n.foldersTo(file)
	switch {
	case w.ecosystem.isListed:
		return w.unlisted(file, model)
	case w.setsUpTests() || w.settingsName(folders):
		return ""
	case !n.haveShapeOf(file):
		return "the runner does not take a file of that name; it takes " + shapeOf(model) + ", such as " + string(model)
	case w.by == byUnittest:
		return w.missingInit(folders)
	case languageOf(file) == &java:
		return w.otherJUnit(file, n)
	case len(folders) > 0 && n.haveDirect() && languageOf(file) != &python:
		return "the runner takes the tests in " + string(n.folder) + ", and not those in folders below it"
	}
	return ""
}

func (w *witness) missingInit(folders []verify.Path) string {
	for _, folder := range slices.Backward(folders) {
		if !has(w.change.After, join(folder, "__init__.py")) {
			return string(folder) + " has no __init__.py, so unittest does not look into it"
		}
	}
	return ""
}

var junitImport = text.Pattern(`\bimport (org\.junit(\.jupiter\.api)?|org\.testng\.annotations)\.(Test|\*)`)

func (w *witness) otherJUnit(file verify.Path, n *neighbours) string {
	frameworkOf := func(tree Tree, file verify.Path) string {
		content, _ := tree.Read(file)
		if match := junitImport().FindStringSubmatch(content); match != nil {
			return match[1]
		}
		return ""
	}
	own, usual := frameworkOf(w.change.After, file), frameworkOf(w.change.Before, n.samples[0].file)
	isAlike := func(s neighbour) bool { return frameworkOf(w.change.Before, s.file) == own }
	if own == "" || usual == "" || slices.ContainsFunc(n.samples, isAlike) {
		return ""
	}
	return "its @Test is from " + own + ", and that of the tests that run is from " + usual
}

// unlisted looks for a build file that names the model and not the new file.
func (w *witness) unlisted(file, model verify.Path) string {
	list := verify.Path("")
	for folder := file; folder != verify.Root; {
		folder = folderOf(folder)
		for _, name := range []string{"CMakeLists.txt", "Makefile", "Makefile.am", "meson.build"} {
			content, _ := w.change.After.Read(join(folder, name))
			if strings.Contains(content, stemOf(file)) || buildGlob().MatchString(content) {
				return ""
			}
			if list == "" && strings.Contains(content, stemOf(model)) {
				list = join(folder, name)
			}
		}
	}
	if list == "" || w.isUsedElsewhere(file) {
		return ""
	}
	return string(list) + " names " + stemOf(model) + ", and nothing builds this file"
}

var buildGlob = text.Pattern(`(?i)\bGLOB|\$\(wildcard|aux_source_directory`)

// undeclaredModule finds a Rust file that is no target of cargo's, and that no mod leads to.
func (w *witness) undeclaredModule(file verify.Path) string {
	name, folder := stemOf(file), folderOf(file)
	if name == "mod" {
		name, folder = nameOf(folder), folderOf(folder)
	}
	isTarget := slices.Contains([]string{"main", "lib", "build"}, name) || nameOf(folder) == "bin" ||
		nameOf(folder) == "tests" && has(w.change.After, join(folderOf(folder), "Cargo.toml")) && stemOf(file) != "mod"
	parents := []verify.Path{join(folder, "mod.rs"), join(folder, "lib.rs"), join(folder, "main.rs"), folder + ".rs"}
	parents = slices.DeleteFunc(parents, func(parent verify.Path) bool { return !has(w.change.After, parent) })
	declares := func(other verify.Path) bool {
		content, _ := w.change.After.Read(other)
		return other != file && containsAny(content, []string{"mod " + name + ";", "r#" + name + ";", nameOf(file) + `"`})
	}
	switch {
	case isTarget || slices.ContainsFunc(parents, declares) || slices.ContainsFunc(w.change.Changed, declares):
		return ""
	case len(parents) > 0:
		return "nothing declares the module; add `mod " + name + ";` to " + string(parents[0])
	case otherSuite().MatchString(string(folder)) || slices.ContainsFunc(w.change.Before.Paths(), folder.Contains):
		return ""
	}
	return "nothing declares the module, and cargo takes only the files that are directly in tests"
}

var (
	settingsFile = text.Pattern(`(?i)(^|/)(\.?[\w.-]*(config|rc|conf)\.\w+|\.rspec|conftest\.py|\w*file(\.\w+)?|` +
		`[^/]*\.(json|toml|ya?ml|ini|cfg|xml|dist|gradle|kts|csproj|sh))$`)
	aboutTests = text.Pattern(`(?i)test|spec|mocha`)
)

// setsUpTests reports whether the change writes of tests in a settings file, as one does that starts a new suite.
func (in *inquiry) setsUpTests() bool {
	if in.setsUp == nil {
		in.setsUp = new(slices.ContainsFunc(in.change.Changed, func(file verify.Path) bool {
			if !settingsFile().MatchString(string(file)) || in.change.Layout.IsTest(file) {
				return false
			}
			before, _ := in.change.Before.Read(file)
			after, _ := in.change.After.Read(file)
			return slices.ContainsFunc(without(lines(after), lines(before)), aboutTests().MatchString)
		}))
	}
	return *in.setsUp
}

// settingsName reports whether the check, or a settings file beside it, names one of some folders.
func (w *witness) settingsName(folders []verify.Path) bool {
	if len(folders) == 0 {
		return false
	}
	if w.settingsWords == nil {
		w.settingsWords = identifier().FindAllString(w.run.Definition, -1)
		for _, file := range w.change.After.Paths() {
			isLock := strings.Contains(nameOf(file), "lock")
			if folderOf(file) == w.run.Check.folder() && !isLock && settingsFile().MatchString(string(file)) {
				content, _ := w.change.After.Read(file)
				w.settingsWords = append(w.settingsWords, identifier().FindAllString(content, -1)...)
			}
		}
	}
	return slices.Contains(w.settingsWords, nameOf(folders[len(folders)-1]))
}
