package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

const progressInterval = 2 * time.Second

// waitChoice is the part of a call that says whether to wait for the run that it starts.
type waitChoice struct {
	IsBackground *bool  `json:"is_background,omitempty" jsonschema:"true returns at once; false waits. Default: the agent's"`
	MaxWait      string `json:"max_wait,omitempty" jsonschema:"Return sooner, such as 30s; the task goes on"`
}

func (w waitChoice) inBackground(agentSays bool) bool {
	if w.IsBackground != nil {
		return *w.IsBackground
	}
	return agentSays
}

type waitInput struct {
	IDs     []string `json:"ids,omitempty" jsonschema:"The tasks to wait for"`
	Batch   string   `json:"batch,omitempty" jsonschema:"Wait for this batch instead"`
	Any     bool     `json:"any,omitempty" jsonschema:"Return when the first has ended, not all"`
	MaxWait string   `json:"max_wait,omitempty" jsonschema:"Return sooner than the server's limit, such as 30s"`
}

func (c *call) wait(ctx context.Context, in waitInput) (report, error) {
	if len(in.IDs) > 0 && in.Batch != "" {
		return report{}, idsOrBatch()
	}
	if len(in.IDs) == 0 && in.Batch == "" {
		return report{}, fault.New(fault.Usage, "ids is empty").Next("name the tasks to wait for; status lists them")
	}
	if err := c.shortenWait(in.MaxWait); err != nil {
		return report{}, err
	}
	if in.Batch != "" {
		return c.awaitBatch(ctx, in.Batch, in.Any)
	}
	ids, err := c.resolve(in.IDs)
	if err != nil {
		return report{}, err
	}
	return c.await(ctx, ids, in.Any)
}

func (c *call) shortenWait(written string) error {
	var limit queue.Duration
	if zero, err := time.ParseDuration(written); err == nil && zero == 0 {
		c.limit = 0
		return nil
	}
	if err := limit.UnmarshalText([]byte(written)); err != nil {
		return fault.New(fault.Usage, "max_wait: %w", err)
	}
	if limit > 0 {
		c.limit = min(c.limit, time.Duration(limit))
	}
	return nil
}

// start has a worker run the tasks. The worker is a process of its own, so they outlive the call and the server.
func (c *call) start(ctx context.Context, ids []queue.ID, inBackground bool) (report, error) {
	if !c.ensureWorker() || inBackground {
		c.limit = 0
	}
	out, err := c.await(ctx, ids, false)
	if err != nil {
		return out, fmt.Errorf("task %s is queued, but %w", ids[0], err)
	}
	return out, nil
}

func (c *call) ensureWorker() bool {
	err := c.EnsureWorker()
	if err != nil {
		c.Notices = append(c.Notices, "queued tasks will not start yet: "+explain(err))
	}
	return err == nil
}

func (c *call) await(ctx context.Context, ids []queue.ID, anyOne bool) (report, error) {
	if err := c.block(ctx, ops.These(ids...), anyOne); err != nil {
		return report{}, err
	}
	all, err := c.load(ids)
	if err != nil {
		return report{}, err
	}
	return c.report(ctx, compact(), all...)
}

// block waits until the call's limit, but not for a task that only a person can end.
func (c *call) block(ctx context.Context, selection ops.Selection, anyOne bool) error {
	if c.limit <= 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.limit)
	defer cancel()
	// A worker ends when nothing can start, so a task that a merge has since freed needs a new one.
	noWorker := func([]queue.ID) {
		if !c.ensureWorker() {
			cancel()
		}
	}
	listener, stop := c.progressListener(ctx)
	defer stop()
	_, err := c.Wait(ctx, selection, ops.WaitOptions{Any: anyOne, Headless: true, NoWorker: noWorker}, listener)
	return err
}

// progressListener is showProgress for the tasks that an action selects.
func (c *call) progressListener(ctx context.Context) (_ ops.Listener, stop func()) {
	stopShowing := func() {}
	show := func(ids []queue.ID) {
		if len(ids) > 0 {
			stopShowing = c.showProgress(ctx, ids...)
		}
	}
	return ops.Listener{Selected: show}, func() { stopShowing() }
}

// showProgress tells the client where the tasks stand, if it asked to be told, until stop is called.
func (c *call) showProgress(ctx context.Context, ids ...queue.ID) (stop func()) {
	token := c.request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for ctx.Err() == nil {
			all, _ := c.load(ids)
			c.beats++
			_ = c.request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{
				ProgressToken: token, Progress: float64(c.beats), Message: standing(all),
			})
			select {
			case <-stopping:
				return
			case <-time.After(progressInterval):
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

func standing(all []*queue.Task) string {
	var states []string
	ended := 0
	for _, task := range all {
		states = append(states, fmt.Sprintf("%s is %s", task.ID, task.State))
		if !task.State.InProgress() {
			ended++
		}
	}
	if len(all) > mostListed {
		return fmt.Sprintf("%d of %d tasks have ended", ended, len(all))
	}
	return strings.Join(states, ", ")
}

// resolve turns parts of ids into ids, each once.
func (c *call) resolve(parts []string) (once []queue.ID, err error) {
	ids, err := c.Resolve(parts...)
	for _, id := range ids {
		if !slices.Contains(once, id) {
			once = append(once, id)
		}
	}
	return once, err
}

func (c *call) load(ids []queue.ID) ([]*queue.Task, error) {
	var all []*queue.Task
	for _, id := range ids {
		task, err := c.Get(id)
		if err != nil {
			return nil, err
		}
		all = append(all, task)
	}
	return all, nil
}
