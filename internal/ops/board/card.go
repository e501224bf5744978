package board

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"glider/internal/engine/checks"
	"glider/internal/engine/project"
	"glider/internal/engine/tasks"
	"glider/internal/lib/text"
	"glider/internal/rules/seen"
	"glider/queue"
)

// Card is one task on the board.
type Card struct {
	// Explanation has the task's id and state, what blocks it, and the remedy.
	tasks.Explanation
	Title string `json:"title"`
	Batch string `json:"batch"`
	// Agent is the adapter's name if the task has no agent.
	Agent   string `json:"agent"`
	Adapter string `json:"adapter"`
	// Machine is the cluster worker that has the task, or had it.
	Machine     string         `json:"machine"`
	Labels      []queue.Label  `json:"labels"`
	Priority    queue.Priority `json:"priority"`
	Interactive bool           `json:"interactive"`
	Attempt     int            `json:"attempt"`
	// AgeSeconds counts from CreatedAt.
	AgeSeconds int64     `json:"age_seconds"`
	CreatedAt  time.Time `json:"created_at"`
	StartedAt  time.Time `json:"started_at,omitzero"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
	Deadline   time.Time `json:"deadline,omitzero"`
	// Overdue is true if the deadline has passed and the task is neither done nor closed.
	Overdue bool `json:"overdue"`
	// Activity is the last line that a running or checking task has logged.
	Activity     string `json:"activity"`
	Cost         Cost   `json:"cost"`
	FilesChanged int    `json:"files_changed"`
	ChecksPassed int    `json:"checks_passed"`
	// ChecksSummary says what the checks have proven of a task that awaits a merge, and what they did not see.
	ChecksSummary string `json:"checks_summary"`
	// Unproven is true for such a task if no check speaks for it.
	Unproven bool `json:"unproven"`

	Parent queue.ID   `json:"parent"`
	After  []queue.ID `json:"after"`
	// Group holds the candidates of the task's best-of run. Rank is its place among those that passed, or 0.
	Group []queue.ID `json:"group"`
	Rank  int        `json:"rank"`

	Issue       *queue.Issue `json:"issue"`
	PullRequest *Request     `json:"pull_request"`
	InReview    bool         `json:"in_review"`
}

func agentOf(task *queue.Task) string { return cmp.Or(task.Agent, task.Adapter) }

func cardsOf(ctx context.Context, p *project.Project, shown []*queue.Task, now time.Time) ([]Card, error) {
	// The store shares its tasks, and ranking writes to them.
	own := make([]*queue.Task, len(shown))
	for i, task := range shown {
		own[i] = new(*task)
	}
	tasks.FillRanks(ctx, p, own...)
	explanations, err := tasks.WhyAll(ctx, p, own)
	if err != nil {
		return nil, err
	}
	cards := make([]Card, len(own))
	for i, task := range own {
		cards[i] = newCard(task, explanations[i], now)
		if task.State == queue.Running || task.State == queue.Checking {
			cards[i].Activity = Activity(p.Store.Log(task.ID, task.Number))
		}
	}
	return cards, nil
}

func newCard(task *queue.Task, why tasks.Explanation, now time.Time) Card {
	card := Card{
		Explanation: why, Title: task.Title(), Agent: agentOf(task), Adapter: task.Adapter, Machine: task.Machine,
		Batch: task.Batch, Labels: append([]queue.Label{}, task.Labels...),
		Priority: cmp.Or(task.Priority, queue.Normal), Interactive: task.Interactive, Attempt: task.Number,
		AgeSeconds: max(0, int64(now.Sub(task.CreatedAt).Seconds())), CreatedAt: task.CreatedAt, StartedAt: task.StartedAt,
		FinishedAt: task.FinishedAt,
		Cost:       costOf(task), FilesChanged: len(task.Changed),
		Parent: task.Parent, After: append([]queue.ID{}, task.After...),
		Group: append([]queue.ID{}, task.Group...), Rank: task.Rank,
		Issue: task.Issue, PullRequest: RequestOf(task), InReview: IsInReview(task),
	}
	if deadline, err := time.Parse(time.RFC3339, task.Deadline); err == nil {
		card.Deadline, card.Overdue = deadline.UTC(), now.After(deadline) && !isFinished(task.State)
	}
	if task.State.AwaitsMerge() {
		card.ChecksSummary = checks.Summary(task)
		card.Unproven = seen.IsUnproven(task)
	}
	for _, check := range task.CheckResults {
		if check.Passed() {
			card.ChecksPassed++
		}
	}
	return card
}

// Activity returns the last line of a log, safe to print.
func Activity(log string) string {
	file, err := os.Open(log)
	if err != nil {
		return ""
	}
	defer file.Close()
	end := make([]byte, 1024)
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	n, _ := file.ReadAt(end, max(0, info.Size()-int64(len(end))))
	return strings.TrimPrefix(text.LastLine(strings.ToValidUTF8(string(end[:n]), "")), "[glider] ")
}
