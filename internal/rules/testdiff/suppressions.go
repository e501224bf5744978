package testdiff

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

// mostListed is the limit of a list that only informs.
const mostListed = 200

var builtFile = text.Pattern(`(^|/)(_*generated_*|dist|vendored|third-party|__snapshots__|\.yarn)/|` +
	`[._](pb|pb2(_grpc)?|gen|generated|g|freezed|min|[dD]esigner)\.\w+$`)

// Suppressions returns the new comments that each switch a checker off for one line, or for some.
func Suppressions(c Change) (all []queue.Suppression) {
	h := newHushing(c)
	for _, file := range h.files() {
		for _, s := range h.addedTo(file) {
			if len(all) == mostListed {
				return all
			}
			all = append(all, queue.Suppression{Path: file.path, Line: s.line, Text: wholeWords(s.text)})
		}
	}
	return all
}

// silencedFiles finds each file for all of which, or for the rest of which, a checker is newly switched off.
func silencedFiles(c Change) (found []Finding) {
	for _, file := range newHushing(c).files() {
		was := map[[2]string]bool{}
		for _, s := range file.before {
			for _, rule := range s.rules {
				was[[2]string{s.checker, rule}] = true
			}
		}
		for _, s := range file.after {
			isNew := func(rule string) bool { return !was[[2]string{s.checker, rule}] }
			if isNew(everyRule) && slices.ContainsFunc(s.rules, isNew) {
				found = append(found, finding(Silenced, file.path, "%s: `%s` switches off %s for %s",
					file.path, wholeWords(s.text), s.subject(), s.stretch()))
			}
		}
	}
	return found
}

func (s silence) subject() string {
	if slices.Contains(s.rules, everyRule) {
		return s.checker
	}
	return "rules of " + s.checker
}

func (s silence) stretch() string {
	if s.isFirst {
		return "the whole file"
	}
	return "the rest of the file"
}

// wholeWords shortens a remark. It cuts no word, since half a secret could not be masked.
func wholeWords(remark string) string {
	const longest = 120
	short := ""
	for word := range strings.FieldsSeq(remark) {
		if len(short)+len(word) > longest {
			return text.Inline(short + "…")
		}
		short += word + " "
	}
	return text.Inline(strings.TrimSpace(short))
}

// hushing compares what the files of a change say to their checkers.
type hushing struct {
	change Change
	// removed has the files that are gone and had silences, once a new file has asked for them.
	removed []verify.Path
	// lost counts, by context, the silences that left their files, once a new one has asked for them.
	lost map[string]int
}

// hushedFile has the silences of a file, and those that it had at the start under any name.
type hushedFile struct {
	path          verify.Path
	before, after []silence
}

func newHushing(c Change) *hushing { return &hushing{change: c.remembering()} }

// files returns the changed files that have silences, and that people write.
func (h *hushing) files() (all []hushedFile) {
	c := h.change
	for _, file := range c.Changed {
		if !mayBeSilenced(c.After, file) || foreignFolder().MatchString(string(file)) {
			continue
		}
		after := readSilences(c.After, file)
		if len(after.silences) == 0 {
			continue
		}
		origin, existed := h.originOf(file)
		before := readSilences(c.Before, origin)
		if before.isGenerated || after.isGenerated && !existed || builtFile().MatchString(string(file)) {
			continue
		}
		all = append(all, hushedFile{file, before.silences, after.silences})
	}
	return all
}

// originOf returns the file itself, or the removed one that most of its lines come from.
func (h *hushing) originOf(file verify.Path) (_ verify.Path, existed bool) {
	c := h.change
	if has(c.Before, file) {
		return file, true
	}
	if h.removed == nil {
		h.removed = slices.DeleteFunc(slices.Clone(c.Changed), func(other verify.Path) bool {
			return !mayBeSilenced(c.Before, other) || has(c.After, other)
		})
	}
	// Namesakes come first, so that few files need comparing.
	const mostTried = 50
	namesakes := slices.DeleteFunc(slices.Clone(h.removed), func(other verify.Path) bool {
		return !strings.HasSuffix(string(other), nameOf(file))
	})
	content, _ := c.After.Read(file)
	now := lines(content)
	for _, other := range slices.Concat(namesakes, h.removed[:min(len(h.removed), mostTried)]) {
		was, _ := c.Before.Read(other)
		if 2*len(without(now, lines(was))) < len(now) {
			return other, true
		}
	}
	return file, false
}

// addedTo returns a file's new silences that do not last. One whose line was only edited or moved is not new.
func (h *hushing) addedTo(file hushedFile) []silence {
	byContext := func(s silence) string { return s.context }
	byText := func(s silence) string { return squeeze(s.text) }
	added, gone := unmatched(file.after, file.before, byContext), unmatched(file.before, file.after, byContext)
	return slices.DeleteFunc(unmatched(added, gone, byText), func(s silence) bool {
		return len(s.rules) > 0 || h.cameFromElsewhere(s)
	})
}

func unmatched(silences, others []silence, key func(silence) string) []silence {
	count := map[string]int{}
	for _, other := range others {
		count[key(other)]++
	}
	return slices.DeleteFunc(slices.Clone(silences), func(s silence) bool {
		count[key(s)]--
		return count[key(s)] >= 0
	})
}

func (h *hushing) cameFromElsewhere(s silence) bool {
	if h.lost == nil {
		h.lost = map[string]int{}
		c := h.change
		for _, file := range c.Changed {
			if !mayBeSilenced(c.Before, file) {
				continue
			}
			before, after := readSilences(c.Before, file), readSilences(c.After, file)
			for _, gone := range unmatched(before.silences, after.silences, func(s silence) string { return s.context }) {
				h.lost[gone.context]++
			}
		}
	}
	h.lost[s.context]--
	return h.lost[s.context] >= 0
}
