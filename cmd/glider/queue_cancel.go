package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
	"glider/internal/ops"
	"glider/queue"
)

func (a *app) cancelCommand() *cli.Command {
	return &cli.Command{
		Name: "cancel", Usage: "stop tasks for certain, save their work and close them", ArgsUsage: "ID... | --batch NAME",
		Flags:       []cli.Flag{batchFlag(), jsonFlag()},
		Description: "Example:\n   glider queue cancel k7fq",
		Action: func(c *cli.Context) error {
			client, ids, err := a.openBatchOrIDs(c, (*ops.Client).ToCancel, "", nil)
			if err != nil {
				return err
			}
			if len(ids) == 0 {
				a.hints.Linef("no task of the batch is in progress")
			}
			return a.changeEach(c, client, ids, func(id queue.ID) (tasks.Changed, error) {
				return client.Cancel(c.Context, id)
			})
		},
	}
}
