package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/gate"
	"glider/internal/tasks"
)

func (a *app) verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "put a task through the gate again", ArgsUsage: "ID", Flags: []cli.Flag{jsonFlag()},
		Description: "Edits in its review worktree are taken in. A task that now passes becomes ready.\n\nExample:\n   glider verify k7fq",
		Action: func(c *cli.Context) error {
			p, task, err := a.openTask(c)
			if err != nil {
				return err
			}
			task, err = gate.Verify(interruptible(c), p, task.ID)
			if err := a.changedOne(c, tasks.Changed{Task: task}, err); err != nil {
				return err
			}
			return exitCode(tasks.ExitCode(task))
		},
	}
}
