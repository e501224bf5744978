package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"glider/internal/engine/publish"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

type publishInput struct {
	// Result is the one whose diff is on screen.
	Result queue.Commit `json:"result"`
	Draft  bool         `json:"draft"`
}

func (c *call) publish(ctx context.Context, in publishInput) (outcome, error) {
	if in.Result != c.Pending(ctx, c.task).Result {
		return outcome{}, fault.New(fault.Conflict, "the diff on screen is not the latest result of task %s", c.task.ID).
			Next("%s, and read it", advice.Do(advice.Review, c.task.ID))
	}
	return c.told(c.OpenRequests(ctx, []queue.ID{c.task.ID}, publish.Options{Draft: in.Draft}, ops.RequestListener{}))
}

func (c *call) sync(ctx context.Context, _ struct{}) (outcome, error) {
	return c.told(c.SyncRequests(ctx, []queue.ID{c.task.ID}, publish.DefaultRounds, ops.RequestListener{}))
}

// told reports what became of a request, and makes sure that the turns which it queued will run.
func (c *call) told(report publish.Report, err error) (outcome, error) {
	if len(report.Waiting) > 0 {
		c.ensureWorker()
	}
	if err := cmp.Or(err, ops.OnlyFailure(report)); err != nil {
		return outcome{}, err
	}
	for _, news := range report.News {
		if news.Err != nil {
			what, next := fault.Explain(news.Err, pageTerms{})
			news.Text = strings.TrimSuffix(what+"; "+next, "; ")
		}
		if news.Number != 0 {
			news.Text = fmt.Sprintf("#%d: %s", news.Number, news.Text)
		}
		c.Notices = append(c.Notices, news.Text)
	}
	if len(report.News) == 0 {
		c.Notices = append(c.Notices, "nothing is new on the pull request")
	}
	task, err := c.Get(c.task.ID)
	if err != nil {
		return outcome{}, err
	}
	return outcome{ID: task.ID, State: task.State, Notices: c.Notices}, nil
}
