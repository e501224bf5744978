package dashboard

import (
	"cmp"
	"context"

	"glider/internal/engine/tasks"
	"glider/internal/lib/text"
	"glider/internal/ops/board"
	"glider/queue"
)

// detail is all that a task's page shows, besides its diff and its log.
type detail struct {
	Task          *queue.Task       `json:"task"`
	Title         string            `json:"title"`
	Why           tasks.Explanation `json:"why"`
	Replies       []string          `json:"replies"`
	TakesComments bool              `json:"takes_comments"`
	// Edits tells of those in the review worktree. The task's result and violations are then as they are with them.
	Edits string `json:"edits"`
	// Candidates are the tasks of its best-of run, the best first.
	Candidates []*queue.Task `json:"candidates"`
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
		Task: c.task, Title: text.Headline(cmp.Or(c.task.Subject, c.task.Prompt), 140), Why: why,
		Replies: []string{}, TakesComments: takesComments(c.task), Candidates: []*queue.Task{},
		IsUnread: c.IsUnread(c.task), PullRequest: board.RequestOf(c.task), InReview: board.IsInReview(c.task),
	}
	shown.Edits = c.addEdits(ctx, c.task)
	for _, candidate := range c.Candidates(ctx, c.task) {
		c.addEdits(ctx, candidate.Task)
		shown.Candidates = append(shown.Candidates, candidate.Task)
	}
	replies, err := c.Replies(c.task)
	for _, reply := range replies {
		shown.Replies = append(shown.Replies, reply.Text)
	}
	shown.Attempts, shown.Undelivered = history(c.Attempts(c.task), replies)
	return shown, err
}

// addEdits gives the task, in memory, the result that its diff shows. It returns what there is to say of that.
func (c *call) addEdits(ctx context.Context, task *queue.Task) string {
	pending := c.Pending(ctx, task)
	task.Result, task.ViolationCauses = pending.Result, pending.Violations
	return pending.Notice
}
