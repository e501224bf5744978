package report

import (
	"fmt"
	"strings"

	"glider/internal/engine/gate"
	"glider/internal/engine/review"
	"glider/internal/lib/text"
	"glider/internal/rules/seen"
	"glider/verify"
)

func fileName(file review.File) string {
	if file.From != "" {
		return text.Inline(string(file.From + " → " + file.Path))
	}
	return text.Inline(string(file.Path))
}

func (p Printer) violationMark(file review.File, causes map[verify.Path]verify.Cause) string {
	for _, path := range []verify.Path{file.Path, file.From} {
		if cause := causes[path]; cause != "" {
			return p.paint(red, "✗ "+gate.Explain(cause))
		}
	}
	return ""
}

// Stat prints one row for each changed file.
func (p Printer) Stat(files []review.File, causes map[verify.Path]verify.Cause) {
	if len(files) == 0 {
		return
	}
	p.heading("Files")
	var rows [][]string
	for _, file := range files {
		size := p.paint(green, fmt.Sprintf("+%d", file.Added)) + " " + p.paint(red, fmt.Sprintf("-%d", file.Removed))
		if file.Folded != "" {
			size = file.Folded
		}
		if file.Generated {
			size += p.paint(faint, " generated")
		}
		if file.Untested > 0 {
			size += p.paint(yellow, fmt.Sprintf(" (%d untested)", file.Untested))
		}
		rows = append(rows, []string{"  " + file.Verb(), fileName(file), size, p.violationMark(file, causes)})
	}
	p.table(nil, rows)
}

// Diff prints the files' changes, with the changed words marked.
// A generated file is folded, with the command that unfold gives for it.
func (p Printer) Diff(files []review.File, causes map[verify.Path]verify.Cause, unfold func(verify.Path) string) {
	for _, file := range files {
		title := fmt.Sprintf("%s %s", file.Verb(), fileName(file))
		switch before, after := file.Before, file.After; {
		case before.Mode != "" && after.Mode != "" && before.Mode != after.Mode:
			title += fmt.Sprintf(" (mode %s → %s)", before.Mode, after.Mode)
		case after.Kind() == verify.Symlink:
			title += " (symlink)"
		case before.Mode == "" && after.Mode == "100755":
			title += " (executable)"
		}
		fmt.Fprintf(p, "\n%s\n", strings.TrimSpace(p.paint(bold, title)+" "+p.violationMark(file, causes)))
		if file.Folded != "" {
			fmt.Fprintln(p, p.paint(faint, file.Folded+"; --patch has it"))
		} else if file.Generated && len(file.Hunks) > 0 {
			fmt.Fprintln(p, p.paint(faint, "generated; `"+text.Inline(unfold(file.Path))+"` shows it"))
			continue
		}
		if file.Untested > 0 {
			fmt.Fprintln(p, p.paint(yellow, untestedMark+"marks "+seen.Untested(file.Untested)))
		}
		for _, hunk := range file.Hunks {
			fmt.Fprintln(p, p.paint(cyan, fmt.Sprintf("@@ -%d +%d @@", hunk[0].Old, hunk[0].New)))
			for _, line := range hunk {
				p.diffLine(p.margin(file, line), line)
			}
		}
	}
}

const untestedMark = "! "

// margin stands before the sign, where no file's content can. Only a file with untested lines has one.
func (p Printer) margin(file review.File, line review.Line) string {
	switch {
	case line.Untested:
		return p.paint(yellow, untestedMark)
	case file.Untested > 0:
		return strings.Repeat(" ", len(untestedMark))
	}
	return ""
}

func (p Printer) diffLine(margin string, line review.Line) {
	colour := map[byte]style{'-': red, '+': green}[line.Sign]
	printed := margin + p.paint(colour, string(line.Sign))
	for i, span := range line.Spans {
		// In a CRLF file every line has a CR, which matters only where it is the change.
		if i == len(line.Spans)-1 && !span.Changed {
			span.Text = strings.TrimSuffix(span.Text, "\r")
		}
		if span.Changed {
			printed += p.paint(colour+marked, text.Safe(span.Text))
		} else {
			printed += p.paint(colour, text.Safe(span.Text))
		}
	}
	fmt.Fprintln(p, printed)
	if line.NoNewline {
		fmt.Fprintln(p, p.paint(faint, `\ no newline at end of file`))
	}
}
