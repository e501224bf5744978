package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"glider/internal/lib/text"
)

// These stand in a word for what only a run can tell. Both are shell text themselves.
const (
	// OwnFolder is the folder of the script that is being read, as in $(dirname "$0").
	OwnFolder = "${0%/*}"
	// Unknown is the result of any other substitution.
	Unknown = "${_}"
)

var (
	bareEscape     = text.Pattern(`(?s)\\(.)`)
	quotedEscape   = text.Pattern("\\\\([$`\"\\\\])")
	documentEscape = text.Pattern("\\\\([$`\\\\])")
)

// valueOf returns a word as its program gets it, but for expansions.
func valueOf(word *syntax.Word) string {
	return spell(word.Parts, func(literal string) string { return bareEscape().ReplaceAllString(literal, "$1") })
}

// documentOf returns the text of a here-document.
func documentOf(redirect *syntax.Redirect) string {
	isQuoted := redirect.Word.Lit() != valueOf(redirect.Word)
	if isQuoted {
		return redirect.Hdoc.Lit()
	}
	return spell(redirect.Hdoc.Parts, func(literal string) string {
		return documentEscape().ReplaceAllString(literal, "$1")
	})
}

func spell(parts []syntax.WordPart, unescape func(string) string) string {
	var value strings.Builder
	for _, part := range parts {
		value.WriteString(spellPart(part, unescape))
	}
	return value.String()
}

func spellPart(part syntax.WordPart, unescape func(string) string) string {
	switch part := part.(type) {
	case *syntax.Lit:
		return unescape(part.Value)
	case *syntax.SglQuoted:
		if part.Dollar {
			return strings.NewReplacer(`\\`, `\`, `\'`, "'", `\n`, "\n", `\t`, "\t").Replace(part.Value)
		}
		return part.Value
	case *syntax.DblQuoted:
		return spell(part.Parts, func(literal string) string { return quotedEscape().ReplaceAllString(literal, "$1") })
	case *syntax.ParamExp:
		return spellVariable(part)
	case *syntax.CmdSubst:
		if printsOwnFolder(part) {
			return OwnFolder
		}
	}
	return Unknown
}

func spellVariable(variable *syntax.ParamExp) string {
	if variable.Param == nil {
		return Unknown
	}
	cutsName := variable.Exp != nil && variable.Exp.Op == syntax.RemSmallSuffix &&
		variable.Exp.Word != nil && variable.Exp.Word.Lit() == "/*"
	spelt := "${" + variable.Param.Value + "}"
	if cutsName && isOwnName(spelt) {
		return OwnFolder
	}
	return spelt
}

func printsOwnFolder(substitution *syntax.CmdSubst) bool {
	if len(substitution.Stmts) != 1 {
		return false
	}
	call, ok := substitution.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) < 2 {
		return false
	}
	return call.Args[0].Lit() == "dirname" && isOwnName(valueOf(call.Args[len(call.Args)-1]))
}

func isOwnName(word string) bool { return word == "${0}" || word == "${BASH_SOURCE}" }

// Names returns whatever in a script may name a file: each word, and the parts of one such as --list=a or 'sh a'.
// For a script that does not parse, that is all its text between punctuation.
func Names(source string) []string {
	source = clean(source)
	file, err := parse(source)
	if err != nil {
		return Parts(source)
	}
	var names []string
	for node := range syntax.Preorder(file) {
		word, ok := node.(*syntax.Word)
		if !ok {
			continue
		}
		value := valueOf(word)
		names = append(names, value)
		names = append(names, Parts(strings.ReplaceAll(value, Unknown, " "))...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	slices.Sort(names)
	return slices.Compact(names)
}

// Parts cuts text at spaces and at the shell's punctuation, whatever its quotes.
func Parts(written string) []string {
	return strings.FieldsFunc(written, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|<>()'\"=`", r) })
}
