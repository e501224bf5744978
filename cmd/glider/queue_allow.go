package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/tasks"
	"glider/internal/lib/fault"
)

func (a *app) allowCommand() *cli.Command {
	return &cli.Command{
		Name: "allow", Usage: "widen a task's scope, grant it a tool or a host, or accept what it is held for, on record",
		ArgsUsage: "ID --path PATH | --tool TOOL | --connect HOST | --change-tests | --secret | --large-file",
		Flags: []cli.Flag{
			listFlag("path", "also allow `PATH`, which may be a quoted glob"), listFlag("tool", "let the delegate use `TOOL`"),
			listFlag("connect", "let the task reach `HOST`, such as docs.example.com or localhost:5432"),
			switchFlag("change-tests", "accept that it deletes or skips tests, or edits what defines a check"),
			switchFlag("secret", "accept the keys and tokens that it is held for, and no later ones"),
			switchFlag("large-file", "accept the files over 50 MB that it is held for, as they are now"), jsonFlag(),
		},
		Description: `A task that was stopped for its scope, its tests, a secret or a large file goes through the gate again.
One that was denied a tool or a host resumes. One whose checks failed runs them again if it is granted a host.

Examples:
   glider queue allow k7fq --path go.mod --path go.sum
   glider queue allow k7fq --tool WebFetch
   glider queue allow k7fq --connect docs.example.com
   glider queue allow k7fq --change-tests
   glider queue allow k7fq --secret
   glider queue allow k7fq --large-file`,
		Action: func(c *cli.Context) error {
			client, task, err := a.openTask(c)
			if err != nil {
				return err
			}
			grant := tasks.Grant{
				Paths: client.RepoPatterns(c.StringSlice("path")...), Tools: c.StringSlice("tool"),
				Connect: c.StringSlice("connect"), ChangeTests: c.Bool("change-tests"), Secret: c.Bool("secret"),
				LargeFile: c.Bool("large-file"),
			}
			if grant.IsEmpty() {
				return fault.New(fault.Usage, "there is nothing to allow").
					Next("glider queue allow %s --path PATH, or --tool TOOL, --connect HOST, --change-tests, --secret or --large-file",
						task.ID)
			}
			changed, err := client.Allow(interruptible(c), task.ID, grant)
			return a.changedOne(c, client, changed, err)
		},
	}
}
