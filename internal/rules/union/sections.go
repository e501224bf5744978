package union

import (
	"math"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

var (
	hashes    = text.Pattern(`^(#{1,6})\s`)
	underline = text.Pattern(`^(={3,}|-{3,}|~{3,}|\^{3,})\s*$`)
	listItem  = text.Pattern(`^\s*[-*+]\s`)
	// The headings of Keep a Changelog. Each has many entries under it, where another heading may begin a single one.
	changelogHeading = text.Pattern(
		`(?i)^#{1,6}\s+\[?(change ?log|changes|unreleased|added|changed|deprecated|removed|fixed|security)\]?\s*$`)
)

// heading is a line of a block that opens a section.
type heading struct {
	// It takes up the lines from start to end, which are two if it is underlined.
	start, end int
	level      int
}

// headingsIn returns the headings of a block, outside its fenced code.
func (k kind) headingsIn(block []string) (all []heading) {
	isCode := false
	for i, line := range block {
		marks := hashes().FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "```"):
			isCode = !isCode
		case isCode:
		case marks != nil:
			all = append(all, heading{start: i, end: i + 1, level: len(marks[1])})
		case k == changelog && isUnderlined(block[i:]):
			all = append(all, heading{start: i, end: i + 2, level: 1 + strings.Index("=-~^", block[i+1][:1])})
		}
	}
	return all
}

func isUnderlined(lines []string) bool {
	isTitle := !isBlank(lines[0]) && depth(lines[0]) <= 0 && !listItem().MatchString(lines[0])
	return isTitle && !underline().MatchString(lines[0]) && len(lines) > 1 && underline().MatchString(lines[1])
}

// wouldChangeHeading reports whether second, if it followed first, would come under a heading that first adds.
func (k kind) wouldChangeHeading(first, second []string) bool {
	opensWithEntry := opening(second) != "" && k.openingLevel(second) == entryLevel
	return opensWithEntry && len(k.headingsIn(first)) > 0
}

// entryLevel is further in than any heading.
const entryLevel = math.MaxInt

// openingLevel is the level of the heading that a block begins with, or else entryLevel.
func (k kind) openingLevel(block []string) int {
	headings := k.headingsIn(block)
	if len(headings) == 0 || opening(block[:headings[0].start]) != "" {
		return entryLevel
	}
	return headings[0].level
}

func (k kind) isChangelogHeading(title string) bool {
	return k == changelog || changelogHeading().MatchString(title)
}

// section is a heading and what is under it. Lines above a block's first heading are a section without one.
type section struct {
	// gap is the blank lines above it.
	gap, heading, body []string
}

// title leaves out the underline, whose length is a matter of taste.
func (s section) title() string { return strings.TrimSpace(opening(s.heading)) }

// sectionsOf cuts a block at its headings of one level. The first section has no heading, and may be empty.
func (k kind) sectionsOf(block []string, level int) []section {
	sections := []section{{}}
	done := 0
	for _, h := range k.headingsIn(block) {
		if h.level != level {
			continue
		}
		body, gap := cutBlankEnd(block[done:h.start])
		sections[len(sections)-1].body = body
		sections = append(sections, section{gap: gap, heading: block[h.start:h.end]})
		done = h.end
	}
	sections[len(sections)-1].body = block[done:]
	return sections
}

func cutBlankEnd(lines []string) (rest, blanks []string) {
	end := len(lines)
	for end > 0 && isBlank(lines[end-1]) {
		end--
	}
	return lines[:end], lines[end:]
}

// bySection joins two blocks that each open sections of a changelog, with the entries of both under one heading.
// It reports false for any other blocks.
func (k kind) bySection(ours, theirs []string) ([]string, bool) {
	if !k.opensChangelogSections(ours) || !k.opensChangelogSections(theirs) {
		return nil, false
	}
	ours, end := cutBlankEnd(ours)
	theirs, _ = cutBlankEnd(theirs)
	joined, fits := k.joinSections(ours, theirs, end)
	return slices.Concat(joined, end), fits
}

// opensChangelogSections reports whether a block has headings, all of them a changelog's.
func (k kind) opensChangelogSections(block []string) bool {
	headings := k.headingsIn(block)
	isOther := func(h heading) bool { return !k.isChangelogHeading(block[h.start]) }
	return len(headings) > 0 && !slices.ContainsFunc(headings, isOther)
}

// joinSections matches the outermost headings, and then those under each. spacing is the blank lines that ended ours.
func (k kind) joinSections(ours, theirs, spacing []string) ([]string, bool) {
	headings := slices.Concat(k.headingsIn(ours), k.headingsIn(theirs))
	if len(headings) == 0 {
		return underOneHeading(ours, theirs)
	}
	level := slices.MinFunc(headings, func(a, b heading) int { return a.level - b.level }).level
	joined, others := k.sectionsOf(ours, level), k.sectionsOf(theirs, level)
	if repeatsATitle(joined) || repeatsATitle(others) {
		return nil, false
	}
	for _, other := range others {
		i := slices.IndexFunc(joined, func(s section) bool { return s.title() == other.title() })
		if i < 0 {
			joined = append(joined, other)
			continue
		}
		body, fits := k.joinSections(joined[i].body, other.body, spacing)
		if !fits {
			return nil, false
		}
		joined[i].body = body
	}
	lines := joined[0].body
	for _, s := range joined[1:] {
		// A heading that began its block needs a gap, once something comes before it.
		if len(s.gap) == 0 && len(lines) > 0 {
			s.gap = spacing
		}
		lines = slices.Concat(lines, s.gap, s.heading, s.body)
	}
	return lines, true
}

func repeatsATitle(sections []section) bool {
	var titles []string
	for _, s := range sections {
		titles = append(titles, s.title())
	}
	return len(count(titles)) < len(titles)
}

// underOneHeading joins what two sides wrote under the same heading. What both have above their entries lands once.
// It reports false if theirs begins inside an entry.
func underOneHeading(ours, theirs []string) ([]string, bool) {
	if hasEntries(ours, theirs) {
		return ours, true
	}
	if hasEntries(theirs, ours) {
		return theirs, true
	}
	shared := preamble(ours, theirs)
	return slices.Concat(ours, theirs[shared:]), openingDepth(theirs[shared:]) <= leastDepth(ours[shared:])
}

// preamble counts the lines that both have above their lists.
// It is 0 if either goes on otherwise, as those lines may then be the start of two entries.
func preamble(ours, theirs []string) int {
	shared, _ := commonEnds(ours, theirs)
	if first := slices.IndexFunc(ours[:shared], listItem().MatchString); first >= 0 {
		return first
	}
	if listItem().MatchString(opening(ours[shared:])) && listItem().MatchString(opening(theirs[shared:])) {
		return shared
	}
	return 0
}
