package union

import (
	"math"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

var (
	// The header of a section in INI or TOML.
	sectionHeader = text.Pattern(`^\[[^,]*\]\s*$`)
	heading       = text.Pattern(`^#{1,6}\s`)
	listItem      = text.Pattern(`^\s*[-*+]\s`)
	// The headings of Keep a Changelog. Each has many entries under it, where another heading may begin a single one.
	changelogHeading = text.Pattern(
		`(?i)^#{1,6}\s+\[?(change ?log|changes|unreleased|added|changed|deprecated|removed|fixed|security)\]?\s*$`)
)

// depth says how far inside an entry a line is: by its indentation, with a section's header outside all others.
func depth(line string) int {
	if sectionHeader().MatchString(line) {
		return -1
	}
	return len(line) - len(strings.TrimLeft(line, " \t"))
}

// opening returns the first line that is not blank, or "".
func opening(lines []string) string {
	for _, line := range lines {
		if !isBlank(line) {
			return line
		}
	}
	return ""
}

// openingDepth is the depth of the opening line. Blank lines alone continue nothing.
func openingDepth(lines []string) int {
	if line := opening(lines); line != "" {
		return depth(line)
	}
	return math.MinInt
}

// leastDepth is the depth of the outermost line. Blank lines alone begin nothing.
func leastDepth(lines []string) int {
	least := math.MaxInt
	for _, line := range lines {
		if !isBlank(line) {
			least = min(least, depth(line))
		}
	}
	return least
}

// hasEntries reports whether part is among the lines of block, as whole entries.
func hasEntries(block, part []string) bool {
	outermost := leastDepth(block)
	if opening(part) == "" || openingDepth(part) > outermost {
		return false
	}
	for start := 0; start+len(part) <= len(block); start++ {
		end := start + len(part)
		if slices.Equal(block[start:end], part) && openingDepth(block[end:]) <= outermost {
			return true
		}
	}
	return false
}

// wouldChangeHeading reports whether second, if it followed first, would come under a heading that first adds.
func wouldChangeHeading(first, second edit) bool {
	return slices.ContainsFunc(first.added, heading().MatchString) && !heading().MatchString(opening(second.added))
}

// underOneHeading joins two blocks that open the same section of a changelog. It reports false for any others.
func underOneHeading(ours, theirs []string) ([]string, bool) {
	if !changelogHeading().MatchString(opening(ours)) {
		return nil, false
	}
	head, tail := commonEnds(ours, theirs)
	if first := slices.IndexFunc(ours[:head], listItem().MatchString); first >= 0 {
		head = first
	}
	if opening(ours[:head]) == "" {
		return nil, false
	}
	for opening(ours[len(ours)-tail:]) != "" {
		tail--
	}
	first, second := ours[head:len(ours)-tail], theirs[head:len(theirs)-tail]
	if wouldChangeHeading(edit{added: first}, edit{added: second}) {
		first, second = second, first
	}
	if openingDepth(second) > leastDepth(first) {
		return nil, false
	}
	if heading().MatchString(opening(second)) {
		// The blank lines at the end also part one section from the next.
		first = slices.Concat(first, ours[len(ours)-tail:])
	}
	return slices.Concat(ours[:head], first, second, ours[len(ours)-tail:]), true
}
