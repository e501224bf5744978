package union

import "slices"

// keepingHeadings takes out of one side's removals each heading of a changelog under which the other side has written,
// as when the task that opened a section is undone after others have added to it.
func (o original) keepingHeadings(edits, others []edit) (rest []edit) {
	headings := o.kind.headingsIn(o.lines)
	inUse := o.writtenUnder(headings, others)
	for _, e := range edits {
		for _, h := range inUse {
			if len(e.added) > 0 || !e.removes(h.start) {
				continue
			}
			start, end := o.withBlanks(h, headings)
			if start > e.start {
				rest = append(rest, edit{start: e.start, removed: start - e.start})
			}
			e = edit{start: end, removed: max(0, e.earliestEnd()-end)}
		}
		if e.removed > 0 || len(e.added) > 0 {
			rest = append(rest, e)
		}
	}
	return rest
}

// writtenUnder returns, in their order, the headings that a side keeps and has inserted something under.
func (o original) writtenUnder(headings []heading, edits []edit) []heading {
	isInUse := map[heading]bool{}
	for _, e := range edits {
		if !e.isInsertion() || opening(e.added) == "" {
			continue
		}
		// The innermost heading above it comes first, and then each that is further out.
		level := o.kind.openingLevel(e.added)
		for _, h := range slices.Backward(headings) {
			if h.end > e.start || h.level >= level {
				continue
			}
			level = h.level
			isInUse[h] = o.kind.isChangelogHeading(o.lines[h.start])
		}
	}
	return slices.DeleteFunc(slices.Clone(headings), func(h heading) bool {
		return !isInUse[h] || slices.ContainsFunc(edits, func(e edit) bool { return e.removes(h.start) })
	})
}

// withBlanks returns the lines of a heading, with the blank lines above it and those between it and its entries.
func (o original) withBlanks(h heading, headings []heading) (start, end int) {
	above, _ := cutBlankEnd(o.lines[:h.start])
	end = h.end
	for end < len(o.lines) && isBlank(o.lines[end]) {
		end++
	}
	if slices.ContainsFunc(headings, func(next heading) bool { return next.start == end }) {
		end = h.end
	}
	return len(above), end
}
