package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/fault"
	"glider/internal/tasks"
)

func (a *app) allowCommand() *cli.Command {
	return &cli.Command{
		Name: "allow", Usage: "widen a task's scope or grant it a tool, on record", ArgsUsage: "ID --path PATH | --tool TOOL",
		Flags: []cli.Flag{listFlag("path", "also allow `PATH`"), listFlag("tool", "let the delegate use `TOOL`"), jsonFlag()},
		Description: `A task that was stopped for its scope goes through the gate again. One that was denied a tool resumes.

Examples:
   glider queue allow k7fq --path go.mod --path go.sum
   glider queue allow k7fq --tool WebFetch`,
		Action: func(c *cli.Context) error {
			p, task, err := a.openTask(c)
			if err != nil {
				return err
			} else if !c.IsSet("path") && !c.IsSet("tool") {
				return fault.New(fault.Usage, "there is nothing to allow").Next("glider queue allow %s --path PATH, or --tool TOOL", task.ID)
			}
			var changed tasks.Changed
			if c.IsSet("path") {
				changed, err = tasks.AllowPaths(interruptible(c), p, task.ID, repoPaths(p, c.StringSlice("path")))
			}
			if c.IsSet("tool") && err == nil {
				changed, err = tasks.AllowTools(p, task.ID, c.StringSlice("tool"))
			}
			return a.changedOne(c, p, changed, err)
		},
	}
}
