package mcp

import (
	"context"
	"fmt"
	"slices"

	"glider/internal/engine/tasks"
	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/ops"
	"glider/internal/ops/board"
	"glider/queue"
	"glider/verify"
)

// preview is a task of a dry run.
type preview struct {
	Title        string           `json:"title"`
	Prompt       string           `json:"prompt"`
	Adapter      string           `json:"adapter"`
	AllowedPaths []verify.Pattern `json:"allowed_paths,omitempty"`
	Checks       []string         `json:"checks,omitempty"`
}

type closeInput struct {
	ID    string `json:"id,omitempty"`
	Batch string `json:"batch,omitempty" jsonschema:"This batch's tasks instead, where it applies"`
}

// selection leaves it to the action to refuse both together. With neither, it names the task "", which is refused too.
func (in closeInput) selection() ops.Selection {
	if in.ID == "" && in.Batch != "" {
		return ops.Selection{Batch: in.Batch}
	}
	return ops.Selection{IDs: []string{in.ID}, Batch: in.Batch}
}

func idsOrBatch() error {
	return fault.New(fault.Usage, "a batch and ids cannot go together").Next("leave one of them out")
}

func (c *call) warn(warnings []advice.Phrase) {
	for _, warning := range warnings {
		c.Notices = append(c.Notices, warning.In(toolTerms{}))
	}
}

func (c *call) delegateEach(ctx context.Context, draft tasks.Draft, in delegateInput) (report, error) {
	each := tasks.Each{Glob: in.Each, Items: in.Items, Label: in.IssuesLabelled, DryRun: in.DryRun}
	added, err := c.AddEach(ctx, draft, each)
	if err != nil {
		return report{}, err
	}
	c.warn(added.Warnings)
	c.warn(added.Skipped[:min(len(added.Skipped), mostListed)])
	if more := len(added.Skipped) - mostListed; more > 0 {
		c.Notices = append(c.Notices, fmt.Sprintf("and %d more like these", more))
	}
	if in.DryRun || len(added.Tasks) == 0 {
		return c.preview(added), nil
	}
	return c.startBatch(ctx, added, in.waitChoice)
}

func (c *call) preview(added tasks.AddedMany) report {
	out := report{Tasks: []summary{}, Choices: added.Choices}
	for _, task := range added.Tasks[:min(len(added.Tasks), mostListed)] {
		out.WouldQueue = append(out.WouldQueue,
			preview{task.Title(), text.Clip(task.Prompt, 400), task.Adapter, task.AllowedPaths, task.Checks})
	}
	c.Notices = append(c.Notices, fmt.Sprintf("it would queue %s; nothing was queued",
		text.Count(len(added.Tasks), "task")))
	out.Notices = c.Notices
	return out
}

func (c *call) startBatch(ctx context.Context, added tasks.AddedMany, choice waitChoice) (report, error) {
	if !c.ensureWorker() || choice.inBackground(added.Background) {
		c.limit = 0
	}
	out, err := c.awaitBatch(ctx, added.Batch, false)
	if err != nil {
		return out, fmt.Errorf("batch %s is queued, but %w", added.Batch, err)
	}
	out.Choices = added.Choices
	return out, nil
}

func (c *call) awaitBatch(ctx context.Context, name string, anyOne bool) (report, error) {
	if err := c.block(ctx, ops.Selection{Batch: name}, anyOne); err != nil {
		return report{}, err
	}
	return c.reportBatch(ctx, name)
}

// reportBatch sums a batch up, and lists the tasks that most need the caller.
func (c *call) reportBatch(ctx context.Context, name string) (report, error) {
	members, err := c.BatchTasks(name)
	if err != nil {
		return report{}, err
	}
	slices.SortStableFunc(members, func(a, b *queue.Task) int { return urgency(a) - urgency(b) })
	if len(members) > mostListed {
		c.Notices = append(c.Notices, fmt.Sprintf("these are %d of %d tasks; `glider queue list --batch %s` shows all",
			mostListed, len(members), members[0].Batch))
	}
	var listed []*queue.Task
	for _, task := range members[:min(len(members), mostListed)] {
		listed = append(listed, new(*task)) // ranking writes to it
	}
	out, err := c.report(ctx, glance(), listed...)
	out.Batch = new(board.Sum(members))
	return out, err
}

// urgency puts ready tasks first, as the batch's failures have the ids of the others that need the caller.
func urgency(task *queue.Task) int {
	switch {
	case task.State == queue.Ready:
		return 0
	case task.State.Closed():
		return 3
	case task.State.InProgress():
		return 2
	}
	return 1
}

// reportClosed answers a call that closes a task or a batch.
func (c *call) reportClosed(ctx context.Context, in closeInput, results ops.Results, err error) (report, error) {
	if in.Batch == "" {
		changed, err := ops.Alone(results, err)
		return c.changed(ctx, changed, err)
	}
	if err != nil {
		return report{}, err
	}
	c.noteFailures(results)
	for _, outcome := range results.Outcomes {
		c.Notices = append(c.Notices, outcome.Notices...)
	}
	return c.reportBatch(ctx, in.Batch)
}

// noteFailures tells of the tasks that an action on a batch could not change.
func (c *call) noteFailures(results ops.Results) {
	for _, outcome := range results.Outcomes {
		if outcome.Err != nil && len(c.Notices) < mostListed {
			c.Notices = append(c.Notices, explain(outcome.Err))
		}
	}
}
