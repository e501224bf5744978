package trailer

import (
	"strings"
	"unicode/utf8"
)

const (
	// longestLine is what commitlint's usual rules allow.
	longestLine = 100
	// cut ends a line inside a word, such as a path. git joins a trailer's lines with a space, which that word never had.
	cut = `\`
)

// fold continues a long trailer on indented lines, as git allows.
func fold(line string) string {
	var lines []string
	for len(line) > longestLine {
		head, rest := breakLine(line)
		if rest == "" {
			break
		}
		lines = append(lines, head)
		line = " " + rest
	}
	return strings.Join(append(lines, line), "\n")
}

// breakLine prefers a single space in the second half of a line. git would drop a space at either side of the break.
func breakLine(line string) (head, rest string) {
	for at := longestLine - 1; at > longestLine/2; at-- {
		if line[at] == ' ' && line[at-1] != ' ' && line[at+1] != ' ' {
			return line[:at], line[at+1:]
		}
	}
	for at := longestLine - len(cut); at > longestLine/2; at-- {
		if line[at] != ' ' && utf8.RuneStart(line[at]) {
			return line[:at] + cut, line[at:]
		}
	}
	return line, ""
}

// unfold takes the cuts out of a value whose lines git has joined.
func (k Key) unfold(value string) string {
	if len(k)+len(": ")+len(value) <= longestLine {
		return value
	}
	return strings.ReplaceAll(value, cut+" ", "")
}
