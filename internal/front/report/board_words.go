package report

import (
	"fmt"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/ops/board"
	"glider/queue"
)

// cardFacts returns a task's lineage, and whatever else sets it apart.
func cardFacts(card board.Card) (facts []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			facts = append(facts, text.Inline(fmt.Sprintf(format, args...)))
		}
	}
	if card.Issue != nil {
		facts = append(facts, fmt.Sprintf("issue #%d", card.Issue.Number))
	}
	add(card.InReview, "waits for its reviewers")
	add(card.Machine != "", "on %s", card.Machine)
	add(card.State == queue.Queued && len(card.Labels) > 0, "needs %s", text.List(card.Labels))
	add(card.Parent != "", "child of %s", card.Parent)
	add(len(card.After) > 0, "after %s", text.List(card.After))
	add(card.Rank > 0, "ranked %d in a best of %d", card.Rank, len(card.Group))
	add(card.Rank == 0 && len(card.Group) > 0, "in a best of %d", len(card.Group))
	add(card.Attempt > 1, "attempt %d", card.Attempt)
	add(card.State == queue.Queued && card.Priority != queue.Normal, "%s priority", card.Priority)
	add(!card.Deadline.IsZero() && !card.Overdue && card.State != queue.Done, "due %s",
		card.Deadline.Local().Format("2006-01-02 15:04"))
	return facts
}

// cardStanding says in a sentence how a task stands, or returns "" if its state says it all.
func cardStanding(card board.Card) string {
	const longest = 150
	detail := text.Headline(card.Detail, longest)
	switch {
	case card.State == queue.Queued && !card.Stuck && !card.Interactive:
		return ""
	case card.Reason != "":
		return strings.TrimSuffix(text.Inline(string(card.Reason))+": "+detail, ": ")
	case detail == "" && card.State.AwaitsMerge():
		return text.Count(card.FilesChanged, "file") + " changed, " + card.ChecksSummary
	}
	return detail
}

// dollars is a cost in a few cells. A dash means that no model has run.
func dollars(cost board.Cost) string {
	const cent = 0.01
	if cost.USD == nil && cost.UnknownRuns > 0 {
		return "unknown"
	}
	if cost.USD == nil {
		return "-"
	}
	known := fmt.Sprintf("$%.2f", *cost.USD)
	if *cost.USD > 0 && *cost.USD < cent {
		known = fmt.Sprintf("$%.4f", *cost.USD)
	}
	if cost.UnknownRuns > 0 {
		return known + "+?"
	}
	return known
}

// spent is a cost as the end of a summary.
func spent(cost board.Cost) string {
	switch known := dollars(board.Cost{USD: cost.USD}); {
	case cost.USD != nil && cost.UnknownRuns > 0:
		return fmt.Sprintf("; %s spent, and %s of unknown cost", known, text.Count(cost.UnknownRuns, "run"))
	case cost.USD != nil:
		return "; " + known + " spent"
	case cost.UnknownRuns > 0:
		return "; cost unknown"
	}
	return ""
}
