package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/front/report"
)

func (a *app) showCommand() *cli.Command {
	return &cli.Command{
		Name: "show", Usage: "show one task", ArgsUsage: "ID", Flags: []cli.Flag{jsonFlag()},
		Description: "Example:\n   glider queue show k7fq --json",
		Action: func(c *cli.Context) error {
			client, task, err := a.openTask(c)
			if err != nil {
				return err
			}
			if c.Bool("json") {
				return report.JSON(a.out, task, true)
			}
			a.out.Task(task)
			client.MarkRead(task)
			a.out.Candidates(client.Candidates(c.Context, task))
			a.hints.Steps(client.NextSteps(task)...)
			return nil
		},
	}
}
