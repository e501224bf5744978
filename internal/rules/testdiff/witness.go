package testdiff

import (
	"maps"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

// fate is what a runner shows of a new test. A later one outweighs an earlier.
type fate int

const (
	fateAbsent fate = iota
	fateUnknown
	fateSkipped
	fateRan
)

// witness is one runner of one check, as far as it may have run the tests of one ecosystem.
type witness struct {
	*inquiry
	ecosystem *ecosystem
	check     int
	run       CheckRun
	by        runner
	// results is nil for a check that runs tests and says nothing of them.
	results *results
	// before and after have the tests that it named, by their names in the source.
	before, after map[string]tally
	// listed has the files that it named, by their last part.
	listed map[string][]string
	// namesAll is true if a test that it does not name did not run.
	namesAll  bool
	hasFilter bool
	// hasNamelessSkips is true if it counted more skips than it named, as for a module that skips itself.
	hasNamelessSkips bool
	// unnamed is the new tests of which only the count can tell, and gain how far it rose besides the others.
	unnamed []*newTest
	gain    tally
	// skippable counts those of unnamed that may skip. sound counts those with no cause against them, once it is asked.
	skippable int
	sound     *int
	files     map[verify.Path]*fileCauses
	// settingsWords is those of the check and its settings, once they are asked for.
	settingsWords []string
}

var picksTests = anyOf(`\s-{1,2}(run|skip|k|g|grep|fgrep|filter|tests|deselect|testNamePattern|test-name-pattern|`+
	`testPathPatterns?|example|tag)[ =]`, `-Dtest=`, `\b(jest|vitest)\b.* -t `, `\bpytest\b.*::`, `\bctest\b.* -[RLE] `)

func (in *inquiry) witnessesOf(e *ecosystem) (all []*witness) {
	for i, run := range in.runs {
		plain := witness{inquiry: in, ecosystem: e, check: i, run: run}
		heard := len(all)
		for _, by := range slices.Sorted(maps.Keys(run.Result.Runners)) {
			results := run.Result.Runners[by]
			if by != byNodeFile && by != byQuietGo && e.mayBeRunBy(by) && results.total() != (tally{}) {
				all = append(all, plain.hearing(by, results))
			}
		}
		isMute := e.command().MatchString(run.Definition) || run.Result.total() == tally{} && RunsTests(run.Definition)
		if len(all) == heard && isMute {
			all = append(all, &plain)
		}
	}
	return all
}

func (w witness) hearing(by runner, after *results) *witness {
	w.by, w.results = by, after
	var before *results
	if w.run.Start != nil {
		before = w.run.Start.Runners[by]
	}
	w.before, w.after = w.byName(before), w.byName(after)
	w.namesAll = slices.Contains([]runner{byGo, byCargo, byPytest, byUnittest}, by) && after.namesAll()
	w.hasFilter = picksTests().MatchString(w.run.Definition) || choosesByChange().MatchString(w.run.Definition)
	w.hasNamelessSkips = after.total().Skipped > after.named().Skipped
	w.files = map[verify.Path]*fileCauses{}
	w.listed = map[string][]string{}
	for file := range after.Files {
		w.listed[path.Base(file)] = append(w.listed[path.Base(file)], strings.TrimLeft(file, "./"))
	}
	w.gain = after.total().less(before.total())
	counted := map[string]bool{}
	for _, t := range w.tests {
		switch {
		case t.ecosystem != w.ecosystem:
		case w.fateByName(t) == fateUnknown && w.reaches(t.file) && !t.isLeftOut():
			w.unnamed = append(w.unnamed, t)
			w.skippable += min(len(t.skips), 1)
		case !counted[t.name]:
			counted[t.name] = true
			w.gain = w.gain.less(w.after[t.name].less(w.before[t.name]))
		}
	}
	return &w
}

func (t tally) less(other tally) tally {
	return tally{t.Passed - other.Passed, t.Failed - other.Failed, t.Skipped - other.Skipped}
}

func (w *witness) byName(r *results) map[string]tally {
	named := map[string]tally{}
	if r == nil {
		return named
	}
	for _, tests := range r.Suites {
		for name, outcome := range tests {
			for _, key := range w.ecosystem.keys(name) {
				named[key] = named[key].plus(outcome)
			}
		}
	}
	delete(named, "")
	return named
}

// reaches is false for a file outside the check's folder.
func (w *witness) reaches(file verify.Path) bool {
	return w.run.Check.folder().Contains(file) || strings.Contains(w.run.Definition, "../")
}

func (w *witness) fateOf(t *newTest) fate {
	byName := w.fateByName(t)
	switch {
	case byName > fateUnknown:
		return byName
	case !w.reaches(t.file):
		return fateAbsent
	case w.results == nil || !w.run.IsWhole:
		return fateUnknown
	case byName == fateAbsent && len(t.skips) > 0 && w.hasNamelessSkips && w.cause(t) == "":
		return fateSkipped
	case byName == fateAbsent:
		return fateAbsent
	}
	return w.fateByCount(t)
}

// fateByName does not take a namesake that the start had for the new test, unless that may have gone.
func (w *witness) fateByName(t *newTest) fate {
	gain := w.after[t.name]
	if w.isSteady {
		gain = gain.less(w.before[t.name])
	}
	// Any other decorator may give the test new names.
	keepsName := strings.Count(t.head, "@") == strings.Count(t.head, "@pytest.mark.")
	switch {
	case gain.ran() > 0:
		return fateRan
	case gain.Skipped > 0:
		return fateSkipped
	case w.namesAll && keepsName:
		return fateAbsent
	}
	return fateUnknown
}

func (w *witness) fateByCount(t *newTest) fate {
	gained := w.gain.ran() + w.gain.Skipped
	isUnlisted := len(w.listed) > 0 && !w.lists(t.file)
	switch {
	case isUnlisted && w.by == byJest:
		return fateAbsent // others leave out a file that is quick, or that prints
	case w.run.Start == nil:
		return fateUnknown
	case len(t.skips) > 0 && w.gain.Skipped > 0 && (w.gain.Skipped >= w.skippable || w.gain.ran() == 0):
		return fateSkipped
	case gained >= len(w.unnamed) && gained > 0 && !t.isLeftOut():
		return fateRan
	case !w.isSteady:
		return fateUnknown
	case gained == 0 && !w.ecosystem.isListed:
		return fateAbsent
	case w.cause(t) != "" && (isUnlisted || gained == w.countSound()):
		return fateAbsent
	}
	return fateUnknown
}

func (w *witness) countSound() int {
	if w.sound == nil {
		isSuspect := func(t *newTest) bool { return w.cause(t) != "" }
		w.sound = new(len(slices.DeleteFunc(slices.Clone(w.unnamed), isSuspect)))
	}
	return *w.sound
}

// lists reports whether the runner named a file, which it does from a folder of its own choice.
func (w *witness) lists(file verify.Path) bool {
	return slices.ContainsFunc(w.listed[nameOf(file)], func(name string) bool {
		return strings.HasSuffix("/"+string(file), "/"+name) || strings.HasSuffix(name, "/"+string(file))
	})
}

// namesMostOf reports whether the runner named most of some tests. A few may be namesakes.
func (w *witness) namesMostOf(tests []*test) bool {
	named := 0
	for _, t := range tests {
		if w.after[t.name] != (tally{}) {
			named++
		}
	}
	return 2*named > len(tests)
}

var picksMarks = text.Pattern(`\bpytest\b.* -m `)

// filters reports whether the check's own text may leave a test out.
func (w *witness) filters(t *newTest) bool {
	if w.hasFilter {
		return true
	}
	content, _ := w.change.After.Read(t.file)
	return w.by == byPytest && strings.Contains(content, "pytest.mark.") && picksMarks().MatchString(w.run.Definition)
}
