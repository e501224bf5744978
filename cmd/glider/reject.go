package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
	"glider/internal/ops"
	"glider/queue"
)

func (a *app) rejectCommand() *cli.Command {
	return &cli.Command{
		Name: "reject", Usage: "close tasks without landing them", ArgsUsage: "ID... | --batch NAME",
		Flags:       []cli.Flag{textFlag("reason", "`TEXT` for the record"), batchFlag(), jsonFlag()},
		Description: "`glider queue restore` brings one back.\n\nExample:\n   glider reject k7fq --reason \"wrong approach\"",
		Action: func(c *cli.Context) error {
			client, ids, err := a.openBatchOrIDs(c, (*ops.Client).ToReject, "", nil)
			if err != nil {
				return err
			}
			if len(ids) == 0 {
				a.hints.Linef("every task of the batch is closed")
			}
			return a.changeEach(c, client, ids, func(id queue.ID) (tasks.Changed, error) {
				return client.Reject(id, c.String("reason"))
			})
		},
	}
}
