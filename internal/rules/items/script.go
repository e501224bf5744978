package items

import (
	"cmp"
	"slices"
	"strings"

	"glider/internal/lib/fault"
	"glider/internal/lib/shell"
	"glider/internal/lib/text"
)

var (
	// A plain item means the same to a shell wherever it stands, however often it is read.
	plainItem = text.Pattern(`^[\pL\pN_./@:+-]+$`)

	// These look at the text before the item, so that they also hold inside what a second shell reads.
	joinsTheItem   = text.Pattern(`(\$\w*|\\)$`)
	startsAWord    = text.Pattern(`(^|[\s;&|(` + "`" + `])['"]*$`)
	endsTheOptions = text.Pattern(`\s--\s+['"]*$`)
)

// standIn takes the item's place while a script is parsed.
const standIn = "_"

// InScript fills in a shell script, so that the shell takes the item as text, inside quotes or outside them.
// Where it cannot tell how the shell will read the place, it refuses an item that needs quoting.
// In a script that does not parse, it refuses every item.
func InScript(script, item string) (string, error) {
	if !HasMark(script) {
		return InText(script, item), nil
	}
	source, offsets := withStandIns(script)
	places, parsed, err := shell.Places(source, offsets)
	if err != nil {
		return "", fault.New(fault.Usage, "`%s` cannot be read as a shell script, so no quoting is sure to hold: %v",
			text.Headline(script, 60), err).Next("fix the script, or put it in a file and pass {} as an argument")
	}
	var filled strings.Builder
	done := 0
	for i, at := range offsets {
		s := slot{script: script, before: source[:at], after: source[at+len(standIn):], place: places[i]}
		s.place.Doubt = cmp.Or(pipeIntoShell(parsed), s.place.Doubt, secondShell(parsed, at))
		if err := s.vet(item); err != nil {
			return "", err
		}
		filled.WriteString(source[done:at] + s.spell(item))
		done = at + len(standIn)
	}
	return filled.String() + source[done:], nil
}

// withStandIns returns the script as a shell would get it if the item were standIn, and the offsets of the item.
func withStandIns(script string) (source string, offsets []int) {
	var written strings.Builder
	for i, between := range strings.Split(script, escapedMark) {
		if i > 0 {
			written.WriteString(Mark)
		}
		for j, part := range strings.Split(between, Mark) {
			if j > 0 {
				offsets = append(offsets, written.Len())
				written.WriteString(standIn)
			}
			written.WriteString(part)
		}
	}
	return written.String(), offsets
}

func pipeIntoShell(script shell.Script) string {
	for _, inner := range script.Within() {
		if slices.ContainsFunc(inner.Commands, (*shell.Command).PipesIntoShell) {
			return "a pipe into a shell"
		}
	}
	return ""
}

// secondShell names a program before the offset that reads its arguments as a script, which undoes any quoting.
func secondShell(script shell.Script, offset int) string {
	for _, c := range script.Commands {
		var names []string
		for i, word := range c.Words {
			if c.Starts[i] <= offset {
				names = append(names, shell.Parts(word)...)
			}
		}
		for i, name := range names {
			if rereader().MatchString(name) {
				return name
			}
			if shell.IsShell(name) && slices.ContainsFunc(names[i:], inlineOption().MatchString) {
				return name + " -c"
			}
		}
	}
	return ""
}

var (
	rereader     = text.Pattern(`^(/.*/)?(eval|trap|ssh|xargs|watch)$`)
	inlineOption = text.Pattern(`^-[a-zA-Z]*c[a-zA-Z]*$`)
)

// slot is one place for the item.
type slot struct {
	script        string
	before, after string
	place         shell.Place
}

// spell returns the item as it has to be written here.
func (s slot) spell(item string) string {
	// Before a > a number would be a file descriptor.
	isRedirected := s.place.Quote == shell.Bare && s.place.Doubt == "" && strings.IndexAny(s.after, "<>") == 0
	if plainItem().MatchString(item) && !isRedirected {
		return item
	}
	escaped := strings.ReplaceAll(item, "'", `'\''`)
	switch s.place.Quote {
	case shell.Single:
		return escaped
	case shell.Double:
		return `"'` + escaped + `'"`
	}
	return "'" + escaped + "'"
}

func (s slot) vet(item string) error {
	script := text.Headline(s.script, 60)
	isPlain := plainItem().MatchString(item) && !s.endsDocument(item)
	isLiteral := s.place.Quote == shell.Single && s.place.Doubt == ""
	switch joined := joinsTheItem().FindString(s.before); {
	case joined != "" && !isLiteral:
		return fault.New(fault.Usage, "in `%s`, the shell would read it together with the %s before it", script, joined).
			Next("write a variable as ${NAME}, and the braces themselves as %s", escapedMark)
	case strings.HasPrefix(item, "-") && startsAWord().MatchString(s.before) && !endsTheOptions().MatchString(s.before):
		return fault.New(fault.Usage, "it starts with a dash, so in `%s` it would pass for an option", script).
			Next("write ./{} or -- {}")
	case !isPlain && s.place.Quote == shell.Comment:
		return fault.New(fault.Usage, "it needs quoting, and `%s` has {} in a comment", script).
			Next("take {} out of the comment")
	case !isPlain && s.place.Doubt != "":
		return fault.New(fault.Usage, "it needs quoting, and in `%s` no quoting is sure to hold with %s",
			script, s.place.Doubt).Next(`start the command with export item={}; and write "$item" in the other places`)
	}
	return nil
}

// endsDocument reports whether the item would make its line the end of a here-document.
func (s slot) endsDocument(item string) bool {
	start := s.before[strings.LastIndexByte(s.before, '\n')+1:]
	end, _, _ := strings.Cut(s.after, "\n")
	return slices.Contains(s.place.Delimiters, strings.TrimLeft(start+item+end, "\t"))
}
