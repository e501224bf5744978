// Package coverage reads which lines of a repository's files its tests ran. It runs nothing.
package coverage

import (
	"encoding/json"
	"path"
	"slices"

	"glider/verify"
)

// Coverage is what some reports say of a repository's files. Its JSON keeps enough to be the start for NewlyRan.
type Coverage struct {
	// ran has an entry for each file that a report lists, or may mean.
	ran map[verify.Path]lineSet
	// listed is the lines that could have run.
	listed map[verify.Path]lineSet
	// watched is where a tool would have listed a file, had a test loaded it.
	watched map[area]bool
}

// area is the files below a folder that have one extension.
type area struct {
	folder    verify.Path
	extension string
}

func newCoverage() *Coverage {
	return &Coverage{ran: map[verify.Path]lineSet{}, listed: map[verify.Path]lineSet{}, watched: map[area]bool{}}
}

// Sum returns the coverage in which a line ran if it did in any of the parts. It is nil if they all are.
func Sum(parts ...*Coverage) *Coverage {
	var sum *Coverage
	for _, part := range parts {
		if part == nil {
			continue
		}
		if sum == nil {
			sum = newCoverage()
		}
		for file := range part.ran {
			sum.ran[file] = sum.ran[file].union(part.ran[file])
			sum.listed[file] = sum.listed[file].union(part.listed[file])
		}
		for place := range part.watched {
			sum.watched[place] = true
		}
	}
	return sum
}

// Knows reports whether the reports say anything of a source file, if only by leaving it out.
func (c *Coverage) Knows(file verify.Path) bool {
	if _, isListed := c.ran[file]; isListed {
		return true
	}
	for place := range c.watched {
		if place.extension == path.Ext(string(file)) && place.folder.Contains(file) {
			return true
		}
	}
	return false
}

// Untested returns the lines of a source file that are not in its earlier text, and that no test ran.
func (c *Coverage) Untested(file verify.Path, before, after string) []int {
	if !c.Knows(file) {
		return nil
	}
	ran, isListed := c.ran[file]
	couldRun := c.listed[file]
	if !isListed {
		couldRun = runnable(file, after)
	}
	missed := slices.DeleteFunc(codeLines(after), func(n int) bool { return !couldRun.has(n) || ran.has(n) })
	if len(missed) == 0 {
		return nil
	}
	changed := changedLines(before, after)
	return slices.DeleteFunc(missed, func(n int) bool { return !changed.has(n) })
}

// NewlyRan returns, in order, the files of which a line ran that did not on the start, where they were the same.
func (c *Coverage) NewlyRan(start *Coverage) (files []verify.Path) {
	for file, ran := range c.ran {
		before, wasListed := start.ran[file]
		// Go lists each file that it measures, and the start may have had other packages measured.
		if (wasListed || !isGo(file)) && !before.holds(ran) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}

// NewLines returns those lines of one of the files from NewlyRan.
func (c *Coverage) NewLines(start *Coverage, file verify.Path, content string) []int {
	return slices.DeleteFunc(codeLines(content), func(n int) bool { return !c.ran[file].has(n) || start.ran[file].has(n) })
}

// MarshalJSON gives the lines that ran, at a bit for each line, or null if even that is large.
func (c *Coverage) MarshalJSON() ([]byte, error) {
	const largest = 1 << 20
	encoded, err := json.Marshal(c.ran)
	if len(encoded) > largest {
		return []byte("null"), nil
	}
	return encoded, err
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (c *Coverage) UnmarshalJSON(encoded []byte) error { return json.Unmarshal(encoded, &c.ran) }
