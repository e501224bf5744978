package testdiff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

// testID is a test as a runner names it, without the case of a parametrised test or the subtest.
type testID struct{ suite, name string }

// family is a test with its cases.
type family struct {
	tally
	cases map[string]tally
}

var (
	goRoot     = text.Pattern(`^(Test|Fuzz|Example)[^/ ]*/`)
	caseSuffix = text.Pattern(`^([\pL\pN_:]*)(\([^)]*\))?\[.*\]$|^()\[\d+\] `)
)

func families(r *results) map[testID]*family {
	all := map[testID]*family{}
	for suite, tests := range r.Suites {
		for name, outcome := range tests {
			id := testID{suite, parentName(name)}
			f := cmp.Or(all[id], &family{cases: map[string]tally{}})
			all[id] = f
			if id.name == name {
				f.tally = outcome
				continue
			}
			f.cases[name] = outcome
		}
	}
	for _, f := range all {
		f.sumUp()
	}
	return all
}

func parentName(name string) string {
	root := goRoot().FindString(name)
	if root != "" {
		return strings.TrimSuffix(root, "/")
	}
	match := caseSuffix().FindStringSubmatch(name)
	if match != nil {
		return match[1]
	}
	return name
}

// sumUp gives an outcome to a test that is reported only through its cases.
func (f *family) sumUp() {
	if f.tally != (tally{}) {
		return
	}
	f.tally = skipped
	for _, outcome := range f.cases {
		if outcome.ran() > 0 {
			f.tally = passed
		}
	}
}

func (id testID) String() string {
	if id.suite == "" {
		return `"` + excerpt(id.name) + `"`
	}
	return `"` + excerpt(id.name) + `" of ` + id.suite
}

// is reports whether the runner's name can be that of a test in the source.
func (id testID) is(t *test) bool {
	rest, ok := strings.CutSuffix(strings.TrimSuffix(id.name, "()"), t.name)
	switch {
	case !ok || t.name == "":
		return false
	case rest == "" || strings.HasSuffix(rest, "::"):
		return true
	}
	return len(t.scope) > 0 && strings.HasSuffix(strings.TrimRight(rest, " >›."), t.scope[len(t.scope)-1]) ||
		rest == " "
}

// leaf is the name without the modules and classes around it.
func (id testID) leaf() string {
	at := strings.LastIndex(id.name, "::")
	if at < 0 {
		return id.name
	}
	return id.name[at+2:]
}

// ledger accounts for the tests that one runner ran at the start.
type ledger struct {
	*comparison
	before, after map[testID]*family
	gained        map[testID]int // runs that the start did not have, and that explain no loss yet
	gainedIDs     []testID
	gainedByLeaf  map[string][]testID
	added         []*test
}

func sortedIDs[V any](of map[testID]V) []testID {
	return slices.SortedFunc(maps.Keys(of), func(a, b testID) int {
		return cmp.Or(cmp.Compare(a.suite, b.suite), cmp.Compare(a.name, b.name))
	})
}

func (f *family) runs() int {
	if f == nil {
		return 0
	}
	return f.ran()
}

func (v *comparison) compareNames(by runner, before, after *results) {
	l := ledger{comparison: v, before: families(before), after: families(after), gained: map[testID]int{}}
	l.added = v.tests.added()
	for id, f := range l.after {
		if f.ran() > l.before[id].runs() {
			l.gained[id] = f.ran() - l.before[id].runs()
		}
	}
	l.gainedIDs = sortedIDs(l.gained)
	l.gainedByLeaf = map[string][]testID{}
	for _, id := range l.gainedIDs {
		l.gainedByLeaf[id.leaf()] = append(l.gainedByLeaf[id.leaf()], id)
	}
	var lost []testID
	for _, id := range sortedIDs(l.before) {
		if l.before[id].Passed == 0 && notATest().MatchString(id.suite+"\n"+id.name) {
			continue
		}
		missing := l.before[id].ran() - l.after[id].runs()
		if missing <= 0 {
			l.compareCases(id, id)
		}
		for range missing {
			if !l.followed(id) {
				lost = append(lost, id)
			}
		}
	}
	lost = slices.DeleteFunc(lost, l.respelled)
	for _, id := range lost {
		l.reportLost(id, (by == byGo || by == byCargo) && len(after.Suites[id.suite]) == 0)
	}
}

// Runners report a failure to load or to set up under such a name, which goes when the failure does.
var notATest = text.Pattern(`\._FailedTest\n|\n(|initializationError|classMethod|TestMain|"(before|after) \w+" hook.*|` +
	`Test suite failed to run|\S+\.[cm]?[jt]sx?)$`)

func (l *ledger) isSkipped(id testID) bool {
	return l.after[id] != nil && l.after[id].Skipped > l.before[id].Skipped
}

// take uses up a gained run to explain a lost one.
func (l *ledger) take(lost testID, among []testID, fits func(testID) bool) bool {
	for _, id := range among {
		if l.gained[id] > 0 && fits(id) {
			l.gained[id]--
			l.compareCases(lost, id)
			return true
		}
	}
	return false
}

// followed reports whether a test moved or was renamed, and ran under its new name.
func (l *ledger) followed(lost testID) bool {
	if l.isSkipped(lost) {
		return false
	}
	for _, pair := range l.tests.pairs {
		if pair.after == nil || !lost.is(pair.before) || pair.stayed() {
			continue
		}
		if l.take(lost, l.gainedIDs, func(id testID) bool { return id.is(pair.after) }) || l.absorbed(pair) {
			return true
		}
	}
	// The module, package or binary may have a new name while the test's file is untouched.
	return l.take(lost, l.gainedByLeaf[lost.leaf()], func(id testID) bool { return !l.isNew(id) })
}

func (p *pair) stayed() bool {
	return p.before.file == p.after.file && p.before.fullName() == p.after.fullName()
}

// absorbed reports whether a test became part of another that ran.
func (l *ledger) absorbed(p *pair) bool {
	if !p.merged && !p.after.nested {
		return false
	}
	for id, f := range l.after {
		if f.ran() > 0 && (id.is(p.after) || p.after.nested && slices.Contains(p.after.scope, id.name)) {
			return true
		}
	}
	return false
}

func (l *ledger) isNew(id testID) bool { return slices.ContainsFunc(l.added, id.is) }

// respelled reports whether a test whose name is made as it runs, from a time, a path or a table, has a successor.
func (l *ledger) respelled(lost testID) bool {
	inSource := slices.ContainsFunc(l.tests.pairs, func(p *pair) bool { return lost.is(p.before) })
	if l.isSkipped(lost) || inSource {
		return false
	}
	// Names that have little in common are one test only if a test with a computed name was edited.
	edited := l.unread.mayRename(lost) ||
		slices.ContainsFunc(l.tests.pairs, func(p *pair) bool { return p.after != nil && !p.stayed() })
	return l.take(lost, l.gainedIDs, func(id testID) bool {
		return !l.isNew(id) && (edited || id.suite == lost.suite && alike(id.name, lost.name))
	})
}

var unstable = text.Pattern(`\S*[\d/]\S*`)

func alike(a, b string) bool {
	if unstable().ReplaceAllString(a, "") == unstable().ReplaceAllString(b, "") {
		return true
	}
	return 2*len(without(words(a), words(b))) <= len(words(a))
}

func (l *ledger) reportLost(id testID, suiteIsSilent bool) {
	for _, pair := range l.tests.pairs {
		if !id.is(pair.before) {
			continue
		}
		f, weakened := l.tests.judge(pair)
		if weakened {
			l.found = append(l.found, f)
			return
		}
	}
	switch {
	case l.isSkipped(id):
		l.report(Skipped, "", "ran test %s at the start, and now skips it", id)
	case suiteIsSilent:
		l.report(NoneRan, "", "ran tests of %s at the start, and now runs none of them", id.suite)
	default:
		l.report(Deselected, "", "ran test %s at the start, and now does not", id)
	}
}

// compareCases goes by number, as the names of cases are made from their values, an index or chance.
func (l *ledger) compareCases(was, now testID) {
	before, after := l.before[was], l.after[now]
	if after == nil || len(before.cases) == 0 {
		return
	}
	var lost []string
	spare := 0
	for name, outcome := range after.cases {
		spare += max(0, outcome.ran()-before.cases[was.name+name[len(now.name):]].ran())
	}
	for _, name := range slices.Sorted(maps.Keys(before.cases)) {
		suffix := name[len(was.name):]
		then, outcome := before.cases[name], after.cases[now.name+suffix]
		for range then.ran() - outcome.ran() {
			switch {
			case outcome.Skipped > then.Skipped:
				l.report(Skipped, "", "ran test %s at the start, and now skips it", testID{was.suite, name})
			case l.caseMoved(name):
			default:
				lost = append(lost, name)
			}
		}
	}
	if len(lost) > spare {
		l.report(Deselected, "", "runs %s fewer of test %s than at the start; gone: %s",
			text.Count(len(lost)-spare, "case"), was, text.List(lost))
	}
}

// caseMoved reports whether the source shows a subtest going on elsewhere.
func (l *ledger) caseMoved(name string) bool {
	return slices.ContainsFunc(l.tests.pairs, func(p *pair) bool {
		if p.after == nil || !p.before.nested || p.stayed() || !strings.HasSuffix(name, "/"+p.before.name) {
			return false
		}
		return l.absorbed(p) || slices.ContainsFunc(l.gainedIDs, func(id testID) bool { return id.is(p.after) })
	})
}
