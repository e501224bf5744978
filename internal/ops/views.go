package ops

import (
	"context"
	"io"

	"glider/internal/data/budget"
	"glider/internal/data/config"
	"glider/internal/engine/merge"
	"glider/internal/engine/project"
	"glider/internal/engine/review"
	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/ops/board"
	"glider/internal/proc/git"
	"glider/queue"
)

// Why explains where a task is.
func (c *Client) Why(ctx context.Context, task *queue.Task) (tasks.Explanation, error) {
	return tasks.Why(ctx, c.p, task)
}

// NextSteps returns the steps that move a task on.
func (c *Client) NextSteps(task *queue.Task) []advice.Step { return tasks.NextStepsIn(c.p, task) }

// Inbox returns the tasks that await the primary, or one agent's.
func (c *Client) Inbox(ctx context.Context, agent string) ([]*queue.Task, error) {
	return tasks.Inbox(ctx, c.p, agent)
}

// ToReview returns the tasks of the inbox, each after those that it builds on, so that they can be merged in turn.
func (c *Client) ToReview(ctx context.Context) ([]queue.ID, error) {
	waiting, err := c.Inbox(ctx, "")
	var ids []queue.ID
	for _, task := range waiting {
		ids = append(ids, task.ID)
	}
	return merge.InOrder(c.p, ids), err
}

// IsUnread reports whether the task is done, and nobody has been shown its answer.
func (c *Client) IsUnread(task *queue.Task) bool { return c.p.Store.IsUnread(task) }

// MarkRead takes answers that have been shown out of the inbox. One that cannot be marked only stays there.
// What a delegate reads, its primary has not.
func (c *Client) MarkRead(shown ...*queue.Task) {
	for _, task := range shown {
		if project.MustBePrimary() == nil {
			_ = c.p.Store.MarkRead(task)
		}
	}
}

// Candidates returns the tasks of a best-of run, the best first.
func (c *Client) Candidates(ctx context.Context, task *queue.Task) []tasks.Candidate {
	return tasks.Candidates(ctx, c.p, task.Group)
}

// Rank fills in the rank of those tasks that are candidates.
func (c *Client) Rank(ctx context.Context, all ...*queue.Task) { tasks.FillRanks(ctx, c.p, all...) }

// Attempts returns the task as it was in each attempt, and last as it is.
func (c *Client) Attempts(task *queue.Task) []*queue.Task {
	return append(c.p.Store.Archived(task), task)
}

// Reply is a message to a task's delegate. A task's RepliesRead has the Name of each that it was given.
type Reply struct{ Name, Text string }

// Replies returns all that the task has been told.
func (c *Client) Replies(task *queue.Task) ([]Reply, error) {
	read, unread, err := c.p.Store.Replies(task)
	var all []Reply
	for _, reply := range append(read, unread...) {
		all = append(all, Reply{Name: reply.Name, Text: reply.Text})
	}
	return all, err
}

// LogFile is the log of one attempt.
func (c *Client) LogFile(id queue.ID, attempt int) string { return c.p.Store.Log(id, attempt) }

// CopyLog writes that log. With follow, it goes on until the attempt ends.
func (c *Client) CopyLog(ctx context.Context, id queue.ID, attempt int, follow bool, out io.Writer) error {
	return tasks.CopyLog(ctx, c.p, id, attempt, follow, out)
}

// Board reads the board.
func (c *Client) Board(ctx context.Context, filter board.Filter) (board.Board, error) {
	return board.Read(ctx, c.p, filter)
}

// WatchBoard shows the board on every change.
func (c *Client) WatchBoard(ctx context.Context, filter board.Filter, show func(board.Board) error) error {
	return board.Watch(ctx, c.p, filter, show)
}

// Spending returns every account, and the tasks that they come from. The tasks are shared, and must not be changed.
func (c *Client) Spending() ([]budget.Account, []*queue.Task, error) {
	listing, err := c.p.Store.AllShared()
	return budget.Statement(c.Config.Budget, listing.Tasks), listing.Tasks, err
}

// AllTimeSpending returns the accounts of those tasks over every period. They have no limits.
func AllTimeSpending(all []*queue.Task) []budget.Account {
	return budget.Statement(config.Budget{}, all)
}

// CheckOutput returns all that one of an attempt's checks printed. The task is as it was in that attempt.
func (c *Client) CheckOutput(task *queue.Task, check queue.CheckResult) review.Output {
	return review.OutputOf(c.LogFile(task.ID, task.Number), check)
}

// Pending returns what a merge of the task would take, with any edits from its review worktree.
func (c *Client) Pending(ctx context.Context, task *queue.Task) review.Pending {
	return review.Look(ctx, c.p, task)
}

// OfAttempt returns the task as it was in one attempt, and what there is to review of that.
// For the latest attempt, or 0, that is Pending.
func (c *Client) OfAttempt(ctx context.Context, task *queue.Task, attempt int) (*queue.Task, review.Pending, error) {
	return review.OfAttempt(ctx, c.p, task, attempt)
}

// Since narrows what is pending of the task, as Pending or OfAttempt gave it, to what has changed since an attempt.
// What a new start brought in is left out.
func (c *Client) Since(
	ctx context.Context, task *queue.Task, pending review.Pending, attempt int,
) (review.Pending, error) {
	return review.Since(ctx, c.p, task, pending, attempt)
}

// View is all of that in one step: one attempt, since another, at some paths.
func (c *Client) View(ctx context.Context, task *queue.Task, focus review.Focus) (review.View, error) {
	return review.Open(ctx, c.p, task, focus)
}

// ReadHunks gives a view's files their hunks.
func (c *Client) ReadHunks(ctx context.Context, files []review.File) error {
	return review.Read(ctx, c.p.Repo, files)
}

// Part narrows what is pending to some of its files, for a patch or a diff tool.
func (c *Client) Part(ctx context.Context, pending review.Pending, files []review.File) (review.Pending, error) {
	return pending.Of(ctx, c.p.Repo, files)
}

// Diff returns its files, the generated ones last. A task with no result has none.
func (c *Client) Diff(ctx context.Context, pending review.Pending) ([]review.File, error) {
	files, err := pending.Files(ctx, c.p.Repo)
	if err != nil {
		return nil, err
	}
	return files, review.Read(ctx, c.p.Repo, files)
}

// WritePatch writes it as a patch that git applies.
func (c *Client) WritePatch(ctx context.Context, out io.Writer, pending review.Pending) error {
	return c.p.Repo.WritePatch(ctx, out, pending.Start, pending.Result)
}

// Content returns one side of a changed file, or "" if it is over the limit or cannot be read.
func (c *Client) Content(ctx context.Context, entry git.Entry, limit int64) string {
	content, _ := c.p.Repo.ReadText(ctx, entry.Hash, limit)
	return content
}

// ReviewWorktree returns a worktree that holds the task's result, with setup done.
func (c *Client) ReviewWorktree(ctx context.Context, id queue.ID, reset bool, voice review.Voice) (string, error) {
	return review.Worktree(ctx, c.p, id, reset, voice)
}

// Exec runs a command there, on this process's terminal, and returns its exit code.
func (c *Client) Exec(ctx context.Context, id queue.ID, argv []string, voice review.Voice) (int, error) {
	return review.Exec(ctx, c.p, id, argv, voice)
}

// Difftool shows what is pending in the user's diff tool.
func (c *Client) Difftool(pending review.Pending) error {
	return c.p.Repo.Difftool(pending.Start, pending.Result)
}

// Pager returns the command that git would page with, or "".
func (c *Client) Pager(ctx context.Context) string {
	pager, _ := c.p.Repo.Pager(ctx)
	return pager
}
