package main

import (
	"github.com/urfave/cli/v2"
)

func (a *app) reapCommand() *cli.Command {
	return &cli.Command{
		Name: "reap", Usage: "collect the work of tasks whose worker died", ArgsUsage: "[ID...]",
		Flags: []cli.Flag{switchFlag("all", "reap every orphan, as when no ID is given"), jsonFlag()},
		Description: "A delegate that still runs is left to run, and none is run again.\n\nExample:\n" +
			"   glider queue reap k7fq",
		Action: func(c *cli.Context) error {
			client, selection, err := a.openSelection(c, c.Bool("all") || c.NArg() == 0)
			if err != nil {
				return err
			}
			results, err := client.Reap(interruptible(c), selection, a.telling(c, "no task is orphaned"))
			return a.conclude(c, client, results, err)
		},
	}
}
