package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"glider/internal/engine/merge"
	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/queue"
	"glider/verify"
)

type mergeInput struct {
	ID         string        `json:"id,omitempty"`
	IDs        []string      `json:"ids,omitempty" jsonschema:"Several tasks instead"`
	Batch      string        `json:"batch,omitempty" jsonschema:"This batch's ready tasks instead"`
	Only       []verify.Path `json:"only,omitempty" jsonschema:"Land only these paths of one task, checked again; the rest stays under a ref"`
	Message    string        `json:"message,omitempty" jsonschema:"The commit's message. Default: from the prompt"`
	Into       queue.Branch  `json:"into,omitempty" jsonschema:"Land on this existing branch instead"`
	Branch     queue.Branch  `json:"branch,omitempty" jsonschema:"Land on a new branch of this name instead"`
	Stage      bool          `json:"stage,omitempty" jsonschema:"Only stage the change, for the user to commit"`
	SkipChecks bool          `json:"skip_checks,omitempty" jsonschema:"Land although checks fail, if the user has turned that on. Needs reason; never waives scope"`
	Reason     string        `json:"reason,omitempty" jsonschema:"Why checks are skipped, kept in the commit"`
}

func (c *call) merge(ctx context.Context, in mergeInput) (report, error) {
	ids, err := c.toMerge(ctx, in)
	if err != nil {
		return report{}, err
	}
	if err := needSwitch(!in.SkipChecks || c.Config.MCP.SkipChecks, "skip_checks", "skipping checks"); err != nil {
		return report{}, err
	}
	if in.SkipChecks != (strings.TrimSpace(in.Reason) != "") {
		return report{}, fault.New(fault.Usage, "skip_checks and reason go together").
			Next("give both or neither; the commit's message goes in message")
	}
	// An empty list may be a filter that matched nothing, and must not land everything.
	if in.Only != nil && (len(in.Only) == 0 || len(ids) > 1 || in.Batch != "") {
		return report{}, fault.New(fault.Usage, "only takes one task, and at least one path").Next("give id and paths")
	}
	options := merge.Options{
		Message: in.Message, Into: in.Into, NewBranch: in.Branch, Stage: in.Stage, Only: in.Only,
		SkipChecks: in.SkipChecks, Waiver: in.Reason,
	}
	if err := options.Validate(); err != nil {
		return report{}, err
	}
	if err := c.land(ctx, ids, options); err != nil {
		return report{}, err
	}
	if in.Batch != "" {
		return c.reportBatch(ctx, in.Batch)
	}
	return c.reportMerged(ctx, ids)
}

func (c *call) toMerge(ctx context.Context, in mergeInput) ([]queue.ID, error) {
	switch {
	case in.Batch != "" && (in.ID != "" || len(in.IDs) > 0):
		return nil, idsOrBatch()
	case in.ID != "":
		return c.resolve(append([]string{in.ID}, in.IDs...))
	case len(in.IDs) > 0:
		return c.resolve(in.IDs)
	case in.Batch == "":
		return nil, fault.New(fault.Usage, "no task is named").Next("give id, ids or batch")
	}
	members, err := c.InBatch(in.Batch)
	if err != nil {
		return nil, err
	}
	ready, err := c.Ready(ctx)
	members = slices.DeleteFunc(members, func(id queue.ID) bool { return !slices.Contains(ready, id) })
	if err == nil && len(members) == 0 {
		err = fault.New(fault.NoResult, "no task of the batch %s is ready", in.Batch).Next("call status with that batch")
	}
	return members, err
}

// land fails only if nothing has landed. Otherwise the notices say why any task has not.
func (c *call) land(ctx context.Context, ids []queue.ID, options merge.Options) error {
	defer c.showProgress(ctx, ids...)()
	var refusals []error
	var notices []string
	landed := 0
	c.MergeAll(ctx, ids, options, func(outcome merge.Outcome) {
		if outcome.Err == nil {
			landed, notices = landed+1, append(notices, landingNotices(outcome, len(ids) > 1)...)
			return
		}
		// What stopped a whole train is said once.
		if len(refusals) > 0 && refusals[len(refusals)-1].Error() == outcome.Err.Error() {
			return
		}
		if fault.CodeOf(outcome.Err) == fault.Refused && len(ids) == 1 && len(options.Only) == 0 {
			outcome.Err = fault.New(fault.Refused, "%w", outcome.Err).Next("call result for the evidence and the next step")
		}
		refusals = append(refusals, outcome.Err)
	})
	if landed == 0 && len(refusals) == 1 {
		return refusals[0]
	}
	var reasons []string
	for _, refusal := range refusals[:min(len(refusals), mostListed)] {
		reasons = append(reasons, explain(refusal))
	}
	if landed == 0 {
		return fault.New(fault.Refused, "no task was merged:\n%s", strings.Join(reasons, "\n"))
	}
	if len(ids) > 1 {
		c.Notices = append(c.Notices, fmt.Sprintf("%d of %d tasks landed", landed, len(ids)))
	}
	c.Notices = slices.Concat(c.Notices, reasons, notices[:min(len(notices), mostListed)])
	return nil
}

func landingNotices(outcome merge.Outcome, isOneOfMany bool) []string {
	notices := slices.Clone(outcome.Warnings)
	if outcome.AlreadyThere {
		notices = append(notices, "the branch already had this change, so no commit was made")
	}
	if outcome.Rest != "" {
		notices = append(notices, fmt.Sprintf("left out, and kept as %s: %s", outcome.Rest, text.List(outcome.Dropped)))
	}
	for i := range notices {
		if isOneOfMany {
			notices[i] = fmt.Sprintf("task %s: %s", outcome.ID, notices[i])
		}
	}
	return notices
}

// reportMerged lists first the tasks that have not landed, if there is no room for all.
func (c *call) reportMerged(ctx context.Context, ids []queue.ID) (report, error) {
	all, err := c.load(ids)
	if len(all) == 1 {
		return c.changed(ctx, tasks.Changed{Task: all[0]}, err)
	}
	if err != nil {
		return report{}, err
	}
	if len(all) > mostListed {
		slices.SortStableFunc(all, func(a, b *queue.Task) int { return urgency(a) - urgency(b) })
		c.Notices = append(c.Notices, fmt.Sprintf("these are %d of the %d tasks", mostListed, len(all)))
	}
	return c.report(ctx, glance(), all[:min(len(all), mostListed)]...)
}
