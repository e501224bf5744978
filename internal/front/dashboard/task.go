package dashboard

import (
	"cmp"
	"context"
	"slices"

	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/text"
	"glider/internal/ops/board"
	"glider/queue"
)

// detail is all that a task's page shows, besides its diff and its log.
type detail struct {
	Task  shownTask         `json:"task"`
	Title string            `json:"title"`
	Why   tasks.Explanation `json:"why"`
	// Command is the next step, if it is not one that this page has a control for.
	Command       string   `json:"command"`
	Replies       []string `json:"replies"`
	TakesComments bool     `json:"takes_comments"`
	// Edits tells of those in the review worktree. The task's result and violations are then as they are with them.
	Edits string `json:"edits"`
	// Candidates are the tasks of its best-of run, the best first.
	Candidates []shownTask `json:"candidates"`
	// Attempts has the first attempt first. Undelivered are the replies that wait for the next.
	Attempts    []attempt `json:"attempts"`
	Undelivered []told    `json:"undelivered"`
	IsUnread    bool      `json:"is_unread"`
	// PullRequest is nil if the task has none.
	PullRequest *board.Request `json:"pull_request"`
	InReview    bool           `json:"in_review"`
}

func (c *call) detail(ctx context.Context) (detail, error) {
	why, err := c.Why(ctx, c.task)
	if err != nil {
		return detail{}, err
	}
	shown := detail{
		Task: show(c.task), Title: text.Headline(cmp.Or(c.task.Subject, c.task.Prompt), 140), Why: why,
		Replies: []string{}, TakesComments: takesComments(c.task), Candidates: []shownTask{},
		IsUnread: c.IsUnread(c.task), PullRequest: board.RequestOf(c.task), InReview: board.IsInReview(c.task),
	}
	if needsCommand(c.task) {
		shown.Command = why.Next[0].In(advice.Typed)
	}
	shown.Edits = c.addEdits(ctx, c.task)
	for _, candidate := range c.Candidates(ctx, c.task) {
		shown.Candidates = append(shown.Candidates, show(candidate.Task))
		c.addEdits(ctx, candidate.Task)
	}
	replies, err := c.Replies(c.task)
	for _, reply := range replies {
		shown.Replies = append(shown.Replies, reply.Text)
	}
	shown.Attempts, shown.Undelivered = history(c.Attempts(c.task), replies)
	return shown, err
}

// needsCommand reports whether the way on lies in a terminal, or with another task.
func needsCommand(task *queue.Task) bool {
	return slices.Contains([]queue.State{queue.Queued, queue.Orphaned, queue.Staged}, task.State) ||
		tasks.NextSteps(task)[0].Action == advice.Why
}

// addEdits gives the task, in memory, the result that its diff shows. It returns what there is to say of that.
func (c *call) addEdits(ctx context.Context, task *queue.Task) string {
	pending := c.Pending(ctx, task)
	task.Result, task.ViolationCauses = pending.Result, pending.Violations
	return pending.Notice
}
