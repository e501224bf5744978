package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
	"glider/internal/front/report"
)

func (a *app) planCommand() *cli.Command {
	return &cli.Command{
		Name: "plan", Usage: "queue named tasks with dependencies from one file",
		Subcommands: []*cli.Command{a.planDraftCommand(), a.planApplyCommand(), a.planShowCommand()},
	}
}

func (a *app) planShowCommand() *cli.Command {
	return &cli.Command{
		Name: "show", Usage: "draw a plan's graph, with the state of each task", ArgsUsage: "FILE|NAME",
		Flags:       []cli.Flag{jsonFlag()},
		Description: "For a file, it also marks what is new or changed.\n\nExample:\n   glider plan show login",
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 1, 1); err != nil {
				return err
			}
			client, err := a.open(c)
			if err != nil {
				return err
			}
			view, err := client.ShowPlan(a.file(c.Args().First()), c.Args().First())
			if err != nil {
				return err
			}
			return a.printPlan(c, view)
		},
	}
}

func (a *app) printPlan(c *cli.Context, view tasks.PlanView) error {
	if c.Bool("json") {
		return report.JSON(a.out, view, true)
	}
	a.out.Plan(view)
	return nil
}
