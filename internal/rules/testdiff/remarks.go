package testdiff

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
)

// remark is a comment, or an attribute that may speak to a checker.
type remark struct {
	text  string
	start int
	line  int
	// column is where it starts in its line, and isAlone is true if no code is before it there.
	column  int
	isAlone bool
	// isFirst and isLast are true if the file has no code before it, and after it.
	isFirst, isLast bool
}

// remarks returns those of a file in order. What stands in a string is none.
func (d *dialect) remarks(source string) (all []remark) {
	var heredocs heredocEnds
	lastCode := -1
	line, lineAt, counted := 1, 0, 0
	for at := preambleOf(source); at < len(source); {
		length := max(d.syntax.commentAt(source, at), d.attributeAt(source[at:]))
		if length == 0 {
			if d.heredocs && source[at] == '<' {
				length = heredocs.lengthAt(source, at)
			}
			length = max(length, d.syntax.stringAt(source, at), 1)
			if source[at] > ' ' {
				lastCode = at + length - 1
			}
			at += length
			continue
		}
		if breaks := strings.Count(source[counted:at], "\n"); breaks > 0 {
			line += breaks
			lineAt = lineStart(source, at)
		}
		counted = at
		all = append(all, remark{
			text: source[at : at+length], start: at, line: line, column: at - lineAt,
			isAlone: lastCode < lineAt, isFirst: lastCode < 0,
		})
		at += length
	}
	for i := range all {
		all[i].isLast = all[i].start > lastCode
	}
	return all
}

// preambleOf measures a first line that is not yet code.
func preambleOf(source string) int {
	switch {
	case strings.HasPrefix(source, "<?php"):
		return len("<?php")
	case strings.HasPrefix(source, "#!/"):
		return indexOrEnd(source, "\n")
	}
	return 0
}

// attributeAt measures an attribute up to the bracket that closes it, or else to the end of its line.
func (d *dialect) attributeAt(rest string) int {
	if !slices.ContainsFunc(d.attributes, func(start string) bool { return strings.HasPrefix(rest, start) }) {
		return 0
	}
	const longest = 4 << 10
	rest = rest[:min(len(rest), longest)]
	line := indexOrEnd(rest, "\n")
	open := strings.IndexAny(rest[:line], "[(")
	if open < 0 {
		return line
	}
	if end := closing(rest, open); end < len(rest) {
		return end
	}
	return line
}

var heredocStart = text.Pattern(`^<<<?[-~]? ?['"\\]?([A-Z_][A-Z_\d]*)`)

// heredocEnds has, for each word that is alone on a line, where those lines end.
type heredocEnds map[string][]int

func (h *heredocEnds) lengthAt(source string, at int) int {
	match := heredocStart().FindStringSubmatch(source[at:min(len(source), at+100)])
	if match == nil {
		return 0
	}
	if *h == nil {
		*h = heredocEnds{}
		end := 0
		for line := range strings.Lines(source) {
			end += len(line)
			name := strings.Trim(line, " \t\n;,)")
			(*h)[name] = append((*h)[name], end-1)
		}
	}
	ends := (*h)[match[1]]
	next, _ := slices.BinarySearch(ends, at)
	if next == len(ends) {
		return 0
	}
	return ends[next] - at
}
