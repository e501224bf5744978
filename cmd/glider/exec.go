package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/review"
)

func (a *app) execCommand() *cli.Command {
	return &cli.Command{
		Name: "exec", Usage: "run a command on a task's result, and exit with its code", ArgsUsage: "ID -- COMMAND...",
		Description: `It runs in the task's review worktree, with setup done, as you and outside the sandbox.
What it writes is no edit, and lands only if you git add it there.

Examples:
   glider exec k7fq -- go test ./internal/retry
   glider exec k7fq -- 'make && ./app'`,
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 2, anyNumber); err != nil {
				return err
			}
			client, task, err := a.openFirst(c)
			if err != nil {
				return err
			}
			code, err := client.Exec(interruptible(c), task.ID, c.Args().Tail(), a.voice())
			if err != nil {
				return err
			}
			return exitCode(code)
		},
	}
}

func (a *app) voice() review.Voice {
	return review.Voice{Progress: func(stage string) { a.hints.Linef("%s", stage) }, Warn: a.hints.Warn}
}
