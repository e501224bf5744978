package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/fault"
	"glider/internal/tasks"
)

func (a *app) allowCommand() *cli.Command {
	return &cli.Command{
		Name: "allow", Usage: "widen a task's scope, on record", ArgsUsage: "ID --path PATH",
		Flags:       []cli.Flag{listFlag("path", "also allow `PATH`"), jsonFlag()},
		Description: "A task that was stopped for its scope goes through the gate again.\n\nExample:\n   glider queue allow k7fq --path go.mod --path go.sum",
		Action: func(c *cli.Context) error {
			p, task, err := a.openTask(c)
			if err != nil {
				return err
			} else if !c.IsSet("path") {
				return fault.New(fault.Usage, "there is nothing to allow").Next("glider queue allow %s --path PATH", task.ID)
			}
			changed, err := tasks.AllowPaths(interruptible(c), p, task.ID, repoPaths(p, c.StringSlice("path")))
			return a.changedOne(c, changed, err)
		},
	}
}
