package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Quote is what an offset of a script is inside of.
type Quote int

// The kinds of Quote.
const (
	Bare Quote = iota
	Single
	Double
	Comment
)

// Place is how a shell reads one offset of a script.
type Place struct {
	Quote Quote
	// Doubt is the start of the first construct up to there whose quoting is not that of a plain word in every shell,
	// such as a backtick, or "". If there is one, Quote cannot be relied on.
	Doubt string
	// Delimiters has the words that end the here-documents that are opened up to there.
	Delimiters []string
}

// Places returns how a shell reads each of the offsets, and the script. It takes the text byte for byte.
func Places(source string, offsets []int) ([]Place, Script, error) {
	file, err := parse(source)
	if err != nil {
		return nil, Script{}, err
	}
	var places []Place
	for _, at := range offsets {
		places = append(places, placeAt(source, file, at))
	}
	return places, scriptOf(source, file), nil
}

func placeAt(source string, file *syntax.File, at int) (place Place) {
	firstDoubt := at
	doubt := func(start int, opening string) {
		if opening != "" && start < firstDoubt {
			firstDoubt = start
			place.Doubt = opening
		}
	}
	// Shells differ on whether this # starts a comment.
	if start := strings.Index(source, ")#"); start >= 0 {
		doubt(start, ")#")
	}
	for node := range syntax.Preorder(file) {
		start, end := span(node)
		if start > at {
			continue
		}
		doubt(start, doubtOf(node))
		if quote, ok := quoteOf(node); ok && at < end {
			place.Quote = quote
		}
		if redirect, ok := node.(*syntax.Redirect); ok && doubtOf(redirect) == "<<" {
			place.Delimiters = append(place.Delimiters, valueOf(redirect.Word))
		}
	}
	// The walk leaves out some comments, so a place in no word counts as one.
	if place.Quote == Bare && !isInWord(file, at) {
		place.Quote = Comment
	}
	return place
}

func isInWord(file *syntax.File, at int) bool {
	for node := range syntax.Preorder(file) {
		start, end := span(node)
		if _, ok := node.(*syntax.Lit); ok && start <= at && at < end {
			return true
		}
	}
	return false
}

func quoteOf(node syntax.Node) (Quote, bool) {
	switch node.(type) {
	case *syntax.SglQuoted:
		return Single, true
	case *syntax.DblQuoted:
		return Double, true
	case *syntax.CmdSubst:
		return Bare, true
	}
	return Bare, false
}

func doubtOf(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.CmdSubst:
		return when(node.Backquotes, "`") + when(node.TempFile || node.ReplyVar, "${")
	case *syntax.DblQuoted:
		return when(slices.ContainsFunc(node.Parts, isSubstitution), `"$(`)
	case *syntax.SglQuoted:
		return when(node.Dollar, "$'")
	case *syntax.ParamExp:
		start, end := span(node)
		isPlain := node.Param != nil && end-start <= len("${}")+len(node.Param.Value)
		return when(!isPlain, "${")
	case *syntax.Redirect:
		return when(node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc || node.Op == syntax.WordHdoc, "<<")
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.CStyleLoop:
		return "(("
	case *syntax.TestClause:
		return "[["
	case *syntax.LetClause:
		return "let"
	case *syntax.ExtGlob:
		return node.Op.String()
	case *syntax.Assign:
		return when(node.Index != nil, "[")
	case *syntax.ArrayElem:
		return when(node.Index != nil, "[")
	}
	return ""
}

func isSubstitution(part syntax.WordPart) bool {
	substitution, ok := part.(*syntax.CmdSubst)
	return ok && !substitution.Backquotes
}

func when(condition bool, opening string) string {
	if condition {
		return opening
	}
	return ""
}
