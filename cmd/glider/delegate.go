package main

import (
	"github.com/urfave/cli/v2"

	"glider/internal/engine/runner"
	"glider/internal/engine/tasks"
	"glider/internal/engine/worker"
	"glider/internal/front/report"
	"glider/internal/lib/fault"
	"glider/internal/lib/text"
	"glider/internal/ops"
	"glider/queue"
)

func (a *app) delegateCommand() *cli.Command {
	return &cli.Command{
		Name: "delegate", Usage: "queue a task and make sure that a worker runs it", ArgsUsage: "[AGENT] PROMPT",
		Flags: append(taskFlags(), switchFlag("sync", "run it here, wait, and exit with the task's code")),
		Description: `Examples:
   id=$(glider delegate test-writer "Cover the retry path" --allow internal/retry)
   glider delegate --sync --read-only "Where is the cache invalidated?"`,
		Action: func(c *cli.Context) error {
			if isBatchOrDryRun(c) {
				return a.addEach(c)
			}
			client, task, err := a.add(c)
			if err != nil {
				return err
			}
			if c.Bool("sync") || task.Interactive && worker.NeedsThisTerminal() {
				return a.delegateAndWait(c, client, task)
			}
			if task.Interactive && !runner.HasTerminal() {
				defer a.hints.Next("in a terminal: glider work --drain")
			} else if err := client.EnsureWorker(); err != nil {
				a.hints.Warn("the task is queued, but " + err.Error())
				defer a.hints.Next(fault.NextStep(err))
			} else {
				defer a.hints.Next("glider queue wait " + string(task.ID))
			}
			return a.printID(c, task)
		},
	}
}

func (a *app) delegateAndWait(c *cli.Context, client *ops.Client, task *queue.Task) error {
	// Of a best-of run, the id that is printed is the winner's.
	if !c.Bool("json") && len(task.Group) == 0 {
		a.out.Linef("%s", task.ID)
	}
	progress := report.NewProgress(a.hints)
	progress.OnFinished = func(other *queue.Task) {
		if other.ID != task.ID || other.State == queue.Queued {
			a.hints.Outcome(other)
		}
	}
	ended, err := client.RunOne(interruptible(c), task, progress)
	progress.Close()
	if err != nil {
		return err
	}
	a.hints.Candidates(client.Candidates(c.Context, task))
	if !c.Bool("json") && len(task.Group) > 0 {
		a.out.Linef("%s", ended.ID)
	}
	if c.Bool("json") {
		if err := report.JSON(a.out, ended, true); err != nil {
			return err
		}
	} else if ended.Answer != "" {
		a.out.Linef("%s", text.Plain(ended.Answer))
	}
	client.MarkRead(ended)
	if err := a.explain(c.Context, a.hints, client, ended); err != nil {
		return err
	}
	return exitCode(tasks.ExitCode(ended))
}
