package dashboard

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"glider/internal/data/budget"
	"glider/internal/lib/text"
	"glider/internal/ops"
	"glider/internal/ops/board"
	"glider/internal/rules/seen"
	"glider/queue"
)

// overview is the whole queue at a glance.
type overview struct {
	Project  string           `json:"project"`
	Board    board.Board      `json:"board"`
	Runs     []run            `json:"runs"`
	Accounts []budget.Account `json:"accounts"`
	WarnAt   float64          `json:"warn_at"`
	// Period is the day, week or month that Accounts cover, or "" if they never start again. AllTime covers every period.
	Period  string           `json:"period"`
	AllTime []budget.Account `json:"all_time"`
	// Unread has the start of each answer that nobody has been shown.
	Unread map[queue.ID]string `json:"unread"`
}

// run is one attempt on the timeline. It has no end while it goes on.
type run struct {
	ID         queue.ID    `json:"id"`
	Title      string      `json:"title"`
	Attempt    int         `json:"attempt"`
	State      queue.State `json:"state"`
	Unproven   bool        `json:"unproven"`
	StartedAt  time.Time   `json:"started_at"`
	FinishedAt time.Time   `json:"finished_at,omitzero"`
}

func (c *call) overview(ctx context.Context) (overview, error) {
	cards, err := c.Board(ctx, board.Filter{All: true})
	if err != nil {
		return overview{}, err
	}
	cards.Warnings = append(cards.Warnings, c.Notices...)
	accounts, all, err := c.Spending()
	shown := overview{
		Project: filepath.Base(c.Root), Board: cards, Runs: c.runs(all), WarnAt: budget.WarnAt,
		Accounts: shared(accounts), AllTime: shared(ops.AllTimeSpending(all)), Unread: map[queue.ID]string{},
	}
	for _, task := range all {
		if c.IsUnread(task) {
			shown.Unread[task.ID] = text.Headline(task.Answer, 200)
		}
	}
	if period := c.Config.Budget.Period; !period.Start(time.Now()).IsZero() {
		shown.Period = string(period)
	}
	return shown, err
}

func shared(accounts []budget.Account) []budget.Account {
	return slices.DeleteFunc(accounts, func(account budget.Account) bool { return account.Scope == budget.Task })
}

// runs returns the attempts of the tasks that are in hand or ran last, in the order in which they started.
func (c *call) runs(all []*queue.Task) []run {
	const mostTasks = 200
	all = slices.DeleteFunc(slices.Clone(all), func(task *queue.Task) bool {
		return task.StartedAt.IsZero() && task.Number <= 1
	})
	lastActive := func(task *queue.Task) time.Time { return cmp.Or(task.FinishedAt, task.StartedAt, task.QueuedAt) }
	slices.SortStableFunc(all, func(a, b *queue.Task) int { return lastActive(b).Compare(lastActive(a)) })
	runs := []run{}
	for i, task := range all {
		if i >= mostTasks && !task.State.HoldsPaths() {
			continue
		}
		for _, attempt := range c.Attempts(task) {
			if attempt.StartedAt.IsZero() {
				continue
			}
			end := attempt.FinishedAt
			if end.IsZero() && (attempt != task || !task.State.HoldsPaths()) {
				end = attempt.StartedAt
			}
			runs = append(runs, run{
				ID: task.ID, Title: task.Title(), Attempt: attempt.Number, State: attempt.State,
				StartedAt: attempt.StartedAt, FinishedAt: end, Unproven: seen.IsUnproven(attempt),
			})
		}
	}
	slices.SortStableFunc(runs, func(a, b run) int { return a.StartedAt.Compare(b.StartedAt) })
	return runs
}
