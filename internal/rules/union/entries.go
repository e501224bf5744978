package union

import (
	"math"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

// The header of a section in INI or TOML.
var sectionHeader = text.Pattern(`^\[[^,]*\]\s*$`)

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
