package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"glider/internal/lib/advice"
	"glider/internal/lib/text"
	"glider/internal/ops/board"
	"glider/queue"
)

// BoardView says how a board's tasks are grouped.
type BoardView string

// The views.
const (
	ByState BoardView = "state"
	ByAgent BoardView = "agent"
)

// Board prints a board. On a terminal it fits the width; in a pipe no line is cut or wrapped.
func (p Printer) Board(b board.Board, view BoardView) error {
	columns, _ := p.size()
	_, err := fmt.Fprintln(p, strings.Join(p.boardLines(b, view, columns), "\n"))
	return err
}

// boardPage is a board being laid out.
type boardPage struct {
	Printer
	view BoardView
	// columns is 0 if there is no limit.
	columns int
	widths  [4]int
	lines   []string
}

func (p Printer) boardLines(b board.Board, view BoardView, columns int) []string {
	page := &boardPage{Printer: p, view: view, columns: columns}
	var cards []board.Card
	for _, group := range b.Groups {
		cards = append(cards, group.Cards...)
	}
	for _, card := range cards {
		for i, cell := range page.cells(card) {
			page.widths[i] = max(page.widths[i], ansi.StringWidth(cell))
		}
	}
	page.summary(b)
	for _, batch := range b.Batches {
		page.lines = append(page.lines, "")
		page.batch(batch)
	}
	if view == ByAgent {
		page.agents(b, cards)
	} else {
		page.groups(b)
	}
	page.leftOut(b)
	return page.lines
}

func (page *boardPage) summary(b board.Board) {
	var parts []string
	if waiting := b.NeedingPerson(); len(b.Groups) == 0 {
		parts = append(parts, "no tasks")
	} else if waiting == 1 {
		parts = append(parts, "1 task needs you")
	} else if waiting > 1 {
		parts = append(parts, fmt.Sprintf("%d tasks need you", waiting))
	} else {
		parts = append(parts, "nothing needs you")
	}
	if count := b.InReview(); count > 0 {
		parts = append(parts, fmt.Sprint(count, " in review"))
	}
	for _, state := range []queue.State{queue.Running, queue.Checking, queue.Queued} {
		if count := b.Count(state); count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", state))
		}
	}
	page.wrap("", bold, strings.Join(parts, ", ")+spent(b.Cost))
	if b.Count(queue.Queued) > 0 && !b.HasWorker {
		page.wrap("", yellow, "no worker is running; start one with: glider work --drain")
	}
	for _, warning := range b.Warnings {
		page.wrap("", yellow, "warning: "+text.Inline(warning))
	}
}

func (page *boardPage) groups(b board.Board) {
	for _, group := range b.Groups {
		if len(group.Cards) == 0 {
			continue
		}
		total := group.Total - group.Folded
		count := fmt.Sprint(total)
		if len(group.Cards) < total {
			count = fmt.Sprintf("latest %d of %d", len(group.Cards), total)
		}
		page.lines = append(page.lines, "", fmt.Sprintf("%s (%s)", page.state(&queue.Task{State: group.State}), count))
		for _, card := range group.Cards {
			page.card(card)
		}
	}
}

func (page *boardPage) agents(b board.Board, cards []board.Card) {
	for _, agent := range b.Agents {
		var counts []string
		for _, group := range b.Groups {
			if count := agent.States[group.State]; count > 0 {
				counts = append(counts, fmt.Sprint(count, " ", group.State))
			}
		}
		page.lines = append(page.lines, "")
		page.wrap("", bold, text.Headline(agent.Name, 60)+": "+strings.Join(counts, ", ")+spent(agent.Cost))
		for _, card := range cards {
			if card.Agent == agent.Name {
				page.card(card)
			}
		}
	}
}

func (page *boardPage) leftOut(b board.Board) {
	var counts []string
	for _, group := range b.Groups {
		if hidden := group.Total - group.Folded - len(group.Cards); hidden > 0 {
			counts = append(counts, fmt.Sprint(hidden, " ", group.State))
		}
	}
	if len(counts) > 0 {
		page.lines = append(page.lines, "")
		page.wrap("", faint, "--all also shows "+strings.Join(counts, ", "))
	}
}

// cells returns the columns before the title: the id, the agent or the state, the age and the cost.
func (page *boardPage) cells(card board.Card) [4]string {
	const widestAgent = 16
	second := text.Headline(card.Agent, widestAgent)
	if page.view == ByAgent {
		second = page.state(&queue.Task{State: card.State})
	} else if page.columns == 0 {
		second = text.Inline(card.Agent)
	}
	return [4]string{page.paint(bold, string(card.ID)), second, age(card.CreatedAt), dollars(card.Cost)}
}

func (page *boardPage) card(card board.Card) {
	const firstNumeric, indent = 2, "    "
	row := "  "
	for i, cell := range page.cells(card) {
		if padding := strings.Repeat(" ", page.widths[i]-ansi.StringWidth(cell)); i < firstNumeric {
			row += cell + padding + "  "
		} else {
			row += padding + cell + "  "
		}
	}
	page.cut(row + card.Title)
	if card.Overdue {
		page.wrap(indent, red, "overdue by "+age(card.Deadline))
	}
	if card.State.Closed() {
		return
	}
	page.wrap(indent, faint, strings.Join(cardFacts(card), "; "))
	page.wrap(indent, map[bool]style{true: yellow}[card.Unproven], cardStanding(card))
	if card.PullRequest != nil {
		page.wrap(indent, "", "pull request "+requestWords(card.PullRequest))
		page.lines = append(page.lines, indent+page.paint(faint, text.Inline(card.PullRequest.URL)))
	}
	if card.Activity != "" {
		page.cut(indent + page.paint(faint, "│ ") + card.Activity)
	}
	const mostHolds = 3
	var remedies []string
	for _, hold := range card.Holds[:min(len(card.Holds), mostHolds)] {
		page.wrap(indent, "", text.Inline(hold.Text))
		remedies = append(remedies, hold.Next.In(advice.Typed))
	}
	if more := len(card.Holds) - mostHolds; more > 0 {
		page.wrap(indent, "", fmt.Sprintf("and %d more: glider queue why %s", more, card.ID))
	}
	if len(remedies) == 0 && (card.Stuck || !card.State.InProgress() && card.State != queue.Done) {
		remedies = advice.Commands(card.Next[:1])
	}
	// A command is never cut or broken, so that it can be copied.
	for _, remedy := range slices.Compact(remedies) {
		page.lines = append(page.lines, indent+page.paint(cyan, "next: ")+text.Inline(remedy))
	}
}

// cut adds a line, without what does not fit.
func (page *boardPage) cut(line string) {
	if page.columns > 0 {
		line = ansi.Truncate(line, page.columns, "…")
	}
	page.lines = append(page.lines, line)
}

// wrap adds a sentence on as many lines as it needs.
func (page *boardPage) wrap(indent string, s style, sentence string) {
	if page.columns > len(indent) {
		sentence = ansi.Wrap(sentence, page.columns-len(indent), "")
	}
	for line := range strings.Lines(sentence) {
		page.lines = append(page.lines, indent+page.paint(s, strings.TrimSuffix(line, "\n")))
	}
}
