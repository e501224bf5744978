package testdiff

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

// unreadEdits is what a change does to the test files in languages that Glider does not read.
// It says only whether a test may have been renamed or added, where the source of another would say which.
type unreadEdits struct {
	// removed has the words of the lines that went.
	removed  map[string]bool
	addsLine bool
}

func (c Change) unreadEdits() unreadEdits {
	edits := unreadEdits{removed: map[string]bool{}}
	for _, file := range c.Changed {
		if !isUnreadCode(file) || !c.Layout.IsTest(file) {
			continue
		}
		before, _ := c.Before.Read(file)
		after, _ := c.After.Read(file)
		was, now := lines(before), lines(after)
		edits.addsLine = edits.addsLine || len(without(now, was)) > 0
		for _, word := range nameWords(strings.Join(without(was, now), " ")) {
			edits.removed[word] = true
		}
	}
	return edits
}

func isUnreadCode(file verify.Path) bool {
	return languageOf(file) == nil && otherSource().MatchString(string(file))
}

var otherSource = text.Pattern(`(?i)\.(rb|rake|php|[ch](c|pp|xx)?|m|[cf]s|vb|swift|exs?|erl|dart|lua|p[lm]|t|scala|zig|cmake)$|CMakeLists\.txt$`)

var nameWord = text.Pattern(`\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+`)

// nameWords gives the same for test_is_free, testIsFree and "is free".
func nameWords(s string) (all []string) {
	for _, word := range nameWord().FindAllString(s, -1) {
		all = append(all, strings.ToLower(word))
	}
	return slices.DeleteFunc(all, func(word string) bool { return word == "test" })
}

// mayRename reports whether the lines that went have a word of a test's name.
func (e unreadEdits) mayRename(id testID) bool {
	return slices.ContainsFunc(nameWords(id.name), func(word string) bool { return e.removed[word] })
}
