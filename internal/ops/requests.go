package ops

import (
	"context"
	"slices"
	"time"

	"glider/internal/engine/merge"
	"glider/internal/engine/publish"
	"glider/internal/engine/worker"
	"glider/internal/lib/text"
	"glider/queue"
)

// SyncOptions say how requests are followed.
type SyncOptions struct {
	// Rounds is how many turns each task may be given in all. With none, comments are only shown.
	Rounds int
	// Watch, if it is not 0, is the time between looks, which go on until no request is open.
	Watch time.Duration
	// Signoff adds the user's sign-off to these requests' commits from now on.
	Signoff bool
}

// RequestListener hears at once of what a report has only at the end. Both may be nil.
type RequestListener struct {
	Tell     func(publish.News)
	Progress func(stage string)
}

func (c *Client) session(listener RequestListener) *publish.Session {
	session := publish.NewSession(c.p)
	session.Tell, session.Progress = listener.Tell, listener.Progress
	return session
}

// OpenRequests pushes ready tasks, and opens their pull requests.
func (c *Client) OpenRequests(
	ctx context.Context, ids []queue.ID, options publish.Options, listener RequestListener,
) (publish.Report, error) {
	return c.session(listener).Open(ctx, ids, options)
}

// SyncRequests looks once at the requests of those tasks, or at all. It leaves the report's Waiting to a worker.
func (c *Client) SyncRequests(
	ctx context.Context, ids []queue.ID, rounds int, listener RequestListener,
) (publish.Report, error) {
	return c.session(listener).Sync(ctx, ids, rounds)
}

// FollowRequests is SyncRequests that also runs the delegates' turns, and pushes what comes of them.
// The report is that of the last look, with every task that any look had news of.
func (c *Client) FollowRequests(
	ctx context.Context, ids []queue.ID, options SyncOptions, listener RequestListener, observer worker.Observer,
) (publish.Report, error) {
	var told []queue.ID
	tell := listener.Tell
	listener.Tell = func(news publish.News) {
		told = append(told, news.Tasks...)
		if tell != nil {
			tell(news)
		}
	}
	report, err := c.follow(ctx, ids, options, listener, observer)
	report.Tasks = merge.InOrder(c.p, append(report.Tasks, told...))
	return report, err
}

func (c *Client) follow(
	ctx context.Context, ids []queue.ID, options SyncOptions, listener RequestListener, observer worker.Observer,
) (publish.Report, error) {
	session := c.session(listener)
	session.Signoff = options.Signoff
	for {
		report, err := session.Sync(ctx, ids, options.Rounds)
		if err != nil || report.Open == 0 {
			return report, err
		}
		hasRun, err := c.runTurns(ctx, report.Waiting, observer)
		if err != nil || !hasRun && options.Watch == 0 {
			return report, err
		}
		if hasRun {
			continue
		}
		select {
		case <-time.After(options.Watch):
		case <-ctx.Done():
			return report, context.Cause(ctx)
		}
	}
}

// runTurns reports whether any of them ended. A budget or a usage limit may hold them all.
func (c *Client) runTurns(ctx context.Context, ids []queue.ID, observer worker.Observer) (bool, error) {
	if len(ids) == 0 {
		return false, nil
	}
	waited, err := c.RunAll(ctx, ids, observer)
	return slices.ContainsFunc(waited.Tasks(), func(task *queue.Task) bool { return !task.State.InProgress() }), err
}

func stillOpen(task *queue.Task) []string {
	if task == nil || !task.PullRequest.IsOpen() {
		return nil
	}
	return []string{"its pull request is still open, at " + text.Inline(task.PullRequest.URL)}
}
