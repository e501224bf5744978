package testdiff

import (
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

// newTest is a test that a change adds. Where the source is not read, it is a whole file and has no name.
type newTest struct {
	*test
	ecosystem *ecosystem
	// flaw says what keeps it from being a test, if it only looks like one.
	flaw string
}

func (t *newTest) isOff() bool {
	return t.lang != nil && slices.ContainsFunc(t.skips, t.lang.off().MatchString)
}

// isLeftOut is true under a build tag or a cfg.
func (t *newTest) isLeftOut() bool { return t.hidden != "" && (t.lang == &golang || t.lang == &rust) }

// additions is the tests that a change adds.
type additions struct {
	change Change
	tests  []*newTest
	ofFile map[verify.Path][]*newTest
	// isSteady is true if nothing in the diff takes a test or a case away, so that new ones have to raise the count.
	isSteady bool
	// uses counts the words of the changed test files, once it is asked for, and ownUses those of each.
	uses    map[string]int
	ownUses map[verify.Path]map[string]int
	// helperFiles remembers isHelperFile.
	helperFiles map[verify.Path]bool
}

var (
	goNearFile = text.Pattern(`(^|/)(test_[^/]*|[^/]*(_tests|[.-]test))\.go$`)
	// An example may only be compiled, and a suite's runner has its own names for methods.
	goUnnamed = text.Pattern(`^func\s*(\(|Example)`)
)

func additionsOf(c Change) *additions {
	p := pairTests(c)
	a := &additions{change: c, ofFile: map[verify.Path][]*newTest{}, helperFiles: map[verify.Path]bool{}}
	a.isSteady = !slices.ContainsFunc(p.pairs, func(pair *pair) bool {
		return pair.after == nil || pair.merged || squeeze(pair.before.unnamedHead()) != squeeze(pair.after.unnamedHead())
	})
	for _, t := range p.added() {
		isSubtest := t.nested && (t.lang == &golang || strings.HasPrefix(t.head, "t."))
		if t.name != "" && !isSubtest && (t.lang != &golang || !goUnnamed().MatchString(t.head)) {
			a.add(t, "")
		}
	}
	for _, file := range c.Changed {
		e := ecosystemOf(file)
		switch {
		case e == nil || foreignFolder().MatchString(string(file)):
		case e.test != nil:
			a.isSteady = a.isSteady && (!c.Layout.IsTest(file) || e.countIn(c.After, file) >= e.countIn(c.Before, file))
		case goNearFile().MatchString(string(file)) && !mayHoldTests(file):
			a.addMisnamedGo(file)
		case c.Layout.mayRead(file):
			a.addLookalikes(file)
		}
	}
	for _, file := range c.unreadTestFiles() {
		e := ecosystemOf(file)
		if e != nil && !foreignFolder().MatchString(string(file)) && e.countIn(c.After, file) > 0 {
			a.add(&test{file: file}, "")
		}
	}
	return a
}

func (a *additions) add(t *test, flaw string) {
	e := ecosystemOf(t.file)
	isTest := t.lang == &rust || t.lang == &golang || a.change.Layout.IsTest(t.file)
	if e == nil || !isTest {
		return
	}
	added := &newTest{test: t, ecosystem: e, flaw: flaw}
	a.tests = append(a.tests, added)
	a.ofFile[t.file] = append(a.ofFile[t.file], added)
}

func (a *additions) addMisnamedGo(file verify.Path) {
	if has(a.change.Before, file) {
		return
	}
	for _, t := range readTests(a.change.After, file) {
		if goTestHead().MatchString(t.head) && a.usesOf(t.name) == 1 {
			a.add(t, "go test reads only files whose names end in _test.go")
		}
	}
}

// lookalike is a function that is written as a test, and that its runner does not take for one.
type lookalike struct {
	head pattern
	flaw string
}

var goTestHead = text.Pattern(`^func [tT]est\w+\(\w+ \*testing\.T\)\s*$`)

var lookalikes = map[*language]lookalike{
	&golang: {goTestHead, "go test takes only names that start with Test and go on with no small letter"},
	&rust:   {text.Pattern(`^(async )?fn test_\w+\(\)\s*$`), "it has no #[test]"},
	&java:   {text.Pattern(`^\s*(public )?void test\w+\(\)[\w\s,]*$`), "it has no @Test"},
	&python: {
		text.Pattern(`^(\s*@pytest\.mark\..*\n)*\s*(async )?def test\w*\(`),
		"it is nested in another function; move it out",
	},
}

// addLookalikes adds the new functions that look like tests, assert, and are called from nowhere.
func (a *additions) addLookalikes(file verify.Path) {
	lang := languageOf(file)
	like, isKnown := lookalikes[lang]
	content, _ := a.change.After.Read(file)
	if !isKnown || !strings.Contains(content, "test") {
		return
	}
	before, _ := a.change.Before.Read(file)
	for _, t := range untakenFunctions(lang, lang.read(content)) {
		isLike := like.head().MatchString(t.head) && t.asserts() > 0 && !strings.Contains(t.body.bare, ".Helper()")
		if isLike && !strings.Contains(before, t.name) && a.usesOf(t.name) == 1 {
			t.file = file
			a.add(t, like.flaw)
		}
	}
}

// untakenFunctions returns a file's helpers. For Python it returns the functions inside its tests.
func untakenFunctions(lang *language, c code) (all []*test) {
	note := func(c code, b block) {
		head, body := c.plain[b.start:min(b.body, b.end)], c.slice(min(b.body, b.end), b.end)
		all = append(all, &test{lang: lang, name: b.name, head: head, body: body})
	}
	for _, b := range lang.blocks(c) {
		if lang != &python && b.role == helper {
			note(c, b)
		}
		if lang != &python || b.role != testCase {
			continue
		}
		body := c.slice(b.body, b.end)
		inner := lang.blocks(body)
		// A class in a test is the input of a test of some runner.
		if !slices.ContainsFunc(inner, func(b block) bool { return b.role == group }) {
			for _, function := range inner {
				note(body, function)
			}
		}
	}
	return all
}

var identifier = text.Pattern(`[\pL\pN_-]+`)

// usesOf counts a name in the changed source files. Nothing else can use what is new.
func (a *additions) usesOf(name string) int {
	if a.uses == nil {
		a.uses, a.ownUses = map[string]int{}, map[verify.Path]map[string]int{}
		for _, file := range a.change.Changed {
			a.countUses(file)
		}
	}
	return a.uses[name]
}

func (a *additions) countUses(file verify.Path) {
	lang := languageOf(file)
	if lang != &golang && lang != &rust && !a.change.Layout.IsTest(file) {
		return
	}
	content, _ := a.change.After.Read(file)
	a.ownUses[file] = map[string]int{}
	for _, name := range identifier().FindAllString(content, -1) {
		a.uses[name]++
		a.ownUses[file][name]++
	}
}

var (
	sharedPath = text.Pattern(`(?i)(^|/)_*(support|helpers?|shared\w*|mixins?|mocks?|templates?|samples?|data|` +
		`resources|cases|stubs)_*/|(^|/|_)(base|shared|common|mixins?|helpers?|utils?|conftest|__init__)\.\w+$`)
	sharedName = text.Pattern(`Base|Abstract|Mixin|Common|Shared|^_`)
	sharedCode = text.Pattern(`(?m)^\s*((public )?abstract class |(public interface|trait) |(RSpec\.)?shared_(examples|context)|` +
		`module\.exports\b|export (default )?(async )?function )`)
)

// standsAlone is false for a test that is there to be inherited, included or generated from.
func (a *additions) standsAlone(t *newTest) bool {
	if _, isKnown := a.helperFiles[t.file]; !isKnown {
		a.helperFiles[t.file] = a.isHelperFile(t.file)
	}
	isInBase := t.lang == &python && len(t.scope) > 0 && sharedName().MatchString(t.scope[0]) &&
		!strings.HasPrefix(t.scope[0], "Test")
	return !isInBase && !a.helperFiles[t.file]
}

func (a *additions) isHelperFile(file verify.Path) bool {
	content, _ := a.change.After.Read(file)
	name, lang := string(file), languageOf(file)
	switch {
	case lang == &golang:
		return false
	case lang == &rust:
		return strings.Contains(content, "quote!")
	case sharedCode().MatchString(content):
		return true
	}
	return !testName().MatchString(name) &&
		(supportFile().MatchString(name) || sharedPath().MatchString(name) || a.isUsedElsewhere(file))
}

// isUsedElsewhere reports whether another changed test file names a file.
func (a *additions) isUsedElsewhere(file verify.Path) bool {
	stem := stemOf(file)
	return a.usesOf(stem) > a.ownUses[file][stem]
}

func stemOf(file verify.Path) string { return strings.TrimSuffix(nameOf(file), path.Ext(string(file))) }
