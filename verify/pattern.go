package verify

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Pattern is an entry of a scope: a Path that may hold wildcards. Within a name, * is any characters and ? is one.
// A segment that is ** is any number of folders, or none. Brackets and braces are plain.
// What matches a folder matches all below it, so a Pattern with no wildcard means what its Path does.
//
// The name of a file is not a Pattern, since it may hold * or ? itself.
type Pattern string

// Everything matches the whole repository.
const Everything = Pattern(Root)

const (
	wildcards  = "*?"
	anyFolders = "**"
	// Comparing two globs takes time by the product of their lengths.
	longestGlob = 256
)

// ParsePattern cleans a path or a glob that a person wrote. It refuses what leaves the repository.
func ParsePattern(written string) (Pattern, error) {
	cleaned, err := clean(written)
	if err != nil {
		return "", err
	}
	p := Pattern(cleaned)
	if p.IsGlob() && len(p) > longestGlob {
		return "", fmt.Errorf("glob %.40q... is longer than the limit of %d bytes; shorten it, or name a folder",
			p, longestGlob)
	}
	isUnclear := func(segment string) bool { return segment != anyFolders && strings.Contains(segment, anyFolders) }
	if slices.ContainsFunc(cleaned.segments(), isUnclear) {
		return "", fmt.Errorf(`glob %q has ** inside a name; write * there, or put ** between slashes, as in "**/*.go"`, p)
	}
	return p, nil
}

// IsGlob reports whether p holds a wildcard.
func (p Pattern) IsGlob() bool { return strings.ContainsAny(string(p), wildcards) }

// Base returns the part of p before its first segment with a wildcard. It contains all that p matches.
func (p Pattern) Base() Path {
	first := strings.IndexAny(string(p), wildcards)
	if first < 0 {
		return Path(p)
	}
	return Path(path.Dir(string(p[:first+1])))
}

// Matches reports whether p matches the file or a folder above it, in either Unicode spelling.
func (p Pattern) Matches(file Path) bool {
	if !p.IsGlob() {
		return Path(p).Contains(file)
	}
	return p.deepestMatch(file) >= 0
}

// MayOverlap is false only if no path can match both patterns.
func (p Pattern) MayOverlap(other Pattern) bool {
	if !p.IsGlob() && !other.IsGlob() {
		return Path(p).Overlaps(Path(other))
	}
	return segmentsMayMeet(p.segments(), other.segments())
}

// Covers is true only if p matches every path that other does. It may be false for want of a proof.
func (p Pattern) Covers(other Pattern) bool {
	if !p.IsGlob() && !other.IsGlob() {
		return Path(p).Contains(Path(other))
	}
	wide := p.segments()
	covers := func(i int, narrow string) bool {
		if narrow == anyFolders {
			// Some name follows it, and a last * takes that with all below.
			return i == len(wide)-1 && wide[i] == "*"
		}
		return nameCovers(wide[i], narrow)
	}
	return slices.Contains(prefixesTaken(wide, anyFolders, other.segments(), covers), true)
}

// deepestMatch returns how many segments the longest start of file has that p matches, or -1.
func (p Pattern) deepestMatch(file Path) int {
	globs := p.segments()
	taken := prefixesTaken(globs, anyFolders, file.composed().segments(), func(i int, name string) bool {
		return nameMatches(globs[i], name)
	})
	depth := len(taken) - 1
	for depth >= 0 && !taken[depth] {
		depth--
	}
	return depth
}

// mayMatchBelow reports whether p could match something in the folder.
func (p Pattern) mayMatchBelow(folder Path) bool {
	globs, names := p.segments(), folder.composed().segments()
	for i := range min(len(globs), len(names)) {
		if globs[i] == anyFolders {
			return true
		}
		if !nameMatches(globs[i], names[i]) {
			return false
		}
	}
	return true
}

// segments leaves out a last **, which adds nothing to a match of its folder.
func (p Pattern) segments() []string {
	segments := Path(p).composed().segments()
	for len(segments) > 0 && segments[len(segments)-1] == anyFolders {
		segments = segments[:len(segments)-1]
	}
	return segments
}

func (p Pattern) folded() Pattern { return Pattern(Path(p).folded()) }
