package text

import (
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
)

// Stems returns the words of s in lower case and without their English endings, so that "Tests" matches "testing".
func Stems(s string) []string {
	const longest = 64 << 10
	words := strings.FieldsFunc(s[:min(len(s), longest)], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		words[i] = english.Stem(word, false)
	}
	return words
}

// IsCommonWord reports whether a stem is one such as "the", which says nothing of a topic.
func IsCommonWord(stem string) bool { return english.IsStopWord(stem) }
