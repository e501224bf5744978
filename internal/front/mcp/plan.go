package mcp

import (
	"context"
	"fmt"
	"path/filepath"

	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/rules/planfile"
	"glider/queue"
)

type planReport struct {
	tasks.PlanView

	Next    string   `json:"next,omitempty"`
	Choices []string `json:"choices,omitempty"`
	Notices []string `json:"notices,omitempty"`
}

type applyPlanInput struct {
	YAML   string `json:"yaml,omitempty" jsonschema:"The plan itself, with a name at its top"`
	File   string `json:"file,omitempty" jsonschema:"In the place of yaml: a plan's file, from the repository's root"`
	DryRun bool   `json:"dry_run,omitempty" jsonschema:"Only check it, and show what would be queued"`
}

func (c *call) applyPlan(ctx context.Context, in applyPlanInput) (planReport, error) {
	plan, err := c.readPlan(in)
	if err != nil {
		return planReport{}, err
	}
	applied, err := c.ApplyPlan(ctx, plan, c.draft(ctx, queue.Request{}), in.DryRun)
	if err != nil {
		return planReport{}, err
	}
	c.warn(applied.Warnings)
	queued, rejected := text.Count(len(applied.Tasks), "task"), text.Count(len(applied.Replaced), "earlier version")
	next := fmt.Sprintf("It would queue %s and reject %s. Nothing was queued.", queued, rejected)
	if !in.DryRun {
		c.ensureWorker()
		next = fmt.Sprintf("It queued %s and rejected %s. Call wait with batch: %q.", queued, rejected, applied.Batch)
	}
	return planReport{PlanView: applied.View, Next: next, Choices: applied.Choices, Notices: c.Notices}, nil
}

func (c *call) readPlan(in applyPlanInput) (planfile.Plan, error) {
	if (in.YAML == "") == (in.File == "") {
		return planfile.Plan{}, fault.New(fault.Usage, "a plan comes as yaml or as a file").Next("give one of the two")
	}
	if in.File != "" {
		return tasks.ReadPlan(c.fromRoot(in.File))
	}
	return tasks.ParsePlan(in.YAML, "")
}

func (c *call) fromRoot(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(c.Root, file)
}

type showPlanInput struct {
	Plan string `json:"plan" jsonschema:"The name of an applied plan, or a plan's file from the repository's root"`
}

func (c *call) showPlan(_ context.Context, in showPlanInput) (planReport, error) {
	view, err := c.ShowPlan(c.fromRoot(in.Plan), in.Plan)
	return planReport{PlanView: view, Notices: c.Notices}, err
}
