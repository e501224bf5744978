package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/merge"
)

func (a *app) undoCommand() *cli.Command {
	return &cli.Command{
		Name: "undo", Usage: "take a merge back, with a commit that reverts it", ArgsUsage: "ID",
		Flags: []cli.Flag{
			textFlag("message", "the commit's `MESSAGE`", "m"),
			switchFlag("skip-checks", "undo it even if the config's checks then fail; needs --reason"),
			textFlag("reason", "`TEXT` that says why checks are skipped, kept in a trailer"), signoffFlag(), jsonFlag(),
		},
		Description: "The revert has to pass the config's checks.\n\nExample:\n   glider undo k7fq",
		Action: func(c *cli.Context) error {
			client, task, err := a.openTask(c)
			if err != nil {
				return err
			}
			options := merge.Options{
				Message: c.String("message"), SkipChecks: c.Bool("skip-checks"), Waiver: c.String("reason"),
				Signoff: c.Bool("signoff"),
			}
			changed, err := client.Undo(interruptible(c), task.ID, options)
			return a.changedOne(c, client, changed, err)
		},
	}
}
