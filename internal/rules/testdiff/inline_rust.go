package testdiff

import (
	"cmp"
	"slices"
	"strings"

	"glider/internal/lib/text"
)

// inlineTest is a stretch of whole lines of a Rust file: a test module, a test outside one, or a doc comment.
type inlineTest struct {
	// key is the same for its two versions. scope is the modules around it.
	key, scope string
	start, end int
	// examples is the code blocks of a doc comment.
	examples string
	isDoc    bool
}

// rustFile is a file of Rust, whose tests stand among its code.
type rustFile struct {
	source string
	tests  []inlineTest
	// ends has the offset at which each module's body ends, by its scope.
	ends map[string]int
}

var (
	onlyInTests = text.Pattern(`#\[cfg\((all\((.*, *)?)?test[,)]`)
	docComment  = text.Pattern(`(?m)(^[ \t]*//[/!].*\n)+`)
	docMark     = text.Pattern(`(?m)^[ \t]*//[/!]`)
	// rustSubject is the start of the item that a doc comment is about.
	rustSubject = text.Pattern(`\b(fn|struct|enum|trait|type|mod|const|static|union|macro_rules!) +\w+|\w+`)
	rustImpl    = text.Pattern(`\b(impl|trait|enum|struct)\b[^{;]*$`)
)

func readRust(source string) rustFile {
	if source != "" && !strings.HasSuffix(source, "\n") {
		source += "\n"
	}
	c := rust.read(source)
	f := rustFile{source: source, ends: map[string]int{"": len(source)}}
	root := &block{end: len(source)}
	nest(root, rustBlocks(c))
	f.collect(c, root, "")
	for _, at := range docComment().FindAllStringIndex(source, -1) {
		isComment := strings.TrimSpace(c.plain[at[0]:at[1]]) == ""
		isInTest := slices.ContainsFunc(f.tests, func(t inlineTest) bool { return t.start <= at[0] && at[0] < t.end })
		if isComment && !isInTest {
			f.tests = append(f.tests, inlineTest{
				key: subjectOf(c, at[0], at[1]), start: at[0], end: at[1], examples: examplesIn(source[at[0]:at[1]]), isDoc: true,
			})
		}
	}
	// Two may be about one name, as under two conditions.
	seen := map[string]int{}
	for i, t := range f.tests {
		f.tests[i].key += strings.Repeat("'", seen[t.key])
		seen[t.key]++
	}
	return f
}

func (f *rustFile) collect(c code, parent *block, scope string) {
	for _, b := range parent.children {
		switch {
		case b.role == testCase, b.role == group && onlyInTests().MatchString(c.plain[b.start:b.body]):
			f.tests = append(f.tests, inlineTest{
				key: scope + "::" + b.name, scope: scope, start: firstLineOf(c, b.start), end: pastLineOf(c, b.end),
			})
		case b.role == group && b.end > b.body+1:
			f.ends[scope+"::"+b.name] = firstLineOf(c, b.end-1)
			f.collect(c, b, scope+"::"+b.name)
		}
	}
}

// firstLineOf returns the start of an item's line, or of the comments right above that.
// It stays at the item if other code shares the line.
func firstLineOf(c code, at int) int {
	start := lineStart(c.source, at)
	if strings.TrimSpace(c.source[start:at]) != "" {
		return at
	}
	for start > 0 && c.source[at] != '}' {
		above := lineStart(c.source, start-1)
		if !strings.HasPrefix(strings.TrimSpace(c.source[above:start]), "///") {
			break
		}
		start = above
	}
	return start
}

func pastLineOf(c code, at int) int {
	rest := indexOrEnd(c.plain[at:], "\n")
	if strings.TrimSpace(c.plain[at:at+rest]) != "" {
		return at
	}
	return min(at+rest+1, len(c.plain))
}

// subjectOf names what a doc comment is about, with the block that it is in.
func subjectOf(c code, start, end int) string {
	within := ""
	if open := opening(c.bare, start); open >= 0 {
		within = squeeze(rustImpl().FindString(c.bare[lineStart(c.bare, open):open]))
	}
	if strings.HasPrefix(strings.TrimSpace(c.source[start:end]), "//!") {
		return within + " the module"
	}
	rest := strings.TrimSpace(c.bare[end:])
	for strings.HasPrefix(rest, "#[") {
		rest = strings.TrimSpace(rest[closing(rest, 1):])
	}
	subjects := rustSubject().FindAllString(rest[:indexOrEnd(rest, "\n")], -1)
	at := slices.IndexFunc(subjects, func(subject string) bool { return strings.Contains(subject, " ") })
	if len(subjects) == 0 {
		return within
	}
	return within + " " + subjects[max(at, 0)]
}

// examplesIn returns the fenced blocks of a doc comment, as a doc comment.
func examplesIn(comment string) string {
	var examples strings.Builder
	isInside := false
	for line := range strings.Lines(docMark().ReplaceAllString(comment, "")) {
		bare := strings.TrimSpace(line)
		isFence := strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~")
		if isInside || isFence {
			examples.WriteString("///" + line)
		}
		isInside = isInside != isFence
	}
	return examples.String()
}

// withTestsOf returns the file's code with another version's tests. What is the same in both stays as it is written,
// so that a formatter has nothing new to say.
func (f rustFile) withTestsOf(other rustFile) string {
	type edit struct {
		start, end int
		text       string
	}
	var edits []edit
	wanted := map[string]inlineTest{}
	for _, t := range other.tests {
		wanted[t.key] = t
	}
	for _, t := range f.tests {
		theirs, isThere := wanted[t.key]
		delete(wanted, t.key)
		switch {
		case t.isDoc && t.examples == theirs.examples:
		case isThere:
			edits = append(edits, edit{t.start, t.end, other.source[theirs.start:theirs.end]})
		case t.isDoc:
			comment := f.source[t.start:t.end]
			edits = append(edits, edit{t.start, t.end, docMark().FindString(comment) + " Its examples are left out.\n"})
		case strings.HasSuffix(f.source[:t.start], "\n\n"):
			edits = append(edits, edit{t.start - 1, t.end, ""})
		default:
			edits = append(edits, edit{t.start, t.end, ""})
		}
	}
	for _, t := range other.tests {
		if _, isMissing := wanted[t.key]; !isMissing || t.isDoc && t.examples == "" {
			continue
		}
		end, hasScope := f.ends[t.scope]
		if !hasScope {
			end = len(f.source)
		}
		added := other.source[t.start:t.end]
		if t.isDoc {
			added = t.examples + "#[cfg(doctest)]\nconst _: () = ();\n"
		}
		edits = append(edits, edit{end, end, "\n" + added})
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var merged strings.Builder
	done := 0
	for _, e := range edits {
		merged.WriteString(f.source[done:max(e.start, done)] + e.text)
		done = e.end
	}
	return merged.String() + f.source[done:]
}

// alone returns the file's code without its tests and comments, whatever its layout.
func (f rustFile) alone() string {
	return strings.Join(strings.Fields(rust.read(f.withTestsOf(readRust(""))).plain), " ")
}
