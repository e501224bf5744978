package union

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
)

var (
	heading  = text.Pattern(`^#{1,6}\s`)
	listItem = text.Pattern(`^\s*[-*+]\s`)
	// The headings of Keep a Changelog. Each has many entries under it, where another heading may begin a single one.
	changelogHeading = text.Pattern(
		`(?i)^#{1,6}\s+\[?(change ?log|changes|unreleased|added|changed|deprecated|removed|fixed|security)\]?\s*$`)
)

// wouldChangeHeading reports whether second, if it followed first, would come under a heading that first adds.
func wouldChangeHeading(first, second []string) bool {
	line := opening(second)
	return line != "" && !heading().MatchString(line) && slices.ContainsFunc(first, heading().MatchString)
}

// section is a heading and what is under it. Lines above a block's first heading are a section without one.
type section struct {
	// gap is the blank lines above it.
	gap     []string
	heading string
	body    []string
}

func (s section) level() int { return len(s.heading) - len(strings.TrimLeft(s.heading, "#")) }

// sectionsOf cuts a block at its headings, and returns the blank lines at its end too.
// The first section has no heading, and may be empty.
func sectionsOf(block []string) (sections []section, end []string) {
	sections = []section{{}}
	var blanks []string
	for _, line := range block {
		switch last := &sections[len(sections)-1]; {
		case isBlank(line):
			blanks = append(blanks, line)
			continue
		case heading().MatchString(line):
			sections = append(sections, section{gap: blanks, heading: line})
		default:
			last.body = append(append(last.body, blanks...), line)
		}
		blanks = nil
	}
	return sections, blanks
}

// bySection joins two blocks that each open sections of a changelog, with the entries of both under one heading.
// It reports false for any other blocks.
func bySection(ours, theirs []string) ([]string, bool) {
	if !opensChangelogSections(ours) || !opensChangelogSections(theirs) {
		return nil, false
	}
	joined, end := sectionsOf(ours)
	others, _ := sectionsOf(theirs)
	for _, other := range others {
		i := slices.IndexFunc(joined, func(s section) bool { return s.heading == other.heading })
		if i < 0 {
			// An outer heading would come below what belongs under it.
			if other.level() < joined[len(joined)-1].level() {
				return nil, false
			}
			joined = append(joined, other)
			continue
		}
		body, fits := underOneHeading(joined[i].body, other.body)
		if !fits {
			return nil, false
		}
		joined[i].body = body
	}
	var lines []string
	for _, s := range joined {
		// A heading that began its block has the blank lines that ended it above, once something comes before it.
		if len(s.gap) == 0 && s.heading != "" && len(lines) > 0 && !heading().MatchString(lines[len(lines)-1]) {
			s.gap = end
		}
		lines = append(lines, s.gap...)
		if s.heading != "" {
			lines = append(lines, s.heading)
		}
		lines = append(lines, s.body...)
	}
	return append(lines, end...), true
}

// opensChangelogSections reports whether a block has headings, all of them a changelog's, and none twice.
func opensChangelogSections(block []string) bool {
	headings := slices.DeleteFunc(slices.Clone(block), func(line string) bool { return !heading().MatchString(line) })
	for line, times := range count(headings) {
		if times > 1 || !changelogHeading().MatchString(line) {
			return false
		}
	}
	return len(headings) > 0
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
