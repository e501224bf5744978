package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"glider/internal/engine/publish"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

type requestInput struct {
	IDs   []string `json:"ids,omitempty"`
	Batch string   `json:"batch,omitempty" jsonschema:"One request for its ready tasks"`
	Draft bool     `json:"draft,omitempty"`
	Sync  bool     `json:"sync,omitempty" jsonschema:"Open none: send comments and failed CI to the delegates, and push new results"`
}

func (c *call) pullRequest(ctx context.Context, in requestInput) (report, error) {
	ids, err := c.resolve(in.IDs)
	if err != nil {
		return report{}, err
	}
	switch {
	case in.Sync && (in.Draft || in.Batch != ""):
		return report{}, fault.New(fault.Usage, "sync takes neither batch nor draft").Next("give ids, or none for all")
	case !in.Sync && len(ids) == 0 && in.Batch == "":
		return report{}, fault.New(fault.Usage, "no task is named").Next("give ids or batch")
	}
	defer c.showProgress(ctx, ids...)()
	var done publish.Report
	if in.Sync {
		done, err = c.SyncRequests(ctx, ids, publish.DefaultRounds, ops.RequestListener{})
	} else {
		done, err = c.OpenRequests(ctx, ids, publish.Options{Batch: in.Batch, Draft: in.Draft}, ops.RequestListener{})
	}
	if len(done.Waiting) > 0 {
		c.ensureWorker()
	}
	if err := cmp.Or(err, ops.OnlyFailure(done)); err != nil {
		return report{}, err
	}
	if in.Sync && done.Open == 0 {
		c.Notices = append(c.Notices, "no pull request is open")
	}
	return c.reportRequests(ctx, slices.Concat(ids, done.Tasks, c.noteNews(done.News)))
}

// noteNews puts the news into the notices, and returns the tasks that it is of.
func (c *call) noteNews(all []publish.News) (ids []queue.ID) {
	for i, news := range all {
		ids = append(ids, news.Tasks...)
		if news.Err != nil {
			news.Text = explain(news.Err)
		}
		if news.Number != 0 {
			news.Text = fmt.Sprintf("#%d: %s", news.Number, news.Text)
		}
		if i < mostListed {
			c.Notices = append(c.Notices, news.Text)
		}
	}
	if more := len(all) - mostListed; more > 0 {
		c.Notices = append(c.Notices, fmt.Sprintf("and %d more like these", more))
	}
	return ids
}

func (c *call) reportRequests(ctx context.Context, ids []queue.ID) (report, error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	if len(ids) > mostListed {
		c.Notices = append(c.Notices, fmt.Sprintf("these are %d of the %d tasks", mostListed, len(ids)))
	}
	all, err := c.load(ids[:min(len(ids), mostListed)])
	if err != nil {
		return report{}, err
	}
	return c.report(ctx, glance(), all...)
}
