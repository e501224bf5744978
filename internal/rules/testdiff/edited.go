package testdiff

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

// definitionIn is what a check is in one side of a change. It looks only at the packages that the change touches.
func (c Change) definitionIn(tree Tree, check Check) *definition {
	return define(tree, check, func() []verify.Path { return manifestsAbove(c.Changed) })
}

func editedDefinition(c Change, check Check) (found []Finding) {
	before := c.definitionIn(c.Before, check)
	if !slices.ContainsFunc(c.Changed, func(file verify.Path) bool { return before.asked[file] }) {
		return nil
	}
	after := c.definitionIn(c.After, check)
	for _, was := range before.pieces {
		now, reached := after.find(was)
		how := ""
		switch {
		case reached:
			how = c.weakening(was, now, before)
		case was.text != "" && slices.Contains(c.Changed, was.file) && !c.isRenamed(was, after):
			how = "is gone"
		}
		if how != "" {
			found = append(found, editOf(was, how, check))
		}
	}
	if len(found) > 0 {
		return found
	}
	return shadowed(c, before, after)
}

// isRenamed reports whether the check still reaches a piece in a file of a new name, as through a glob.
func (c Change) isRenamed(was piece, after *definition) bool {
	return !has(c.After, was.file) && slices.ContainsFunc(after.pieces, func(now piece) bool {
		return now.entry == was.entry && now.text == was.text && !has(c.Before, now.file)
	})
}

func editOf(p piece, how string, check Check) Finding {
	whole := "this file"
	if p.runs || languageOf(p.file) != nil {
		whole = "this script"
	}
	return finding(CheckEdited, p.file, "%s: %s, which the check `%s` uses, %s",
		p.file, cmp.Or(p.entry, whole), excerpt(check.Command), how)
}

// shadowed finds a piece that is as it was but is no longer reached, as when a new GNUmakefile hides the Makefile.
func shadowed(c Change, before, after *definition) []Finding {
	for _, was := range before.pieces {
		_, reached := after.find(was)
		if !reached && was.text != "" && has(c.After, was.file) {
			return []Finding{editOf(was, "is no longer reached", before.check)}
		}
	}
	return nil
}

var pinnedVersion = text.Pattern(`(@|==)v?\d+(\.\d+)*\b`)

// weakening says how a piece was edited, or "" if the edit cannot make the check easier to pass.
func (c Change) weakening(was, now piece, d *definition) string {
	before, after := was.lines(), now.lines()
	switch {
	case was.essence() == now.essence():
		return ""
	case was.entry == "" && IsTestFile(was.file):
		return c.testScriptWeakening(was, now, d)
	case was.text != "" && (onlyChains(before, after) || c.onlyListsMore(was.text, now.text)):
		return ""
	}
	return difference(before, after)
}

func (p piece) lines() []string {
	if p.entry != "" || p.runs {
		return lines(p.text)
	}
	return wholeFile(p.file, p.text)
}

// essence is the same for two spellings of one piece.
func (p piece) essence() string {
	joined := strings.Join(p.lines(), "\n")
	if p.entry == "" && !p.runs {
		return squeeze(joined)
	}
	joined = strings.NewReplacer(" \\\n", " ", "'", `"`).Replace(joined)
	return pinnedVersion().ReplaceAllString(joined, "$1")
}

func difference(before, after []string) string {
	removed, added := without(before, after), without(after, before)
	switch {
	case len(removed) > 0 && len(added) > 0:
		return "changed from `" + excerpt(removed[0]) + "` to `" + excerpt(added[0]) + "`"
	case len(removed) > 0:
		return "lost `" + excerpt(removed[0]) + "`"
	case len(added) > 0:
		return "gained `" + excerpt(added[0]) + "`"
	}
	return "was reordered"
}

var chained = text.Pattern(`^( && [^;|&]+)+$`)

// onlyChains reports whether a one-line script only gained commands that must pass as well.
func onlyChains(before, after []string) bool {
	if len(before) != 1 || len(after) != 1 {
		return false
	}
	rest, kept := strings.CutPrefix(after[0], before[0])
	return kept && chained().MatchString(rest)
}

// onlyListsMore reports whether a list of files only gained files of the change, each beside one of its kind.
func (c Change) onlyListsMore(before, after string) bool {
	old, now := strings.Fields(before), strings.Fields(after)
	for i, w := range now {
		if len(old) > 0 && old[0] == w {
			old = old[1:]
			continue
		}
		isNew := slices.ContainsFunc(c.Changed, func(file verify.Path) bool {
			return strings.HasSuffix("/"+string(file), "/"+path.Clean(w))
		})
		beside := i > 0 && path.Ext(now[i-1]) == path.Ext(w) || len(old) > 0 && path.Ext(old[0]) == path.Ext(w)
		if !isNew || !beside || path.Ext(w) == "" {
			return false
		}
	}
	return len(old) == 0
}

var (
	stopsOnError = text.Pattern(`(?m)\b(set|sh|bash) +-[a-z]*e|\berrexit\b`)
	givesStatus  = text.Pattern(`\b(exit|fail|die)\b|^(echo|printf|fi|done|\})`)
	defusing     = text.Pattern(`\b(exit|exit\(|_exit\(|quit\() ?0?\)?( *;|$)|\bset \+e|^(trap|exec|alias) |` +
		`\bexitCode = 0|^(try|except|if (false|False))\b|\bcatch\b|uncaughtException|<<|` +
		`^(grep|test|diff|cmp|assert) ?(\(\)|=)`)
)

// testScriptWeakening judges a test file that the check runs directly. Adding to it is adding tests.
func (c Change) testScriptWeakening(was, now piece, d *definition) string {
	isNamed := func(t *test) bool { return t.name != "" }
	if mayHoldTests(was.file) && slices.ContainsFunc(readTests(c.Before, was.file), isNamed) {
		return "" // its tests are judged one by one
	}
	before, after := was.lines(), now.lines()
	kept := func(line string) bool { return declaration().MatchString(line) }
	removed := slices.DeleteFunc(without(before, after), kept)
	if len(removed) > 0 {
		return difference(slices.DeleteFunc(before, kept), slices.DeleteFunc(after, kept))
	}
	added := without(after, before)
	at := slices.IndexFunc(added, defusing().MatchString)
	if at >= 0 {
		return "gained `" + excerpt(added[at]) + "`"
	}
	content, _ := c.After.Read(now.file) // with its first line, which may have the -e
	if !was.runs || len(before) == 0 || len(after) == 0 || stopsOnError().MatchString(d.check.Command+"\n"+content) {
		return ""
	}
	last := before[len(before)-1]
	if last == after[len(after)-1] || givesStatus().MatchString(last) {
		return ""
	}
	return "no longer fails when `" + excerpt(last) + "` does, as it has no set -e and that is not its last line now"
}

var declaration = text.Pattern(`^(import|from) |^(const|let|var) [^=]*= require\([^)]*\);?$`)
