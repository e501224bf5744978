package union

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glider/internal/testkit/seeded"
	"glider/verify"
)

// layout writes an entry from its own name, and from a first and a last word that many entries share.
type layout struct {
	pattern string
	// showsEntries is true if the text alone says where an entry begins.
	showsEntries bool
}

var layouts = []layout{
	{"- %[2]s\n", true},
	{"- %[2]s\n\n", true},
	{"- role: %s\n  name: %s\n  active: %s\n", true},
	{"[[%s]]\nname = %s\nactive = %s\n\n", true},
	{"begin %s\nname %s\nend %s\n", false},
	{"begin %s\n--\nname %s\n--\nend %s\n", false},
}

// list draws entries of one layout, no two of them the same.
type list struct {
	layout

	t    *rapid.T
	made int
}

func newList(t *rapid.T) *list {
	return &list{layout: rapid.SampledFrom(layouts).Draw(t, "layout"), t: t}
}

func (l *list) entries(least, most int) []string {
	entries := make([]string, rapid.IntRange(least, most).Draw(l.t, "entries"))
	word := rapid.SampledFrom([]string{"x", "y"})
	for i := range entries {
		l.made++
		entries[i] = fmt.Sprintf(l.pattern, word.Draw(l.t, "first"), fmt.Sprint("n", l.made, "."), word.Draw(l.t, "last"))
	}
	return entries
}

// change adds entries anywhere, and may delete some.
func (l *list) change(base []string, deletes bool) []string {
	side := l.entries(0, 2)
	for _, entry := range base {
		if !deletes || rapid.IntRange(0, 3).Draw(l.t, "keep") > 0 {
			side = append(side, entry)
		}
		side = append(side, l.entries(0, 1)...)
	}
	return side
}

// join joins lists in a drawn form, and returns the outcome in the plain one.
func (l *list) join(base, ours, theirs []string) (string, bool) {
	const title = "title\n"
	ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(l.t, "ending")
	endsOpen := rapid.Bool().Draw(l.t, "ends open") && !strings.HasSuffix(l.pattern, "\n\n")
	write := func(entries []string) string {
		content := strings.ReplaceAll(title+strings.Join(entries, ""), "\n", ending)
		if endsOpen {
			return strings.TrimSuffix(content, ending)
		}
		return content
	}
	joined, fits := Join("list", write(base), write(ours), write(theirs))
	if endsOpen {
		joined += ending
	}
	if fits && strings.Count(joined, ending) != strings.Count(joined, "\n") {
		l.t.Fatalf("mixed endings in %q", joined)
	}
	return strings.TrimPrefix(strings.ReplaceAll(joined, ending, "\n"), title), fits
}

// wantWhole fails unless joined is the entries that neither side deleted, each whole and once.
func wantWhole(t *rapid.T, joined string, base, ours, theirs []string) {
	isDeleted := func(entry string) bool {
		isInBoth := slices.Contains(ours, entry) && slices.Contains(theirs, entry)
		return slices.Contains(base, entry) && !isInBoth
	}
	kept := slices.DeleteFunc(slices.Concat(ours, theirs), isDeleted)
	slices.SortFunc(kept, byPlaceIn(joined))
	if joined != strings.Join(slices.Compact(kept), "") {
		t.Fatalf("base %q\nours %q\ntheirs %q\njoined %q", base, ours, theirs, joined)
	}
}

func byPlaceIn(joined string) func(a, b string) int {
	return func(a, b string) int { return strings.Index(joined, a) - strings.Index(joined, b) }
}

func TestAddedEntriesAlwaysLandWhole(t *testing.T) {
	seeded.Check(t, 2000, func(t *rapid.T) {
		l := newList(t)
		base := l.entries(0, 4)
		ours, theirs := l.change(base, false), l.change(base, false)
		joined, fits := l.join(base, ours, theirs)
		if !fits {
			t.Fatalf("a conflict:\nbase %q\nours %q\ntheirs %q", base, ours, theirs)
		}
		wantWhole(t, joined, base, ours, theirs)
		if !slices.IsSortedFunc(ours, byPlaceIn(joined)) || !slices.IsSortedFunc(theirs, byPlaceIn(joined)) {
			t.Fatalf("out of order:\nours %q\ntheirs %q\njoined %q", ours, theirs, joined)
		}
	})
}

func TestAnyChangeLandsWholeOrConflicts(t *testing.T) {
	seeded.Check(t, 4000, func(t *rapid.T) {
		l := newList(t)
		base := l.entries(1, 4)
		ours, theirs := l.change(base, true), l.change(base, true)
		if joined, fits := l.join(base, ours, theirs); fits {
			wantWhole(t, joined, base, ours, theirs)
		}
	})
}

func TestTakingEntriesBackKeepsThoseAroundThem(t *testing.T) {
	seeded.Check(t, 2000, func(t *rapid.T) {
		l := newList(t)
		above, own, below := l.entries(0, 2), l.entries(1, 2), l.entries(0, 2)
		before, after := l.entries(0, 2), l.entries(0, 2)
		tip := slices.Concat(above, before, own, after, below)
		joined, fits := l.join(slices.Concat(above, own, below), tip, slices.Concat(above, below))
		if !fits && !l.showsEntries {
			return
		}
		if want := strings.Join(slices.Concat(above, before, after, below), ""); !fits || joined != want {
			t.Fatalf("taking %q from %q gave %q", own, tip, joined)
		}
	})
}

func TestAChangeByOneSideOrByBothAlikeIsTakenAsItIs(t *testing.T) {
	line := rapid.SampledFrom([]string{"a\n", "b\n", " c\n", "\n", "# Added\n", "[s]\n"})
	content := rapid.Map(rapid.SliceOfN(line, 0, 8), func(lines []string) string { return strings.Join(lines, "") })
	seeded.Check(t, 2000, func(t *rapid.T) {
		base, side := content.Draw(t, "base"), content.Draw(t, "side")
		file := rapid.SampledFrom([]verify.Path{"list", "go.sum", "NEWS"}).Draw(t, "file")
		for _, sides := range [][2]string{{side, base}, {base, side}, {side, side}} {
			if joined, fits := Join(file, base, sides[0], sides[1]); !fits || joined != side {
				t.Fatalf("joining %q gave %q", sides, joined)
			}
		}
	})
}

func TestALineThatBothAddToAListOfLinesLandsOnce(t *testing.T) {
	added := rapid.SliceOfDistinct(rapid.SampledFrom([]string{"b\n", "c\n", "d\n", "e\n", "f\n"}), rapid.ID)
	seeded.Check(t, 1000, func(t *rapid.T) {
		ours, theirs := added.Draw(t, "ours"), added.Draw(t, "theirs")
		joined, _ := Join("go.sum", "a\n", "a\n"+strings.Join(ours, ""), "a\n"+strings.Join(theirs, ""))
		want := slices.Compact(slices.Sorted(slices.Values(slices.Concat([]string{"a\n"}, ours, theirs))))
		if got := slices.Sorted(strings.Lines(joined)); !slices.Equal(got, want) {
			t.Fatalf("joining %q and %q gave %q", ours, theirs, joined)
		}
	})
}
