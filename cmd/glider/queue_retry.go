package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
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
			client, ids, err := a.openBatchOrIDs(c, (*ops.Client).ToRetry, "failed", (*ops.Client).Failed)
			if err != nil {
				return err
			}
			if len(ids) == 0 {
				a.hints.Linef("no task has failed")
			}
			retry := client.Retry
			if c.NArg() == 0 {
				retry = client.RetryOrResume
			}
			return a.changeEach(c, client, client.InOrder(ids), func(id queue.ID) (tasks.Changed, error) {
				return retry(c.Context, id, queue.Branch(c.String("target")))
			})
		},
	}
}
