package union

import (
	"slices"
	"sort"
)

// edit replaces a run of the original's lines.
type edit struct {
	start, removed int
	added          []string
	// slack is how many lines later the edit could start, to the same effect. An entry that begins or ends as its
	// neighbour does can be read in several such ways, and only one of them is what its author meant.
	slack int
}

func (e edit) isInsertion() bool   { return e.removed == 0 }
func (e edit) isReplacement() bool { return e.removed > 0 && len(e.added) > 0 }
func (e edit) latestStart() int    { return e.start + e.slack }
func (e edit) earliestEnd() int    { return e.start + e.removed }
func (e edit) latestEnd() int      { return e.start + e.removed + e.slack }

func (e edit) removes(line int) bool { return e.start <= line && line < e.earliestEnd() }

func (o original) removedBy(e edit) []string { return o.lines[e.start:e.earliestEnd()] }
func (o original) removesText(e edit) bool   { return opening(o.removedBy(e)) != "" }

// addedAt returns the lines that the edit adds if it is read as starting at place.
func (o original) addedAt(e edit, place int) []string {
	if !e.isInsertion() {
		return e.added
	}
	if place < e.start {
		return slices.Concat(o.lines[place:e.start], e.added)[:len(e.added)]
	}
	return slices.Concat(e.added, o.lines[e.start:place])[place-e.start:]
}

// editsTo returns the edits that make side of the original, in order.
func (o original) editsTo(side []string) []edit {
	edits := o.withBlanksApart(differences(o.lines, side, 0))
	floor := 0
	for i, e := range edits {
		ceiling := len(o.lines)
		if i+1 < len(edits) {
			ceiling = edits[i+1].start
		}
		if e.isReplacement() {
			edits[i] = o.widened(e, floor, ceiling)
		} else {
			edits[i] = o.withSlack(e, floor, ceiling)
		}
		floor = edits[i].earliestEnd()
	}
	return edits
}

// withBlanksApart makes an insertion and a removal of each edit that writes over blank lines, as it rewords nothing.
func (o original) withBlanksApart(edits []edit) (apart []edit) {
	for _, e := range edits {
		if e.isReplacement() && !o.removesText(e) && opening(e.added) != "" {
			apart = append(apart, edit{start: e.start, added: e.added})
			e.added = nil
		}
		apart = append(apart, e)
	}
	return apart
}

// withSlack finds the readings of an insertion or a removal between floor and ceiling.
// It keeps those that begin with the least indented line, as an entry does.
func (o original) withSlack(e edit, floor, ceiling int) edit {
	// Each reading is a window of the same size on the longer of the two texts.
	longer := slices.Concat(o.lines[floor:e.start], e.added, o.lines[e.start:ceiling])
	size := e.removed + len(e.added)
	first, last := e.start-floor, e.start-floor
	for first > 0 && longer[first-1] == longer[first-1+size] {
		first--
	}
	for last+size < len(longer) && longer[last] == longer[last+size] {
		last++
	}
	earliest, latest := first, first
	for reading := first + 1; reading <= last; reading++ {
		depth, least := openingDepth(longer[reading:reading+size]), openingDepth(longer[earliest:earliest+size])
		if depth < least {
			earliest = reading
		}
		if depth <= least {
			latest = reading
		}
	}
	return edit{start: floor + earliest, removed: e.removed, added: o.addedAt(e, floor+earliest), slack: latest - earliest}
}

// widened makes a replacement take in the neighbouring lines that it also holds, as either copy may be the old one.
func (o original) widened(e edit, floor, ceiling int) edit {
	holds := count(slices.Concat(e.added, o.removedBy(e)))
	isInDoubt := func(line string) bool { return holds[line] > 0 && !isBlank(line) }
	start, end := e.start, e.earliestEnd()
	for start > floor && isInDoubt(o.lines[start-1]) {
		start--
	}
	for end < ceiling && isInDoubt(o.lines[end]) {
		end++
	}
	added := slices.Concat(o.lines[start:e.start], e.added, o.lines[e.earliestEnd():end])
	return edit{start: start, removed: end - start, added: added}
}

// differences compares before, which lies at offset in the original, with after. It matches the lines that each has
// once, and then common ends. A shortest diff would also match the lines that all entries have, and cut one in two.
func differences(before, after []string, offset int) []edit {
	if slices.Equal(before, after) {
		return nil
	}
	matches := longestInOrder(uniqueMatches(before, after))
	if len(matches) == 0 {
		head, tail := commonEnds(before, after)
		if head+tail == 0 {
			return []edit{{start: offset, removed: len(before), added: after}}
		}
		return differences(before[head:len(before)-tail], after[head:len(after)-tail], offset+head)
	}
	var edits []edit
	var next match
	for _, m := range append(matches, match{len(before), len(after)}) {
		edits = append(edits, differences(before[next.before:m.before], after[next.after:m.after], offset+next.before)...)
		next = match{m.before + 1, m.after + 1}
	}
	return edits
}

// commonEnds counts the lines that a and b begin with alike, and those of the rest that they end with alike.
func commonEnds(a, b []string) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// match is the places of one line in two texts.
type match struct{ before, after int }

// uniqueMatches returns the lines that each text has once, in the order of after.
func uniqueMatches(before, after []string) []match {
	timesBefore, timesAfter := count(before), count(after)
	places := make(map[string]int, len(before))
	for i, line := range before {
		places[line] = i
	}
	var matches []match
	for i, line := range after {
		if timesBefore[line] == 1 && timesAfter[line] == 1 && !isBlank(line) {
			matches = append(matches, match{places[line], i})
		}
	}
	return matches
}

// longestInOrder returns as many of the matches as are in the order of before too.
func longestInOrder(matches []match) []match {
	// ends[n] is the match that ends the best run of n+1 so far, and previous links each match to the one before it.
	var ends []int
	previous := make([]int, len(matches))
	for i, m := range matches {
		n := sort.Search(len(ends), func(n int) bool { return matches[ends[n]].before > m.before })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	if len(ends) == 0 {
		return nil
	}
	run := make([]match, len(ends))
	at := ends[len(ends)-1]
	for n := range slices.Backward(run) {
		run[n] = matches[at]
		at = previous[at]
	}
	return run
}
