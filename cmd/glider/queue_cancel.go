package main

import (
	"github.com/urfave/cli/v2"
)

func (a *app) cancelCommand() *cli.Command {
	return &cli.Command{
		Name: "cancel", Usage: "stop tasks for certain, save their work and close them", ArgsUsage: "ID... | --batch NAME",
		Flags:       []cli.Flag{batchFlag(), jsonFlag()},
		Description: "Example:\n   glider queue cancel k7fq",
		Action: func(c *cli.Context) error {
			client, selection, err := a.openSelection(c, false)
			if err != nil {
				return err
			}
			results, err := client.Cancel(c.Context, selection, a.telling(c, "no task of the batch is in progress"))
			return a.conclude(c, client, results, err)
		},
	}
}
