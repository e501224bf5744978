package report

import (
	"fmt"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/ops/board"
	"glider/queue"
)

// Batch prints a batch's progress, and its failures by cause.
func (p Printer) Batch(batch board.Batch) {
	page := &boardPage{Printer: p}
	page.columns, _ = p.size()
	page.batch(batch)
	fmt.Fprintln(p, strings.Join(page.lines, "\n"))
}

func (page *boardPage) batch(batch board.Batch) {
	const cells, indent, mostIDs = 20, "    ", 5
	var counts []string
	for _, one := range batch.States {
		words := fmt.Sprint(one.Count, " ", page.state(&queue.Task{State: one.State}))
		if one.State == queue.Ready && batch.InReview > 0 {
			words += fmt.Sprintf(" (%d in review)", batch.InReview)
		}
		counts = append(counts, words)
	}
	full := cells * batch.Ended / max(1, batch.Total)
	name := text.Inline(batch.Name)
	page.cut(fmt.Sprintf("batch %s  %s%s  %d/%d  %s%s", page.paint(bold, name), strings.Repeat("█", full),
		page.paint(faint, strings.Repeat("░", cells-full)), batch.Ended, batch.Total, strings.Join(counts, ", "),
		spent(batch.Cost)))
	page.wrap(indent, yellow, batch.Unseen)
	for _, failure := range batch.Failures {
		ids := text.List(failure.Tasks[:min(len(failure.Tasks), mostIDs)])
		if more := len(failure.Tasks) - mostIDs; more > 0 {
			ids += fmt.Sprintf(" and %d more", more)
		}
		page.wrap(indent, red, fmt.Sprintf("%d %s: %s", len(failure.Tasks), text.Inline(failure.Cause), ids))
		page.wrap(indent+"  ", faint, failure.Example)
	}
	next := func(applies bool, command string) {
		if applies {
			page.lines = append(page.lines, indent+page.paint(cyan, "next: ")+"glider "+command+" --batch "+name)
		}
	}
	next(batch.ToMerge > 0, "merge --all")
	next(batch.Count(queue.Ready) > batch.ToMerge, "pr sync")
	next(batch.Count(queue.Failed)+batch.Count(queue.Violation) > 0, "queue retry")
}

// WouldQueue prints the tasks of a dry run.
func (p Printer) WouldQueue(all []*queue.Task) {
	for _, task := range all {
		fmt.Fprintf(p, "%s  %s\n", p.paint(bold, task.Title()), p.paint(faint, "("+who(task)+")"))
		if task.Prompt != task.Title() {
			p.block(task.Prompt)
		}
		if task.ReadOnly {
			p.Linef("  read-only")
		}
		for _, path := range task.AllowedPaths {
			p.Linef("  allow  %s", text.Inline(string(path)))
		}
		for _, path := range task.DeniedPaths {
			p.Linef("  deny   %s", text.Inline(string(path)))
		}
		for _, check := range task.Checks {
			p.Linef("  check  %s", text.Inline(check))
		}
		if task.MustFailFirst != "" {
			p.Linef("  must fail first  %s", text.Inline(task.MustFailFirst))
		}
	}
}
