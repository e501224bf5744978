package outgoing

import (
	"strings"

	"glider/internal/lib/text"
)

// shortestQuote is in words. Fewer in a row are how anyone would say the same thing.
const shortestQuote = 10

const leftOut = "[…]"

var wordPattern = text.Pattern(`[\p{L}\p{N}]+`)

// withoutQuotes cuts out each run of words that the source has too, whatever stands between them.
func withoutQuotes(content, source string) string {
	type run [shortestQuote]string
	words := wordPattern().FindAllString(content, -1)
	if len(words) < shortestQuote {
		return content
	}
	inSource := map[run]bool{}
	for left := wordPattern().FindAllString(source, -1); len(left) >= shortestQuote; left = left[1:] {
		inSource[run(left)] = true
	}
	places := wordPattern().FindAllStringIndex(content, -1)
	var kept strings.Builder
	done := 0
	for i := 0; i+shortestQuote <= len(words); i++ {
		if !inSource[run(words[i:])] {
			continue
		}
		if start := places[i][0]; start >= done {
			kept.WriteString(content[done:start] + leftOut)
		}
		done = places[i+shortestQuote-1][1]
	}
	return kept.String() + content[done:]
}
