// Package union joins two sides' changes to a list of entries, such as a changelog.
//
// Each side's change is cut into edits, and each edit lands whole. Two edits either go one after the other, or are
// the same and land once. Anything else is a conflict. No line is matched between the edits of different sides, which
// is how a merge splices two entries that begin and end alike.
package union

import (
	"slices"
	"strings"
)

// Join returns ours with what theirs has changed since base. It reports false for a conflict.
func Join(base, ours, theirs string) (string, bool) {
	texts, form := cut(base, ours, theirs)
	original := newOriginal(texts.base)
	edits, fit := original.interleave(original.editsTo(texts.ours), original.editsTo(texts.theirs))
	if !fit {
		return "", false
	}
	joined, fit := original.apply(edits)
	if !fit || revives(texts, joined) {
		return "", false
	}
	return form.write(joined), true
}

// Mark returns both sides, with conflict markers around all that lies between their first and last difference.
func Mark(ours, theirs string) string {
	texts, form := cut(ours, ours, theirs)
	head, tail := commonEnds(texts.ours, texts.theirs)
	return form.write(slices.Concat(
		texts.ours[:head],
		[]string{"<<<<<<< ours"}, texts.ours[head:len(texts.ours)-tail],
		[]string{"======="}, texts.theirs[head:len(texts.theirs)-tail],
		[]string{">>>>>>> theirs"}, texts.ours[len(texts.ours)-tail:],
	))
}

// original is the lines that both sides began with.
type original struct {
	lines []string
	// written counts, for each place, the lines before it that are not blank.
	written []int
}

func newOriginal(lines []string) original {
	written := make([]int, len(lines)+1)
	for i, line := range lines {
		written[i+1] = written[i]
		if !isBlank(line) {
			written[i+1]++
		}
	}
	return original{lines, written}
}

// interleave puts the edits of both sides in one order. It reports false if two of them overlap.
func (o original) interleave(ours, theirs []edit) ([]edit, bool) {
	var all []edit
	for len(ours) > 0 && len(theirs) > 0 {
		our, their := ours[0], theirs[0]
		if both, isOne := o.asOne(our, their); isOne {
			all = append(all, both)
			ours, theirs = ours[1:], theirs[1:]
			continue
		}
		switch o.leader(our, their) {
		case oursFirst:
			all = append(all, our)
			ours = ours[1:]
		case theirsFirst:
			all = append(all, their)
			theirs = theirs[1:]
		case neither:
			return nil, false
		}
	}
	return slices.Concat(all, ours, theirs), true
}

// order says which of two edits goes first.
type order int

const (
	neither order = iota
	oursFirst
	theirsFirst
)

// leader returns the order that keeps the meaning of both edits. Where either would do, ours goes first.
func (o original) leader(our, their edit) order {
	oursMayLead, theirsMayLead := o.mayPrecede(our, their), o.mayPrecede(their, our)
	switch {
	case !oursMayLead && !theirsMayLead:
		return neither
	case !theirsMayLead:
		return oursFirst
	case !oursMayLead:
		return theirsFirst
	case o.removesText(our) || o.removesText(their):
		// The inserted entry has the removed lines too, and could be the one that loses them.
		return neither
	case o.repeatsAHeader(our, their):
		return neither
	case !wouldChangeHeading(our.added, their.added):
		return oursFirst
	case !wouldChangeHeading(their.added, our.added):
		return theirsFirst
	}
	return neither
}

// mayPrecede reports whether second can follow first, and both still mean what they did.
func (o original) mayPrecede(first, second edit) bool {
	if first.earliestEnd() > second.latestStart() {
		return false
	}
	// A line that is indented under what the other side added or removed would end up in another entry.
	mayTouch := o.isNoLater(second.start, first.latestEnd())
	if mayTouch && openingDepth(second.added) > min(leastDepth(first.added), leastDepth(o.removedBy(first))) {
		return false
	}
	if first.isInsertion() && second.isInsertion() {
		// One that can be read both earlier and less late than the other may belong to an earlier place.
		return first.start <= second.start || first.latestStart() <= second.latestStart()
	}
	if first.isReplacement() || second.isReplacement() {
		return o.isNoLater(first.latestEnd(), second.start)
	}
	// Whichever lines a removal is taken to remove, the other edit has to be able to stay clear of them.
	isClearEarly := o.isNoLater(first.earliestEnd(), second.start)
	isClearLate := o.isNoLater(first.latestEnd(), second.latestStart())
	return (isClearEarly || second.isInsertion()) && (isClearLate || first.isInsertion())
}

// isNoLater compares two places, and takes those that only blank lines part for the same.
func (o original) isNoLater(a, b int) bool { return o.written[a] <= o.written[b] }

// asOne returns the edit that does the work of both, if they write the same at the same place.
func (o original) asOne(our, their edit) (edit, bool) {
	place := max(our.start, their.start)
	if place > min(our.latestStart(), their.latestStart()) || our.removed != their.removed {
		return edit{}, false
	}
	ourLines, theirLines := o.addedAt(our, place), o.addedAt(their, place)
	switch {
	case slices.Equal(ourLines, theirLines):
		return our, true
	case !our.isInsertion():
		return edit{}, false
	case hasEntries(ourLines, theirLines):
		return our, true
	case hasEntries(theirLines, ourLines):
		return their, true
	}
	sections, areShared := bySection(ourLines, theirLines)
	return edit{start: place, added: sections}, areShared
}

// repeatsAHeader reports whether both sides began an empty file with the same line.
// That may be a header, which belongs there once, or the start of two entries.
func (o original) repeatsAHeader(our, their edit) bool {
	return len(o.lines) == 0 && our.added[0] == their.added[0]
}

// apply makes the edits in their order. It reports false if one has no place after the one before it.
func (o original) apply(edits []edit) ([]string, bool) {
	var joined []string
	done := 0
	for _, e := range edits {
		place := max(done, e.start)
		if place > e.latestStart() {
			return nil, false
		}
		joined = append(joined, o.lines[done:place]...)
		joined = append(joined, o.addedAt(e, place)...)
		done = place + e.removed
	}
	return append(joined, o.lines[done:]...), true
}

// revives reports whether joined has a line more often than the sides account for,
// as when one side moved a line that the other deleted.
func revives(texts versions, joined []string) bool {
	base, ours, theirs := count(texts.base), count(texts.ours), count(texts.theirs)
	for line, times := range count(joined) {
		most := max(min(ours[line], theirs[line]), ours[line]+theirs[line]-base[line])
		if times > most && !isBlank(line) {
			return true
		}
	}
	return false
}

func count(lines []string) map[string]int {
	times := make(map[string]int, len(lines))
	for _, line := range lines {
		times[line]++
	}
	return times
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
