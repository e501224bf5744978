package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/ops"
	"glider/queue"
)

func (a *app) retryCommand() *cli.Command {
	return &cli.Command{
		Name: "retry", Usage: "run tasks afresh, as a new attempt", ArgsUsage: "ID... | --failed | --batch NAME",
		Flags: []cli.Flag{
			switchFlag("failed", "retry every failed task, and those that they held up"),
			textFlag("target", "start from `BRANCH`, and land there"), batchFlag(), jsonFlag(),
		},
		Description: "The last attempt stays under its ref.\n\nExample:\n   glider queue retry --failed",
		Action: func(c *cli.Context) error {
			client, selection, err := a.openSelection(c, c.Bool("failed"))
			if err != nil {
				return err
			}
			options := ops.RetryOptions{Target: queue.Branch(c.String("target"))}
			results, err := client.Retry(c.Context, selection, options, a.telling(c, "no task has failed"))
			return a.conclude(c, client, results, err)
		},
	}
}
