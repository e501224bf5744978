// Package shell reads shell text: its simple commands, their words and pipes, and its quoting. It runs nothing.
package shell

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// Script is what a shell text holds.
type Script struct {
	// Text is the script without its comments. It parses, even if the script did not.
	Text string
	// Commands has every simple command as written, also those in functions, subshells and substitutions.
	Commands []*Command
	// Uses has, by name, the places where each variable is expanded.
	Uses map[string][]Use
	// Values has, by name, each word that an assignment, a loop or a default gives a variable, spelt as in a Command.
	Values map[string][]string
}

// Read parses a script. If that fails it returns why, and a guess at the commands, made line by line.
func Read(source string) (Script, error) {
	source = clean(source)
	file, err := parse(source)
	if err != nil {
		return guess(source), err
	}
	return scriptOf(source, file), nil
}

func clean(source string) string {
	return strings.ReplaceAll(strings.TrimPrefix(source, "\uFEFF"), "\r\n", "\n")
}

// checkSize refuses a script that could overflow the stack. The parser recurses, and has no limit of its own.
func checkSize(source string) error {
	const longest, mostBrackets = 256 << 10, 16_000
	if len(source) > longest {
		return fmt.Errorf("it is longer than %d KiB", longest>>10)
	}
	if strings.Count(source, "(")+strings.Count(source, "{")+strings.Count(source, "[") > mostBrackets {
		return fmt.Errorf("it opens more than %d brackets", mostBrackets)
	}
	return nil
}

// parse takes the first dialect that fits, and otherwise returns what bash's grammar has against the script.
func parse(source string) (*syntax.File, error) {
	var first error
	for _, dialect := range []syntax.LangVariant{syntax.LangBash, syntax.LangPOSIX, syntax.LangBats, syntax.LangZsh} {
		file, err := parseAs(dialect, source)
		if err == nil {
			return file, nil
		}
		first = cmp.Or(first, err)
	}
	var flaw syntax.ParseError
	if errors.As(first, &flaw) {
		return nil, fmt.Errorf("line %d: %s", flaw.Pos.Line(), flaw.Text)
	}
	return nil, first
}

func parseAs(dialect syntax.LangVariant, source string) (*syntax.File, error) {
	if err := checkSize(source); err != nil {
		return nil, err
	}
	const attempts = 8
	masked := mask(source)
	for range attempts {
		parser := syntax.NewParser(syntax.Variant(dialect), syntax.KeepComments(true))
		file, err := parser.Parse(bytes.NewReader(masked), "")
		if err != nil {
			return nil, err
		}
		if !endComments(masked, file) {
			return file, nil
		}
	}
	return nil, errors.New("too many of its comments end with a backslash")
}

// endComments masks each backslash that ends a comment, and reports whether there was one.
// The parser continues the command on the next line there, and no shell does.
func endComments(source []byte, file *syntax.File) (found bool) {
	for node := range syntax.Preorder(file) {
		comment, ok := node.(*syntax.Comment)
		if !ok || !strings.HasSuffix(comment.Text, "\\\n") {
			continue
		}
		start, _ := span(comment)
		if at := bytes.Index(source[start:], []byte("\\\n")); at >= 0 {
			source[start+at] = substitute
			found = true
		}
	}
	return found
}

// substitute is a byte that means nothing to the parser.
const substitute = 0x1a

// mask replaces the bytes that the parser would skip or refuse where a shell goes on: a carriage return, a NUL,
// and what is not UTF-8. Offsets stay as they are.
func mask(source string) []byte {
	masked := []byte(source)
	for at := 0; at < len(source); {
		r, size := utf8.DecodeRuneInString(source[at:])
		isInvalid := r == utf8.RuneError && size == 1
		if isInvalid || r == '\r' || r == 0 {
			masked[at] = substitute
		}
		at += size
	}
	return masked
}

// withoutComments puts spaces in the place of comments.
func withoutComments(source string, file *syntax.File) string {
	plain := []byte(source)
	for node := range syntax.Preorder(file) {
		comment, ok := node.(*syntax.Comment)
		if !ok {
			continue
		}
		start, end := span(comment)
		for at := start; at < min(end, len(plain)) && plain[at] != '\n'; at++ {
			plain[at] = ' '
		}
	}
	return string(plain)
}

func span(node syntax.Node) (start, end int) {
	return int(node.Pos().Offset()), int(node.End().Offset())
}
