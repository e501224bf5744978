package testdiff

import (
	"slices"
	"strings"

	"glider/verify"
)

// fileCauses is what a file shows of why a runner misses its tests.
type fileCauses struct {
	// ofAll keeps the runner from the whole file.
	ofAll string
	// isTaken is true if the runner takes the file, or those like it.
	isTaken bool
	// usual has the causes that tests of the start had there too, which the project's settings must make good.
	usual map[string]bool
	// constructed has the Python classes that have an __init__.
	constructed map[string]bool
}

// cause says what keeps the runner from a test that it is meant to run, if it did not run. It is "" if nothing shows.
func (w *witness) cause(t *newTest) string {
	if w.results == nil || !w.reaches(t.file) || t.isLeftOut() || t.isOff() || w.filters(t) || !w.standsAlone(t) {
		return ""
	}
	if w.files[t.file] == nil {
		w.files[t.file] = w.study(t)
	}
	file := w.files[t.file]
	if file.ofAll != "" {
		return file.ofAll
	}
	cause := t.flaw
	if cause == "" {
		cause = w.causeInSource(t.test, file)
	}
	if !file.isTaken || file.usual[cause] {
		return ""
	}
	return cause
}

// study takes any new test of the file.
func (w *witness) study(t *newTest) *fileCauses {
	file := &fileCauses{usual: map[string]bool{}, constructed: w.constructedClasses(t.file)}
	var old, now []*test
	if t.lang != nil {
		old, now = namedTests(w.change.Before, t.file), namedTests(w.change.After, t.file)
	}
	for _, other := range old {
		file.usual[w.causeInSource(other, file)] = true
	}
	added := w.ofFile[t.file]
	isNamed := func(t *newTest) bool { return w.fateByName(t) > fateUnknown }
	hasMovedIn := len(now) > len(old)+len(added)
	file.isTaken = w.lists(t.file) || w.namesMostOf(old) || slices.ContainsFunc(added, isNamed) ||
		hasMovedIn && w.namesMostOf(now)
	isNew := !has(w.change.Before, t.file)
	switch {
	case file.isTaken:
	case t.lang == &rust && w.isOwn():
		file.isTaken = len(now) == 0 && w.by == byCargo
		if isNew {
			file.ofAll = w.undeclaredModule(t.file)
		}
	default:
		n := w.neighboursOf(t)
		model, isCovered := w.modelAmong(n)
		file.isTaken = isCovered && !w.isApart(t.file, n)
		if file.isTaken && isNew && t.lang != &golang {
			file.ofAll = w.causeInPlace(t.file, n, model)
		}
	}
	return file
}

// isOwn reports whether the runner is known to be one of the ecosystem's.
func (w *witness) isOwn() bool {
	return slices.Contains(w.ecosystem.runners, w.by) || w.ecosystem.command().MatchString(w.run.Definition)
}

// modelAmong returns a neighbour that the runner takes, unless the check picks it by name.
func (w *witness) modelAmong(n *neighbours) (model verify.Path, ok bool) {
	at := slices.IndexFunc(n.samples, func(s neighbour) bool { return w.lists(s.file) || w.namesMostOf(s.tests) })
	onlyCounts := !w.namesAll && len(w.listed) == 0
	if at < 0 && onlyCounts && n.areMost && w.isOwn() {
		at = 0
	}
	isPicked := func(s neighbour) bool { return strings.Contains(w.run.Definition, nameOf(s.file)) }
	if at < 0 || !w.ecosystem.isListed && slices.ContainsFunc(n.samples, isPicked) {
		return "", false
	}
	return n.samples[at].file, true
}

// causeInSource finds what is wrong with one test of a file that the runner takes.
func (w *witness) causeInSource(t *test, file *fileCauses) string {
	switch {
	case t.nested && (t.lang == &rust || w.by == byMocha):
		return "it is nested in another test; move it out"
	case t.lang == &python:
		return w.causeInPython(t, file)
	case t.lang != &java:
		return ""
	case t.hidden != "" && t.hidden != javaHides(t.file, code{}):
		return t.hidden
	}
	content, _ := w.change.After.Read(t.file)
	if len(t.scope) > 1 && !containsAny(content, []string{"@Nested", "Enclosed"}) {
		return "its class is inside another, and has no @Nested"
	}
	return ""
}

func (w *witness) causeInPython(t *test, file *fileCauses) string {
	class := ""
	if len(t.scope) > 0 {
		class = t.scope[len(t.scope)-1]
	}
	isPlainClass := t.hidden != "" && t.hidden != pythonHides(t.file, code{})
	content, _ := w.change.After.Read(t.file)
	hasNoBase := class == "" || isPlainClass || strings.Contains(content, "class "+class+":")
	switch {
	case class != "" && w.usesOf(class) > 1:
		return "" // something may inherit it
	case w.by == byUnittest && hasNoBase:
		return "unittest takes only the methods of a unittest.TestCase"
	case isPlainClass:
		return "pytest takes only classes whose names start with Test"
	case w.by == byPytest && hasNoBase && file.constructed[class]:
		return "pytest leaves out a class that has an __init__"
	}
	return ""
}

// constructedClasses returns the classes of a Python file that have an __init__.
func (w *witness) constructedClasses(file verify.Path) map[string]bool {
	content, _ := w.change.After.Read(file)
	if languageOf(file) != &python || !strings.Contains(content, "def __init__") {
		return nil
	}
	classes := map[string]bool{}
	class := ""
	for _, b := range python.blocks(python.read(content)) {
		if b.role == group {
			class = b.name
		}
		classes[class] = classes[class] || b.name == "__init__"
	}
	return classes
}
