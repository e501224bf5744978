package union

import (
	"math"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

// The header of a section in INI or TOML.
var sectionHeader = text.Pattern(`^\[+[^,\[\]]*\]+\s*$`)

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

// entriesOf cuts a block of a lineList into its entries, each with the blank lines above it.
func entriesOf(block []string) (entries [][]string) {
	start := 0
	for end := 1; end <= len(block); end++ {
		isWhole := !isBlank(block[end-1]) && openingDepth(block[end:]) <= 0
		if isWhole || end == len(block) {
			entries = append(entries, block[start:end])
			start = end
		}
	}
	return entries
}

// byEntry joins two blocks of a lineList, with each entry that both have once. It reports false if they share none.
func byEntry(ours, theirs []string) ([]string, bool) {
	if openingDepth(ours) > 0 || openingDepth(theirs) > 0 {
		return nil, false
	}
	rest := entriesOf(ours)
	var joined, waiting []string
	sharesAny := false
	// What only theirs has goes before the next entry that both have, which keeps the order of each.
	for _, entry := range entriesOf(theirs) {
		isSame := func(other []string) bool { return slices.Equal(entry, other) }
		at := slices.IndexFunc(rest, isSame)
		switch {
		case at >= 0:
			joined = slices.Concat(joined, slices.Concat(rest[:at]...), waiting, entry)
			waiting = nil
			rest = rest[at+1:]
			sharesAny = sharesAny || opening(entry) != ""
		case !hasEntries(joined, entry):
			waiting = append(waiting, entry...)
		}
	}
	return slices.Concat(joined, slices.Concat(rest...), waiting), sharesAny
}
