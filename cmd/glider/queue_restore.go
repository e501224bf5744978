package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
)

func (a *app) restoreCommand() *cli.Command {
	return &cli.Command{
		Name: "restore", Usage: "go back to an earlier result, also after a cancel or a reject",
		ArgsUsage: "ID [--attempt N]",
		Flags:     []cli.Flag{numberFlag("attempt", "go back to attempt `N`"), jsonFlag()},
		Description: `That result becomes a new attempt, and goes through the gate again. No delegate runs,
and the attempts in between stay under their refs. A cancelled or rejected task gets its last whole result
unless you name another, and the tasks that it held up go on.

Examples:
   glider queue restore k7fq --attempt 1
   glider queue restore k7fq`,
		Action: func(c *cli.Context) error {
			client, task, err := a.openTask(c)
			if err != nil {
				return err
			}
			changed, err := client.Restore(interruptible(c), task.ID, c.Int("attempt"))
			if err := a.changedOne(c, client, changed, err); err != nil || changed.Task.State.InProgress() {
				return err
			}
			return exitCode(tasks.ExitCode(changed.Task))
		},
	}
}
