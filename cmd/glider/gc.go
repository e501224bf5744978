package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"glider/internal/front/report"
)

func (a *app) gcCommand() *cli.Command {
	return &cli.Command{
		Name: "gc", Usage: "free disk: idle worktrees, caches and the logs of closed tasks",
		Flags:       []cli.Flag{switchFlag("dry-run", "only say what would be removed", "n"), jsonFlag()},
		Description: "Tasks, their refs, and edits in review worktrees are kept.\n\nExample:\n   glider gc --dry-run",
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 0); err != nil {
				return err
			}
			client, err := a.open(c)
			if err != nil {
				return err
			}
			done, err := client.CleanUp(c.Context, c.Bool("dry-run"), a.voice())
			if c.Bool("json") {
				return errors.Join(err, report.JSON(a.out, done, true))
			}
			a.out.Cleanup(client.Root, done)
			return err
		},
	}
}
