package main

import (
	"github.com/urfave/cli/v2"
)

func (a *app) rejectCommand() *cli.Command {
	return &cli.Command{
		Name: "reject", Usage: "close tasks without landing them", ArgsUsage: "ID... | --batch NAME",
		Flags:       []cli.Flag{textFlag("reason", "`TEXT` for the record"), batchFlag(), jsonFlag()},
		Description: "`glider queue restore` brings one back.\n\nExample:\n   glider reject k7fq --reason \"wrong approach\"",
		Action: func(c *cli.Context) error {
			client, selection, err := a.openSelection(c, false)
			if err != nil {
				return err
			}
			results, err := client.Reject(selection, c.String("reason"), a.telling(c, "every task of the batch is closed"))
			return a.conclude(c, client, results, err)
		},
	}
}
