package main

import (
	"context"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"glider/internal/front/report"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

func (a *app) waitCommand() *cli.Command {
	return &cli.Command{
		Name: "wait", Usage: "wait for tasks to end, and exit with their code", ArgsUsage: "ID... | --batch NAME",
		Flags: []cli.Flag{
			switchFlag("any", "return when the first has ended"),
			textFlag("max-wait", "exit 6 if they are still going after `DURATION`"), batchFlag(), jsonFlag(),
		},
		Description: "With several tasks, the code is that of the first one that did not succeed.\n\nExample:\n" +
			"   glider queue wait k7fq m2xd --max-wait 10m",
		Action: a.wait,
	}
}

func (a *app) wait(c *cli.Context) error {
	limit, err := duration(c, "max-wait")
	if zero, zeroErr := time.ParseDuration(c.String("max-wait")); zeroErr == nil && zero == 0 {
		limit = 1 // look once
	} else if err != nil {
		return err
	}
	client, selection, err := a.openSelection(c, false)
	if err != nil {
		return err
	}
	ctx := c.Context
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(limit))
		defer cancel()
	}
	options := ops.WaitOptions{Any: c.Bool("any"), NoWorker: func(ids []queue.ID) { a.findWorker(client, ids) }}
	waited, err := client.Wait(ctx, selection, options, ops.Listener{})
	if err != nil {
		return err
	}
	if err := a.printWaited(c, client, waited.Tasks()); err != nil {
		return err
	}
	return exitCode(waited.Code)
}

func (a *app) printWaited(c *cli.Context, client *ops.Client, all []*queue.Task) error {
	if c.Bool("json") {
		return report.JSON(a.out, all, true)
	}
	if c.IsSet("batch") && !c.Bool("any") {
		return a.printBatch(a.out, client, c.String("batch"))
	}
	for _, task := range all {
		if err := a.explain(c.Context, a.out, client, task); err != nil {
			return err
		}
	}
	return nil
}

// findWorker keeps delegate's promise of a worker for a task's later attempts. A reply does not start one itself,
// as that would race with a script's own `work --drain`.
func (a *app) findWorker(client *ops.Client, ids []queue.ID) {
	if !slices.ContainsFunc(ids, client.IsPromisedWorker) {
		a.hints.Warn("no worker is running; start one with `glider work`")
	} else if err := client.EnsureWorker(); err != nil {
		a.hints.Warn(err.Error())
		a.hints.Next(fault.NextStep(err))
	}
}
