// Package union joins two sides' changes to a list of entries, such as a changelog.
//
// Each side's change is cut into edits, and each edit lands whole. Two edits either go one after the other, or are
// the same and land once. Anything else is a conflict. No line is matched between the edits of different sides, which
// is how a merge splices two entries that begin and end alike.
package union

import (
	"slices"
	"strings"

	"glider/verify"
)

// Join returns ours with what theirs has changed since base. It reports false for a conflict.
func Join(file verify.Path, base, ours, theirs string) (string, bool) {
	texts, form := cut(base, ours, theirs)
	original := newOriginal(kindOf(file), texts.base)
	ourEdits, theirEdits := original.editsTo(texts.ours), original.editsTo(texts.theirs)
	edits, fit := original.interleave(
		original.keepingHeadings(ourEdits, theirEdits), original.keepingHeadings(theirEdits, ourEdits))
	if !fit {
		return "", false
	}
	joined, fit := original.apply(edits)
	if !fit || original.revives(texts, joined) || repeatsASection(texts, joined) {
		return "", false
	}
	content := form.write(joined)
	if !parses(file, content) && parses(file, ours) && parses(file, theirs) {
		return "", false
	}
	return content, true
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
	kind  kind
	lines []string
	// written counts, for each place, the lines before it that are not blank.
	written []int
}

func newOriginal(k kind, lines []string) original {
	written := make([]int, len(lines)+1)
	for i, line := range lines {
		written[i+1] = written[i]
		if !isBlank(line) {
			written[i+1]++
		}
	}
	return original{k, lines, written}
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
	case !o.kind.wouldChangeHeading(our.added, their.added):
		return oursFirst
	case !o.kind.wouldChangeHeading(their.added, our.added):
		return theirsFirst
	case o.kind == lineList:
		// Its headings are only comments.
		return oursFirst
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
	case !our.isInsertion() && !o.onlyRewordsAndAdds(our, their):
		return edit{}, false
	case hasEntries(ourLines, theirLines):
		return our, true
	case hasEntries(theirLines, ourLines):
		return their, true
	}
	if !our.isInsertion() {
		return edit{}, false
	}
	join := o.kind.bySection
	if o.kind == lineList {
		join = byEntry
	}
	both, fits := join(ourLines, theirLines)
	return edit{start: place, added: both}, fits
}

// onlyRewordsAndAdds reports whether two replacements in a lineList each keep as many entries as they replace.
func (o original) onlyRewordsAndAdds(our, their edit) bool {
	kept := min(len(entriesOf(our.added)), len(entriesOf(their.added)))
	return o.kind == lineList && kept >= len(entriesOf(o.removedBy(our)))
}

// repeatsAHeader reports whether both sides began an empty file with the same line.
// That may be a header, which belongs there once, or the start of two entries.
func (o original) repeatsAHeader(our, their edit) bool {
	return o.kind != lineList && len(o.lines) == 0 && opening(our.added) == opening(their.added)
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
func (o original) revives(texts versions, joined []string) bool {
	base, ours, theirs := count(texts.base), count(texts.ours), count(texts.theirs)
	// A heading may have been kept for the entries under it.
	for _, h := range o.kind.headingsIn(joined) {
		for _, line := range joined[h.start:h.end] {
			if o.kind.isChangelogHeading(joined[h.start]) {
				ours[line] = max(ours[line], base[line])
				theirs[line] = max(theirs[line], base[line])
			}
		}
	}
	for line, times := range count(joined) {
		most := max(min(ours[line], theirs[line]), ours[line]+theirs[line]-base[line])
		if times > most && !isBlank(line) {
			return true
		}
	}
	return false
}

// repeatsASection reports whether joined has twice a section of INI or TOML that each side has once.
func repeatsASection(texts versions, joined []string) bool {
	ours, theirs := count(texts.ours), count(texts.theirs)
	for line, times := range count(joined) {
		isNamed := sectionHeader().MatchString(line) && !strings.HasPrefix(line, "[[")
		if isNamed && times > 1 && ours[line] == 1 && theirs[line] == 1 {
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
