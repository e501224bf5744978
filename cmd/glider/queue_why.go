package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"glider/internal/front/report"
	"glider/internal/lib/advice"
	"glider/internal/lib/text"
	"glider/internal/ops"
	"glider/queue"
)

func (a *app) whyCommand() *cli.Command {
	return &cli.Command{
		Name: "why", Usage: "say what holds a task up, and the command that frees it", ArgsUsage: "ID",
		Flags:       []cli.Flag{jsonFlag()},
		Description: "Example:\n   glider queue why k7fq",
		Action: func(c *cli.Context) error {
			client, task, err := a.openTask(c)
			if err != nil {
				return err
			}
			why, err := client.Why(c.Context, task)
			if err != nil {
				return err
			}
			if c.Bool("json") {
				return report.JSON(a.out, why, true)
			}
			a.out.Why(task, why)
			a.out.Next(advice.Commands(why.Next)...)
			return nil
		},
	}
}

// explain prints a task's state to out, and what to type next as a hint.
func (a *app) explain(ctx context.Context, out report.Printer, client *ops.Client, task *queue.Task) error {
	why, err := client.Why(ctx, task)
	if err == nil {
		out.Why(task, why)
		a.hints.Next(advice.Commands(why.Next)...)
	}
	return err
}

// reportLeftOver explains the tasks that a drain could not start.
func (a *app) reportLeftOver(ctx context.Context, client *ops.Client, finished int) error {
	waiting, err := client.Queued()
	if len(waiting) > 0 {
		a.hints.Linef("%s still queued; the first:", text.Count(len(waiting), "task"))
		return a.explain(ctx, a.hints, client, waiting[0])
	}
	if finished == 0 {
		a.hints.Linef("nothing to run")
		a.hints.Next("glider queue add --help")
	}
	return err
}
