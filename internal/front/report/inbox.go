package report

import (
	"fmt"
	"strconv"
	"strings"

	"glider/internal/engine/checks"
	"glider/internal/engine/tasks"
	"glider/internal/lib/text"
	"glider/queue"
)

// Inbox prints each task that awaits the primary, with the command that moves it on.
func (p Printer) Inbox(all []*queue.Task) {
	for i, task := range all {
		if i > 0 {
			fmt.Fprintln(p)
		}
		title := who(task) + ": " + task.Title() + forgeNote(task)
		if task.Rank > 0 {
			title += fmt.Sprintf(" (ranked %d in a best of %d)", task.Rank, len(task.Group))
		}
		fmt.Fprintln(p, p.paint(faint, title))
		p.Outcome(task)
		if task.State == queue.Done {
			p.block(opening(task.Answer))
		}
		p.Steps(tasks.NextSteps(task)[0])
	}
}

// opening is as much of an answer as a list has room for.
func opening(answer string) string {
	const mostLines, longest = 5, 600
	lines := strings.SplitN(text.Clip(strings.TrimSpace(text.Plain(answer)), longest), "\n", mostLines+1)
	if len(lines) > mostLines {
		lines[mostLines] = "…"
	}
	return strings.Join(lines, "\n")
}

// Candidates prints the tasks of a best-of run, if there are any, best first.
func (p Printer) Candidates(candidates []tasks.Candidate) {
	if len(candidates) == 0 {
		return
	}
	p.heading("Candidates")
	var rows [][]string
	for _, candidate := range candidates {
		rank := "-"
		if candidate.Rank > 0 {
			rank = strconv.Itoa(candidate.Rank)
		}
		rows = append(rows, []string{
			"  " + rank, string(candidate.ID), text.Inline(candidate.Adapter), p.state(candidate.Task),
			text.Count(candidate.Lines, "line"), Usage(candidate.Usage), proof(candidate.Task),
		})
	}
	p.table(nil, rows)
}

// proof is what the checks have proven of a candidate that could be merged.
func proof(task *queue.Task) string {
	if !task.State.AwaitsMerge() {
		return ""
	}
	return checks.Summary(task)
}
