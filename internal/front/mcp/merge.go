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
	"glider/internal/ops"
	"glider/queue"
	"glider/verify"
)

type mergeInput struct {
	ID         string        `json:"id,omitempty"`
	IDs        []string      `json:"ids,omitempty" jsonschema:"Several tasks instead"`
	Batch      string        `json:"batch,omitempty" jsonschema:"This batch's ready tasks instead"`
	Only       []verify.Path `json:"only,omitempty" jsonschema:"Land only these paths of one task, checked again; the rest stays under a ref"`
	Message    string        `json:"message,omitempty" jsonschema:"The commit's message. Default: as in result"`
	Into       queue.Branch  `json:"into,omitempty" jsonschema:"Land on this existing branch instead"`
	Branch     queue.Branch  `json:"branch,omitempty" jsonschema:"Land on a new branch of this name instead"`
	Stage      bool          `json:"stage,omitempty" jsonschema:"Only stage the change, for the user to commit"`
	SkipChecks bool          `json:"skip_checks,omitempty" jsonschema:"Land although checks fail, if the user has turned that on. Needs reason; never waives scope"`
	Reason     string        `json:"reason,omitempty" jsonschema:"Why checks are skipped, kept in the commit"`
}

func (in mergeInput) selection() ops.Selection {
	if in.ID == "" {
		return ops.Selection{IDs: in.IDs, Batch: in.Batch}
	}
	return ops.Selection{IDs: append([]string{in.ID}, in.IDs...), Batch: in.Batch}
}

func (c *call) merge(ctx context.Context, in mergeInput) (report, error) {
	selection := in.selection()
	if !selection.IsNamed() && in.Batch == "" {
		return report{}, fault.New(fault.Usage, "no task is named").Next("give id, ids or batch")
	}
	if err := needSwitch(!in.SkipChecks || c.Config.MCP.SkipChecks, "skip_checks", "skipping checks"); err != nil {
		return report{}, err
	}
	if in.SkipChecks != (strings.TrimSpace(in.Reason) != "") {
		return report{}, fault.New(fault.Usage, "skip_checks and reason go together").
			Next("give both or neither; the commit's message goes in message")
	}
	// An empty list may be a filter that matched nothing, and must not land everything.
	if in.Only != nil && (len(in.Only) == 0 || len(selection.IDs) != 1) {
		return report{}, fault.New(fault.Usage, "only takes one task, and at least one path").Next("give id and paths")
	}
	options := merge.Options{
		Message: in.Message, Into: in.Into, NewBranch: in.Branch, Stage: in.Stage, Only: in.Only,
		SkipChecks: in.SkipChecks, Waiver: in.Reason,
	}
	if err := options.Validate(); err != nil {
		return report{}, err
	}
	how := ops.MergeOptions{Options: options}
	if in.Into != "" {
		how.Veto = func(task *queue.Task) error { return c.vetMove(ctx, task, in.Into) }
	}
	listener, stop := c.progressListener(ctx)
	results, err := c.Merge(ctx, selection, how, listener)
	stop()
	if err != nil {
		return report{}, err
	}
	if err := mustHaveLanded(in, results); err != nil {
		return report{}, err
	}
	c.noteLandings(results)
	if in.Batch != "" {
		return c.reportBatch(ctx, in.Batch)
	}
	return c.reportMerged(ctx, results.IDs)
}

// mustHaveLanded fails only if nothing has landed. Otherwise the notices say why any task has not.
func mustHaveLanded(in mergeInput, results ops.Results) error {
	if len(results.Tasks()) > 0 {
		return nil
	}
	if len(results.IDs) == 0 {
		return fault.New(fault.NoResult, "no task of the batch %s is ready", in.Batch).Next("call status with that batch")
	}
	if reasons := refusals(results); len(reasons) > 1 {
		return fault.New(fault.Refused, "no task was merged:\n%s", strings.Join(reasons, "\n"))
	}
	first := results.Outcomes[0]
	if first.Code == fault.Refused && len(results.IDs) == 1 && len(in.Only) == 0 {
		return fault.New(fault.Refused, "%w", first.Err).Next("call result for the evidence and the next step")
	}
	return first.Err
}

func refusals(results ops.Results) (reasons []string) {
	for _, outcome := range results.Outcomes {
		if outcome.Err != nil && !outcome.IsRepeat && len(reasons) < mostListed {
			reasons = append(reasons, explain(outcome.Err))
		}
	}
	return reasons
}

func (c *call) noteLandings(results ops.Results) {
	areMany := len(results.IDs) > 1
	if areMany {
		c.Notices = append(c.Notices, fmt.Sprintf("%d of %d tasks landed", len(results.Tasks()), len(results.IDs)))
	}
	var notices []string
	for _, outcome := range results.Outcomes {
		notices = append(notices, landingNotices(outcome, areMany)...)
	}
	c.Notices = slices.Concat(c.Notices, refusals(results), notices[:min(len(notices), mostListed)])
}

func landingNotices(outcome ops.Outcome, isOneOfMany bool) []string {
	notices, landing := slices.Clone(outcome.Notices), outcome.Landing
	if landing.AlreadyThere {
		notices = append(notices, "the branch already had this change, so no commit was made")
	}
	if landing.Rest != "" {
		notices = append(notices, fmt.Sprintf("left out, and kept as %s: %s", landing.Rest, text.List(landing.Dropped)))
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
