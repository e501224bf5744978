package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
)

func (a *app) restoreCommand() *cli.Command {
	return &cli.Command{
		Name: "restore", Usage: "go back to the result of an earlier attempt", ArgsUsage: "ID --attempt N",
		Flags: []cli.Flag{numberFlag("attempt", "go back to attempt `N`"), jsonFlag()},
		Description: `That result becomes a new attempt, and goes through the gate again. No delegate runs,
and the attempts in between stay under their refs.

Example:
   glider queue restore k7fq --attempt 1`,
		Action: func(c *cli.Context) error {
			client, task, err := a.openTask(c)
			if err != nil {
				return err
			}
			if !c.IsSet("attempt") {
				return fault.New(fault.Usage, "the attempt to go back to is missing").
					Next("add --attempt N; `glider review %s --stat` lists the attempts", task.ID)
			}
			changed, err := client.Restore(interruptible(c), task.ID, c.Int("attempt"))
			if err := a.changedOne(c, client, changed, err); err != nil || changed.Task.State.InProgress() {
				return err
			}
			return exitCode(tasks.ExitCode(changed.Task))
		},
	}
}
