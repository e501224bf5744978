package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/worker"
	"glider/internal/front/report"
	"glider/internal/lib/fault"
	"glider/queue"
)

func (a *app) workCommand() *cli.Command {
	return &cli.Command{
		Name: "work", Usage: "run queued tasks",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "jobs", Aliases: []string{"j"}, Usage: "run `N` tasks at once", DefaultText: "the config's jobs"},
			switchFlag("drain", "exit 0 once nothing more can start, whatever the tasks' outcomes"),
			switchFlag("wait-for-limits", "with --drain, sleep until a usage limit ends, and go on"),
			switchFlag("json", "print each finished task as a line of JSON"),
			&cli.BoolFlag{Name: worker.BackgroundFlag, Hidden: true},
		},
		Description: `Ctrl-C stops the running tasks and saves their work so far.

Examples:
   glider work --drain
   glider work --drain --wait-for-limits
   glider work --jobs 8`,
		Action: a.work,
	}
}

func (a *app) work(c *cli.Context) error {
	if err := wantArgs(c, 0, 0); err != nil {
		return err
	}
	if err := checkJobs(c); err != nil {
		return err
	}
	client, err := a.open(c)
	if err != nil {
		return err
	}
	ctx, progress := interruptible(c), a.progress(c)
	defer progress.Close()
	if c.Bool(worker.BackgroundFlag) {
		return client.WorkInBackground(ctx, progress)
	}
	if !c.Bool("drain") {
		progress.Notice("waiting for tasks; Ctrl-C to stop")
	}
	if err := client.Work(ctx, worker.Options{
		Jobs: c.Int("jobs"), Drain: c.Bool("drain"), WaitForLimits: c.Bool("wait-for-limits"), Observer: progress,
	}); err != nil || !c.Bool("drain") {
		return err
	}
	if ctx.Err() != nil {
		return exitCode(fault.Interrupted)
	}
	return a.reportLeftOver(ctx, client, progress.Count)
}

func checkJobs(c *cli.Context) error {
	if c.IsSet("jobs") && c.Int("jobs") < 1 {
		return fault.New(fault.Usage, "--jobs must be 1 or more").Next("leave it out for the config's number")
	}
	return nil
}

// progress shows what a worker does. With --json, each finished task is a line of JSON on stdout.
func (a *app) progress(c *cli.Context) *report.Progress {
	progress := report.NewProgress(a.hints)
	if c.Bool("json") {
		progress.OnFinished = func(task *queue.Task) { _ = report.JSON(a.out, task, false) }
	}
	return progress
}
