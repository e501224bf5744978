// Package report prints for people at a terminal.
// Whatever a user or a delegate wrote passes through package text first.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"glider/internal/lib/advice"
	"glider/internal/lib/text"
)

// Printer writes to one stream.
type Printer struct {
	io.Writer

	colour bool
	// terminal is nil if the stream is not one.
	terminal *os.File
}

// To returns a printer that uses colour if file is a terminal that wants it.
func To(file *os.File) Printer {
	p := Printer{Writer: file}
	if term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.terminal = file
	}
	forced := os.Getenv("CLICOLOR_FORCE")
	p.colour = os.Getenv("NO_COLOR") == "" && (p.terminal != nil || forced != "" && forced != "0")
	return p
}

// size returns the terminal's columns and rows, or zeros in a pipe.
func (p Printer) size() (columns, rows int) {
	if p.terminal == nil {
		return 0, 0
	}
	if columns, rows, err := term.GetSize(int(p.terminal.Fd())); err == nil && columns > 0 {
		return columns, rows
	}
	return 80, 24
}

// style is the parameters of an SGR escape sequence.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
	marked style = ";7"
)

func (p Printer) paint(s style, content string) string {
	if !p.colour || s == "" || content == "" {
		return content
	}
	return "\x1b[" + string(s) + "m" + content + "\x1b[0m"
}

// Linef prints a line, with anything that could drive the terminal spelt out.
func (p Printer) Linef(format string, args ...any) {
	fmt.Fprintln(p, text.Safe(fmt.Sprintf(format, args...)))
}

// Warn prints something that does not stop the command.
func (p Printer) Warn(warning string) {
	fmt.Fprintln(p, p.paint(yellow, "warning:"), text.Safe(warning))
}

// Error prints what went wrong and what to do about it.
func (p Printer) Error(message, next string) {
	fmt.Fprintln(p, p.paint(red, "glider:"), text.Safe(message))
	if next != "" {
		p.Next(next)
	}
}

// Next prints what to type next, the likeliest first.
func (p Printer) Next(steps ...string) {
	for i, step := range steps {
		label := "next:"
		if i > 0 {
			label = "  or:"
		}
		fmt.Fprintln(p, p.paint(cyan, label), text.Safe(step))
	}
}

// Steps is Next for the steps that Glider has worked out.
func (p Printer) Steps(steps ...advice.Step) { p.Next(advice.Commands(steps)...) }

// JSON prints a value, indented unless it is one of a stream.
func JSON[T any](out io.Writer, value T, indent bool) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if indent {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// encoding/json leaves DEL, the C1 controls and the bidirectional marks as they are, and terminals obey them.
	var safe strings.Builder
	for _, r := range encoded.String() {
		if r >= unicode.MaxASCII && utf16.RuneLen(r) == 1 && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	// Wherever it stands in a line, ##[ starts a command to a CI runner. In JSON it can only be inside a string.
	_, err := io.WriteString(out, strings.ReplaceAll(safe.String(), "##[", `##\u005b`))
	return err
}

// table prints rows in columns. On a terminal the last column is cut to fit.
func (p Printer) table(header []string, rows [][]string) {
	for i, title := range header {
		header[i] = p.paint(faint, title)
	}
	if header != nil {
		rows = append([][]string{header}, rows...)
	}
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	columns, _ := p.size()
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
		}
		if fitted := strings.TrimRight(line.String(), " "); columns > 0 && header != nil {
			fmt.Fprintln(p, ansi.Truncate(fitted, columns, "…"))
		} else {
			fmt.Fprintln(p, fitted)
		}
	}
}

// block prints untrusted text of several lines behind a bar, so that it cannot pass for Glider's own.
func (p Printer) block(content string) {
	for line := range strings.Lines(strings.TrimRight(content, "\n")) {
		fmt.Fprintln(p, strings.TrimRight("  "+p.paint(faint, "│")+" "+text.Safe(strings.TrimRight(line, "\r\n")), " "))
	}
}

func (p Printer) heading(title string) { fmt.Fprintf(p, "\n%s\n", p.paint(bold, title)) }

// Verbatim returns a writer that passes bytes on unchanged, unless they would reach a terminal.
func (p Printer) Verbatim() io.Writer {
	if p.terminal == nil {
		return p.Writer
	}
	return transform.NewWriter(p.Writer, runes.Map(func(r rune) rune {
		if text.Safe(string(r)) != string(r) {
			return unicode.ReplacementChar
		}
		return r
	}))
}
