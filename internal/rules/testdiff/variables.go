package testdiff

import (
	"slices"
	"strings"

	"glider/internal/lib/shell"
	"glider/internal/lib/text"
)

var variableUse = text.Pattern(`\$\{(\w+)\}`)

// readingsOf returns the commands, and what each becomes with the values that the script gives to the variables
// in the name of its program or its script.
func readingsOf(commands []command, script shell.Script) []command {
	const most = 256
	all := slices.Clone(commands)
	for i := 0; i < len(all) && len(all) < most; i++ {
		for _, reading := range all[i].withOneValue(script) {
			isSame := func(known command) bool { return slices.Equal(known.words, reading.words) }
			if !slices.ContainsFunc(all, isSame) {
				all = append(all, reading)
			}
		}
	}
	return all
}

// withOneValue puts in each value of the first such variable that has any.
func (c command) withOneValue(script shell.Script) (all []command) {
	for _, spelt := range withValues(c.words[0], script) {
		words := shell.Unwrap(slices.Concat(strings.Fields(spelt), c.words[1:]))
		if len(words) > 0 {
			all = append(all, command{words: words, written: c.written})
		}
	}
	at := slices.Index(c.words, c.script())
	if at <= 0 {
		return all
	}
	for _, spelt := range withValues(c.words[at], script) {
		// It may be a list, of which a loop takes one at a time.
		for file := range strings.FieldsSeq(spelt) {
			words := slices.Clone(c.words)
			words[at] = file
			all = append(all, command{words: words, written: c.written})
		}
	}
	return all
}

func withValues(word string, script shell.Script) (all []string) {
	const longest = 4096
	for _, use := range variableUse().FindAllStringSubmatch(word, -1) {
		for _, value := range script.Values[use[1]] {
			if len(word)+len(value) <= longest {
				all = append(all, strings.Replace(word, use[0], strings.ReplaceAll(value, use[0], shell.Unknown), 1))
			}
		}
		if len(all) > 0 {
			return all
		}
	}
	return nil
}
