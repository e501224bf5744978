package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/rules/planfile"
)

func (a *app) planApplyCommand() *cli.Command {
	return &cli.Command{
		Name: "apply", Usage: "queue the tasks of a plan that are new or changed", ArgsUsage: "FILE",
		Flags: []cli.Flag{switchFlag("dry-run", "check the plan and show what would be queued"), jsonFlag()},
		Description: `The tasks form a batch, named by the plan's name or else by its file. FILE may be - for stdin.
A changed task is queued afresh, and its earlier version is rejected unless merged. Results built on it are restacked.

Example:
   glider plan apply login.yaml

A plan is a list of task fields, with names:
   defaults:
     checks: [go test ./...]
   tasks:
     - name: schema
       prompt: Add a sessions table.
       allowed_paths: [db]
     - name: api
       after: [schema]
       prompt: Serve sessions.
       allowed_paths: [api]`,
		Action: a.applyPlan,
	}
}

func (a *app) applyPlan(c *cli.Context) error {
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	plan, err := a.readPlan(c.Args().First())
	if err != nil {
		return err
	}
	client, err := a.open(c)
	if err != nil {
		return err
	}
	applied, err := client.ApplyPlan(c.Context, plan, tasks.Draft{}, c.Bool("dry-run"))
	if err != nil {
		return err
	}
	a.tell(applied.Warnings, applied.Choices)
	if err := a.printPlan(c, applied.View); err != nil {
		return err
	}
	queued, rejected := "queued", "rejected"
	if c.Bool("dry-run") {
		queued, rejected = "would queue", "would reject"
	}
	for _, task := range applied.Replaced {
		a.hints.Linef("%s %s, the earlier version of %s (%s)", rejected, task.ID, task.Name, task.State)
	}
	if len(applied.Tasks) == 0 {
		a.hints.Linef("nothing is new or changed")
		return nil
	}
	a.hints.Linef("%s %s in batch %s", queued, text.Count(len(applied.Tasks), "task"), applied.Batch)
	if !c.Bool("dry-run") {
		a.hints.Next("glider work --drain", "glider plan show "+applied.Batch)
	}
	return nil
}

func (a *app) readPlan(file string) (planfile.Plan, error) {
	if file != "-" {
		return tasks.ReadPlan(a.file(file))
	}
	content, err := text.Read(os.Stdin, tasks.MaxTaskFile)
	if err != nil {
		return planfile.Plan{}, fault.New(fault.Usage, "the plan on stdin: %w", err).Next("pass a YAML file")
	}
	return tasks.ParsePlan(content, "")
}
